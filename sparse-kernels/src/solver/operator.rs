//! The interface between the solvers and what they multiply by.

use super::Limits;
use super::fused::Fused;
use crate::check::invalid;
use crate::convergence::precise_residual;
use crate::{CsrMatrix, Operation};
use sparse_core::prelude::*;
use sparse_core::{Complex64, Error, Slice, SliceMut};

/// A linear map on the vectors of a device: a matrix `A`, or a preconditioner `M⁻¹`.
///
/// Only [`shape`](Self::shape) and [`apply`](Self::apply) are needed. They may launch any kernels, and wait.
pub trait Operator<T: Scalar> {
    /// The lengths of `y` and of `x` in [`apply`](Self::apply). A solver needs them equal.
    fn shape(&self) -> (usize, usize);

    /// `y = A x`, whatever `y` holds.
    fn apply(
        &mut self,
        stream: &Stream,
        x: &Slice<'_, T>,
        y: &mut SliceMut<'_, T>,
    ) -> Result<(), Error>;

    /// For the test of convergence: `r = b - A x` as precisely as it can be had, and in `row_size` the
    /// largest coefficient of each equation.
    ///
    /// The default uses [`apply`](Self::apply), and takes every row's size as one.
    fn residual(
        &mut self,
        stream: &Stream,
        b: &Slice<'_, T>,
        x: &Slice<'_, T>,
        r: &mut SliceMut<'_, Complex64>,
        row_size: &mut SliceMut<'_, f64>,
    ) -> Result<(), Error> {
        let mut product = stream.zeros(b.len())?;
        self.apply(stream, x, &mut product.slice_mut(..)?)?;
        residual_of_product(stream, b, &product, r, row_size)
    }

    /// For an operator whose rows are split among ranks: replaces each of `values` by the sum or the
    /// maximum of all ranks' values. The default leaves them, as for one rank.
    fn join(&self, _how: Join, _values: &mut [f64]) {}

    /// The elements of a diagonal operator, or none of them for the identity.
    #[doc(hidden)]
    fn diagonal_weights(&self) -> Option<&Buffer<T>> {
        None
    }

    /// Conjugate gradients with a step of one kernel, if this operator has one for these weights.
    #[doc(hidden)]
    fn fused_cg(
        &self,
        _stream: &Stream,
        _weights: &Buffer<T>,
        _limits: Limits,
    ) -> Result<Option<Fused<T>>, Error> {
        Ok(None)
    }
}

/// How [`Operator::join`] makes one number of those of all ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Join {
    /// Their sum.
    Sum,
    /// The largest.
    Max,
}

/// A preconditioner that is made from a matrix, and that [`Solver::refresh`](super::Solver::refresh) can renew.
pub trait Refresh<T: Scalar, I: SparseIndex>: Operator<T> {
    /// Takes the values that `a` has now.
    fn refresh(&mut self, stream: &Stream, a: &CsrMatrix<T, I>) -> Result<(), Error>;
}

#[sparse_kernel]
pub(crate) fn residual_of_product<T: Scalar>(
    b: &[T],
    product: &[T],
    r: &mut [Complex64],
    row_size: &mut [f64],
) {
    for i in 0..b.len() {
        r[i] = b[i] as Complex64 - product[i] as Complex64;
        row_size[i] = 1.0;
    }
}

/// Makes a failure on one rank of `a` a failure on all, so that none waits for another that has left.
pub(crate) fn agree<T: Scalar, R>(
    a: &impl Operator<T>,
    result: Result<R, Error>,
) -> Result<R, Error> {
    let mut failures = [f64::from(result.is_err())];
    a.join(Join::Sum, &mut failures);
    if result.is_ok() && failures[0] > 0.0 {
        return Err(invalid("another rank has failed"));
    }
    result
}

/// A solver can own its matrix or borrow it.
macro_rules! matrix_operator {
    ($matrix:ty) => {
        impl<T: Scalar, I: SparseIndex> Operator<T> for $matrix {
            fn shape(&self) -> (usize, usize) {
                (self.rows(), self.cols())
            }

            fn apply(
                &mut self,
                stream: &Stream,
                x: &Slice<'_, T>,
                y: &mut SliceMut<'_, T>,
            ) -> Result<(), Error> {
                self.multiply(stream, Operation::None, T::ONE, x, T::ZERO, y)
            }

            fn residual(
                &mut self,
                stream: &Stream,
                b: &Slice<'_, T>,
                x: &Slice<'_, T>,
                r: &mut SliceMut<'_, Complex64>,
                row_size: &mut SliceMut<'_, f64>,
            ) -> Result<(), Error> {
                let (val, col_ind, base) = (self.values(), self.col_ind(), self.base());
                match self.kept_offsets(stream)? {
                    Some(kept) => {
                        precise_residual(stream, val, kept, col_ind, b, x, r, row_size, base)
                    }
                    None => {
                        let row_ptr = self.row_ptr();
                        precise_residual(stream, val, row_ptr, col_ind, b, x, r, row_size, base)
                    }
                }
            }

            fn fused_cg(
                &self,
                stream: &Stream,
                weights: &Buffer<T>,
                limits: Limits,
            ) -> Result<Option<Fused<T>>, Error> {
                Fused::new(stream, self, weights, limits)
            }
        }
    };
}
matrix_operator!(CsrMatrix<T, I>);
matrix_operator!(&CsrMatrix<T, I>);

/// A matrix is the block from which its own preconditioners are made.
impl<T: Element, I: SparseIndex> AsRef<Self> for CsrMatrix<T, I> {
    fn as_ref(&self) -> &Self {
        self
    }
}

macro_rules! pointer_operator {
    ($pointer:ty) => {
        impl<T: Scalar, A: Operator<T> + ?Sized> Operator<T> for $pointer {
            fn shape(&self) -> (usize, usize) {
                A::shape(self)
            }

            fn apply(
                &mut self,
                stream: &Stream,
                x: &Slice<'_, T>,
                y: &mut SliceMut<'_, T>,
            ) -> Result<(), Error> {
                A::apply(self, stream, x, y)
            }

            fn residual(
                &mut self,
                stream: &Stream,
                b: &Slice<'_, T>,
                x: &Slice<'_, T>,
                r: &mut SliceMut<'_, Complex64>,
                row_size: &mut SliceMut<'_, f64>,
            ) -> Result<(), Error> {
                A::residual(self, stream, b, x, r, row_size)
            }

            fn join(&self, how: Join, values: &mut [f64]) {
                A::join(self, how, values);
            }

            fn diagonal_weights(&self) -> Option<&Buffer<T>> {
                A::diagonal_weights(self)
            }

            fn fused_cg(
                &self,
                stream: &Stream,
                weights: &Buffer<T>,
                limits: Limits,
            ) -> Result<Option<Fused<T>>, Error> {
                A::fused_cg(self, stream, weights, limits)
            }
        }

        impl<T: Scalar, I: SparseIndex, A: Refresh<T, I> + ?Sized> Refresh<T, I> for $pointer {
            fn refresh(&mut self, stream: &Stream, a: &CsrMatrix<T, I>) -> Result<(), Error> {
                A::refresh(self, stream, a)
            }
        }
    };
}
pointer_operator!(&mut A);
pointer_operator!(Box<A>);
