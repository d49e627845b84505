//! The caller's sparse matrices, and their way to the one index type and base that a kernel takes.

use sparse_kernels::prelude::*;
use sparse_kernels::sort::{self, Payload, Shape};

use crate::check::{self, Sizes};
use crate::descriptor::Descriptor;
use crate::handle::Handle;
use crate::matrix_kernels::convert_indices;
use crate::overlap::Extent;
use crate::pointer::{Given, Launched, Pointer};
use crate::status::{Result, Status};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Coo,
    Csr,
}

#[derive(Clone, Copy)]
pub enum Indices {
    Narrow(Given<i32>),
    Wide(Given<i64>),
}

impl Indices {
    pub fn extent(&self) -> Extent {
        match self {
            Indices::Narrow(given) => given.extent(),
            Indices::Wide(given) => given.extent(),
        }
    }

    fn of_type<I: SparseIndex>(self) -> Option<Given<I>> {
        match self {
            Indices::Narrow(given) => given.of_type(),
            Indices::Wide(given) => given.of_type(),
        }
    }

    /// The indices plus `shift`, as `I`. That is the caller's own array where nothing changes.
    fn read<I: SparseIndex>(self, stream: &Stream, shift: i64) -> Launched<Buffer<I>> {
        fn converted<J: SparseIndex, I: SparseIndex>(
            stream: &Stream,
            shift: i64,
            given: Given<J>,
        ) -> Launched<Buffer<I>> {
            let mut copy = stream.uninit(given.len())?;
            convert_indices(stream, shift, &given.buffer(stream)?, &mut copy)?;
            Ok(copy)
        }
        match (self.of_type(), self) {
            (Some(given), _) if shift == 0 => given.buffer(stream),
            (_, Indices::Narrow(given)) => converted(stream, shift, given),
            (_, Indices::Wide(given)) => converted(stream, shift, given),
        }
    }

    /// Has `fill` write the indices as `I`.
    pub fn write<I: SparseIndex, R>(
        self,
        stream: &Stream,
        fill: impl FnOnce(&mut Buffer<I>) -> Launched<R>,
    ) -> Launched<R> {
        fn converted<J: SparseIndex, I: SparseIndex, R>(
            stream: &Stream,
            given: Given<J>,
            fill: impl FnOnce(&mut Buffer<I>) -> Launched<R>,
        ) -> Launched<R> {
            let mut copy = stream.uninit(given.len())?;
            let result = fill(&mut copy)?;
            convert_indices(stream, 0, &copy, &mut given.buffer(stream)?)?;
            Ok(result)
        }
        match (self.of_type(), self) {
            (Some(given), _) => fill(&mut given.buffer(stream)?),
            (_, Indices::Narrow(given)) => converted(stream, given, fill),
            (_, Indices::Wide(given)) => converted(stream, given, fill),
        }
    }
}

/// A sparse matrix whose pointers have been checked.
#[derive(Clone, Copy)]
pub struct Matrix<T> {
    pub format: Format,
    pub sizes: Sizes,
    pub base: IndexBase,
    /// The row offsets, or the row of each entry.
    pub rows: Indices,
    pub col: Indices,
    pub val: Given<T>,
}

/// The arrays of a [`Matrix`], ready for a kernel.
pub struct Arrays<T: Scalar, I: SparseIndex> {
    pub rows: Buffer<I>,
    pub col: Buffer<I>,
    pub val: Buffer<T>,
}

impl<T: Scalar> Matrix<T> {
    pub fn extents(&self) -> [Extent; 3] {
        [self.rows.extent(), self.col.extent(), self.val.extent()]
    }

    /// The shape of `op(self)`.
    pub fn shape_after(&self, op: Operation) -> (usize, usize) {
        match op {
            Operation::None => (self.sizes.rows, self.sizes.cols),
            _ => (self.sizes.cols, self.sizes.rows),
        }
    }

    /// The row offsets or rows alone.
    pub fn rows<I: SparseIndex>(&self, stream: &Stream) -> Launched<Buffer<I>> {
        self.rows.read(stream, 0)
    }

    /// The arrays in the matrix's format, under `base`.
    pub fn arrays<I: SparseIndex>(
        &self,
        stream: &Stream,
        base: IndexBase,
    ) -> Launched<Arrays<T, I>> {
        let shift = base.first() as i64 - self.base.first() as i64;
        Ok(Arrays {
            rows: self.rows.read(stream, shift)?,
            col: self.col.read(stream, shift)?,
            val: self.val.buffer(stream)?,
        })
    }

    /// Whether the arrays are those of `op(self)` in CSR form.
    pub fn is_csr_after(&self, op: Operation) -> bool {
        self.format == Format::Csr && op == Operation::None
    }

    /// The arrays of `op(self)` in CSR form, which takes a sort unless the matrix is that already.
    pub fn csr<I: SparseIndex>(&self, stream: &Stream, op: Operation) -> Launched<Arrays<T, I>> {
        let from = self.arrays::<I>(stream, self.base)?;
        if self.is_csr_after(op) {
            return Ok(from);
        }
        let mut val = stream.uninit(self.sizes.nnz)?;
        let payload = match op {
            Operation::ConjugateTranspose => Payload::conjugates(&from.val, &mut val),
            _ => Payload::values(&from.val, &mut val),
        };
        let (rows, col) = self.sort_to_csr(stream, op, &from, payload)?;
        Ok(Arrays { rows, col, val })
    }

