//! Loops with real dependences, written as in a textbook.

use std::cell::RefCell;

use anyhow::Result;
use sparse_kernels::prelude::*;

use super::matrix::Matrix;
use super::measured::Measured;
use crate::bench::BASE;
use crate::clock::Span;
use crate::inputs::patterns::Pattern;
use crate::peers::{Output, Task, address};
use crate::types::Number;

#[sparse_kernel]
fn transpose<T: Scalar, I: SparseIndex>(
    ptr: &[I],
    col: &[I],
    val: &[T],
    starts: &mut [I],
    next: &mut [I],
    row: &mut [I],
    out: &mut [T],
) {
    starts.fill(0);
    for k in 0..col.len() {
        starts[col[k] + 1] += 1;
    }
    for j in 0..next.len() {
        starts[j + 1] += starts[j];
    }
    for j in 0..next.len() {
        next[j] = starts[j];
    }
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            let at = next[col[k]];
            next[col[k]] += 1;
            row[at] = i;
            out[at] = val[k];
        }
    }
}

/// The diagonal is the last entry of each row.
#[sparse_kernel]
fn forward<I: SparseIndex>(ptr: &[I], col: &[I], val: &[f64], rhs: &[f64], x: &mut [f64]) {
    #[ordered]
    for i in 0..x.len() {
        let diagonal = ptr[i + 1] - 1;
        let mut s = rhs[i];
        for k in ptr[i]..diagonal {
            s -= val[k] * x[col[k]];
        }
        x[i] = s / val[diagonal];
    }
}

#[sparse_kernel]
fn ilu0<I: SparseIndex>(ptr: &[I], diag: &[I], col: &[I], val: &mut [f64]) {
    #[ordered]
    for i in 0..diag.len() {
        for ik in ptr[i]..diag[i] {
            let k = col[ik];
            val[ik] /= val[diag[k]];
            for ij in ik + 1..ptr[i + 1] {
                if let Ok(at) = col[diag[k]..ptr[k + 1]].binary_search(&col[ij]) {
                    val[ij] -= val[ik] * val[diag[k] + at];
                }
            }
        }
    }
}

pub fn time_transpose<T: Number, I: SparseIndex>(a: &Matrix<I>) -> Result<Measured> {
    let (bench, stream, [_, cols, nnz]) = (a.bench, &a.bench.stream, a.sizes());
    let val = bench.random::<T>(nnz, 1)?;
    let (mut starts, mut next) = (stream.zeros(cols + 1)?, stream.zeros(cols)?);
    let (mut row, mut out) = (stream.zeros(nnz)?, stream.zeros(nnz)?);
    let micros = bench.time(|stream| {
        transpose(
            stream,
            &a.row_ptr,
            &a.col_ind,
            &val,
            &mut starts,
            &mut next,
            &mut row,
            &mut out,
            BASE,
        )
    })?;
    a.transpose(
        Task::CsrTranspose,
        (&a.row_ptr, &a.col_ind, &val),
        (&starts, &row, &out),
        micros,
    )
}

pub fn time_trisolve<I: SparseIndex>(whole: &Matrix<I>) -> Result<Measured> {
    let bench = whole.bench;
    let lower = whole.pattern.with_diagonal(|row, col| col < row);
    let a = Matrix::<I>::new(bench, &lower)?;
    let offsets = bench.stream.offsets(&a.row_ptr, BASE)?;
    let val = bench.stream.upload(&dominant_values(&lower))?;
    let rhs = bench.random::<f64>(lower.rows, 1)?;
    let mut x = bench.stream.zeros(lower.rows)?;
    let micros =
        bench.time(|stream| forward(stream, &offsets, &a.col_ind, &val, &rhs, &mut x, BASE))?;
    let inputs = [
        address(&a.row_ptr),
        address(&a.col_ind),
        address(&val),
        address(&rhs),
    ];
    Ok(Measured {
        micros,
        bytes: a.product_bytes::<f64>(),
        peer: a
            .race::<f64>(Task::Trisolve, &inputs)
            .fastest(&[Output::computed(&x)])?,
    })
}

/// The factorisation works in place, and restoring its input is not timed.
pub fn time_ilu0<I: SparseIndex>(whole: &Matrix<I>) -> Result<Measured> {
    let (bench, stream) = (whole.bench, &whole.bench.stream);
    let pattern = whole.pattern.with_diagonal(|_, _| true);
    let a = Matrix::<I>::new(bench, &pattern)?;
    let diagonal_of = |row: usize| {
        let below =
            pattern.col_ind[pattern.entries(row)].partition_point(|&col| (col as usize) < row);
        pattern.row_ptr[row] + below as i32
    };
    let diag = bench.indices::<I>(&Vec::from_iter((0..pattern.rows).map(diagonal_of)))?;
    let offsets = stream.offsets(&a.row_ptr, BASE)?;
    let given = stream.upload(&dominant_values(&pattern))?;
    let val = RefCell::new(bench.duplicate(&given)?);
    let restore = || Ok(stream.copy(&mut *val.borrow_mut(), &given)?);
    let mut factorise = || {
        Ok(ilu0(
            stream,
            &offsets,
            &diag,
            &a.col_ind,
            &mut *val.borrow_mut(),
            BASE,
        )?)
    };
    let micros = bench
        .clock
        .time(Span::Device(1), &restore, &mut factorise)?;
    stream.synchronize()?;
    let inputs = [address(&a.row_ptr), address(&a.col_ind), address(&given)];
    Ok(Measured {
        micros,
        bytes: a.csr_bytes::<f64>() + pattern.nnz() * size_of::<f64>(),
        peer: a
            .race::<f64>(Task::Ilu0, &inputs)
            .fastest(&[Output::computed(&val.into_inner())])?,
    })
}

/// Values whose diagonal outweighs the rest of its row.
fn dominant_values(pattern: &Pattern) -> Vec<f64> {
    pattern.per_entry(|row, values| {
        let diagonal = 2.0 * values.len() as f64;
        for (value, &col) in values
            .iter_mut()
            .zip(&pattern.col_ind[pattern.entries(row)])
        {
            let off_diagonal = -0.5 - ((row + col as usize) % 3) as f64 / 2.0;
            *value = if col as usize == row {
                diagonal
            } else {
                off_diagonal
            };
        }
    })
}
