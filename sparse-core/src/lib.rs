//! The kernel language and its runtime.
