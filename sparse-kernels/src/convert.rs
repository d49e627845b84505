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

/// No iteration writes more offsets than this, however many rows in a row are empty.
const SPAN: usize = 64;
/// Below these sizes, a search for each row takes less time than a second grid.
const FEW_ROWS: usize = 1 << 17;
const FEW_ENTRIES: usize = 1 << 20;

/// Compresses sorted row indices into the offsets of `row_ptr.len() - 1` rows.
///
/// Indices out of order are a fault. [`CooMatrix::to_csr`](crate::CooMatrix::to_csr) takes any order.
#[sparse_kernel]
pub fn coo_to_csr<I: SparseIndex>(row_ind: &[I], row_ptr: &mut [I]) {
    let (rows, nnz) = (row_ptr.len() - 1, row_ind.len());
    assert!(nnz == 0 || row_ind[nnz - 1] < rows);
    if rows < FEW_ROWS && nnz < FEW_ENTRIES {
        // One loop checks the order and finds the offsets.
        for k in 0..nnz.max(rows + 1) {
            if k + 1 < nnz {
                let (previous_row, next_row) = (row_ind[k], row_ind[k + 1]);
                assert!(previous_row <= next_row);
            }
            if k <= rows {
                row_ptr[k] = row_ind.partition_point(|&row| row < k);
            }
        }
        return;
    }
    let mut has_empty_rows = nnz == 0 || row_ind[0] > 0 || row_ind[nnz - 1] + 1 < rows;
    // A row starts where the row index changes, and so do the empty rows before it in its span.
    for k in 0..nnz.max(1) - 1 {
        let (previous_row, next_row) = (row_ind[k], row_ind[k + 1]);
        assert!(previous_row <= next_row);
        if previous_row != next_row {
            row_ptr[next_row] = k + 1;
            if previous_row + 1 != next_row {
                has_empty_rows = true;
                #[serial]
                for row in (previous_row + 1).max(next_row / SPAN * SPAN)..next_row {
                    row_ptr[row] = k + 1;
                }
            }
        }
    }
    row_ptr[0] = 0;
    row_ptr[rows] = nnz;
    // That leaves the rows up to the first entry of all, and in each span those after its last entry.
    for span in 0..rows / SPAN + 1 {
        if has_empty_rows {
            let (first, past) = (span * SPAN, rows.min(span * SPAN + SPAN));
            let k = row_ind.partition_point(|&row| row < past);
            if k > 0 {
                #[serial]
                for row in first..past.min(row_ind[0] + 1) {
                    row_ptr[row] = 0;
                }
            }
            let after = if k > 0 { row_ind[k - 1] + 1 } else { 0 };
            #[serial]
            for row in first.max(after)..past {
                row_ptr[row] = k;
            }
        }
    }
}
