//! The loops of the block CSR products. The functions that launch them check the lengths.

#![allow(clippy::too_many_arguments)]

use crate::formulas::{conj_if, scaled};
use sparse_core::prelude::*;
use std::collections::BTreeSet;

/// Where element `(r, c)` of block `k` is among the values.
#[sparse_fn]
fn place(by_rows: bool, dim: usize, k: usize, r: usize, c: usize) -> usize {
    k * dim * dim + if by_rows { r * dim + c } else { c * dim + r }
}

/// `y = alpha * A * x + beta * y`.
#[sparse_kernel]
pub fn bsrmv<T: Scalar, I: SparseIndex>(
    by_rows: bool,
    dim: usize,
    alpha: T,
    val: &[T],
    ptr: &[I],
    col: &[I],
    x: &[T],
    beta: T,
    y: &mut [T],
) {
    for row in 0..y.len() {
        let (i, r) = (row / dim, row % dim);
        let mut sum = T::ZERO;
        for k in ptr[i]..ptr[i + 1] {
            // A column so large that the subscript would wrap around must not pass for a valid one.
            assert!(col[k] < x.len(), "a column is outside the matrix");
            #[serial]
            for c in 0..dim {
                sum += val[place(by_rows, dim, k, r, c)] * x[col[k] * dim + c];
            }
        }
        y[row] = alpha * sum + scaled(beta, y[row]);
    }
}

/// `y = alpha * Aᵀ * x + beta * y`, or with `Aᴴ`.
#[sparse_kernel]
pub fn bsrmv_transpose<T: Scalar, I: SparseIndex>(
    conjugate: bool,
    by_rows: bool,
    dim: usize,
    alpha: T,
    val: &[T],
    ptr: &[I],
    col: &[I],
    x: &[T],
    beta: T,
    y: &mut [T],
) {
    for j in 0..y.len() {
        y[j] = scaled(beta, y[j]);
    }
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            assert!(col[k] < y.len(), "a column is outside the matrix");
            for c in 0..dim {
                let mut sum = T::ZERO;
                for r in 0..dim {
                    sum += conj_if(conjugate, val[place(by_rows, dim, k, r, c)]) * x[i * dim + r];
                }
                y[col[k] * dim + c] += alpha * sum;
            }
        }
    }
}

/// `C = alpha * A * B + beta * C`, where `B` and `C` are row-major with `n` columns.
#[sparse_kernel]
pub fn bsrmm<T: Scalar, I: SparseIndex>(
    by_rows: bool,
    dim: usize,
    n: usize,
    alpha: T,
    val: &[T],
    ptr: &[I],
    col: &[I],
    b: &[T],
    beta: T,
    out: &mut [T],
) {
    for row in 0..(ptr.len() - 1) * dim {
        for j in 0..n {
            let (i, r) = (row / dim, row % dim);
            let mut sum = T::ZERO;
            for k in ptr[i]..ptr[i + 1] {
                assert!(col[k] < b.len(), "a column is outside the matrix");
                #[serial]
                for c in 0..dim {
                    sum += val[place(by_rows, dim, k, r, c)] * b[(col[k] * dim + c) * n + j];
                }
            }
            out[row * n + j] = alpha * sum + scaled(beta, out[row * n + j]);
        }
    }
}

/// Writes the offsets and columns of the blocks that hold an entry of a CSR matrix, and gives their number.
#[sparse_kernel]
pub fn find_blocks<I: SparseIndex>(
    dim: usize,
    ptr: &[I],
    col: &[I],
    block_ptr: &mut [I],
    block_col: &mut [I],
) -> usize {
    let mut blocks = 0;
    block_ptr[0] = 0;
    for i in 0..block_ptr.len() - 1 {
        let mut row = BTreeSet::new();
        for k in ptr[i * dim]..ptr[(i + 1) * dim] {
            row.insert(col[k] / dim);
        }
        for j in row {
            block_col[blocks] = j;
            blocks += 1;
        }
        block_ptr[i + 1] = blocks;
    }
    blocks
}

/// Adds each entry of a CSR matrix to its place in those blocks.
#[sparse_kernel]
pub fn fill_blocks<T: Scalar, I: SparseIndex>(
    by_rows: bool,
    dim: usize,
    ptr: &[I],
    col: &[I],
    val: &[T],
    block_ptr: &[I],
    block_col: &[I],
    out: &mut [T],
) {
    for row in 0..ptr.len() - 1 {
        let (first, past) = (block_ptr[row / dim], block_ptr[row / dim + 1]);
        for k in ptr[row]..ptr[row + 1] {
            let block = first + block_col[first..past].partition_point(|&j| j < col[k] / dim);
            out[place(by_rows, dim, block, row % dim, col[k] % dim)] += val[k];
        }
    }
}
