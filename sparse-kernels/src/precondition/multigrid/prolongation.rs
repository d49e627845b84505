//! The prolongation `P = (I - ω D⁻¹ F) T`. The step of Jacobi's method rounds off the edges of the
//! aggregates, which would otherwise give a coarse vector far too much energy.

use super::smoother::Smoother;
use crate::CsrMatrix;
use crate::formulas::from_real;
use sparse_core::Error;
use sparse_core::prelude::*;

/// `ω` times the spectral radius of `D⁻¹ A`.
const DAMPING: f64 = 4.0 / 3.0;

/// The values of `I - ω D⁻¹ A`, in the pattern of `A`.
#[sparse_kernel]
pub fn jacobi_iteration<T: Scalar, I: SparseIndex>(
    omega: T,
    inverse: &[T],
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    out: &mut [T],
) {
    for i in 0..inverse.len() {
        for k in row_ptr[i]..row_ptr[i + 1] {
            let identity = if col_ind[k] == i { T::ONE } else { T::ZERO };
            out[k] = identity - omega * (inverse[i] * val[k]);
        }
    }
}

pub fn prolongation<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    fine: &Smoother<T, I>,
    strong: Buffer<I>,
    tentative: &CsrMatrix<T, I>,
) -> Result<CsrMatrix<T, I>, Error> {
    let a = &fine.a;
    let mut values = stream.zeros(a.nnz())?;
    jacobi_iteration(
        stream,
        from_real(DAMPING / fine.radius),
        &fine.inverse,
        a.values(),
        a.offsets(stream)?,
        a.col_ind(),
        &mut values,
        a.base(),
    )?;
    let row_ptr = a.row_ptr().try_clone(stream)?;
    let iteration = CsrMatrix::from_parts(stream, a.shape(), row_ptr, strong, values, a.base());
    iteration.product(stream, tentative)
}

#[sparse_kernel]
pub fn count_terms<I: SparseIndex>(a_col_ind: &[I], b_row_ptr: &[I]) -> usize {
    let mut count: usize = 0;
    for k in 0..a_col_ind.len() {
        count += b_row_ptr[a_col_ind[k] + 1] - b_row_ptr[a_col_ind[k]];
    }
    count
}

/// How many multiplications `a b` takes.
pub fn terms<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    a: &CsrMatrix<T, I>,
    b: &CsrMatrix<T, I>,
) -> Result<usize, Error> {
    count_terms(stream, a.col_ind(), b.row_ptr(), a.base())
}
