//! Kernels that make the size tests' data and count the right results. A count cannot come out right by a loop that
//! stopped early.

use sparse_kernels::prelude::*;

/// A matrix has this many entries a row, fewer in its last.
pub const ROW: usize = 1024;

/// The modulus is prime, so a position that is off by a power of two has another tag.
#[sparse_fn]
pub fn tag(position: usize) -> u8 {
    (position % 251) as u8
}

/// The column of entry `k` of an `n` by `n` matrix whose rows have their entries `stride` apart.
#[sparse_fn]
pub fn column(k: usize, n: usize, stride: usize) -> usize {
    (k / ROW + k % ROW * stride) % n
}

/// Small enough that a row's sum of products is exact in `f32`.
#[sparse_fn]
pub fn weight(position: usize) -> f32 {
    (position % 61) as f32
}

#[sparse_kernel]
pub fn tags(out: &mut [u8]) {
    for i in 0..out.len() {
        out[i] = tag(i);
    }
}

#[sparse_kernel]
pub fn weights(out: &mut [f32]) {
    for i in 0..out.len() {
        out[i] = weight(i);
    }
}

#[sparse_kernel]
pub fn reversal<I: SparseIndex>(out: &mut [I]) {
    for i in 0..out.len() {
        out[i] = out.len() - 1 - i;
    }
}

#[sparse_kernel]
pub fn count_reversed_tags(values: &[u8]) -> usize {
    let mut right: usize = 0;
    for i in 0..values.len() {
        right += (values[i] == tag(values.len() - 1 - i)) as usize;
    }
    right
}

#[sparse_kernel]
pub fn sum_and_greatest<I: SparseIndex>(positions: &[I]) -> (usize, usize) {
    let mut sum: usize = 0;
    let mut greatest: usize = 0;
    for i in 0..positions.len() {
        sum += positions[i];
        greatest = greatest.max(positions[i]);
    }
    (sum, greatest)
}

#[sparse_kernel]
pub fn pattern<I: SparseIndex>(row_ptr: &mut [I], col_ind: &mut [I], stride: usize) {
    for row in 0..row_ptr.len() {
        row_ptr[row] = (row * ROW).min(col_ind.len());
    }
    for k in 0..col_ind.len() {
        col_ind[k] = column(k, row_ptr.len() - 1, stride);
    }
}

#[sparse_kernel]
pub fn count_products(y: &[f32], nnz: usize, stride: usize) -> usize {
    let mut right: usize = 0;
    for row in 0..y.len() {
        let mut sum: f32 = 0.0;
        for k in row * ROW..nnz.min((row + 1) * ROW) {
            sum += weight(k) * weight(column(k, y.len(), stride));
        }
        right += (y[row] == sum) as usize;
    }
    right
}

/// Counts the entries of a transpose that were in the matrix with that tag, and follow a smaller column.
#[sparse_kernel]
pub fn count_transposed<I: SparseIndex>(
    row_ptr: &[I],
    col_ind: &[I],
    values: &[u8],
    stride: usize,
) -> usize {
    let n = row_ptr.len() - 1;
    let mut right: usize = 0;
    for row in 0..n {
        for k in row_ptr[row]..row_ptr[row + 1] {
            let was = col_ind[k] * ROW + (row + n - col_ind[k]) % n / stride;
            let found =
                was < values.len() && was / ROW == col_ind[k] && column(was, n, stride) == row;
            let ascends = k == row_ptr[row] || col_ind[k - 1] < col_ind[k];
            right += (found && ascends && values[k] == tag(was)) as usize;
        }
    }
    right
}
