//! Incomplete LU and Cholesky factorisations on a matrix's own pattern.

pub(crate) mod kernels;

use crate::check;
use crate::triangular::bad_pivot;
use crate::{CsrMatrix, Diagonal, Operation, Triangle, Triangular};
use kernels::{factor_ic0, factor_ilu0, find_diagonals};
use sparse_core::Error;
use sparse_core::prelude::*;

/// `L U ≈ A`, equal at each entry of `A`. Made by [`CsrMatrix::ilu0`].
#[derive(Debug)]
pub struct Ilu0<T: Scalar, I: SparseIndex> {
    factors: CsrMatrix<T, I>,
    lower: Triangular<T, I>,
    upper: Triangular<T, I>,
}

/// `L Lᴴ ≈ A`, equal at each entry of `A`. Made by [`CsrMatrix::ic0`].
#[derive(Debug)]
pub struct Ic0<T: Scalar, I: SparseIndex> {
    factors: CsrMatrix<T, I>,
    lower: Triangular<T, I>,
    upper: Triangular<T, I>,
}

impl<T: Scalar, I: SparseIndex> CsrMatrix<T, I> {
    /// The incomplete LU factorisation with no fill and no pivoting. Waits.
    ///
    /// A pivot that is zero, missing or not finite is an error that names its row.
    #[track_caller]
    pub fn ilu0(&self, stream: &Stream) -> Result<Ilu0<T, I>, Error> {
        const WHAT: &str = "ILU(0)";
        check::square(WHAT, self.shape())?;
        let (mut factors, diag) = self.try_clone(stream)?.with_rising_columns(stream)?;
        let mut a = factors.view_mut(stream)?;
        factor_ilu0(stream, a.offsets, &diag, a.col_ind, &mut a.values, a.base)?;

        let part = |triangle, diagonal| {
            Triangular::new(stream, WHAT, &factors, triangle, diagonal, Operation::None)
        };
        Ok(Ilu0 {
            upper: part(Triangle::Upper, Diagonal::Stored)?,
            lower: part(Triangle::Lower, Diagonal::Unit)?,
            factors,
        })
    }

    /// The incomplete Cholesky factorisation with no fill, of the symmetric or Hermitian matrix that has this one's
    /// lower triangle. Waits.
    ///
    /// A pivot that is missing or not positive is an error that names its row. A positive definite matrix can have
    /// one too, since the factorisation is incomplete.
    #[track_caller]
    pub fn ic0(&self, stream: &Stream) -> Result<Ic0<T, I>, Error> {
        const WHAT: &str = "IC(0)";
        let rows = check::square(WHAT, self.shape())?;
        let lower = self.triangle(stream, Triangle::Lower, true)?;
        let (mut factors, diag) = lower.with_rising_columns(stream)?;
        let mut first_bad = stream.scalar(rows)?;
        let mut a = factors.view_mut(stream)?;
        let (ptr, col, val) = (a.offsets, a.col_ind, &mut a.values);
        factor_ic0(stream, ptr, &diag, col, val, &mut first_bad, a.base)?;
        let row = stream.read(&first_bad)?;
        if row < rows {
            return Err(bad_pivot(WHAT, row, a.base, "missing or not positive"));
        }

        let part = |op| {
            Triangular::new(
                stream,
                WHAT,
                &factors,
                Triangle::Lower,
                Diagonal::Stored,
                op,
            )
        };
        Ok(Ic0 {
            lower: part(Operation::None)?,
            upper: part(Operation::ConjugateTranspose)?,
            factors,
        })
    }

    /// Sorts the rows and adds up repeats, if there is any need. Also gives the place of each row's diagonal entry.
    #[track_caller]
    fn with_rising_columns(mut self, stream: &Stream) -> Result<(Self, Buffer<I>), Error> {
        let mut diag = stream.uninit(self.rows())?;
        let mut all_rise = stream.zero_scalar()?;
        let mut find = |a: &Self| {
            let (ptr, col) = (a.row_ptr(), a.col_ind());
            find_diagonals(stream, ptr, col, &mut diag, &mut all_rise, a.base())?;
            stream.read(&all_rise)
        };
        if !find(&self)? {
            self = self.sum_duplicates(stream)?;
            find(&self)?;
        }
        Ok((self, diag))
    }
}

/// The methods that read the same for both factorisations. `$factorise` makes one.
macro_rules! common_methods {
    ($factorise:ident) => {
        /// The number of rows, and of columns.
        pub fn rows(&self) -> usize {
            self.factors.rows()
        }

        /// Solves with the product of the two factors. It does not wait, and can be captured.
        #[track_caller]
        pub fn solve(
            &self,
            stream: &Stream,
            b: &impl Array<T>,
            x: &mut impl ArrayMut<T>,
        ) -> Result<(), Error> {
            self.lower.solve(stream, b, x)?;
            self.upper.solve_in_place(stream, x)
        }

        /// Factorises `a`, which has the same pattern as before. Waits.
        ///
        /// A graph that has recorded a solve uses the new factors. After an error the old ones stay.
        #[track_caller]
        pub fn refresh(&mut self, stream: &Stream, a: &CsrMatrix<T, I>) -> Result<(), Error> {
            let new = a.$factorise(stream)?;
            self.factors.take_values(stream, &new.factors)?;
            self.lower.take_values(stream, &new.lower)?;
            self.upper.take_values(stream, &new.upper)
        }
    };
}

impl<T: Scalar, I: SparseIndex> Ilu0<T, I> {
    /// `U`, and below it `L` without its unit diagonal. The rows are sorted.
    pub fn factors(&self) -> &CsrMatrix<T, I> {
        &self.factors
    }

    common_methods!(ilu0);
}

impl<T: Scalar, I: SparseIndex> Ic0<T, I> {
    /// `L`, with sorted rows.
    pub fn factors(&self) -> &CsrMatrix<T, I> {
        &self.factors
    }

    common_methods!(ic0);
}
