//! The kernels that fit the ABI's layouts, index types and zero pivots to the library's routines.
//!
//! A scalar comes as a value and a slice, so that one kernel serves both pointer modes: see [`factor()`].

use std::collections::{BTreeMap, BTreeSet};

use sparse_kernels::formulas::{conj_if, scaled};
use sparse_kernels::loops::add_row;
use sparse_kernels::prelude::*;

/// The scalar on the device if there is one, and else the host's.
#[sparse_fn]
fn factor<T: Scalar>(value: T, on_device: &[T]) -> T {
    if on_device.is_empty() {
        value
    } else {
        on_device[0]
    }
}

/// Copies `alpha` times a dense matrix of `n` columns, whose elements are these steps apart, to row-major order.
#[sparse_kernel]
pub fn pack<T: Scalar>(
    conjugate: bool,
    n: usize,
    steps: (usize, usize),
    alpha: T,
    alpha_on_device: &[T],
    dense: &[T],
    packed: &mut [T],
) {
    let alpha = factor(alpha, alpha_on_device);
    let (row_step, col_step) = steps;
    for at in 0..packed.len() {
        let element = dense[at / n * row_step + at % n * col_step];
        packed[at] = scaled(alpha, conj_if(conjugate, element));
    }
}

/// `dense = alpha * packed + beta * dense`, where an empty `packed` stands for zeros.
#[sparse_kernel]
pub fn unpack<T: Scalar>(
    rows: usize,
    n: usize,
    steps: (usize, usize),
    alpha: T,
    alpha_on_device: &[T],
    packed: &[T],
    beta: T,
    beta_on_device: &[T],
    #[independent] dense: &mut [T],
) {
    let alpha = factor(alpha, alpha_on_device);
    let beta = factor(beta, beta_on_device);
    let (row_step, col_step) = steps;
    for at in 0..rows * n {
        let place = at / n * row_step + at % n * col_step;
        let mut sum = scaled(beta, dense[place]);
        if !packed.is_empty() {
            sum += scaled(alpha, packed[at]);
        }
        dense[place] = sum;
    }
}

/// Moves indices to another type or base. They are read as plain integers.
#[sparse_kernel]
pub fn convert_indices<A: Element, B: Element>(shift: i64, from: &[A], to: &mut [B]) {
    for k in 0..to.len() {
        let index = from[k] as i64 + shift;
        to[k] = index as B;
        assert!(to[k] as i64 == index, "the index {index} is out of range");
    }
}

/// Takes a matrix's values to the order of its transpose, or of its CSR form.
#[sparse_kernel]
pub fn gather_values<T: Scalar, I: SparseIndex>(
    conjugate: bool,
    sources: &[I],
    from: &[T],
    to: &mut [T],
) {
    for k in 0..to.len() {
        to[k] = conj_if(conjugate, from[sources[k]]);
    }
}

/// Adds a CSR matrix of `n` columns to a column-major one.
#[sparse_kernel]
pub fn add_to_dense<T: Scalar, I: SparseIndex>(
    n: usize,
    ld: usize,
    ptr: &[I],
    col: &[I],
    val: &[T],
    dense: &mut [T],
) {
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            assert!(col[k] < n, "a column is outside the matrix");
            dense[col[k] * ld + i] += val[k];
        }
    }
}

/// The library's `sddmm` for a COO pattern.
#[sparse_kernel]
pub fn sddmm_coo<T: Scalar, I: SparseIndex>(
    n: usize,
    alpha: T,
    a: &[T],
    b: &[T],
    row: &[I],
    col: &[I],
    beta: T,
    val: &mut [T],
) {
    for k in 0..val.len() {
        // An index so large that the subscript would wrap around must not pass for a valid one.
        assert!(row[k] < a.len() && col[k] < b.len());
        let mut sum = T::ZERO;
        for j in 0..n {
            sum += a[row[k] * n + j] * b[col[k] * n + j];
        }
        val[k] = alpha * sum + scaled(beta, val[k]);
    }
}

/// Stands for a row where there is none.
pub const NO_ROW: usize = usize::MAX;

#[sparse_kernel]
pub fn forget_row(row: &mut usize) {
    *row = NO_ROW;
}

