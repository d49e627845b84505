//! Gustavson's product of a sparse matrix with itself, written as in a textbook.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use sparse_kernels::prelude::*;

use super::matrix::Matrix;
use super::measured::Measured;
use crate::bench::BASE;
use crate::peers::{Output, Task, address};

#[sparse_kernel]
fn entries_of_square<I: SparseIndex>(ptr: &[I], col: &[I]) -> usize {
    let mut nnz = 0;
    for i in 0..ptr.len() - 1 {
        let mut row = BTreeSet::new();
        for p in ptr[i]..ptr[i + 1] {
            for q in ptr[col[p]]..ptr[col[p] + 1] {
                row.insert(col[q]);
            }
        }
        nnz += row.len();
    }
    nnz
}

#[sparse_kernel]
fn square<I: SparseIndex>(
    ptr: &[I],
    col: &[I],
    val: &[f64],
    starts: &mut [I],
    out_col: &mut [I],
    out: &mut [f64],
) {
    let mut nnz = 0;
    starts[0] = 0;
    for i in 0..ptr.len() - 1 {
        let mut row = BTreeMap::new();
        for p in ptr[i]..ptr[i + 1] {
            for q in ptr[col[p]]..ptr[col[p] + 1] {
                *row.entry(col[q]).or_insert(0.0) += val[p] * val[q];
            }
        }
        for (j, sum) in row {
            out_col[nnz] = j;
            out[nnz] = sum;
            nnz += 1;
        }
        starts[i + 1] = nnz;
    }
}

/// Only the allocation of the result is outside the time. The kernel counts each row again before it fills it.
pub fn time<I: SparseIndex>(given: &Matrix<I>) -> Result<Measured> {
    let (bench, stream, [rows, cols, _]) = (given.bench, &given.bench.stream, given.sizes());
    ensure!(rows == cols, "only a square matrix has a square");
    let pattern = given.pattern.without_repeats();
    let a = Matrix::<I>::new(bench, &pattern)?;
    let offsets = stream.offsets(&a.row_ptr, BASE)?;
    let val = bench.random::<f64>(pattern.nnz(), 1)?;
    let nnz = entries_of_square(stream, &offsets, &a.col_ind, BASE)?;
    let mut starts = stream.zeros(rows + 1)?;
    let mut out_col = stream.zeros(nnz)?;
    let mut out = stream.zeros(nnz)?;
    let micros = bench.time(|stream| {
        square(
            stream,
            &offsets,
            &a.col_ind,
            &val,
            &mut starts,
            &mut out_col,
            &mut out,
            BASE,
        )
    })?;
    let inputs = [address(&a.row_ptr), address(&a.col_ind), address(&val)];
    let outputs = [
        Output::indices(&starts),
        Output::indices(&out_col),
        Output::computed(&out),
    ];
    Ok(Measured {
        micros,
        bytes: a.csr_bytes::<f64>()
            + (starts.len() + nnz) * size_of::<I>()
            + nnz * size_of::<f64>(),
        peer: a.race::<f64>(Task::Spgemm, &inputs).fastest(&outputs)?,
    })
}
