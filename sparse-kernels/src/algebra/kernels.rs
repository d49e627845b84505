//! The loops of the sparse sum and of Gustavson's product.
//!
//! Each row of the result gathers its terms in a map from columns to sums. So the operands' columns may come in any
//! order and more than once, and the terms of an entry are added in the same order on every device.
//!
//! Each operation has three kernels: one counts the result's entries, one writes them, and one writes only the values
//! of a pattern that is there already.

#![allow(clippy::too_many_arguments)]

use sparse_core::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// Writes the row offsets of `A + B`, and gives its number of entries.
#[sparse_kernel]
pub fn sum_offsets<I: SparseIndex>(
    a_ptr: &[I],
    a_col: &[I],
    b_ptr: &[I],
    b_col: &[I],
    ptr: &mut [I],
) -> usize {
    let mut nnz = 0;
    ptr[0] = 0;
    for i in 0..ptr.len() - 1 {
        let mut row = BTreeSet::new();
        row.extend(&a_col[a_ptr[i]..a_ptr[i + 1]]);
        row.extend(&b_col[b_ptr[i]..b_ptr[i + 1]]);
        nnz += row.len();
        ptr[i + 1] = nnz;
    }
    nnz
}

/// Writes the columns and values of `alpha * A + beta * B`.
#[sparse_kernel]
pub fn sum_entries<T: Scalar, I: SparseIndex>(
    alpha: T,
    a_ptr: &[I],
    a_col: &[I],
    a_val: &[T],
    beta: T,
    b_ptr: &[I],
    b_col: &[I],
    b_val: &[T],
    ptr: &[I],
    #[independent] col: &mut [I],
    #[independent] val: &mut [T],
) {
    for i in 0..ptr.len() - 1 {
        let mut row = BTreeMap::new();
        add_row(&mut row, alpha, a_ptr, a_col, a_val, i);
        add_row(&mut row, beta, b_ptr, b_col, b_val, i);
        for (k, (j, sum)) in (ptr[i]..ptr[i + 1]).zip(row) {
            col[k] = j;
            val[k] = sum;
        }
    }
}

/// Writes the values of `alpha * A + beta * B` on a pattern.
#[sparse_kernel]
pub fn sum_values<T: Scalar, I: SparseIndex>(
    alpha: T,
    a_ptr: &[I],
    a_col: &[I],
    a_val: &[T],
    beta: T,
    b_ptr: &[I],
    b_col: &[I],
    b_val: &[T],
    ptr: &[I],
    col: &[I],
    val: &mut [T],
) {
    for i in 0..ptr.len() - 1 {
        let mut row = BTreeMap::new();
        add_row(&mut row, alpha, a_ptr, a_col, a_val, i);
        add_row(&mut row, beta, b_ptr, b_col, b_val, i);
        store_row(&mut row, ptr, col, val, i);
    }
}

/// Writes the row offsets of `A * B`, and gives its number of entries.
#[sparse_kernel]
pub fn product_offsets<I: SparseIndex>(
    a_ptr: &[I],
    a_col: &[I],
    b_ptr: &[I],
    b_col: &[I],
    ptr: &mut [I],
) -> usize {
    let mut nnz = 0;
    ptr[0] = 0;
    for i in 0..ptr.len() - 1 {
        let mut row = BTreeSet::new();
        for &k in &a_col[a_ptr[i]..a_ptr[i + 1]] {
            row.extend(&b_col[b_ptr[k]..b_ptr[k + 1]]);
        }
        nnz += row.len();
        ptr[i + 1] = nnz;
    }
    nnz
}

/// Writes the columns and values of `A * B`.
#[sparse_kernel]
pub fn product_entries<T: Scalar, I: SparseIndex>(
    a_ptr: &[I],
    a_col: &[I],
    a_val: &[T],
    b_ptr: &[I],
    b_col: &[I],
    b_val: &[T],
    ptr: &[I],
    #[independent] col: &mut [I],
    #[independent] val: &mut [T],
) {
    for i in 0..ptr.len() - 1 {
        let mut row = BTreeMap::new();
        for p in a_ptr[i]..a_ptr[i + 1] {
            add_row(&mut row, a_val[p], b_ptr, b_col, b_val, a_col[p]);
        }
        for (k, (j, sum)) in (ptr[i]..ptr[i + 1]).zip(row) {
            col[k] = j;
            val[k] = sum;
        }
    }
}

/// Writes the values of `A * B` on a pattern.
#[sparse_kernel]
pub fn product_values<T: Scalar, I: SparseIndex>(
    a_ptr: &[I],
    a_col: &[I],
    a_val: &[T],
    b_ptr: &[I],
    b_col: &[I],
    b_val: &[T],
    ptr: &[I],
    col: &[I],
    val: &mut [T],
) {
    for i in 0..ptr.len() - 1 {
        let mut row = BTreeMap::new();
        for p in a_ptr[i]..a_ptr[i + 1] {
            add_row(&mut row, a_val[p], b_ptr, b_col, b_val, a_col[p]);
        }
        store_row(&mut row, ptr, col, val, i);
    }
}

/// Adds `factor` times row `i` of a matrix to `row`.
#[sparse_fn]
pub fn add_row<T: Scalar, I: SparseIndex>(
    row: &mut BTreeMap<usize, T>,
    factor: T,
    ptr: &[I],
    col: &[I],
    val: &[T],
    i: usize,
) {
    for k in ptr[i]..ptr[i + 1] {
        *row.entry(col[k]).or_insert(T::ZERO) += factor * val[k];
    }
}

/// Moves the sums of `row` to row `i` of a matrix. A column that the matrix has twice gets its sum once.
#[sparse_fn]
fn store_row<T: Scalar, I: SparseIndex>(
    row: &mut BTreeMap<usize, T>,
    ptr: &[I],
    col: &[I],
    val: &mut [T],
    i: usize,
) {
    let mut stored = BTreeSet::new();
    for k in ptr[i]..ptr[i + 1] {
        val[k] = row.insert(col[k], T::ZERO).unwrap_or(T::ZERO);
        stored.insert(col[k]);
    }
    assert!(
        row.len() == stored.len(),
        "row {i} (counted from 0) of the result has an entry that the kept pattern lacks"
    );
}
