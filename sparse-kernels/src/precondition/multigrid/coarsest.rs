//! The coarsest level, whose matrix is small enough to invert.

use crate::CsrMatrix;
use sparse_core::prelude::*;
use sparse_core::{Error, Slice, SliceMut};

#[derive(Debug)]
pub struct DenseInverse<T: Scalar> {
    pub rows: usize,
    /// Row by row.
    values: Buffer<T>,
}

/// Inverts a matrix with one entry for each position by Gauss-Jordan elimination. `dense` starts as zeros.
///
/// An unknown whose pivot is lost in rounding errors is fixed at zero. That solves a singular system that
/// has a solution, such as a Laplacian with no boundary values.
#[sparse_kernel]
pub fn invert_small<T: Scalar, I: SparseIndex>(
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    dense: &mut [T],
    next: &mut [T],
    noise: &mut [T::Real],
) {
    let n = noise.len();
    let precision = T::Real::EPSILON.powf(2.0 / 3.0);
    for i in 0..n {
        let mut diagonal = T::Real::ZERO;
        for k in row_ptr[i]..row_ptr[i + 1] {
            dense[i * n + col_ind[k]] = val[k];
            if col_ind[k] == i {
                diagonal += val[k].abs();
            }
        }
        noise[i] = precision * diagonal;
    }
    #[serial]
    for k in 0..n {
        for i in 0..n {
            for j in 0..n {
                let pivot = dense[k * n + k];
                let scale = if pivot.abs() > noise[k] {
                    T::ONE / pivot
                } else {
                    T::ZERO
                };
                let above = if j == k {
                    scale
                } else {
                    scale * dense[k * n + j]
                };
                let own = if j == k { T::ZERO } else { dense[i * n + j] };
                next[i * n + j] = if i == k {
                    above
                } else {
                    own - dense[i * n + k] * above
                };
            }
        }
        dense.copy_from_slice(next);
    }
}

#[sparse_kernel]
pub fn dense_product<T: Scalar>(a: &[T], x: &[T], y: &mut [T]) {
    let n = x.len();
    for i in 0..y.len() {
        let mut sum = T::ZERO;
        for j in 0..n {
            sum += a[i * n + j] * x[j];
        }
        y[i] = sum;
    }
}

impl<T: Scalar> DenseInverse<T> {
    pub fn new<I: SparseIndex>(stream: &Stream, a: &CsrMatrix<T, I>) -> Result<Self, Error> {
        let rows = a.rows();
        let mut values = stream.zeros(rows * rows)?;
        invert_small(
            stream,
            a.values(),
            a.offsets(stream)?,
            a.col_ind(),
            &mut values,
            &mut stream.zeros(rows * rows)?,
            &mut stream.zeros(rows)?,
            a.base(),
        )?;
        Ok(DenseInverse { rows, values })
    }

    pub fn apply(
        &self,
        stream: &Stream,
        b: &Slice<'_, T>,
        x: &mut SliceMut<'_, T>,
    ) -> Result<(), Error> {
        dense_product(stream, &self.values, b, x)
    }
}
