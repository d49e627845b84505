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

/// The rows of a span. No iteration of [`coo_to_csr`] writes more offsets than a few spans have, however many rows are empty.
const SPAN: usize = 256;

/// Compresses sorted row indices into the offsets of `row_ptr.len() - 1` rows.
///
/// Indices out of order are a fault. [`CooMatrix::to_csr`](crate::CooMatrix::to_csr) takes any order.
#[sparse_kernel]
pub fn coo_to_csr<I: SparseIndex>(row_ind: &[I], #[independent] row_ptr: &mut [I]) {
    let pairs = row_ind.len().saturating_sub(1);
    let spans = (row_ptr.len() - 1) / SPAN + 1;
    // The spans go with the pairs of entries, since a second loop would double the time of a small matrix.
    for k in 0..pairs {
        let (previous_row, next_row) = (row_ind[k], row_ind[k + 1]);
        assert!(previous_row <= next_row);
        if previous_row != next_row {
            start_rows(row_ptr, previous_row + 1, next_row, k + 1);
        }
        if k < spans {
            finish_span(row_ind, row_ptr, k);
        }
    }
    if pairs < spans {
        for span in pairs..spans {
            finish_span(row_ind, row_ptr, span);
        }
    }
}

/// Starts the rows `first..=last` at entry `k`, but for those of spans that have no entry.
#[sparse_fn]
fn start_rows<I: SparseIndex>(row_ptr: &mut [I], first: usize, last: usize, k: usize) {
    row_ptr[last] = k;
    let mut row = first;
    while row < last {
        if row % SPAN == 0 && last - row >= SPAN {
            row = last - last % SPAN;
        } else {
            row_ptr[row] = k;
            row += 1;
        }
    }
}

/// Writes the offsets of a span that has no entry. The last span stands for the rows before the first entry and after the last.
#[sparse_fn]
fn finish_span<I: SparseIndex>(row_ind: &[I], row_ptr: &mut [I], span: usize) {
    let (rows, nnz) = (row_ptr.len() - 1, row_ind.len());
    if span == rows / SPAN {
        if nnz > 0 {
            assert!(row_ind[nnz - 1] < rows);
            start_rows(row_ptr, 0, row_ind[0], 0);
        }
        let first = if nnz > 0 { row_ind[nnz - 1] + 1 } else { 0 };
        start_rows(row_ptr, first, rows, nnz);
        return;
    }
    // A binary search for any entry of the span, which begins where even rows would have one.
    let (mut low, mut high) = (0, nnz);
    let mut middle = ((span as f32 + 0.5) * SPAN as f32 / rows as f32 * nnz as f32) as usize;
    while low < high {
        middle = middle.min(high - 1);
        let found = row_ind[middle] / SPAN;
        if found == span {
            return;
        } else if found < span {
            low = middle + 1;
        } else {
            high = middle;
        }
        middle = (low + high) / 2;
    }
    #[serial]
    for row in span * SPAN..(span + 1) * SPAN {
        row_ptr[row] = low;
    }
}
