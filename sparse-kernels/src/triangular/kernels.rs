//! The loops of the triangular solves.
//!
//! A solve takes the diagonal apart from the matrix, as `pivots`, which is empty for a unit diagonal. It passes over
//! the entries outside its triangle, so columns may come in any order and more than once.

use sparse_core::prelude::*;

/// Forward substitution, in place.
#[sparse_kernel]
pub fn solve_lower<T: Scalar, I: SparseIndex>(
    ptr: &[I],
    col: &[I],
    val: &[T],
    pivots: &[T],
    x: &mut [T],
) {
    #[ordered]
    for i in 0..x.len() {
        let mut sum = x[i];
        for k in ptr[i]..ptr[i + 1] {
            if col[k] < i {
                sum -= val[k] * x[col[k]];
            }
        }
        x[i] = divided(sum, pivots, i);
    }
}

/// Back substitution, in place.
#[sparse_kernel]
pub fn solve_upper<T: Scalar, I: SparseIndex>(
    ptr: &[I],
    col: &[I],
    val: &[T],
    pivots: &[T],
    x: &mut [T],
) {
    #[ordered]
    for i in (0..x.len()).rev() {
        let mut sum = x[i];
        for k in ptr[i]..ptr[i + 1] {
            if col[k] > i {
                sum -= val[k] * x[col[k]];
            }
        }
        x[i] = divided(sum, pivots, i);
    }
}

/// Either substitution for the `n` columns of a row-major `x`, in place.
#[sparse_kernel]
pub fn solve_columns<T: Scalar, I: SparseIndex>(
    is_upper: bool,
    n: usize,
    ptr: &[I],
    col: &[I],
    val: &[T],
    pivots: &[T],
    x: &mut [T],
) {
    let rows = ptr.len() - 1;
    #[ordered]
    for step in 0..rows {
        let i = if is_upper { rows - 1 - step } else { step };
        for j in 0..n {
            let mut sum = x[i * n + j];
            for k in ptr[i]..ptr[i + 1] {
                if is_strictly_in(is_upper, i, col[k]) {
                    assert!(col[k] < rows, "a column is outside the matrix");
                    sum -= val[k] * x[col[k] * n + j];
                }
            }
            x[i * n + j] = divided(sum, pivots, i);
        }
    }
}

#[sparse_fn]
fn divided<T: Scalar>(sum: T, pivots: &[T], i: usize) -> T {
    if pivots.is_empty() {
        sum
    } else {
        sum / pivots[i]
    }
}

#[sparse_fn]
fn is_strictly_in(is_upper: bool, row: usize, col: usize) -> bool {
    if is_upper { col > row } else { col < row }
}

/// Copies one triangle's entries in their order, and gives their number.
#[allow(clippy::too_many_arguments)]
#[sparse_kernel]
pub fn keep_triangle<T: Element, I: SparseIndex>(
    is_upper: bool,
    with_diagonal: bool,
    ptr: &[I],
    col: &[I],
    val: &[T],
    out_ptr: &mut [I],
    out_col: &mut [I],
    out_val: &mut [T],
) -> usize {
    let mut nnz = 0;
    out_ptr[0] = 0;
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            if is_strictly_in(is_upper, i, col[k]) || (with_diagonal && col[k] == i) {
                out_col[nnz] = col[k];
                out_val[nnz] = val[k];
                nnz += 1;
            }
        }
        out_ptr[i + 1] = nnz;
    }
    nnz
}

/// The first row whose pivot is zero or not finite.
#[sparse_kernel]
pub fn first_bad_pivot<T: Scalar>(pivots: &[T]) -> Option<usize> {
    pivots
        .iter()
        .position(|&pivot| pivot == T::ZERO || pivot.is_nan() || pivot.is_inf())
}

/// Whether two arrays of one length hold the same indices.
#[sparse_kernel]
pub fn same_indices<I: SparseIndex>(left: &[I], right: &[I]) -> bool {
    let mut are_same = true;
    for k in 0..left.len() {
        are_same &= left[k] == right[k];
    }
    are_same
}

/// Turns the pivots of a matrix into those of its adjoint.
#[sparse_kernel]
pub fn conjugate_pivots<T: Scalar>(pivots: &mut [T]) {
    for pivot in pivots.iter_mut() {
        *pivot = pivot.conj();
    }
}
