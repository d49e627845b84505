//! The loops of the products. The functions that launch them check the lengths.

use crate::formulas::{conj_if, scaled};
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
    for k in 0..val.len() {
        y[row_ind[k]] += alpha * (conj_if(conjugate, val[k]) * x[col_ind[k]]);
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
    for row in 0..row_ptr.len() - 1 {
        for j in 0..n {
            let mut sum = T::ZERO;
            for k in row_ptr[row]..row_ptr[row + 1] {
                // A column so large that the subscript would wrap around must not pass for a valid one.
                assert!(col_ind[k] < b.len());
                sum += val[k] * b[col_ind[k] * n + j];
            }
            if beta == T::ZERO {
                c[row * n + j] = alpha * sum;
            } else {
                c[row * n + j] = alpha * sum + beta * c[row * n + j];
            }
        }
    }
}

/// `val = alpha * (A * Bᵀ) + beta * val` at the entries of a pattern, where `A` and `B` are row-major with `n` columns.
#[sparse_kernel]
pub fn sddmm<T: Scalar, I: SparseIndex>(
    n: usize,
    alpha: T,
    a: &[T],
    b: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    beta: T,
    val: &mut [T],
) {
    for row in 0..row_ptr.len() - 1 {
        for k in row_ptr[row]..row_ptr[row + 1] {
            // As in `csrmm`.
            assert!(col_ind[k] < b.len());
            let mut sum = T::ZERO;
            for j in 0..n {
                sum += a[row * n + j] * b[col_ind[k] * n + j];
            }
            if beta == T::ZERO {
                val[k] = alpha * sum;
            } else {
                val[k] = alpha * sum + beta * val[k];
            }
        }
    }
}
