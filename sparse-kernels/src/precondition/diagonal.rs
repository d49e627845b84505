//! No preconditioner, and Jacobi's.

use super::check_vectors;
use crate::CsrMatrix;
use crate::check::square;
use crate::formulas::size;
use crate::solver::{Operator, Refresh};
use sparse_core::prelude::*;
use sparse_core::{Error, Slice, SliceMut};

/// No preconditioner: `M = I`.
#[derive(Debug)]
pub struct Identity<T: Scalar> {
    rows: usize,
    no_weights: Buffer<T>,
}

impl<T: Scalar> Identity<T> {
    /// For vectors of `rows` elements.
    pub fn new(stream: &Stream, rows: usize) -> Result<Self, Error> {
        let no_weights = stream.zeros(0)?;
        Ok(Identity { rows, no_weights })
    }
}

impl<T: Scalar> Operator<T> for Identity<T> {
    fn shape(&self) -> (usize, usize) {
        (self.rows, self.rows)
    }

    fn apply(
        &mut self,
        stream: &Stream,
        x: &Slice<'_, T>,
        y: &mut SliceMut<'_, T>,
    ) -> Result<(), Error> {
        check_vectors("identity", self.rows, x.len(), y.len())?;
        stream.copy(y, x)
    }

    fn diagonal_weights(&self) -> Option<&Buffer<T>> {
        Some(&self.no_weights)
    }
}

impl<T: Scalar, I: SparseIndex> Refresh<T, I> for Identity<T> {
    fn refresh(&mut self, _: &Stream, _: &CsrMatrix<T, I>) -> Result<(), Error> {
        Ok(())
    }
}

/// Jacobi's preconditioner: `M` is the diagonal of the matrix.
///
/// A zero there is replaced by the size of its row's largest entry, or by one in a row of zeros.
#[derive(Debug)]
pub struct Jacobi<T: Scalar> {
    pub(super) inverse: Buffer<T>,
}

const NAME: &str = "Jacobi";

#[sparse_kernel]
pub fn jacobi_weights<T: Scalar, I: SparseIndex>(
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    inverse: &mut [T],
) {
    for row in 0..inverse.len() {
        let mut diagonal = T::ZERO;
        let mut largest = T::Real::ZERO;
        for k in row_ptr[row]..row_ptr[row + 1] {
            if col_ind[k] == row {
                diagonal += val[k];
            }
            largest = largest.max(size(val[k]));
        }
        inverse[row] = if diagonal != T::ZERO {
            T::ONE / diagonal
        } else if largest > 0.0 {
            T::from_parts(1.0 / largest, 0.0)
        } else {
            T::ONE
        };
    }
}

/// `y = alpha D x` for a diagonal matrix `D`.
#[sparse_kernel]
pub fn diagonal_product<T: Scalar>(alpha: T, diagonal: &[T], x: &[T], y: &mut [T]) {
    for i in 0..y.len() {
        y[i] = alpha * (diagonal[i] * x[i]);
    }
}

impl<T: Scalar> Jacobi<T> {
    /// Inverts the diagonal of a square matrix.
    #[track_caller]
    pub fn new<I: SparseIndex>(stream: &Stream, a: &CsrMatrix<T, I>) -> Result<Self, Error> {
        let mut inverse = stream.zeros(square(NAME, a.shape())?)?;
        let (val, col_ind, base) = (a.values(), a.col_ind(), a.base());
        match a.kept_offsets(stream)? {
            Some(kept) => jacobi_weights(stream, val, kept, col_ind, &mut inverse, base)?,
            None => jacobi_weights(stream, val, a.row_ptr(), col_ind, &mut inverse, base)?,
        }
        Ok(Jacobi { inverse })
    }
}

impl<T: Scalar> Operator<T> for Jacobi<T> {
    fn shape(&self) -> (usize, usize) {
        (self.inverse.len(), self.inverse.len())
    }

    fn apply(
        &mut self,
        stream: &Stream,
        x: &Slice<'_, T>,
        y: &mut SliceMut<'_, T>,
    ) -> Result<(), Error> {
        check_vectors(NAME, self.inverse.len(), x.len(), y.len())?;
        diagonal_product(stream, T::ONE, &self.inverse, x, y)
    }

    fn diagonal_weights(&self) -> Option<&Buffer<T>> {
        Some(&self.inverse)
    }
}

impl<T: Scalar, I: SparseIndex> Refresh<T, I> for Jacobi<T> {
    fn refresh(&mut self, stream: &Stream, a: &CsrMatrix<T, I>) -> Result<(), Error> {
        *self = Jacobi::new(stream, a)?;
        Ok(())
    }
}
