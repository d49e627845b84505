//! The block CSR format, whose entries are dense square blocks.

pub(crate) mod kernels;

use crate::check::{self, expect_len, invalid};
use crate::product::kernels::scale_output;
use crate::{CsrMatrix, Operation};
use kernels::{bsrmm, bsrmv, bsrmv_transpose, fill_blocks, find_blocks};
use sparse_core::prelude::*;
use sparse_core::{Error, SliceMut};

const WHAT: &str = "block CSR matrix";

/// The size of a matrix's square blocks, and the order of the values in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blocks {
    /// Blocks of this many rows and columns, stored row by row.
    RowMajor(usize),
    /// Blocks of this many rows and columns, stored column by column.
    ColumnMajor(usize),
}

impl Blocks {
    /// The number of rows of a block, and of columns.
    pub fn dim(self) -> usize {
        let (Blocks::RowMajor(dim) | Blocks::ColumnMajor(dim)) = self;
        dim
    }

    fn by_rows(self) -> bool {
        matches!(self, Blocks::RowMajor(_))
    }

    /// How many blocks lie along each side of a matrix.
    fn along(self, (rows, cols): (usize, usize)) -> Result<(usize, usize), Error> {
        let dim = self.dim();
        if dim == 0 || !rows.is_multiple_of(dim) || !cols.is_multiple_of(dim) {
            return Err(invalid(format!(
                "{WHAT}: {rows} x {cols} cannot be split into blocks of {dim} x {dim}"
            )));
        }
        Ok((rows / dim, cols / dim))
    }

    /// The number of values in `count` blocks.
    fn values_in(self, count: usize) -> usize {
        count.saturating_mul(self.dim()).saturating_mul(self.dim())
    }
}

/// A sparse matrix on a device, as a CSR pattern with a dense square block for each entry.
///
/// Within a row the blocks may come in any order, and those at one position add up.
#[derive(Debug)]
pub struct BsrMatrix<T: Scalar, I: SparseIndex> {
    shape: (usize, usize),
    blocks: Blocks,
    base: IndexBase,
    row_ptr: Buffer<I>,
    col_ind: Buffer<I>,
    values: Buffer<T>,
}

impl<T: Scalar, I: SparseIndex> CsrMatrix<T, I> {
    /// The same matrix in blocks, whose size must divide both sides. A block is filled up with zeros. Waits.
    #[track_caller]
    pub fn to_bsr(&self, stream: &Stream, blocks: Blocks) -> Result<BsrMatrix<T, I>, Error> {
        let (block_rows, _) = blocks.along(self.shape())?;
        let (ptr, col, base) = (self.row_ptr(), self.col_ind(), self.base());
        let mut row_ptr = stream.uninit(block_rows + 1)?;
        let mut col_ind = stream.uninit(self.nnz())?;
        let (by_rows, dim) = (blocks.by_rows(), blocks.dim());
        let count = find_blocks(stream, dim, ptr, col, &mut row_ptr, &mut col_ind, base)?;
        let col_ind = col_ind.slice(..count)?.to_buffer(stream)?;
        let mut values = stream.zeros(blocks.values_in(count))?;
        let (val, out) = (self.values(), &mut values);
        fill_blocks(
            stream, by_rows, dim, ptr, col, val, &row_ptr, &col_ind, out, base,
        )?;
        Ok(BsrMatrix {
            shape: self.shape(),
            blocks,
            base,
            row_ptr,
            col_ind,
            values,
        })
    }
}

impl<T: Scalar, I: SparseIndex> BsrMatrix<T, I> {
    /// Takes the arrays of a matrix, and checks their lengths, offsets and indices. Waits.
    ///
    /// `shape` counts single rows and columns. `row_ptr` and `col_ind` count blocks.
    pub fn from_buffers(
        stream: &Stream,
        shape: (usize, usize),
        blocks: Blocks,
        row_ptr: Buffer<I>,
        col_ind: Buffer<I>,
        values: Buffer<T>,
        base: IndexBase,
    ) -> Result<Self, Error> {
        let block_shape = blocks.along(shape)?;
        let wanted = blocks.values_in(col_ind.len());
        let why = "a block for each of `col_ind`";
        expect_len(WHAT, "values", values.len(), wanted, why)?;
        check::fits::<I>(WHAT, block_shape, col_ind.len(), base)?;
        crate::matrix::check_pattern(stream, WHAT, block_shape, &row_ptr, &col_ind, base)?;
        Ok(BsrMatrix {
            shape,
            blocks,
            base,
            row_ptr,
            col_ind,
            values,
        })
    }

    /// The numbers of single rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// The size and order of the blocks.
    pub fn blocks(&self) -> Blocks {
        self.blocks
    }

    /// The base of both index arrays.
    pub fn base(&self) -> IndexBase {
        self.base
    }

    /// The offset at which each row of blocks starts, and then the end of the last.
    pub fn row_ptr(&self) -> &Buffer<I> {
        &self.row_ptr
    }

    /// The column of each block, counted in blocks.
    pub fn col_ind(&self) -> &Buffer<I> {
        &self.col_ind
    }

    /// The values, one block after another.
    pub fn values(&self) -> &Buffer<T> {
        &self.values
    }

    /// The values, to be changed in place.
    pub fn values_mut(&mut self) -> SliceMut<'_, T> {
        self.values.slice_mut(..).expect("the whole is in range")
    }

    /// `y = alpha * op(A) * x + beta * y`, with the rules of [`CsrMatrix::multiply`].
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
        let (y_len, x_len) = op.arrange(self.shape.0, self.shape.1);
        let (y_why, x_why) = op.arrange("the number of rows", "the number of columns");
        expect_len("multiply", "x", x.len(), x_len, x_why)?;
        expect_len("multiply", "y", y.len(), y_len, y_why)?;
        if alpha == T::ZERO {
            return scale_output(stream, beta, y);
        }
        let (by_rows, dim, base) = (self.blocks.by_rows(), self.blocks.dim(), self.base);
        let (val, ptr, col) = (&self.values, &self.row_ptr, &self.col_ind);
        if op == Operation::None {
            return bsrmv(stream, by_rows, dim, alpha, val, ptr, col, x, beta, y, base);
        }
        let conjugate = op == Operation::ConjugateTranspose;
        bsrmv_transpose(
            stream, conjugate, by_rows, dim, alpha, val, ptr, col, x, beta, y, base,
        )
    }

    /// `C = alpha * A * B + beta * C` for row-major `B` and `C` of `n` columns.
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
        const WHAT: &str = "multiply_dense";
        let (rows, cols) = self.shape;
        let (b_len, c_len) = (cols.saturating_mul(n), rows.saturating_mul(n));
        expect_len(WHAT, "b", b.len(), b_len, "`n` for each column")?;
        expect_len(WHAT, "c", c.len(), c_len, "`n` for each row")?;
        if alpha == T::ZERO {
            return scale_output(stream, beta, c);
        }
        let (by_rows, dim, base) = (self.blocks.by_rows(), self.blocks.dim(), self.base);
        let (val, ptr, col) = (&self.values, &self.row_ptr, &self.col_ind);
        bsrmm(
            stream, by_rows, dim, n, alpha, val, ptr, col, b, beta, c, base,
        )
    }
}
