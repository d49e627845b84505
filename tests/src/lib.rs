//! Support for the tests that see the product as a downstream crate does.

pub mod arithmetic;
pub mod helpers;
pub mod shapes;

/// The README and the manual, whose examples run as doctests.
#[cfg(doctest)]
mod manual {
    include!(concat!(env!("OUT_DIR"), "/manual.rs"));
}
