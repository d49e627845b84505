//! The caller's dense matrices and vectors, in either order and with any leading dimension.
//!
//! The library's routines take a *packed* matrix: row-major, with no gaps. Any other goes through a temporary.

use sparse_kernels::prelude::*;

use crate::matrix_kernels::{pack, unpack};
use crate::overlap::Extent;
use crate::pointer::{Factor, Given, Launched, Pointer};
use crate::status::{Result, Status};

/// How the elements of a matrix lie in memory.
#[derive(Clone, Copy)]
pub struct Layout {
    pub by_rows: bool,
    /// The distance from one row to the next if `by_rows`, and else from one column to the next.
    pub ld: usize,
}

impl Layout {
    pub const VECTOR: Layout = Layout {
        by_rows: true,
        ld: 1,
    };

    /// The layout of `op(A)`, for a column-major `A`.
    pub fn column_major(ld: usize, op: Operation) -> Layout {
        Layout { by_rows: false, ld }.after(op)
    }

    /// The layout of `op(A)`, where this is that of `A`.
    pub fn after(self, op: Operation) -> Layout {
        let by_rows = self.by_rows == (op == Operation::None);
        Layout { by_rows, ..self }
    }

    /// Refuses a leading dimension, called `name`, that is too short for this shape or is zero.
    pub fn check(self, name: &str, (rows, cols): (usize, usize)) -> Result {
        let least = if self.by_rows { cols } else { rows }.max(1);
        if self.ld < least {
            let cause = format!("`{name}` is {}, but must be at least {least}", self.ld);
            return Status::InvalidSize.because(cause);
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct Dense<T> {
    pub rows: usize,
    pub cols: usize,
    /// The distances to the next row and to the next column.
    steps: (usize, usize),
    /// Whether the elements are conjugated as they are read.
    conjugate: bool,
    elements: Given<T>,
}

impl<T: Scalar> Dense<T> {
    /// `layout` has been checked for the shape.
    pub fn new(
        name: &'static str,
        pointer: Pointer<T>,
        (rows, cols): (usize, usize),
        layout: Layout,
    ) -> Result<Self> {
        let Layout { by_rows, ld } = layout;
        let (row_step, col_step) = if by_rows { (ld, 1) } else { (1, ld) };
        let len = match rows.min(cols) {
            0 => 0,
            _ => ((rows - 1).saturating_mul(row_step))
                .saturating_add((cols - 1).saturating_mul(col_step))
                .saturating_add(1),
        };
        Ok(Dense {
            rows,
            cols,
            steps: (row_step, col_step),
            conjugate: false,
            elements: pointer.array(name, len)?,
        })
    }

    /// An array as one column.
    pub fn vector(elements: Given<T>) -> Self {
        Dense {
            rows: elements.len(),
            cols: 1,
            steps: (1, 1),
            conjugate: false,
            elements,
        }
    }

    /// Reads the elements conjugated, if `op` does.
    pub fn conjugated_by(self, op: Operation) -> Self {
        let conjugate = op == Operation::ConjugateTranspose;
        Dense { conjugate, ..self }
    }

    pub fn transposed(self) -> Self {
        let (row_step, col_step) = self.steps;
        Dense {
            rows: self.cols,
            cols: self.rows,
            steps: (col_step, row_step),
            ..self
        }
    }

    fn count(&self) -> usize {
        self.rows.saturating_mul(self.cols)
    }

    fn is_packed(&self) -> bool {
        let (_, col_step) = self.steps;
        self.elements.len() == self.count() && (col_step == 1 || self.cols == 1)
    }

    /// Empty for a matrix with gaps, since another argument may lie in those. Such a matrix goes through a temporary.
    pub fn extent(&self) -> Extent {
        match self.elements.len() == self.count() {
            true => self.elements.extent(),
            false => Given::<T>::EMPTY.extent(),
        }
    }

    /// The memory from the first element to the last.
    pub fn elements(&self) -> Given<T> {
        self.elements
    }

    /// The matrix in packed form, to be read.
    pub fn packed(&self, stream: &Stream) -> Launched<Buffer<T>> {
        match self.is_packed() && !self.conjugate {
            true => self.elements.buffer(stream),
            false => self.packed_copy(stream, Factor::known(T::ONE)),
        }
    }

    /// `alpha` times the matrix, in a packed temporary.
    pub fn packed_copy(&self, stream: &Stream, alpha: Factor<T>) -> Launched<Buffer<T>> {
        let mut packed = stream.uninit(self.count())?;
        pack(
            stream,
            self.conjugate,
            self.cols,
            self.steps,
            alpha.value,
            &alpha.on_device.buffer(stream)?,
            &self.elements.buffer(stream)?,
            &mut packed,
        )?;
        Ok(packed)
    }

    /// `self = alpha * packed + beta * self`.
    pub fn unpack(
        &self,
        stream: &Stream,
        alpha: Factor<T>,
        packed: &Buffer<T>,
        beta: Factor<T>,
    ) -> Launched {
        unpack(
            stream,
            self.rows,
            self.cols,
            self.steps,
            alpha.value,
            &alpha.on_device.buffer(stream)?,
            packed,
            beta.value,
            &beta.on_device.buffer(stream)?,
            &mut self.elements.buffer(stream)?,
        )
    }

    /// `self = beta * self`.
    pub fn scale(&self, stream: &Stream, beta: Factor<T>) -> Launched {
        self.unpack(stream, Factor::known(T::ZERO), &stream.uninit(0)?, beta)
    }

    /// `self = alpha * P + beta * self`, where `product` does the same for scalars on the host and a packed matrix.
    pub fn update(
        &self,
        stream: &Stream,
        alpha: Factor<T>,
        beta: Factor<T>,
        product: impl FnOnce(T, T, &mut Buffer<T>) -> Launched,
    ) -> Launched {
        match (alpha.on_host(), beta.on_host()) {
            (Some(alpha), _) if alpha == T::ZERO => self.scale(stream, beta),
            (Some(alpha), Some(beta)) if self.is_packed() => {
                product(alpha, beta, &mut self.elements.buffer(stream)?)
            }
            _ => {
                let mut packed = stream.uninit(self.count())?;
                product(T::ONE, T::ZERO, &mut packed)?;
                self.unpack(stream, alpha, &packed, beta)
            }
        }
    }
}
