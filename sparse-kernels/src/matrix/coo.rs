//! The coordinate format.

use super::duplicates::{find_runs, sum_runs};
use super::{CsrMatrix, Storage, TransposePlan, common_methods};
use crate::check::{self, expect_len};
use crate::sort::{self, Payload};
use crate::{Operation, coo_permute, coomv};
use sparse_core::Error;
use sparse_core::prelude::*;

/// A sparse matrix on a device, as a row, a column and a value for each entry.
///
/// The entries may come in any order, and those at one position add up.
#[derive(Debug)]
pub struct CooMatrix<T: Element, I: SparseIndex> {
    pub(super) storage: Storage<T, I>,
}

impl<T: Element, I: SparseIndex> CooMatrix<T, I> {
    /// Takes the arrays of a `(rows, cols)` matrix, and checks their lengths and every index. Waits.
    pub fn from_buffers(
        stream: &Stream,
        (rows, cols): (usize, usize),
        row_ind: Buffer<I>,
        col_ind: Buffer<I>,
        values: Buffer<T>,
        base: IndexBase,
    ) -> Result<Self, Error> {
        const WHAT: &str = "COO matrix";
        expect_len(WHAT, "row_ind", row_ind.len(), values.len(), "as `values`")?;
        expect_len(WHAT, "col_ind", col_ind.len(), values.len(), "as `values`")?;
        check::fits::<I>(WHAT, (rows, cols), values.len(), base)?;
        check::indices(stream, WHAT, "row_ind", &row_ind, rows, base)?;
        check::indices(stream, WHAT, "col_ind", &col_ind, cols, base)?;
        let storage = Storage {
            rows,
            cols,
            base,
            major: row_ind,
            col_ind,
            values,
        };
        Ok(CooMatrix { storage })
    }

    /// The row of each entry.
    pub fn row_ind(&self) -> &Buffer<I> {
        &self.storage.major
    }

    common_methods!(row_ind);

    /// A copy on the same device. It does not wait, and can be captured.
    pub fn try_clone(&self, stream: &Stream) -> Result<Self, Error> {
        let storage = self.storage.try_clone(stream)?;
        Ok(CooMatrix { storage })
    }

    /// The same matrix in CSR form. Within a row the entries keep their order. Does not wait.
    #[track_caller]
    pub fn to_csr(&self, stream: &Stream) -> Result<CsrMatrix<T, I>, Error> {
        let from = &self.storage;
        let mut to = from.like(stream, self.shape(), self.rows() + 1)?;
        let (pattern, payload) = from.towards(&mut to, false);
        sort::coo_to_csr(stream, from.shape(), from.pattern(), pattern, payload)?;
        Ok(CsrMatrix::written_on(stream, to))
    }

    /// The entries ordered by row. Within a row they keep their order. Does not wait.
    #[track_caller]
    pub fn sort_by_row(&self, stream: &Stream) -> Result<Self, Error> {
        let (from, mut out) = (&self.storage, self.room(stream, self.shape())?);
        let (pattern, payload) = from.towards(&mut out.storage, false);
        sort::sort_coo_by_row(stream, from.shape(), from.pattern(), pattern, payload)?;
        Ok(out)
    }

    /// The entries ordered by row, then by column. Duplicates keep their order. Does not wait.
    #[track_caller]
    pub fn sort_within_rows(&self, stream: &Stream) -> Result<Self, Error> {
        let (from, mut out) = (&self.storage, self.room(stream, self.shape())?);
        let (pattern, payload) = from.towards(&mut out.storage, false);
        sort::sort_coo(stream, from.shape(), from.pattern(), pattern, payload)?;
        Ok(out)
    }

    /// Renumbers a square matrix: entry `(r, c)` goes to `(perm[r], perm[c])`, and keeps its place in the arrays.
    ///
    /// `perm` is stored under the matrix's base. Waits, to check that it is a permutation.
    #[track_caller]
    pub fn permute(&self, stream: &Stream, perm: &impl Array<I>) -> Result<Self, Error> {
        let n = check::square("permute", self.shape())?;
        check::permutation(stream, perm, n, self.base())?;
        let mut out = self.room(stream, self.shape())?;
        let Storage {
            major,
            col_ind,
            values,
            base,
            ..
        } = &mut out.storage;
        coo_permute(
            stream,
            perm,
            self.row_ind(),
            self.col_ind(),
            major,
            col_ind,
            *base,
        )?;
        stream.copy(values, self.values())?;
        Ok(out)
    }

    fn room(&self, stream: &Stream, shape: (usize, usize)) -> Result<Self, Error> {
        let storage = self.storage.like(stream, shape, self.nnz())?;
        Ok(CooMatrix { storage })
    }

    fn room_for_transpose(&self, stream: &Stream) -> Result<Self, Error> {
        self.room(stream, (self.cols(), self.rows()))
    }

    #[track_caller]
    fn write_transpose(
        &self,
        stream: &Stream,
        out: &mut Self,
        conjugate: bool,
    ) -> Result<(), Error> {
        self.storage.check_transpose(&out.storage)?;
        let (pattern, payload) = self.storage.towards(&mut out.storage, conjugate);
        self.transpose_pattern(stream, pattern, payload)
    }

    #[track_caller]
    fn transpose_pattern(
        &self,
        stream: &Stream,
        out: (&mut Buffer<I>, &mut Buffer<I>),
        payload: Payload<'_>,
    ) -> Result<(), Error> {
        sort::transpose_coo(
            stream,
            self.storage.shape(),
            self.storage.pattern(),
            out,
            payload,
        )
    }
}

impl<T: Scalar, I: SparseIndex> CooMatrix<T, I> {
    /// `y = alpha * op(A) * x + beta * y`, by [`coomv()`].
    #[track_caller]
    pub fn multiply(
        &self,
        stream: &Stream,
        op: Operation,
        alpha: T,
        x: &impl Array<T>,
        beta: T,
        y: &mut impl ArrayMut<T>,
    ) -> Result<(), Error> {
        self.storage.check_product(op, x.len(), y.len())?;
        let Storage {
            major,
            col_ind,
            values,
            base,
            ..
        } = &self.storage;
        coomv(stream, op, alpha, values, major, col_ind, x, beta, y, *base)
    }

    /// One entry for each position, ordered by row and then by column. A sum of zero stays as an entry.
    ///
    /// Waits, to learn how many entries are left.
    #[track_caller]
    pub fn sum_duplicates(&self, stream: &Stream) -> Result<Self, Error> {
        let Storage {
            rows,
            cols,
            base,
            major: row_ind,
            col_ind,
            values,
        } = self.sort_within_rows(stream)?.storage;
        let mut starts = stream.uninit::<I>(self.nnz() + 1)?;
        let runs = find_runs(stream, &row_ind, &col_ind, &mut starts, base)?;
        let starts = starts.slice(..runs + 1)?;
        let (mut major, mut out_col, mut sums) = (
            stream.uninit(runs)?,
            stream.uninit(runs)?,
            stream.uninit(runs)?,
        );
        sum_runs(
            stream,
            &starts,
            &row_ind,
            &col_ind,
            &values,
            &mut major,
            &mut out_col,
            &mut sums,
            base,
        )?;
        let storage = Storage {
            rows,
            cols,
            base,
            major,
            col_ind: out_col,
            values: sums,
        };
        Ok(CooMatrix { storage })
    }
}