#[sparse_kernel]
pub fn refuse_zero_pivot(row: &usize, base: usize) {
    assert!(
        *row == NO_ROW,
        "the diagonal entry of row {} is zero or missing",
        *row + base
    );
}

/// Checks the columns of a square matrix, and finds the first row that lacks a diagonal entry which it needs.
#[sparse_kernel]
pub fn find_missing_pivot<I: SparseIndex>(is_unit: bool, ptr: &[I], col: &[I], first: &mut usize) {
    let rows = ptr.len() - 1;
    *first = NO_ROW;
    for i in 0..rows {
        let mut has_pivot = is_unit;
        for k in ptr[i]..ptr[i + 1] {
            assert!(col[k] < rows, "a column is outside the matrix");
            has_pivot |= col[k] == i;
        }
        if !has_pivot {
            *first = (*first).min(i);
        }
    }
}

/// Puts one in place of each zero pivot, and lowers `first` to its row.
#[sparse_kernel]
pub fn replace_zero_pivots<T: Scalar>(pivots: &mut [T], first: &mut usize) {
    for i in 0..pivots.len() {
        if pivots[i] == T::ZERO {
            pivots[i] = T::ONE;
            *first = (*first).min(i);
        }
    }
}

#[sparse_kernel]
pub fn require_rising_columns(all_rise: &bool) {
    assert!(*all_rise, "a row has unsorted or repeated columns");
}

/// Writes the row offsets of `A * B + D`, and gives its number of entries.
///
/// A matrix with no offsets is absent. Without `A`, the first term is `B` alone.
#[sparse_kernel]
pub fn combined_offsets<I: SparseIndex>(
    a_ptr: &[I],
    a_col: &[I],
    b_ptr: &[I],
    b_col: &[I],
    d_ptr: &[I],
    d_col: &[I],
    ptr: &mut [I],
) -> usize {
    let mut nnz = 0;
    ptr[0] = 0;
    for i in 0..ptr.len() - 1 {
        let mut row = BTreeSet::new();
        if !a_ptr.is_empty() {
            for &k in &a_col[a_ptr[i]..a_ptr[i + 1]] {
                row.extend(&b_col[b_ptr[k]..b_ptr[k + 1]]);
            }
        } else if !b_ptr.is_empty() {
            row.extend(&b_col[b_ptr[i]..b_ptr[i + 1]]);
        }
        if !d_ptr.is_empty() {
            row.extend(&d_col[d_ptr[i]..d_ptr[i + 1]]);
        }
        nnz += row.len();
        ptr[i + 1] = nnz;
    }
    nnz
}

/// Writes the columns and values of `alpha * A * B + beta * D`, which has `n` columns. An empty output is left out.
#[sparse_kernel]
pub fn combined_entries<T: Scalar, I: SparseIndex>(
    n: usize,
    alpha: T,
    alpha_on_device: &[T],
    a_ptr: &[I],
    a_col: &[I],
    a_val: &[T],
    b_ptr: &[I],
    b_col: &[I],
    b_val: &[T],
    beta: T,
    beta_on_device: &[T],
    d_ptr: &[I],
    d_col: &[I],
    d_val: &[T],
    ptr: &[I],
    #[independent] col: &mut [I],
    #[independent] val: &mut [T],
) {
    let alpha = factor(alpha, alpha_on_device);
    let beta = factor(beta, beta_on_device);
    for i in 0..ptr.len() - 1 {
        let mut row = BTreeMap::new();
        if !a_ptr.is_empty() {
            for p in a_ptr[i]..a_ptr[i + 1] {
                add_row(&mut row, alpha * a_val[p], b_ptr, b_col, b_val, a_col[p]);
            }
        } else if !b_ptr.is_empty() {
            add_row(&mut row, alpha, b_ptr, b_col, b_val, i);
        }
        if !d_ptr.is_empty() {
            add_row(&mut row, beta, d_ptr, d_col, d_val, i);
        }
        assert!(
            ptr[i] + row.len() == ptr[i + 1],
            "the row offsets of C were counted for other matrices"
        );
        for (k, (j, sum)) in (ptr[i]..ptr[i + 1]).zip(row) {
            assert!(j < n, "a column is outside the matrix");
            if !col.is_empty() {
                col[k] = j;
            }
            if !val.is_empty() {
                val[k] = sum;
            }
        }
    }
}
