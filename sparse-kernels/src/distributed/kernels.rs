//! The loops that split a rank's columns into its own and those of other ranks.

use sparse_core::prelude::*;

/// Renumbers the columns as the own ones, which begin at `first`, followed by the `foreign` ones.
/// Also writes the pattern of the block of own columns, and gives its number of entries.
#[allow(clippy::too_many_arguments)]
#[sparse_kernel]
pub fn split_columns<I: SparseIndex>(
    first: usize,
    foreign: &[u64],
    row_ptr: &[I],
    col_ind: &[I],
    local_col_ind: &mut [I],
    block_row_ptr: &mut [I],
    block_col_ind: &mut [I],
    block_sources: &mut [I],
) -> usize {
    let rows = row_ptr.len() - 1;
    for k in 0..col_ind.len() {
        local_col_ind[k] = match foreign.binary_search(&(col_ind[k] as u64)) {
            Ok(at) => rows + at,
            Err(_) => col_ind[k] - first,
        };
    }
    let mut nnz: usize = 0;
    block_row_ptr[0] = 0;
    for row in 0..rows {
        for k in row_ptr[row]..row_ptr[row + 1] {
            if local_col_ind[k] < rows {
                block_col_ind[nnz] = local_col_ind[k];
                block_sources[nnz] = k;
                nnz += 1;
            }
        }
        block_row_ptr[row + 1] = nnz;
    }
    nnz
}

/// Lists the columns outside `first..end`, with repeats, and gives their number.
#[sparse_kernel]
pub fn list_foreign<I: SparseIndex>(
    first: usize,
    end: usize,
    col_ind: &[I],
    foreign: &mut [u64],
) -> usize {
    let mut count: usize = 0;
    for k in 0..col_ind.len() {
        if col_ind[k] < first || col_ind[k] >= end {
            foreign[count] = col_ind[k] as u64;
            count += 1;
        }
    }
    count
}
