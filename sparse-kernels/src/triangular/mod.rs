//! Solves with one triangle of a CSR matrix.

pub(crate) mod kernels;

use crate::check::{self, element, expect_len, invalid};
use crate::{CsrMatrix, Operation};
use kernels::{first_bad_pivot, keep_triangle, same_indices};
use kernels::{solve_columns, solve_lower, solve_upper};
use sparse_core::Error;
use sparse_core::prelude::*;

const WHAT: &str = "triangular solve";

/// Which half of a square matrix a solve reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Triangle {
    /// The entries below the diagonal.
    Lower,
    /// The entries above the diagonal.
    Upper,
}

/// Where a triangular solve gets its diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Diagonal {
    /// From the matrix.
    Stored,
    /// It is all ones, whatever the matrix holds there.
    Unit,
}

/// A copy of one triangle of a matrix, ready for solves. Made by [`CsrMatrix::triangular`].
///
/// Its solves do not wait, and can be captured.
#[derive(Debug)]
pub struct Triangular<T: Scalar, I: SparseIndex> {
    triangle: Triangle,
    diagonal: Diagonal,
    op: Operation,
    /// The entries off the diagonal, with `op` applied.
    strict: CsrMatrix<T, I>,
    /// Empty for a unit diagonal.
    pivots: Buffer<T>,
}

impl<T: Scalar, I: SparseIndex> CsrMatrix<T, I> {
    /// Prepares to solve `op(T) x = b`, where `T` is one triangle of this square matrix. The other is ignored.
    ///
    /// A stored pivot that is zero, missing or not finite is an error that names its row. Waits.
    #[track_caller]
    pub fn triangular(
        &self,
        stream: &Stream,
        triangle: Triangle,
        diagonal: Diagonal,
        op: Operation,
    ) -> Result<Triangular<T, I>, Error> {
        Triangular::new(stream, WHAT, self, triangle, diagonal, op)
    }

    /// The entries of one triangle, in their order. Waits.
    #[track_caller]
    pub(crate) fn triangle(
        &self,
        stream: &Stream,
        triangle: Triangle,
        with_diagonal: bool,
    ) -> Result<Self, Error> {
        let mut ptr = stream.uninit(self.rows() + 1)?;
        let mut col = stream.uninit(self.nnz())?;
        let mut val = stream.uninit(self.nnz())?;
        let nnz = keep_triangle(
            stream,
            triangle == Triangle::Upper,
            with_diagonal,
            self.row_ptr(),
            self.col_ind(),
            self.values(),
            &mut ptr,
            &mut col,
            &mut val,
            self.base(),
        )?;
        // Copies give back the room that the other triangle did not take.
        let col = col.slice(..nnz)?.to_buffer(stream)?;
        let val = val.slice(..nnz)?.to_buffer(stream)?;
        let (shape, base) = (self.shape(), self.base());
        Ok(Self::from_parts(stream, shape, ptr, col, val, base))
    }

    /// Takes the values of a matrix with the same pattern, and refuses any other. Waits.
    #[track_caller]
    pub(crate) fn take_values(&mut self, stream: &Stream, new: &Self) -> Result<(), Error> {
        self.check_pattern(stream, new)?;
        stream.copy(&mut self.values_mut(), new.values())
    }

    #[track_caller]
    fn check_pattern(&self, stream: &Stream, new: &Self) -> Result<(), Error> {
        let base = self.base();
        let has_same_pattern = (self.shape(), self.nnz(), base)
            == (new.shape(), new.nnz(), new.base())
            && same_indices(stream, self.row_ptr(), new.row_ptr(), base)?
            && same_indices(stream, self.col_ind(), new.col_ind(), base)?;
        if !has_same_pattern {
            return Err(invalid(
                "refresh: the matrix has another pattern than at the setup, so set up anew",
            ));
        }
        Ok(())
    }
}

/// The error for a pivot of `row` that `is` unfit.
pub(crate) fn bad_pivot(what: &str, row: usize, base: IndexBase, is: &str) -> Error {
    let first = base.first();
    let row = row + first;
    invalid(format!(
        "{what}: the pivot of row {row} (counted from {first}) is {is}"
    ))
}

