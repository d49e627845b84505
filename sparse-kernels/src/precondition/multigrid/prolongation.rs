//! The prolongation `P = (I - ω D⁻¹ F) T`. The step of Jacobi's method rounds off the edges of the
//! aggregates, which would otherwise give a coarse vector far too much energy.
//!
//! The restriction is `Pᴴ` for a Hermitian matrix. Otherwise it is `Tᴴ (I - ω A D⁻¹)`, as Sala and Tuminaro
//! propose: with `Pᴴ`, the coarse matrices of a flow would lose the damping that upwinding gave the finest.

use super::smoother::Smoother;
use crate::CsrMatrix;
use crate::formulas::from_real;
use sparse_core::Error;
use sparse_core::prelude::*;

/// `ω` times the spectral radius of `D⁻¹ A`, for a Hermitian matrix and for another.
const HERMITIAN_DAMPING: f64 = 4.0 / 3.0;
const GENERAL_DAMPING: f64 = 1.0;

/// The values of `I - ω D⁻¹ A`, or of `I - ω A D⁻¹` if `by_columns`, in the pattern of `A`.
#[sparse_kernel]
pub fn jacobi_iteration<T: Scalar, I: SparseIndex>(
    by_columns: bool,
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
            let at = if by_columns { col_ind[k] } else { i };
            out[k] = identity - omega * (inverse[at] * val[k]);
        }
    }
}

/// Those values, in the columns `col_ind`.
fn iteration<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    fine: &Smoother<T, I>,
    by_columns: bool,
    col_ind: Buffer<I>,
) -> Result<CsrMatrix<T, I>, Error> {
    let a = &fine.a;
    let damping = if fine.is_hermitian {
        HERMITIAN_DAMPING
    } else {
        GENERAL_DAMPING
    };
    let mut values = stream.zeros(a.nnz())?;
    jacobi_iteration(
        stream,
        by_columns,
        from_real(damping / fine.radius),
        &fine.inverse,
        a.values(),
        a.offsets(stream)?,
        a.col_ind(),
        &mut values,
        a.base(),
    )?;
    let row_ptr = a.row_ptr().try_clone(stream)?;
    Ok(CsrMatrix::from_parts(
        stream,
        a.shape(),
        row_ptr,
        col_ind,
        values,
        a.base(),
    ))
}

pub fn prolongation<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    fine: &Smoother<T, I>,
    strong: Buffer<I>,
    tentative: &CsrMatrix<T, I>,
) -> Result<CsrMatrix<T, I>, Error> {
    iteration(stream, fine, false, strong)?.product(stream, tentative)
}

pub fn restriction<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    fine: &Smoother<T, I>,
    prolongation: &CsrMatrix<T, I>,
    tentative: &CsrMatrix<T, I>,
) -> Result<CsrMatrix<T, I>, Error> {
    if fine.is_hermitian {
        return prolongation.adjoint(stream);
    }
    let iteration = iteration(stream, fine, true, fine.a.col_ind().try_clone(stream)?)?;
    tentative.adjoint(stream)?.product(stream, &iteration)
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
