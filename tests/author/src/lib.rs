//! Kernels whose documentation a test reads. The README's programs are compiled here, with no other dependency in reach.

use sparse_kernels::prelude::*;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

/// Gathers and scales.
#[sparse_kernel]
pub fn gather<I: SparseIndex>(alpha: &f32, from: &[f32], at: &[I], to: &mut [f32]) {
    for i in 0..at.len() {
        to[i] = *alpha * from[at[i]];
    }
}

/// Its own parameters have the names of those that the launcher adds.
#[sparse_kernel]
pub fn first<I: SparseIndex>(stream: &[I], base: usize) -> usize {
    base + stream[0]
}

#[doc(hidden)]
#[sparse_kernel]
pub fn secret(x: &mut [f32]) {
    x.fill(0.0);
}
