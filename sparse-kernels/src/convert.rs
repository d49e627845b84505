//! Renumbering index arrays, and moving between row indices and row offsets.

use sparse_core::prelude::*;

/// Renumbers rows and columns alike: entry `(r, c)` becomes `(perm[r], perm[c])`.
#[sparse_kernel]
pub fn coo_permute<I: SparseIndex>(
    perm: &[I],
    in_row: &[I],
    in_col: &[I],
    out_row: &mut [I],
    out_col: &mut [I],
) {
    for i in 0..in_row.len() {
        out_row[i] = perm[in_row[i]];
        out_col[i] = perm[in_col[i]];
    }
}

/// Expands row offsets into the row index of each entry.
#[sparse_kernel]
pub fn csr_to_coo<I: SparseIndex>(row_ptr: &[I], row_ind: &mut [I]) {
    for row in 0..row_ptr.len() - 1 {
        for k in row_ptr[row]..row_ptr[row + 1] {
            row_ind[k] = row;
        }
    }
}

/// One row in this many is looked for among all entries; the others, between two of those.
const SPAN: usize = 64;

/// Compresses sorted row indices into the offsets of `row_ptr.len() - 1` rows.
///
/// It reads only a few entries a row, so it cannot see that `row_ind` is out of order, and the offsets
/// are then unspecified. [`CooMatrix::to_csr`](crate::CooMatrix::to_csr) takes entries in any order.
#[sparse_kernel]
pub fn coo_to_csr<I: SparseIndex>(row_ind: &[I], #[independent] row_ptr: &mut [I]) {
    let rows = row_ptr.len() - 1;
    let nnz = row_ind.len();
    for span in 0..(rows + SPAN - 1) / SPAN + 1 {
        assert!(nnz == 0 || row_ind[nnz - 1] < rows);
        let row = rows.min(span * SPAN);
        row_ptr[row] = bisect(row_ind, row, 0, nnz);
    }
    for row in 0..rows {
        let into = row % SPAN;
        if into != 0 {
            let low = row_ptr[row - into];
            let high = row_ptr[rows.min(row - into + SPAN)];
            row_ptr[row] = gallop(row_ind, row, low, high, low + (high - low) * into / SPAN);
        }
    }
}

/// The first position in `low..high` whose value is at least `key`, or `high`.
#[sparse_fn]
fn bisect<I: SparseIndex>(row_ind: &[I], key: usize, low: usize, high: usize) -> usize {
    let (mut low, mut high) = (low, high);
    while low < high {
        let middle = (low + high) / 2;
        if row_ind[middle] < key {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

/// As [`bisect`], in steps that grow with the distance from `guess` and not with the range.
#[sparse_fn]
fn gallop<I: SparseIndex>(
    row_ind: &[I],
    key: usize,
    low: usize,
    high: usize,
    guess: usize,
) -> usize {
    let (mut low, mut high) = (low, high);
    let (mut probe, mut step) = (guess, 1);
    // A probe that steps below zero wraps, and so leaves the range as well.
    while low <= probe && probe < high {
        if row_ind[probe] < key {
            low = probe + 1;
            probe += step;
        } else {
            high = probe;
            probe -= step;
        }
        step *= 4;
    }
    bisect(row_ind, key, low, high)
}
