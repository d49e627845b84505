//! Transposes at the limits of 32 bits, made and checked on the device.

use super::matrix::stream;
use crate::Error;
use crate::prelude::*;
use crate::sort::{Payload, Shape, transpose_csr};

/// The entries of a row. Each one's value is its place in the row.
const ROW: usize = 16;

#[sparse_fn]
fn column(entry: usize, n: usize, scatter: usize) -> usize {
    (entry / ROW + entry % ROW * 20 + entry * scatter % 2_147_483_629) % n
}

#[sparse_kernel]
fn fill<I: SparseIndex>(row_ptr: &mut [I], col_ind: &mut [I], values: &mut [u8], scatter: usize) {
    for row in 0..row_ptr.len() {
        row_ptr[row] = (row * ROW).min(col_ind.len());
    }
    for entry in 0..col_ind.len() {
        col_ind[entry] = column(entry, row_ptr.len() - 1, scatter);
        values[entry] = (entry % ROW) as u8;
    }
}

/// Counts the entries that were in their row's column, and came after the entry before them.
#[sparse_kernel]
fn count_right<I: SparseIndex>(
    row_ptr: &[I],
    col_ind: &[I],
    values: &[u8],
    scatter: usize,
) -> usize {
    let n = row_ptr.len() - 1;
    let mut right: usize = 0;
    for row in 0..n {
        for k in row_ptr[row]..row_ptr[row + 1] {
            let entry = col_ind[k] * ROW + values[k] as usize;
            let follows =
                k == row_ptr[row] || col_ind[k - 1] * ROW + (values[k - 1] as usize) < entry;
            right += (entry < values.len() && column(entry, n, scatter) == row && follows) as usize;
        }
    }
    right
}

/// Transposes a band, and then a scattered matrix.
fn check<I: SparseIndex>(len: usize, base: IndexBase) -> Result<(), Error> {
    let (stream, n) = (stream(), len.div_ceil(ROW));
    let (mut row_ptr, mut out_ptr) = (stream.zeros::<I>(n + 1)?, stream.zeros::<I>(n + 1)?);
    let (mut col, mut out_col) = (stream.zeros::<I>(len)?, stream.zeros::<I>(len)?);
    let (mut values, mut out_values) = (stream.zeros(len)?, stream.zeros(len)?);
    let shape = Shape {
        rows: n,
        cols: n,
        base,
    };
    for scatter in [0, 1_327_217_885] {
        fill(&stream, &mut row_ptr, &mut col, &mut values, scatter, base)?;
        let payload = Payload::values(&values, &mut out_values);
        transpose_csr(
            &stream,
            shape,
            (&row_ptr, &col),
            (&mut out_ptr, &mut out_col),
            payload,
        )?;
        assert_eq!(
            count_right(&stream, &out_ptr, &out_col, &out_values, scatter, base)?,
            len
        );
    }
    Ok(())
}

#[test]
fn a_small_one_passes_the_same_check() -> Result<(), Error> {
    check::<i32>(20_005, IndexBase::One)
}

#[test]
#[ignore = "needs a GPU with 80 GB"]
fn past_2_to_the_31_entries() -> Result<(), Error> {
    check::<i64>((1 << 31) + 123_457, IndexBase::One)
}

#[test]
#[ignore = "needs a GPU with 80 GB"]
fn the_most_entries_that_i32_offsets_hold() -> Result<(), Error> {
    check::<i32>(i32::MAX as usize, IndexBase::Zero)?;
    check::<i32>(i32::MAX as usize - 1, IndexBase::One)
}
