//! Random numbers as a function of their position, so that inputs are made in parallel and repeat exactly.

use rayon::prelude::*;
use sparse_kernels::prelude::*;

/// The `position`th number of the SplitMix64 sequence that `seed` picks.
#[sparse_fn]
pub fn bits(seed: u64, position: usize) -> u64 {
    let z = ((seed << 40) + position as u64 + 1) * 0x9e37_79b9_7f4a_7c15;
    let z = (z ^ (z >> 30)) * 0xbf58_476d_1ce4_e5b9;
    let z = (z ^ (z >> 27)) * 0x94d0_49bb_1331_11eb;
    z ^ (z >> 31)
}

/// Uniform in [-1, 1).
#[sparse_fn]
pub fn signed(seed: u64, position: usize) -> f64 {
    (bits(seed, position) >> 11) as f64 / 4_503_599_627_370_496.0 - 1.0
}

#[sparse_kernel]
pub fn fill<T: Scalar>(values: &mut [T], seed: u64) {
    for i in 0..values.len() {
        values[i] = T::from_parts(
            signed(seed, 2 * i) as T::Real,
            signed(seed, 2 * i + 1) as T::Real,
        );
    }
}

/// Uniform in `0..limit`.
pub fn below(seed: u64, position: usize, limit: usize) -> usize {
    ((u128::from(bits(seed, position)) * limit as u128) >> 64) as usize
}

/// A random order of `0..n`.
pub fn permutation(n: usize) -> Vec<i32> {
    let mut keyed: Vec<u64> = (0..n)
        .into_par_iter()
        .map(|i| bits(1, i) << 32 | i as u64)
        .collect();
    keyed.par_sort_unstable();
    keyed.into_par_iter().map(|key| key as i32).collect()
}
