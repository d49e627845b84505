//! The two steps of `csrgeam`: `C = alpha * A + beta * B`.

use sparse_kernels::prelude::*;

use crate::check;
use crate::combination::{Combination, Output};
use crate::handle::Handle;
use crate::matrix::Csr;
use crate::pointer::Pointer;
use crate::status::Result;

/// The arguments that both steps have.
pub struct Csrgeam<'a, T> {
    pub handle: Option<&'a Handle>,
    pub m: i32,
    pub n: i32,
    pub a: Csr<'a, T>,
    pub b: Csr<'a, T>,
    pub c: Csr<'a, T>,
}

impl<T: Scalar> Csrgeam<'_, T> {
    /// Checks the descriptors and the sizes, and gives the shape.
    fn shape(&self) -> Result<(usize, usize)> {
        let descriptors = [self.a.descr()?, self.b.descr()?, self.c.descr()?];
        for descr in descriptors {
            descr.check_general()?;
        }
        for descr in descriptors {
            descr.check_sorted()?;
        }
        let shape = (check::size("m", self.m)?, check::size("n", self.n)?);
        self.a.nnz()?;
        self.b.nnz()?;
        Ok(shape)
    }

    fn is_empty(&self) -> bool {
        self.m == 0 || self.n == 0 || (self.a.nnz == 0 && self.b.nnz == 0)
    }

    fn operands(&self, rows: usize, cols: usize) -> Result<Combination<T>> {
        Ok(Combination {
            a: None,
            b: Some(self.a.matrix(rows, cols)?),
            d: Some(self.b.matrix(rows, cols)?),
        })
    }

    pub fn nnz(self, nnz: Pointer<i32>) -> Result {
        let handle = check::handle(self.handle)?;
        let (rows, cols) = self.shape()?;
        nnz.required("nnz_C")?;
        let operands = match self.is_empty() {
            true if self.c.ptr.is_null() => return nnz.put(handle, "nnz_C", 0),
            true => Combination::NONE,
            false => self.operands(rows, cols)?,
        };
        let count = operands.count::<i32>(handle, &self.c.matrix(rows, cols)?)?;
        nnz.put(handle, "nnz_C", count as i32)
    }

    pub fn compute(self, alpha: Pointer<T>, beta: Pointer<T>) -> Result {
        let handle = check::handle(self.handle)?;
        let factors = [alpha.factor(handle, "alpha")?, beta.factor(handle, "beta")?];
        let (rows, cols) = self.shape()?;
        if self.is_empty() {
            return Ok(());
        }
        let operands = self.operands(rows, cols)?;
        let c = self.c.matrix_by_offsets(handle, rows, cols)?;
        operands.fill::<i32>(handle, factors, &c, Output::Both)
    }
}
