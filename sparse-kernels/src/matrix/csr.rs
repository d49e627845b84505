//! The compressed sparse row format.

use super::{CooMatrix, Storage, TransposePlan, common_methods};
use crate::check::{self, element, expect_len, invalid};
use crate::sort::{self, Payload};
use crate::{Operation, coo_to_csr, csr_to_coo, csrmm, csrmv};
use sparse_core::Error;
use sparse_core::prelude::*;
use std::sync::OnceLock;

/// A sparse matrix on a device, as its entries row by row and the offset at which each row starts.
///
/// Within a row the columns may come in any order, and entries at one position add up.
#[derive(Debug)]
pub struct CsrMatrix<T: Element, I: SparseIndex> {
    pub(super) storage: Storage<T, I>,
    /// Made at first need, because that takes a wait. `None` once a graph writes the pattern: any replay
    /// could then put a kept copy out of date.
    pub(super) offsets: Option<OnceLock<Offsets<I>>>,
}

impl<T: Element, I: SparseIndex> CsrMatrix<T, I> {
    /// Takes the arrays of a `(rows, cols)` matrix, and checks their lengths, offsets and indices. Waits.
    ///
    /// `row_ptr` has `rows + 1` offsets that rise from the base to the number of entries plus the base.
    pub fn from_buffers(
        stream: &Stream,
        (rows, cols): (usize, usize),
        row_ptr: Buffer<I>,
        col_ind: Buffer<I>,
        values: Buffer<T>,
        base: IndexBase,
    ) -> Result<Self, Error> {
        const WHAT: &str = "CSR matrix";
        let nnz = values.len();
        check::fits::<I>(WHAT, (rows, cols), nnz, base)?;
        expect_len(WHAT, "col_ind", col_ind.len(), nnz, "as `values`")?;
        let offsets = check_pattern(stream, WHAT, (rows, cols), &row_ptr, &col_ind, base)?;
        let offsets = Some(offsets.into());
        let storage = Storage {
            rows,
            cols,
            base,
            major: row_ptr,
            col_ind,
            values,
        };
        Ok(CsrMatrix { storage, offsets })
    }

    /// Takes arrays that the library's own kernels write on `stream`. It checks nothing, and does not wait.
    pub(crate) fn from_parts(
        stream: &Stream,
        (rows, cols): (usize, usize),
        row_ptr: Buffer<I>,
        col_ind: Buffer<I>,
        values: Buffer<T>,
        base: IndexBase,
    ) -> Self {
        let storage = Storage {
            rows,
            cols,
            base,
            major: row_ptr,
            col_ind,
            values,
        };
        Self::written_on(stream, storage)
    }

    /// A matrix whose pattern comes from work on `stream`.
    pub(super) fn written_on(stream: &Stream, storage: Storage<T, I>) -> Self {
        let offsets = (!stream.is_capturing()).then(OnceLock::new);
        CsrMatrix { storage, offsets }
    }

    /// The offset at which each row starts, and then the end of the last.
    pub fn row_ptr(&self) -> &Buffer<I> {
        &self.storage.major
    }

    /// [`row_ptr`](Self::row_ptr) with its analysis, which spares your own kernels the planning.
    ///
    /// For a matrix made on the device, such as a transpose, the first call waits. It is an error for a
    /// matrix whose pattern a graph writes.
    pub fn offsets(&self, stream: &Stream) -> Result<&Offsets<I>, Error> {
        self.kept_offsets(stream)?.ok_or_else(|| {
            invalid(
                "this matrix has no `Offsets`, because a graph writes its pattern or they were first \
                 asked for in a capture: pass `row_ptr()` instead",
            )
        })
    }

    pub(crate) fn kept_offsets(&self, stream: &Stream) -> Result<Option<&Offsets<I>>, Error> {
        let Some(kept) = &self.offsets else {
            return Ok(None);
        };
        if kept.get().is_some() || stream.is_capturing() {
            return Ok(kept.get());
        }
        let offsets = stream.offsets(self.row_ptr(), self.base())?;
        Ok(Some(kept.get_or_init(|| offsets)))
    }

    common_methods!(row_ptr);

    /// A copy on the same device. It does not wait, and can be captured.
    pub fn try_clone(&self, stream: &Stream) -> Result<Self, Error> {
        Ok(Self::written_on(stream, self.storage.try_clone(stream)?))
    }

    /// The same matrix in COO form, with the entries in the same order. Does not wait.
    #[track_caller]
    pub fn to_coo(&self, stream: &Stream) -> Result<CooMatrix<T, I>, Error> {
        let mut storage = self.storage.like(stream, self.shape(), self.nnz())?;
        match self.offsets.as_ref().and_then(OnceLock::get) {
            Some(offsets) => csr_to_coo(stream, offsets, &mut storage.major, self.base())?,
            None => csr_to_coo(stream, self.row_ptr(), &mut storage.major, self.base())?,
        }
        stream.copy(&mut storage.col_ind, self.col_ind())?;
        stream.copy(&mut storage.values, self.values())?;
        Ok(CooMatrix { storage })
    }

