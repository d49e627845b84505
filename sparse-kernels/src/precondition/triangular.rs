//! The preconditioners that are two triangular solves.

use super::check_vectors;
use super::diagonal::diagonal_product;
use crate::solver::{Operator, Refresh};
use crate::{CsrMatrix, Diagonal, Ic0, Ilu0, Operation, Triangle, Triangular};
use sparse_core::prelude::*;
use sparse_core::{Error, Slice, SliceMut};

/// Symmetric Gauss-Seidel: `M = (D + L) D⁻¹ (D + U)`, where `A = L + D + U`.
#[derive(Debug)]
pub struct SymmetricGaussSeidel<T: Scalar, I: SparseIndex> {
    lower: Triangular<T, I>,
    diagonal: Buffer<T>,
    upper: Triangular<T, I>,
    between: Buffer<T>,
}

impl<T: Scalar, I: SparseIndex> SymmetricGaussSeidel<T, I> {
    /// Splits a square matrix. A zero on its diagonal is an error that names the row. Waits.
    #[track_caller]
    pub fn new(stream: &Stream, a: &CsrMatrix<T, I>) -> Result<Self, Error> {
        Ok(SymmetricGaussSeidel {
            lower: a.triangular(stream, Triangle::Lower, Diagonal::Stored, Operation::None)?,
            diagonal: a.diagonal(stream)?,
            upper: a.triangular(stream, Triangle::Upper, Diagonal::Stored, Operation::None)?,
            between: stream.zeros(a.rows())?,
        })
    }
}

impl<T: Scalar, I: SparseIndex> Operator<T> for SymmetricGaussSeidel<T, I> {
    fn shape(&self) -> (usize, usize) {
        (self.diagonal.len(), self.diagonal.len())
    }

    fn apply(
        &mut self,
        stream: &Stream,
        x: &Slice<'_, T>,
        y: &mut SliceMut<'_, T>,
    ) -> Result<(), Error> {
        check_vectors("Gauss-Seidel", self.diagonal.len(), x.len(), y.len())?;
        self.lower.solve(stream, x, y)?;
        diagonal_product(stream, T::ONE, &self.diagonal, y, &mut self.between)?;
        self.upper.solve(stream, &self.between, y)
    }
}

impl<T: Scalar, I: SparseIndex> Refresh<T, I> for SymmetricGaussSeidel<T, I> {
    fn refresh(&mut self, stream: &Stream, a: &CsrMatrix<T, I>) -> Result<(), Error> {
        let new = Self::new(stream, a)?;
        // After an error both triangles must keep their old values.
        self.upper.check_pattern(stream, &new.upper)?;
        self.lower.take_values(stream, &new.lower)?;
        self.upper.take_values(stream, &new.upper)?;
        stream.copy(&mut self.diagonal, &new.diagonal)
    }
}

macro_rules! factorisation_operator {
    ($factors:ident) => {
        impl<T: Scalar, I: SparseIndex> Operator<T> for $factors<T, I> {
            fn shape(&self) -> (usize, usize) {
                (self.rows(), self.rows())
            }

            fn apply(
                &mut self,
                stream: &Stream,
                x: &Slice<'_, T>,
                y: &mut SliceMut<'_, T>,
            ) -> Result<(), Error> {
                self.solve(stream, x, y)
            }
        }

        impl<T: Scalar, I: SparseIndex> Refresh<T, I> for $factors<T, I> {
            fn refresh(&mut self, stream: &Stream, a: &CsrMatrix<T, I>) -> Result<(), Error> {
                $factors::refresh(self, stream, a)
            }
        }
    };
}
factorisation_operator!(Ilu0);
factorisation_operator!(Ic0);
