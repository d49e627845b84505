//! The library's operations on a matrix.

use anyhow::Result;
use sparse_kernels::prelude::*;
use sparse_kernels::{coo_permute, coo_to_csr, csr_to_coo, csrmv};

use super::measured::Measured;
use crate::bench::{BASE, Bench};
use crate::inputs::patterns::Pattern;
use crate::inputs::random::permutation;
use crate::peers::{Output, Race, Task, address};
use crate::types::Number;

pub struct Matrix<'a, I: SparseIndex> {
    pub bench: &'a Bench,
    pub pattern: &'a Pattern,
    pub row_ptr: Buffer<I>,
    pub row_ind: Buffer<I>,
    pub col_ind: Buffer<I>,
}

/// The arrays of `y = A * x` after our product, and its time.
pub struct Product<T: Element> {
    pub val: Buffer<T>,
    pub x: Buffer<T>,
    pub y: Buffer<T>,
    pub micros: f64,
}

impl<'a, I: SparseIndex> Matrix<'a, I> {
    pub fn new(bench: &'a Bench, pattern: &'a Pattern) -> Result<Self> {
        Ok(Self {
            bench,
            pattern,
            row_ptr: bench.indices(&pattern.row_ptr)?,
            row_ind: bench.indices(&pattern.per_entry(|row, entries| entries.fill(row as i32)))?,
            col_ind: bench.indices(&pattern.col_ind)?,
        })
    }

    pub fn sizes(&self) -> [usize; 3] {
        [self.pattern.rows, self.pattern.cols, self.pattern.nnz()]
    }

