//! The kernels that only this ABI needs, most of them for scalars that stay on the device.
//!
//! The host cannot see that such an `alpha` is zero, so each product asks before it loads an entry.

use sparse_kernels::formulas::{conj_if, scaled};
use sparse_kernels::prelude::*;

/// A gather whose output lies on the positions `first..past` of `y`, as far as a pointer can tell.
#[sparse_kernel]
pub fn gthr<T: Element, I: SparseIndex>(
    y: &[T],
    x_val: &mut [T],
    x_ind: &[I],
    first: usize,
    past: usize,
) {
    for i in 0..x_val.len() {
        let position = x_ind[i];
        x_val[i] = y[position];
        assert!(
            (position < first) | (position >= past),
            "the output `x_val` overlaps an element of `y` that is gathered"
        );
    }
}

#[sparse_kernel]
pub fn axpyi<T: Scalar, I: SparseIndex>(alpha: &T, x_val: &[T], x_ind: &[I], y: &mut [T]) {
    for i in 0..x_ind.len() {
        if *alpha != T::ZERO {
            y[x_ind[i]] += *alpha * x_val[i];
        }
    }
}

#[sparse_kernel]
pub fn roti<T: Real, I: SparseIndex>(x_val: &mut [T], x_ind: &[I], y: &mut [T], c: &T, s: &T) {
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
    let multiplies = *alpha != T::ZERO;
    for row in 0..y.len() {
        let mut sum = T::ZERO;
        for k in row_ptr[row]..row_ptr[row + 1] {
            if multiplies {
                sum += val[k] * x[col_ind[k]];
            }
        }
        if !multiplies {
            y[row] = scaled(*beta, y[row]);
        } else if *beta == T::ZERO {
            y[row] = *alpha * sum;
        } else {
            y[row] = *alpha * sum + *beta * y[row];
        }
    }
}

#[sparse_kernel]
pub fn csrmv_transpose<T: Scalar, I: SparseIndex>(
    conjugate: bool,
    alpha: &T,
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    x: &[T],
    beta: &T,
    y: &mut [T],
) {
    for col in 0..y.len() {
        y[col] = scaled(*beta, y[col]);
    }
    let multiplies = *alpha != T::ZERO;
    for row in 0..x.len() {
        let factor = if multiplies { *alpha * x[row] } else { T::ZERO };
        for k in row_ptr[row]..row_ptr[row + 1] {
            if multiplies {
                y[col_ind[k]] += conj_if(conjugate, val[k]) * factor;
            }
        }
    }
}

#[sparse_kernel]
pub fn coomv<T: Scalar, I: SparseIndex>(
    conjugate: bool,
    alpha: &T,
    val: &[T],
    row_ind: &[I],
    col_ind: &[I],
    x: &[T],
    beta: &T,
    y: &mut [T],
) {
    for row in 0..y.len() {
        y[row] = scaled(*beta, y[row]);
    }
    let factor = *alpha;
    if factor != T::ZERO {
        for k in 0..val.len() {
            y[row_ind[k]] += factor * (conj_if(conjugate, val[k]) * x[col_ind[k]]);
        }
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

/// [`add_off_diagonal()`] with `alpha` on the device.
#[sparse_kernel]
pub fn add_off_diagonal_by_pointer<T: Scalar, I: SparseIndex>(
    conjugate: bool,
    alpha: &T,
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    x: &[T],
    y: &mut [T],
) {
    let multiplies = *alpha != T::ZERO;
    for row in 0..y.len() {
        let mut sum = T::ZERO;
        for k in row_ptr[row]..row_ptr[row + 1] {
            if multiplies && col_ind[k] != row {
                sum += conj_if(conjugate, val[k]) * x[col_ind[k]];
            }
        }
        if multiplies {
            y[row] += *alpha * sum;
        }
    }
}

/// Faults if an index is in `start..end`, where another argument lies in `y`.
#[sparse_kernel]
pub fn check_overlap<I: SparseIndex>(x_ind: &[I], start: usize, end: usize) {
    for i in 0..x_ind.len() {
        assert!(
            x_ind[i] < start || x_ind[i] >= end,
            "an element of `y` that `x_ind` names overlaps another argument"
        );
    }
}

#[sparse_kernel]
pub fn identity(p: &mut [i32]) {
    for i in 0..p.len() {
        p[i] = i as i32;
    }
}
