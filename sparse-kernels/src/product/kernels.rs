//! The loops of the products. The functions that launch them check the lengths.

use crate::formulas::{CHUNK, conj_if, scaled};
use sparse_core::prelude::*;

/// `y = beta * y`, which is all that a product does when `alpha` is zero.
#[sparse_kernel]
pub fn scale_output<T: Scalar>(beta: T, y: &mut [T]) {
    for i in 0..y.len() {
        y[i] = scaled(beta, y[i]);
    }
}

/// `y = alpha * A * x + beta * y`.
#[sparse_kernel]
pub fn csrmv<T: Scalar, I: SparseIndex>(
    alpha: T,
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    x: &[T],
    beta: T,
    y: &mut [T],
) {
    for row in 0..y.len() {
        let mut sum = T::ZERO;
        for k in row_ptr[row]..row_ptr[row + 1] {
            sum += val[k] * x[col_ind[k]];
        }
        if beta == T::ZERO {
            y[row] = alpha * sum;
        } else {
            y[row] = alpha * sum + beta * y[row];
        }
    }
}

/// `y = alpha * Aᵀ * x + beta * y`, or with `Aᴴ`.
#[sparse_kernel]
pub fn csrmv_transpose<T: Scalar, I: SparseIndex>(
    conjugate: bool,
    alpha: T,
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    x: &[T],
    beta: T,
    y: &mut [T],
) {
    for col in 0..y.len() {
        y[col] = scaled(beta, y[col]);
    }
    for row in 0..x.len() {
        let factor = alpha * x[row];
        for k in row_ptr[row]..row_ptr[row + 1] {
            y[col_ind[k]] += conj_if(conjugate, val[k]) * factor;
        }
    }
}

/// `y = alpha * A * x + beta * y`, or with the conjugate of `A`.
#[sparse_kernel]
pub fn coomv<T: Scalar, I: SparseIndex>(
    conjugate: bool,
    alpha: T,
    val: &[T],
    row_ind: &[I],
    col_ind: &[I],
    x: &[T],
    beta: T,
    y: &mut [T],
) {
    for row in 0..y.len() {
        y[row] = scaled(beta, y[row]);
    }
    for chunk in 0..(val.len() + CHUNK - 1) / CHUNK {
        let mut row = row_ind[chunk * CHUNK];
        let mut sum = T::ZERO;
        for j in 0..CHUNK {
            let k = chunk * CHUNK + j;
            if k < val.len() {
                if row_ind[k] != row {
                    y[row] += alpha * sum;
                    row = row_ind[k];
                    sum = T::ZERO;
                }
                sum += conj_if(conjugate, val[k]) * x[col_ind[k]];
            }
        }
        y[row] += alpha * sum;
    }
}

/// `C = alpha * A * B + beta * C`, where `B` and `C` are row-major with `n` columns.
#[sparse_kernel]
pub fn csrmm<T: Scalar, I: SparseIndex>(
    n: usize,
    alpha: T,
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    b: &[T],
    beta: T,
    c: &mut [T],
) {
    for e in 0..c.len() {
        let row = e / n;
        let j = e % n;
        let mut sum = T::ZERO;
        for k in row_ptr[row]..row_ptr[row + 1] {
            // A column so large that the subscript would wrap around must not pass for a valid one.
            assert!(col_ind[k] < b.len());
            sum += val[k] * b[col_ind[k] * n + j];
        }
        if beta == T::ZERO {
            c[e] = alpha * sum;
        } else {
            c[e] = alpha * sum + beta * c[e];
        }
    }
}
