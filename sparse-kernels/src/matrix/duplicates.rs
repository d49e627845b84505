//! Merging the neighbours of a sorted COO matrix that share a position.

use sparse_core::prelude::*;

/// Writes the offsets of the runs of entries at one position. Gives the number of runs.
#[sparse_kernel]
pub fn find_runs<I: SparseIndex>(row_ind: &[I], col_ind: &[I], starts: &mut [I]) -> usize {
    let mut runs: usize = 0;
    for k in 0..row_ind.len() {
        if k == 0 || row_ind[k] != row_ind[k - 1] || col_ind[k] != col_ind[k - 1] {
            starts[runs] = k;
            runs += 1;
        }
    }
    starts[runs] = row_ind.len();
    runs
}

/// Makes one entry of each run.
#[allow(clippy::too_many_arguments)]
#[sparse_kernel]
pub fn sum_runs<T: Scalar, I: SparseIndex>(
    starts: &[I],
    row_ind: &[I],
    col_ind: &[I],
    val: &[T],
    out_row: &mut [I],
    out_col: &mut [I],
    out_val: &mut [T],
) {
    for run in 0..out_val.len() {
        // A positive zero would change the sign of a lone `-0.0`.
        let mut sum = -T::ZERO;
        for k in starts[run]..starts[run + 1] {
            sum += val[k];
        }
        out_row[run] = row_ind[starts[run]];
        out_col[run] = col_ind[starts[run]];
        out_val[run] = sum;
    }
}
