//! The loops of the incomplete factorisations, which work in place on rows whose columns rise.
//!
//! `diag[i]` is where row `i` has its diagonal entry, or would have it. A zero or missing pivot is no fault here. It
//! spoils only later rows, so the caller can look for the first one afterwards.
//!
//! Both factorisations need the columns that two rows have in common. They walk the shorter row and search the longer,
//! so that one full row does not make the time quadratic.

use sparse_core::prelude::*;

/// Fills `diag`, and tells whether the columns of every row rise.
#[sparse_kernel]
pub fn find_diagonals<I: SparseIndex>(ptr: &[I], col: &[I], diag: &mut [I], all_rise: &mut bool) {
    *all_rise = true;
    for i in 0..diag.len() {
        let mut below = 0;
        let mut out_of_order = 0;
        for k in ptr[i]..ptr[i + 1] {
            below += usize::from(col[k] < i);
            out_of_order += usize::from(k > ptr[i] && col[k - 1] >= col[k]);
        }
        diag[i] = ptr[i] + below;
        *all_rise &= out_of_order == 0;
    }
}

/// Gaussian elimination that drops all fill. It leaves `L` without its unit diagonal, and `U`.
#[sparse_kernel]
pub fn factor_ilu0<T: Scalar, I: SparseIndex>(ptr: &[I], diag: &[I], col: &[I], val: &mut [T]) {
    #[ordered]
    for i in 0..diag.len() {
        for ik in ptr[i]..diag[i] {
            let k = col[ik];
            val[ik] /= val[diag[k]];
            let rest = &col[ik + 1..ptr[i + 1]];
            let upper = &col[diag[k]..ptr[k + 1]];
            if rest.len() <= upper.len() {
                for ij in ik + 1..ptr[i + 1] {
                    if let Ok(at) = upper.binary_search(&col[ij]) {
                        val[ij] -= val[ik] * val[diag[k] + at];
                    }
                }
            } else {
                for kj in diag[k]..ptr[k + 1] {
                    if let Ok(at) = rest.binary_search(&col[kj]) {
                        val[ik + 1 + at] -= val[ik] * val[kj];
                    }
                }
            }
        }
    }
}

/// Cholesky's factorisation that drops all fill. It turns the lower triangle into `L`, and leaves the upper alone.
///
/// A pivot that is not positive lowers `first_bad` to its row, and the root of its magnitude is taken.
#[sparse_kernel]
pub fn factor_ic0<T: Scalar, I: SparseIndex>(
    ptr: &[I],
    diag: &[I],
    col: &[I],
    val: &mut [T],
    first_bad: &mut usize,
) {
    #[ordered]
    for i in 0..diag.len() {
        let mut squares = T::Real::ZERO;
        for ik in ptr[i]..diag[i] {
            let k = col[ik];
            let known = if ik - ptr[i] <= diag[k] - ptr[k] {
                sparse_dot(col, val, ptr[i]..ik, ptr[k]..diag[k])
            } else {
                sparse_dot(col, val, ptr[k]..diag[k], ptr[i]..ik).conj()
            };
            val[ik] = (val[ik] - known) / val[diag[k]];
            squares += val[ik].norm_sqr();
        }
        let mut pivot = T::Real::ZERO;
        if diag[i] < ptr[i + 1] && col[diag[i]] == i {
            pivot = val[diag[i]].re() - squares;
            val[diag[i]] = T::from_parts(pivot.abs().sqrt(), 0.0);
        }
        if pivot <= 0.0 || pivot.is_nan() {
            *first_bad = (*first_bad).min(i);
        }
    }
}

/// The sum of `left * conj(right)` over the columns that two runs of entries have in common.
#[sparse_fn]
fn sparse_dot<T: Scalar, I: SparseIndex>(
    col: &[I],
    val: &[T],
    left: std::ops::Range<usize>,
    right: std::ops::Range<usize>,
) -> T {
    let mut sum = T::ZERO;
    for k in left {
        if let Ok(at) = col[right.start..right.end].binary_search(&col[k]) {
            sum += val[k] * val[right.start + at].conj();
        }
    }
    sum
}