    /// The offsets and columns of `op(self)`, sorted from the matrix's own arrays, which are not those already.
    pub fn sort_to_csr<I: SparseIndex>(
        &self,
        stream: &Stream,
        op: Operation,
        from: &Arrays<T, I>,
        payload: Payload<'_>,
    ) -> Launched<(Buffer<I>, Buffer<I>)> {
        let base = self.base;
        let (rows, cols) = self.shape_after(op);
        let mut ptr = stream.uninit(rows + 1)?;
        let mut col = stream.uninit(self.sizes.nnz)?;
        let out = (&mut ptr, &mut col);
        if self.format == Format::Csr {
            let (rows, cols) = self.shape_after(Operation::None);
            let shape = Shape { rows, cols, base };
            sort::transpose_csr(stream, shape, (&from.rows, &from.col), out, payload)?;
        } else {
            let pattern = match op {
                Operation::None => (&from.rows, &from.col),
                _ => (&from.col, &from.rows),
            };
            sort::coo_to_csr(stream, Shape { rows, cols, base }, pattern, out, payload)?;
        }
        Ok((ptr, col))
    }
}

/// What the header calls the arguments of one CSR matrix.
pub struct Names {
    pub descr: &'static str,
    pub nnz: &'static str,
    pub val: &'static str,
    pub ptr: &'static str,
    pub col: &'static str,
}

macro_rules! names {
    ($($constant:ident = $suffix:literal),*) => {$(
        pub const $constant: &Names = &Names {
            descr: concat!("descr", $suffix),
            nnz: concat!("nnz", $suffix),
            val: concat!("csr_val", $suffix),
            ptr: concat!("csr_row_ptr", $suffix),
            col: concat!("csr_col_ind", $suffix),
        };
    )*};
}
names!(ONLY = "", A = "_A", B = "_B", C = "_C", D = "_D");

/// The arguments that give one CSR matrix outside the generic API, before their checks.
#[derive(Clone, Copy)]
pub struct Csr<'a, T> {
    pub names: &'static Names,
    pub descr: Option<&'a Descriptor>,
    pub nnz: i32,
    /// `None` if the routine takes no values.
    pub val: Option<Pointer<T>>,
    pub ptr: Pointer<i32>,
    pub col: Pointer<i32>,
}

impl<'a, T: Scalar> Csr<'a, T> {
    pub fn new(
        names: &'static Names,
        descr: Option<&'a Descriptor>,
        nnz: i32,
        val: Pointer<T>,
        ptr: Pointer<i32>,
        col: Pointer<i32>,
    ) -> Self {
        Csr {
            val: Some(val),
            ..Csr::pattern(names, descr, nnz, ptr, col)
        }
    }

    pub fn pattern(
        names: &'static Names,
        descr: Option<&'a Descriptor>,
        nnz: i32,
        ptr: Pointer<i32>,
        col: Pointer<i32>,
    ) -> Self {
        let val = None;
        Csr {
            names,
            descr,
            nnz,
            val,
            ptr,
            col,
        }
    }

    pub fn descr(&self) -> Result<&'a Descriptor> {
        check::given(self.names.descr, self.descr)
    }

    pub fn nnz(&self) -> Result<usize> {
        check::size(self.names.nnz, self.nnz)
    }

    /// Checks the pointers.
    pub fn matrix(&self, rows: usize, cols: usize) -> Result<Matrix<T>> {
        let nnz = self.nnz()?;
        Ok(Matrix {
            format: Format::Csr,
            sizes: Sizes { rows, cols, nnz },
            base: self.descr()?.base()?,
            val: match self.val {
                Some(val) => val.array(self.names.val, nnz)?,
                None => Given::EMPTY,
            },
            rows: Indices::Narrow(self.ptr.offsets(self.names.ptr, rows)?),
            col: Indices::Narrow(self.col.array(self.names.col, nnz)?),
        })
    }

    /// As [`matrix`](Self::matrix), for a routine that is not told `nnz` and waits to read the last offset.
    pub fn matrix_by_offsets(
        &self,
        handle: &Handle,
        rows: usize,
        cols: usize,
    ) -> Result<Matrix<T>> {
        let base = self.descr()?.base()?;
        let ptr = self.ptr.offsets(self.names.ptr, rows)?;
        if rows == 0 {
            return Csr { nnz: 0, ..*self }.matrix(rows, cols);
        }
        let last = handle.run(|stream| stream.download(&ptr.buffer(stream)?.slice(rows..)?))?[0];
        let Some(nnz) = last.to_position(base) else {
            let cause = format!("`{}` ends with {last}, below the base", self.names.ptr);
            return Status::InvalidValue.because(cause);
        };
        let nnz = nnz as i32;
        Csr { nnz, ..*self }.matrix(rows, cols)
    }
}
