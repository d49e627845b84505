//! Kernels that no vendor ships, written as a user would. Their peer is the library's own product.

use anyhow::{Result, ensure};
use sparse_kernels::prelude::*;

use super::matrix::{Matrix, Product};
use super::measured::Measured;
use crate::bench::BASE;
use crate::inputs::patterns::Pattern;
use crate::peers::{Timing, close};
use crate::report::OWN_PRODUCT;
use crate::types::Number;

#[sparse_kernel]
fn min_plus<T: Real, I: SparseIndex>(row_ptr: &[I], col: &[I], weight: &[T], x: &[T], y: &mut [T]) {
    for row in 0..y.len() {
        let mut best = T::INFINITY;
        for k in row_ptr[row]..row_ptr[row + 1] {
            best = best.min(weight[k] + x[col[k]]);
        }
        y[row] = best;
    }
}

#[sparse_kernel]
fn softmax<T: Real, I: SparseIndex>(row_ptr: &[I], score: &[T], out: &mut [T]) {
    for row in 0..row_ptr.len() - 1 {
        let mut top = -T::INFINITY;
        for k in row_ptr[row]..row_ptr[row + 1] {
            top = top.max(score[k]);
        }
        let mut total = T::ZERO;
        for k in row_ptr[row]..row_ptr[row + 1] {
            total += (score[k] - top).exp();
        }
        for k in row_ptr[row]..row_ptr[row + 1] {
            out[k] = (score[k] - top).exp() / total;
        }
    }
}

/// The rows that are held against a serial loop on the host: the first, the last and some between.
fn sampled_rows(pattern: &Pattern) -> impl Iterator<Item = usize> {
    (0..pattern.rows)
        .step_by(pattern.rows.div_ceil(61))
        .chain([pattern.rows - 1])
}

fn fetch<T: Real>(
    stream: &Stream,
    array: &Buffer<T>,
    range: std::ops::Range<usize>,
) -> Result<Vec<f64>> {
    Ok(stream
        .download(&array.slice(range)?)?
        .into_iter()
        .map(Into::into)
        .collect())
}

pub fn time_min_plus<T: Number + Real, I: SparseIndex>(a: &Matrix<I>) -> Result<Measured> {
    let (stream, pattern) = (&a.bench.stream, a.pattern);
    let offsets = stream.offsets(&a.row_ptr, BASE)?;
    let Product {
        val,
        x,
        mut y,
        micros: product,
    } = a.product::<T>(&offsets)?;
    let micros = a
        .bench
        .time(|stream| min_plus(stream, &offsets, &a.col_ind, &val, &x, &mut y, BASE))?;

    let x = stream.download(&x)?;
    for row in sampled_rows(pattern) {
        let (weights, columns) = (
            stream.download(&val.slice(pattern.entries(row))?)?,
            &pattern.col_ind[pattern.entries(row)],
        );
        let sums = weights
            .into_iter()
            .zip(columns)
            .map(|(weight, &col)| (weight + x[col as usize]).into());
        let (ours, serial) = (
            fetch(stream, &y, row..row + 1)?[0],
            sums.fold(f64::INFINITY, f64::min),
        );
        ensure!(ours == serial, "row {row} is {ours}, but {serial} serially");
    }
    Ok(Measured {
        micros,
        bytes: a.product_bytes::<T>(),
        peer: Some(Timing {
            name: OWN_PRODUCT,
            micros: product,
        }),
    })
}

pub fn time_softmax<T: Number + Real, I: SparseIndex>(a: &Matrix<I>) -> Result<Measured> {
    let (stream, pattern) = (&a.bench.stream, a.pattern);
    let offsets = stream.offsets(&a.row_ptr, BASE)?;
    let Product {
        val,
        micros: product,
        ..
    } = a.product::<T>(&offsets)?;
    let mut out = stream.zeros(pattern.nnz())?;
    let micros = a
        .bench
        .time(|stream| softmax(stream, &offsets, &val, &mut out, BASE))?;

    for row in sampled_rows(pattern) {
        let scores = fetch(stream, &val, pattern.entries(row))?;
        let total: f64 = scores.iter().map(|score| score.exp()).sum();
        for (ours, score) in fetch(stream, &out, pattern.entries(row))?
            .into_iter()
            .zip(scores)
        {
            let serial = score.exp() / total;
            ensure!(
                close(ours / serial, 1.0, T::KIND.tolerance()),
                "row {row} has {ours}, but {serial} serially"
            );
        }
    }
    let bytes = a.row_ptr.len() * size_of::<I>() + 2 * pattern.nnz() * size_of::<T>();
    Ok(Measured {
        micros,
        bytes,
        peer: Some(Timing {
            name: OWN_PRODUCT,
            micros: product,
        }),
    })
}
