//! The compiler behind `#[sparse_kernel]` and `#[sparse_fn]`.
