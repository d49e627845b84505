//! `C = alpha * A * B + beta * D` for sparse matrices: the work behind `csrgemm`, `csrgeam` and `spgemm`.

use sparse_kernels::prelude::*;

use crate::handle::Handle;
use crate::matrix::{Arrays, Indices, Matrix};
use crate::matrix_kernels::{combined_entries, combined_offsets};
use crate::overlap::{self, Extent};
use crate::pointer::{Factor, Given, Launched, Pointer};
use crate::status::{Result, Status};

/// Which terms there are. As in rocSPARSE, the step that gives the buffer's size decides that for the later steps.
#[derive(Clone, Copy)]
pub struct Terms {
    pub multiplies: bool,
    pub adds: bool,
}

impl Terms {
    /// A term is left out if its scalar is null or it has no entries.
    pub fn new<T>(
        alpha: Pointer<T>,
        product_has_entries: bool,
        beta: Pointer<T>,
        d_has_entries: bool,
    ) -> Terms {
        Terms {
            multiplies: !alpha.is_null() && product_has_entries,
            adds: !beta.is_null() && d_has_entries,
        }
    }

    /// What that first step has left.
    pub fn require(terms: Option<Terms>) -> Result<Terms> {
        let cause = "the buffer's size has not been asked for, which is the first step";
        terms.map_or_else(|| Status::InvalidPointer.because(cause), Ok)
    }

    /// `alpha` and `beta`, with zero for that of an absent term.
    pub fn factors<T: Scalar>(
        self,
        handle: &Handle,
        alpha: Pointer<T>,
        beta: Pointer<T>,
    ) -> Result<[Factor<T>; 2]> {
        let factor = |is_needed, pointer: Pointer<T>, name| match is_needed {
            true => pointer.factor(handle, name),
            false => Ok(Factor::known(T::ZERO)),
        };
        Ok([
            factor(self.multiplies, alpha, "alpha")?,
            factor(self.adds, beta, "beta")?,
        ])
    }
}

pub fn check_any_scalar<T>(alpha: Pointer<T>, beta: Pointer<T>) -> Result {
    if alpha.is_null() && beta.is_null() {
        return Status::InvalidPointer.because("`alpha` and `beta` are both null");
    }
    Ok(())
}

pub fn check_no_transposes(ops: [Operation; 2]) -> Result {
    if ops != [Operation::None; 2] {
        return Status::NotImplemented.because("a sparse product takes no transposed operand");
    }
    Ok(())
}

/// Which arrays of `C` a step writes.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Columns,
    Values,
    Both,
}

/// The operands, all in CSR form. Without `a`, the first term is `b` alone.
pub struct Combination<T> {
    pub a: Option<Matrix<T>>,
    pub b: Option<Matrix<T>>,
    pub d: Option<Matrix<T>>,
}

impl<T: Scalar> Combination<T> {
    /// A result with no entries.
    pub const NONE: Self = Combination {
        a: None,
        b: None,
        d: None,
    };

    fn extents(&self) -> Vec<Extent> {
        let operands = [self.a, self.b, self.d].into_iter().flatten();
        operands.flat_map(|operand| operand.extents()).collect()
    }

    /// The arrays of `a`, `b` and `d` under `base`. Those of an absent one are empty.
    fn arrays<I: SparseIndex>(
        &self,
        stream: &Stream,
        base: IndexBase,
    ) -> Launched<[Arrays<T, I>; 3]> {
        let of = |operand: Option<Matrix<T>>| match operand {
            Some(matrix) => matrix.arrays(stream, base),
            None => Ok(Arrays {
                rows: stream.uninit(0)?,
                col: stream.uninit(0)?,
                val: stream.uninit(0)?,
            }),
        };
        Ok([of(self.a)?, of(self.b)?, of(self.d)?])
    }

    /// Writes the row offsets of `c`, and gives its number of entries. Waits.
    pub fn count<I: SparseIndex>(&self, handle: &Handle, c: &Matrix<T>) -> Result<usize> {
        overlap::refuse(&[c.rows.extent()], &self.extents())?;
        handle.run(|stream| {
            let [a, b, d] = self.arrays::<I>(stream, c.base)?;
            c.rows.write(stream, |ptr| match ptr.is_empty() {
                true => Ok(0),
                false => combined_offsets(
                    stream, &a.rows, &a.col, &b.rows, &b.col, &d.rows, &d.col, ptr, c.base,
                ),
            })
        })
    }

    /// Writes the entries of `c`, whose offsets [`count`](Self::count) has written.
    pub fn fill<I: SparseIndex>(
        &self,
        handle: &Handle,
        [alpha, beta]: [Factor<T>; 2],
        c: &Matrix<T>,
        output: Output,
    ) -> Result {
        if c.sizes.rows == 0 {
            return Ok(());
        }
        let (col, val) = match output {
            Output::Columns => (c.col, Given::EMPTY),
            Output::Values => (Indices::Narrow(Given::EMPTY), c.val),
            Output::Both => (c.col, c.val),
        };
        let mut inputs = self.extents();
        inputs.extend([c.rows.extent(), alpha.extent(), beta.extent()]);
        overlap::refuse(&[col.extent(), val.extent()], &inputs)?;
        handle.run(|stream| {
            let [a, b, d] = self.arrays::<I>(stream, c.base)?;
            col.write(stream, |col| {
                combined_entries(
                    stream,
                    c.sizes.cols,
                    alpha.value,
                    &alpha.on_device.buffer(stream)?,
                    &a.rows,
                    &a.col,
                    &a.val,
                    &b.rows,
                    &b.col,
                    &b.val,
                    beta.value,
                    &beta.on_device.buffer(stream)?,
                    &d.rows,
                    &d.col,
                    &d.val,
                    &c.rows(stream)?,
                    col,
                    &mut val.buffer(stream)?,
                    c.base,
                )
            })
        })
    }
}