    /// Each row ordered by column. Duplicates keep their order. Does not wait.
    #[track_caller]
    pub fn sort_within_rows(&self, stream: &Stream) -> Result<Self, Error> {
        let from = &self.storage;
        let mut to = from.like(stream, self.shape(), self.rows() + 1)?;
        let ((row_ptr, col_ind), payload) = from.towards(&mut to, false);
        stream.copy(row_ptr, self.row_ptr())?;
        sort::sort_csr(stream, from.shape(), from.pattern(), col_ind, payload)?;
        Ok(Self::written_on(stream, to))
    }

    /// Renumbers a square matrix: entry `(r, c)` goes to `(perm[r], perm[c])`. A row keeps its entries' order.
    ///
    /// `perm` is stored under the matrix's base. Waits, to check that it is a permutation.
    #[track_caller]
    pub fn permute(&self, stream: &Stream, perm: &impl Array<I>) -> Result<Self, Error> {
        self.to_coo(stream)?.permute(stream, perm)?.to_csr(stream)
    }

    fn room_for_transpose(&self, stream: &Stream) -> Result<Self, Error> {
        let shape = (self.cols(), self.rows());
        let storage = self.storage.like(stream, shape, self.cols() + 1)?;
        Ok(Self::written_on(stream, storage))
    }

    #[track_caller]
    fn write_transpose(
        &self,
        stream: &Stream,
        out: &mut Self,
        conjugate: bool,
    ) -> Result<(), Error> {
        self.storage.check_transpose(&out.storage)?;
        if let Some(old) = out.offsets.as_ref().and_then(OnceLock::get) {
            old.hold_against(out.row_ptr());
        }
        out.offsets = (out.offsets.is_some() && !stream.is_capturing()).then(OnceLock::new);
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
        sort::transpose_csr(
            stream,
            self.storage.shape(),
            self.storage.pattern(),
            out,
            payload,
        )
    }
}

impl<T: Scalar, I: SparseIndex> CsrMatrix<T, I> {
    /// `y = alpha * op(A) * x + beta * y`, by [`csrmv()`] with the matrix's [`offsets`](Self::offsets).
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
        match self.kept_offsets(stream)? {
            Some(offsets) => csrmv(
                stream, op, alpha, values, offsets, col_ind, x, beta, y, *base,
            ),
            None => csrmv(stream, op, alpha, values, major, col_ind, x, beta, y, *base),
        }
    }

    /// `C = alpha * A * B + beta * C` for row-major `B` and `C` of `n` columns, by [`csrmm()`].
    #[track_caller]
    pub fn multiply_dense(
        &self,
        stream: &Stream,
        n: usize,
        alpha: T,
        b: &impl Array<T>,
        beta: T,
        c: &mut impl ArrayMut<T>,
    ) -> Result<(), Error> {
        let elements = self.cols().saturating_mul(n);
        expect_len(
            "multiply_dense",
            "b",
            b.len(),
            elements,
            "`n` for each column",
        )?;
        let Storage {
            major,
            col_ind,
            values,
            base,
            ..
        } = &self.storage;
        match self.kept_offsets(stream)? {
            Some(offsets) => csrmm(
                stream, n, alpha, values, offsets, col_ind, b, beta, c, *base,
            ),
            None => csrmm(stream, n, alpha, values, major, col_ind, b, beta, c, *base),
        }
    }

    /// One entry for each position, each row ordered by column. A sum of zero stays as an entry.
    ///
    /// Waits, to learn how many entries are left.
    #[track_caller]
    pub fn sum_duplicates(&self, stream: &Stream) -> Result<Self, Error> {
        let mut storage = self.to_coo(stream)?.sum_duplicates(stream)?.storage;
        let mut row_ptr = stream.uninit(self.rows() + 1)?;
        coo_to_csr(stream, &storage.major, &mut row_ptr, self.base())?;
        storage.major = row_ptr;
        Ok(Self::written_on(stream, storage))
    }
}

/// Refuses arrays that are no CSR pattern of this shape, and gives the analysed offsets. Waits.
pub(crate) fn check_pattern<I: SparseIndex>(
    stream: &Stream,
    what: &str,
    (rows, cols): (usize, usize),
    row_ptr: &Buffer<I>,
    col_ind: &Buffer<I>,
    base: IndexBase,
) -> Result<Offsets<I>, Error> {
    let why = "one more than the rows";
    expect_len(what, "row_ptr", row_ptr.len(), rows + 1, why)?;
    for (row, position, why) in [
        (0, 0, "the base"),
        (rows, col_ind.len(), "the number of entries plus the base"),
    ] {
        let stored = element(stream, row_ptr, row)?;
        if stored.to_position(base) != Some(position) {
            let wanted = position + base.first();
            return Err(invalid(format!(
                "{what}: `row_ptr[{row}]` is {stored}, but must be {wanted} ({why})"
            )));
        }
    }
    let offsets = stream.offsets(row_ptr, base)?;
    check::indices(stream, what, "col_ind", col_ind, cols, base)?;
    Ok(offsets)
}
