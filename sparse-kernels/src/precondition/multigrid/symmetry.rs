//! Whether a matrix is Hermitian, found with no transpose: `uᵀ (A - Aᴴ) v` vanishes for random `u` and `v`.

use super::aggregate::random;
use crate::CsrMatrix;
use crate::precondition::Jacobi;
use sparse_core::Error;
use sparse_core::prelude::*;

/// A difference below this share of the matrix may be rounding, and does not matter to multigrid.
const NOISE: f64 = 1e-5;

/// The size of that product over the norm of `A`, once `A` is scaled to have ones on its diagonal.
#[sparse_kernel]
pub fn asymmetry<T: Scalar, I: SparseIndex>(
    inverse: &[T],
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
) -> f64 {
    let n = inverse.len();
    let mut re = 0.0f64;
    let mut im = 0.0f64;
    let mut squares = 0.0f64;
    for i in 0..n {
        for k in row_ptr[i]..row_ptr[i + 1] {
            let j = col_ind[k];
            let scale = inverse[i].abs().sqrt() as f64 * inverse[j].abs().sqrt() as f64;
            let entry_re = scale * val[k].re() as f64;
            let entry_im = scale * val[k].im() as f64;
            let direct = random(i) * random(n + j);
            let mirrored = random(j) * random(n + i);
            re += entry_re * (direct - mirrored);
            im += entry_im * (direct + mirrored);
            squares += entry_re * entry_re + entry_im * entry_im;
        }
    }
    ((re * re + im * im) / squares).sqrt()
}

pub fn is_hermitian<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    a: &CsrMatrix<T, I>,
) -> Result<bool, Error> {
    let inverse = Jacobi::new(stream, a)?.inverse;
    let offsets = a.offsets(stream)?;
    Ok(asymmetry(stream, &inverse, a.values(), offsets, a.col_ind(), a.base())? <= NOISE)
}