impl<T: Scalar, I: SparseIndex> Triangular<T, I> {
    /// As [`CsrMatrix::triangular`], with errors that start with `what`.
    #[track_caller]
    pub(crate) fn new(
        stream: &Stream,
        what: &str,
        a: &CsrMatrix<T, I>,
        triangle: Triangle,
        diagonal: Diagonal,
        op: Operation,
    ) -> Result<Self, Error> {
        check::square(what, a.shape())?;
        let mut pivots = match diagonal {
            Diagonal::Stored => a.diagonal(stream)?,
            Diagonal::Unit => stream.uninit(0)?,
        };
        if let Some(row) = first_bad_pivot(stream, &pivots)? {
            let is_zero = element(stream, &pivots, row)? == T::ZERO;
            let is = if is_zero {
                "zero or missing"
            } else {
                "not finite"
            };
            return Err(bad_pivot(what, row, a.base(), is));
        }
        let strict = a.triangle(stream, triangle, false)?;
        let strict = match op {
            Operation::None => strict,
            Operation::Transpose => strict.transpose(stream)?,
            Operation::ConjugateTranspose => {
                kernels::conjugate_pivots(stream, &mut pivots)?;
                strict.adjoint(stream)?
            }
        };
        // The first call waits, which a solve must not.
        strict.offsets(stream)?;
        Ok(Triangular {
            triangle,
            diagonal,
            op,
            strict,
            pivots,
        })
    }

    /// The number of rows, and of columns.
    pub fn rows(&self) -> usize {
        self.strict.rows()
    }

    fn is_upper(&self) -> bool {
        (self.triangle == Triangle::Upper) == (self.op == Operation::None)
    }

    /// Solves `op(T) x = b`.
    #[track_caller]
    pub fn solve(
        &self,
        stream: &Stream,
        b: &impl Array<T>,
        x: &mut impl ArrayMut<T>,
    ) -> Result<(), Error> {
        expect_len(WHAT, "b", b.len(), self.rows(), "the number of rows")?;
        expect_len(WHAT, "x", x.len(), self.rows(), "the number of rows")?;
        stream.copy(x, b)?;
        self.solve_in_place(stream, x)
    }

    /// As [`solve`](Self::solve), where `x` holds `b` at the start.
    #[track_caller]
    pub fn solve_in_place(&self, stream: &Stream, x: &mut impl ArrayMut<T>) -> Result<(), Error> {
        expect_len(WHAT, "x", x.len(), self.rows(), "the number of rows")?;
        let a = &self.strict;
        let (ptr, col, val) = (a.offsets(stream)?, a.col_ind(), a.values());
        if self.is_upper() {
            solve_upper(stream, ptr, col, val, &self.pivots, x, a.base())
        } else {
            solve_lower(stream, ptr, col, val, &self.pivots, x, a.base())
        }
    }

    /// Solves `op(T) X = B` for row-major `B` and `X` of `n` columns.
    #[track_caller]
    pub fn solve_dense(
        &self,
        stream: &Stream,
        n: usize,
        b: &impl Array<T>,
        x: &mut impl ArrayMut<T>,
    ) -> Result<(), Error> {
        let elements = self.rows().saturating_mul(n);
        expect_len(WHAT, "b", b.len(), elements, "`n` for each row")?;
        expect_len(WHAT, "x", x.len(), elements, "`n` for each row")?;
        stream.copy(x, b)?;
        let (a, pivots) = (&self.strict, &self.pivots);
        let (ptr, col, val) = (a.offsets(stream)?, a.col_ind(), a.values());
        let is_upper = self.is_upper();
        solve_columns(stream, is_upper, n, ptr, col, val, pivots, x, a.base())
    }

    /// Takes the values of `a`, whose triangle has the same entries in the same order as before. Waits.
    ///
    /// A graph that has recorded a solve uses the new values. After an error the old ones stay.
    #[track_caller]
    pub fn refresh(&mut self, stream: &Stream, a: &CsrMatrix<T, I>) -> Result<(), Error> {
        let new = a.triangular(stream, self.triangle, self.diagonal, self.op)?;
        self.take_values(stream, &new)
    }

    #[track_caller]
    pub(crate) fn check_pattern(&self, stream: &Stream, new: &Self) -> Result<(), Error> {
        self.strict.check_pattern(stream, &new.strict)
    }

    #[track_caller]
    pub(crate) fn take_values(&mut self, stream: &Stream, new: &Self) -> Result<(), Error> {
        self.strict.take_values(stream, &new.strict)?;
        stream.copy(&mut self.pivots, &new.pivots)
    }
}
