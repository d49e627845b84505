//! Which unknowns are strongly coupled.
//!
//! The coupling of `i` and `j` is `|aᵢⱼ| / √|aᵢᵢ aⱼⱼ|`. It is strong if it is not much smaller than the
//! geometric mean of the largest couplings of the two rows. So a grid that is stretched in one direction
//! is coarsened only in the other, and a penalty row is coupled to nothing.

use crate::CsrMatrix;
use sparse_core::Error;
use sparse_core::prelude::*;

/// The least share of that mean.
const THRESHOLD: f64 = 0.1;

#[sparse_kernel]
pub fn columns_rise<I: SparseIndex>(row_ptr: &[I], col_ind: &[I]) -> bool {
    let mut falls: usize = 0;
    for row in 0..row_ptr.len() - 1 {
        for k in row_ptr[row]..row_ptr[row + 1] {
            falls += usize::from(k > row_ptr[row] && col_ind[k - 1] >= col_ind[k]);
        }
    }
    falls == 0
}

/// A copy with one entry for each position, as the couplings need it.
pub fn without_repeats<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    a: &CsrMatrix<T, I>,
) -> Result<CsrMatrix<T, I>, Error> {
    let copy = a.try_clone(stream)?;
    if columns_rise(stream, copy.offsets(stream)?, copy.col_ind(), a.base())? {
        Ok(copy)
    } else {
        copy.sum_duplicates(stream)
    }
}

#[sparse_kernel]
pub fn find_strong<T: Scalar, I: SparseIndex>(
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    inverse: &[T],
    scale: &mut [T::Real],
    largest: &mut [T::Real],
    strong: &mut [I],
) {
    for i in 0..scale.len() {
        scale[i] = inverse[i].abs().sqrt();
    }
    for i in 0..scale.len() {
        let mut most = T::Real::ZERO;
        for k in row_ptr[i]..row_ptr[i + 1] {
            if col_ind[k] != i {
                most = most.max(val[k].abs() * scale[i] * scale[col_ind[k]]);
            }
        }
        largest[i] = most;
    }
    for i in 0..scale.len() {
        for k in row_ptr[i]..row_ptr[i + 1] {
            let j = col_ind[k];
            let coupling = val[k].abs() * scale[i] * scale[j];
            let least = THRESHOLD as T::Real * (largest[i] * largest[j]).sqrt();
            strong[k] = if coupling > least { j } else { i };
        }
    }
}

/// The column of each strong entry, and the row of each other one. With the offsets of `a` that is the
/// graph of strong couplings, and with its values too it is `F`, since entries at one position add up.
pub fn strong_columns<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    a: &CsrMatrix<T, I>,
    inverse: &Buffer<T>,
) -> Result<Buffer<I>, Error> {
    let mut strong = stream.zeros(a.nnz())?;
    find_strong(
        stream,
        a.values(),
        a.offsets(stream)?,
        a.col_ind(),
        inverse,
        &mut stream.zeros(a.rows())?,
        &mut stream.zeros(a.rows())?,
        &mut strong,
        a.base(),
    )?;
    Ok(strong)
}
