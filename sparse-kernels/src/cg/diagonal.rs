//! The preconditioner.

use crate::formulas::power_below;
use sparse_core::prelude::*;

/// Fills `inverse`, which has an element for each row or none, with the inverse of the diagonal.
///
/// Gives the first row whose diagonal is negative or NaN, or else the number of rows. Also gives
/// the *uniform weight*: a power of two near the inverse of a middling element of the diagonal. It
/// stands in for the inverse of a zero, and for all of `inverse` if that is empty.
#[sparse_kernel]
pub fn invert_diagonal<T: Scalar, I: SparseIndex>(
    rows: usize,
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    inverse: &mut [T::Real],
) -> (usize, T::Real) {
    let mut first_bad = rows;
    let mut smallest = T::Real::MAX;
    let mut largest = T::Real::MIN_POSITIVE;
    for row in 0..rows {
        let mut diagonal = T::Real::ZERO;
        for k in row_ptr[row]..row_ptr[row + 1] {
            if col_ind[k] == row {
                diagonal += val[k].re();
            }
        }
        if row < inverse.len() {
            inverse[row] = diagonal;
        }
        if diagonal > 0.0 {
            smallest = smallest.min(diagonal);
            largest = largest.max(diagonal);
        } else if diagonal != 0.0 {
            first_bad = first_bad.min(row);
        }
    }
    let middle = (smallest.sqrt() * largest.sqrt()).max(T::Real::MIN_POSITIVE);
    let uniform = (1.0 / (16.0 * power_below(middle as f64))) as T::Real;
    let uniform = uniform.max(T::Real::MIN_POSITIVE);
    for row in 0..inverse.len() {
        inverse[row] = if inverse[row] == 0.0 {
            uniform
        } else {
            (1.0 / inverse[row]).min(T::Real::MAX)
        };
    }
    (first_bad, uniform)
}
