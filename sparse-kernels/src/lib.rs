//! Sparse linear algebra for AMD GPUs, NVIDIA GPUs and CPUs, written as serial loops.
//!
//! This crate re-exports all of [`sparse_core`], so it is also enough to write kernels of your own.

pub mod market;
#[doc(hidden)]
pub mod sort;

#[allow(unused_imports)]
pub use sparse_core::*;
