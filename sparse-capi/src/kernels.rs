//! The kernels that only this ABI needs, most of them for scalars that stay on the device.

use sparse_kernels::formulas::{conj_if, scaled};
use sparse_kernels::prelude::*;

#[sparse_kernel]
pub fn axpyi<T: Scalar, I: SparseIndex>(alpha: &T, x_val: &[T], x_ind: &[I], y: &mut [T]) {
    for i in 0..x_ind.len() {
        if *alpha != T::ZERO {
            y[x_ind[i]] += *alpha * x_val[i];
        }
    }
}

#[sparse_kernel]
pub fn roti<T: Real, I: SparseIndex>(
    x_val: &mut [T],
    #[distinct] x_ind: &[I],
    y: &mut [T],
    c: &T,
    s: &T,
) {
    for i in 0..x_ind.len() {
        if *c != T::ONE || *s != T::ZERO {
            let (sparse, dense) = (x_val[i], y[x_ind[i]]);
            x_val[i] = *c * sparse + *s * dense;
            y[x_ind[i]] = *c * dense - *s * sparse;
        }
    }
}

#[sparse_kernel]
pub fn csrmv<T: Scalar, I: SparseIndex>(
    alpha: &T,
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    x: &[T],
    beta: &T,
    y: &mut [T],
) {
    for row in 0..y.len() {
        let mut sum = T::ZERO;
        for k in row_ptr[row]..row_ptr[row + 1] {
            sum += val[k] * x[col_ind[k]];
        }
        if *beta == T::ZERO {
            y[row] = *alpha * sum;
        } else if *alpha != T::ZERO || *beta != T::ONE {
            y[row] = *alpha * sum + *beta * y[row];
        }
    }
}

/// Applies `alpha` and `beta` to the vectors, which leaves a product whose scalars are both one.
#[sparse_kernel]
pub fn scale_vectors<T: Scalar>(alpha: &T, x: &[T], alpha_x: &mut [T], beta: &T, y: &mut [T]) {
    for i in 0..x.len() {
        alpha_x[i] = scaled(*alpha, x[i]);
    }
    for i in 0..y.len() {
        y[i] = scaled(*beta, y[i]);
    }
}

/// What a symmetric matrix adds to the product with its stored entries' transpose.
#[sparse_kernel]
pub fn add_off_diagonal<T: Scalar, I: SparseIndex>(
    conjugate: bool,
    alpha: T,
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    x: &[T],
    y: &mut [T],
) {
    for row in 0..y.len() {
        let mut sum = T::ZERO;
        for k in row_ptr[row]..row_ptr[row + 1] {
            if col_ind[k] != row {
                sum += conj_if(conjugate, val[k]) * x[col_ind[k]];
            }
        }
        y[row] += alpha * sum;
    }
}

#[sparse_kernel]
pub fn identity(p: &mut [i32]) {
    for i in 0..p.len() {
        p[i] = i as i32;
    }
}
