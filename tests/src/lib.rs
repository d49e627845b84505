//! Support for the tests that see the product as a downstream crate does.
