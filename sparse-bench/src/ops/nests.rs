//! Loop nests and accumulations, written as a user would.

use anyhow::{Result, ensure};
use sparse_kernels::prelude::*;

use super::matrix::Matrix;
use super::measured::Measured;
use super::vector::Vector;
use crate::bench::BASE;
use crate::peers::{Output, Race, Task, address};
use crate::types::Number;

#[sparse_kernel]
fn spmm_entries_first<I: SparseIndex>(
    d: usize,
    ptr: &[I],
    col: &[I],
    val: &[f32],
    x: &[f32],
    y: &mut [f32],
) {
    for i in 0..ptr.len() - 1 {
        for j in 0..d {
            y[i * d + j] = 0.0;
        }
        for k in ptr[i]..ptr[i + 1] {
            for j in 0..d {
                y[i * d + j] += val[k] * x[col[k] * d + j];
            }
        }
    }
}

#[sparse_kernel]
fn spmm_features_first<I: SparseIndex>(
    d: usize,
    ptr: &[I],
    col: &[I],
    val: &[f32],
    x: &[f32],
    y: &mut [f32],
) {
    for i in 0..ptr.len() - 1 {
        for j in 0..d {
            let mut sum = 0.0;
            for k in ptr[i]..ptr[i + 1] {
                sum += val[k] * x[col[k] * d + j];
            }
            y[i * d + j] = sum;
        }
    }
}

#[sparse_kernel]
fn sddmm<I: SparseIndex>(d: usize, ptr: &[I], col: &[I], q: &[f32], x: &[f32], out: &mut [f32]) {
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            let mut sum = 0.0;
            for j in 0..d {
                sum += q[i * d + j] * x[col[k] * d + j];
            }
            out[k] = sum;
        }
    }
}

/// It clears its output first, as the peer does. So does `coo_product`.
#[sparse_kernel]
fn histogram<I: SparseIndex>(key: &[I], count: &mut [i32]) {
    count.fill(0);
    for k in 0..key.len() {
        count[key[k]] += 1;
    }
}

#[sparse_kernel]
fn coo_product<T: Scalar, I: SparseIndex>(row: &[I], col: &[I], val: &[T], x: &[T], y: &mut [T]) {
    y.fill(T::ZERO);
    for k in 0..val.len() {
        y[row[k]] += val[k] * x[col[k]];
    }
}

/// The slower of the two loop orders counts. Each is compared with the peer.
pub fn time_spmm<I: SparseIndex>(a: &Matrix<I>, d: usize) -> Result<Measured> {
    let (bench, [rows, cols, nnz]) = (a.bench, a.sizes());
    let offsets = bench.stream.offsets(&a.row_ptr, BASE)?;
    let val = bench.random::<f32>(nnz, 1)?;
    let x = bench.random::<f32>(cols * d, 2)?;
    let (mut y, mut other) = (bench.stream.zeros(rows * d)?, bench.stream.zeros(rows * d)?);
    let by_entries = bench.time(|stream| {
        spmm_entries_first(stream, d, &offsets, &a.col_ind, &val, &x, &mut y, BASE)
    })?;
    let by_features = bench.time(|stream| {
        spmm_features_first(stream, d, &offsets, &a.col_ind, &val, &x, &mut other, BASE)
    })?;
    let difference = greatest_difference(&bench.stream, &y, &other)?;
    ensure!(
        f64::from(difference) <= f32::KIND.tolerance(),
        "the two loop orders differ by {difference}"
    );

    let inputs = [
        address(&a.row_ptr),
        address(&a.col_ind),
        address(&val),
        address(&x),
    ];
    Ok(Measured {
        micros: by_entries.max(by_features),
        bytes: a.csr_bytes::<f32>() + (rows + cols) * d * size_of::<f32>(),
        peer: a
            .race::<f32>(Task::Spmm, &inputs)
            .with_columns(d)
            .fastest(&[Output::computed(&y)])?,
    })
}

/// Absolute below one, and relative above.
#[sparse_kernel]
fn greatest_difference(a: &[f32], b: &[f32]) -> f32 {
    let mut greatest: f32 = 0.0;
    for i in 0..a.len() {
        greatest = greatest.max((a[i] - b[i]).abs() / b[i].abs().max(1.0));
    }
    greatest
}

pub fn time_sddmm<I: SparseIndex>(a: &Matrix<I>, d: usize) -> Result<Measured> {
    let (bench, [rows, cols, nnz]) = (a.bench, a.sizes());
    let offsets = bench.stream.offsets(&a.row_ptr, BASE)?;
    let q = bench.random::<f32>(rows * d, 1)?;
    let x = bench.random::<f32>(cols * d, 2)?;
    let mut out = bench.stream.zeros(nnz)?;
    let micros =
        bench.time(|stream| sddmm(stream, d, &offsets, &a.col_ind, &q, &x, &mut out, BASE))?;
    let inputs = [
        address(&a.row_ptr),
        address(&a.col_ind),
        address(&q),
        address(&x),
    ];
    Ok(Measured {
        micros,
        bytes: a.csr_bytes::<f32>() + (rows + cols) * d * size_of::<f32>(),
        peer: a
            .race::<f32>(Task::Sddmm, &inputs)
            .with_columns(d)
            .fastest(&[Output::computed(&out)])?,
    })
}

pub fn time_histogram<I: SparseIndex>(keys: &Vector<I>) -> Result<Measured> {
    let mut count = keys.bench.stream.zeros::<i32>(keys.dense_len())?;
    let micros = keys
        .bench
        .time(|stream| histogram(stream, &keys.ind, &mut count, BASE))?;
    Ok(Measured {
        micros,
        bytes: keys.nnz() * size_of::<I>(),
        peer: Race::new::<f32, I>(
            keys.bench,
            Task::Histogram,
            [1, count.len(), keys.nnz()],
            &[address(&keys.ind)],
        )
        .fastest(&[Output::indices(&count)])?,
    })
}

pub fn time_coomv<T: Number, I: SparseIndex>(a: &Matrix<I>) -> Result<Measured> {
    let (bench, [rows, cols, nnz]) = (a.bench, a.sizes());
    let val = bench.random::<T>(nnz, 1)?;
    let x = bench.random::<T>(cols, 2)?;
    let mut y = bench.stream.zeros(rows)?;
    let micros =
        bench.time(|stream| coo_product(stream, &a.row_ind, &a.col_ind, &val, &x, &mut y, BASE))?;
    let inputs = [
        address(&a.row_ind),
        address(&a.col_ind),
        address(&val),
        address(&x),
    ];
    Ok(Measured {
        micros,
        bytes: nnz * (2 * size_of::<I>() + size_of::<T>()) + (rows + cols) * size_of::<T>(),
        peer: a
            .race::<T>(Task::CooProduct, &inputs)
            .fastest(&[Output::computed(&y)])?,
    })
}
