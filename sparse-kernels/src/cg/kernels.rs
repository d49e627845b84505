//! The loops of conjugate gradients.
//!
//! `r` and `p` are kept divided by the norm of `b`, so that their squares neither overflow nor vanish
//! whatever the units of the problem. An empty `inverse` stands for no preconditioner.

#![allow(clippy::too_many_arguments)]

use sparse_core::prelude::*;

pub const RUNNING: u32 = 0;
pub const CONVERGED: u32 = 1;
pub const STEP_LIMIT: u32 = 2;
pub const BREAKDOWN: u32 = 3;

#[sparse_fn]
fn verdict(residual: f64, tolerance: f64, steps: usize, max_steps: usize) -> u32 {
    if residual <= tolerance {
        CONVERGED
    } else if residual.is_nan() || residual.is_inf() {
        BREAKDOWN
    } else if steps >= max_steps {
        STEP_LIMIT
    } else {
        RUNNING
    }
}

#[sparse_fn]
fn weight<R: Real>(inverse: &[R], i: usize) -> R {
    if i < inverse.len() {
        inverse[i]
    } else {
        R::ONE
    }
}

/// Inverts the diagonal. Gives the first row where it is not positive, or the number of rows.
#[sparse_kernel]
pub fn invert_diagonal<T: Scalar, I: SparseIndex>(
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    inverse: &mut [T::Real],
) -> usize {
    let mut first_bad = inverse.len();
    for row in 0..inverse.len() {
        let mut diagonal = T::Real::ZERO;
        for k in row_ptr[row]..row_ptr[row + 1] {
            if col_ind[k] == row {
                diagonal += val[k].re();
            }
        }
        inverse[row] = 1.0 / diagonal;
        if diagonal <= 0.0 || diagonal.is_nan() {
            first_bad = first_bad.min(row);
        }
    }
    first_bad
}

/// Computes the residual of `x` and points the search along it.
#[sparse_kernel]
pub fn cg_start<T: Scalar, I: SparseIndex>(
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    inverse: &[T::Real],
    b: &[T],
    x: &mut [T],
    r: &mut [T],
    p: &mut [T],
    b_norm: &mut T::Real,
    rz: &mut T::Real,
    residual: &mut f64,
    steps: &usize,
    status: &mut u32,
    tolerance: f64,
    max_steps: usize,
) {
    let mut largest = T::Real::ZERO;
    for i in 0..b.len() {
        largest = largest.max(b[i].abs());
    }
    let unit = if largest == 0.0 {
        T::Real::ONE
    } else {
        largest
    };
    let mut squares = T::Real::ZERO;
    for i in 0..b.len() {
        squares += (b[i] / unit as T).norm_sqr();
        // No residual is small beside a zero `b`, but the solution is known.
        if largest == 0.0 {
            x[i] = T::ZERO;
        }
    }
    let norm = if squares == 0.0 {
        unit
    } else {
        unit * squares.sqrt()
    };
    let mut rr = T::Real::ZERO;
    let mut rz_first = T::Real::ZERO;
    for row in 0..b.len() {
        let mut sum = T::ZERO;
        for k in row_ptr[row]..row_ptr[row + 1] {
            sum += val[k] * x[col_ind[k]];
        }
        let left = (b[row] - sum) / norm as T;
        let w = weight(inverse, row);
        r[row] = left;
        p[row] = w as T * left;
        rr += left.norm_sqr();
        rz_first += w * left.norm_sqr();
    }
    *b_norm = norm;
    *rz = rz_first;
    *residual = if norm.is_inf() {
        f64::INFINITY
    } else {
        rr.sqrt() as f64
    };
    *status = verdict(*residual, tolerance, *steps, max_steps);
}

/// One whole step. Once `status` has left `RUNNING` it keeps `x` and the scalars as they are, so the
/// host may run ahead.
#[sparse_kernel]
pub fn cg_step<T: Scalar, I: SparseIndex>(
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    inverse: &[T::Real],
    x: &mut [T],
    r: &mut [T],
    p: &mut [T],
    q: &mut [T],
    b_norm: &T::Real,
    rz: &mut T::Real,
    residual: &mut f64,
    steps: &mut usize,
    status: &mut u32,
    tolerance: f64,
    max_steps: usize,
) {
    let mut pq = T::Real::ZERO;
    for row in 0..q.len() {
        let mut sum = T::ZERO;
        for k in row_ptr[row]..row_ptr[row + 1] {
            sum += val[k] * p[col_ind[k]];
        }
        q[row] = sum;
        pq += (p[row].conj() * sum).re();
    }
    let alpha = *rz / pq;
    let advance = *status == RUNNING && alpha > 0.0 && !alpha.is_inf();
    let length = alpha * *b_norm;
    let mut rr = T::Real::ZERO;
    let mut rz_next = T::Real::ZERO;
    for i in 0..r.len() {
        r[i] -= alpha as T * q[i];
        rr += r[i].norm_sqr();
        rz_next += weight(inverse, i) * r[i].norm_sqr();
    }
    let beta = rz_next / *rz;
    if advance {
        *rz = rz_next;
        *steps += 1;
        *residual = rr.sqrt() as f64;
        *status = verdict(*residual, tolerance, *steps, max_steps);
    } else if *status == RUNNING {
        *status = BREAKDOWN;
    }
    // `x` moves here, where `p` is read anyway.
    for i in 0..p.len() {
        let moved = x[i] + length as T * p[i];
        p[i] = weight(inverse, i) as T * r[i] + beta as T * p[i];
        if advance {
            x[i] = moved;
        }
    }
}
