//! The index vectors.

use rayon::prelude::*;

use super::random::below;

/// Positions in a dense vector.
pub struct Indices {
    pub dense_len: usize,
    pub positions: Vec<i32>,
    random: bool,
}

impl Indices {
    fn new(nnz: usize, dense_len: usize, position: impl Fn(usize) -> usize + Sync) -> Self {
        let positions = (0..nnz)
            .into_par_iter()
            .map(|i| position(i) as i32)
            .collect();
        Self {
            dense_len,
            positions,
            random: false,
        }
    }

    pub fn contiguous(nnz: usize) -> Self {
        Self::new(nnz, nnz, |i| i)
    }

    /// One of each four elements.
    pub fn sorted(nnz: usize) -> Self {
        Self::new(nnz, 4 * nnz, |i| 4 * i + below(2, i, 4))
    }

    pub fn random(nnz: usize, dense_len: usize) -> Self {
        Self {
            random: true,
            ..Self::new(nnz, dense_len, |i| below(3, i, dense_len))
        }
    }

    /// The bytes of the dense vector that are reached, in the sectors that a GPU's memory moves whole.
    pub fn reached_bytes(&self, element_bytes: usize) -> usize {
        const SECTOR: usize = 32;
        let (sectors, nnz) = (
            (self.dense_len * element_bytes).div_ceil(SECTOR) as f64,
            self.positions.len() as f64,
        );
        let reached = if self.random {
            sectors * -(-nnz / sectors).exp_m1()
        } else {
            sectors.min(nnz)
        };
        SECTOR * reached as usize
    }
}