    pub fn race<T: Number>(&self, task: Task, inputs: &[u64]) -> Race<'a> {
        Race::new::<T, I>(self.bench, task, self.sizes(), inputs)
    }

    pub fn csr<T: Number>(&self, values: Buffer<T>) -> Result<CsrMatrix<T, I>> {
        let (bench, shape) = (self.bench, (self.pattern.rows, self.pattern.cols));
        let (row_ptr, col_ind) = (
            bench.duplicate(&self.row_ptr)?,
            bench.duplicate(&self.col_ind)?,
        );
        Ok(CsrMatrix::from_buffers(
            &bench.stream,
            shape,
            row_ptr,
            col_ind,
            values,
            BASE,
        )?)
    }

    pub fn csr_bytes<T>(&self) -> usize {
        self.row_ptr.len() * size_of::<I>() + self.pattern.nnz() * (size_of::<I>() + size_of::<T>())
    }

    pub fn product_bytes<T>(&self) -> usize {
        self.csr_bytes::<T>() + (self.pattern.rows + self.pattern.cols) * size_of::<T>()
    }

    pub fn product<T: Number>(&self, row_ptr: &impl Array<I>) -> Result<Product<T>> {
        let [rows, cols, nnz] = self.sizes();
        let (val, x, mut y) = (
            self.bench.random(nnz, 1)?,
            self.bench.random(cols, 2)?,
            self.bench.stream.zeros(rows)?,
        );
        let micros = self.bench.time(|stream| {
            csrmv(
                stream,
                Operation::None,
                T::ONE,
                &val,
                row_ptr,
                &self.col_ind,
                &x,
                T::ZERO,
                &mut y,
                BASE,
            )
        })?;
        Ok(Product { val, x, y, micros })
    }

    fn any_spmv<T: Number>(&self, row_ptr: &impl Array<I>) -> Result<Measured> {
        let Product { val, x, y, micros } = self.product::<T>(row_ptr)?;
        let inputs = [
            address(&self.row_ptr),
            address(&self.col_ind),
            address(&val),
            address(&x),
        ];
        let peer = self
            .race::<T>(Task::Product, &inputs)
            .fastest(&[Output::computed(&y)])?;
        Ok(Measured {
            micros,
            bytes: self.product_bytes::<T>(),
            peer,
        })
    }

    pub fn spmv<T: Number>(&self) -> Result<Measured> {
        self.any_spmv::<T>(&self.bench.stream.offsets(&self.row_ptr, BASE)?)
    }

    pub fn spmv_raw<T: Number>(&self) -> Result<Measured> {
        self.any_spmv::<T>(&self.row_ptr)
    }

    pub fn coo_permute(&self) -> Result<Measured> {
        let [rows, cols, nnz] = self.sizes();
        let perm = self.bench.indices::<I>(&permutation(rows.max(cols)))?;
        let (mut new_rows, mut new_cols) =
            (self.bench.stream.zeros(nnz)?, self.bench.stream.zeros(nnz)?);
        let micros = self.bench.time(|stream| {
            coo_permute(
                stream,
                &perm,
                &self.row_ind,
                &self.col_ind,
                &mut new_rows,
                &mut new_cols,
                BASE,
            )
        })?;
        let race = self.race::<f32>(
            Task::Permute,
            &[&self.row_ind, &self.col_ind, &perm].map(address),
        );
        let peer = race.fastest(&[&new_rows, &new_cols].map(Output::indices))?;
        Ok(Measured {
            micros,
            bytes: (4 * nnz + perm.len()) * size_of::<I>(),
            peer,
        })
    }

    fn conversion(
        &self,
        task: Task,
        from: &Buffer<I>,
        to: &Buffer<I>,
        micros: f64,
    ) -> Result<Measured> {
        let peer = self
            .race::<f32>(task, &[address(from)])
            .fastest(&[Output::indices(to)])?;
        Ok(Measured {
            micros,
            bytes: (from.len() + to.len()) * size_of::<I>(),
            peer,
        })
    }

    pub fn csr_to_coo(&self) -> Result<Measured> {
        let mut row_ind = self.bench.stream.zeros(self.row_ind.len())?;
        let micros = self
            .bench
            .time(|stream| csr_to_coo(stream, &self.row_ptr, &mut row_ind, BASE))?;
        self.conversion(Task::CsrToCoo, &self.row_ptr, &row_ind, micros)
    }

    pub fn coo_to_csr(&self) -> Result<Measured> {
        let mut row_ptr = self.bench.stream.zeros(self.row_ptr.len())?;
        let micros = self
            .bench
            .time(|stream| coo_to_csr(stream, &self.row_ind, &mut row_ptr, BASE))?;
        self.conversion(Task::CooToCsr, &self.row_ind, &row_ptr, micros)
    }

    /// Each triple is the offsets or rows, the columns, and the values.
    pub fn transpose<T: Number>(
        &self,
        task: Task,
        from: (&Buffer<I>, &Buffer<I>, &Buffer<T>),
        to: (&Buffer<I>, &Buffer<I>, &Buffer<T>),
        micros: f64,
    ) -> Result<Measured> {
        let race = self.race::<T>(task, &[address(from.0), address(from.1), address(from.2)]);
        let peer = race.fastest(&[
            Output::indices(to.0),
            Output::indices(to.1),
            Output::moved(to.2),
        ])?;
        let entries = 2 * self.pattern.nnz() * (size_of::<I>() + size_of::<T>());
        Ok(Measured {
            micros,
            bytes: entries + (from.0.len() + to.0.len()) * size_of::<I>(),
            peer,
        })
    }

    pub fn csr_transpose<T: Number>(&self) -> Result<Measured> {
        let a = self.csr::<T>(self.bench.random(self.pattern.nnz(), 1)?)?;
        let mut t = a.transpose(&self.bench.stream)?;
        self.bench.stream.clear(&mut t.values_mut())?;
        let micros = self.bench.time(|stream| a.transpose_into(stream, &mut t))?;
        let [from, to] = [&a, &t].map(|m| (m.row_ptr(), m.col_ind(), m.values()));
        self.transpose(Task::CsrTranspose, from, to, micros)
    }

    pub fn coo_transpose<T: Number>(&self) -> Result<Measured> {
        let (bench, [rows, cols, nnz]) = (self.bench, self.sizes());
        let (row_ind, col_ind) = (
            bench.duplicate(&self.row_ind)?,
            bench.duplicate(&self.col_ind)?,
        );
        let a = CooMatrix::from_buffers(
            &bench.stream,
            (rows, cols),
            row_ind,
            col_ind,
            bench.random::<T>(nnz, 1)?,
            BASE,
        )?;
        let mut t = a.transpose(&bench.stream)?;
        bench.stream.clear(&mut t.values_mut())?;
        let micros = bench.time(|stream| a.transpose_into(stream, &mut t))?;
        let [from, to] = [&a, &t].map(|m| (m.row_ind(), m.col_ind(), m.values()));
        self.transpose(Task::CooTranspose, from, to, micros)
    }
}
