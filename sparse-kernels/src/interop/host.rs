//! The host's side of each conversion. The other crates panic on arrays that break their rules, so
//! what is made here keeps the strictest of them.

use sparse_core::Error;
use sparse_core::prelude::*;

use super::ForeignMatrix;
use crate::check::invalid;
use crate::{CooMatrix, ErrorKind, market};

pub trait Sealed {}

pub(super) fn upload<T: Element, I: SparseIndex>(
    stream: &Stream,
    matrix: &impl ForeignMatrix<T>,
    base: IndexBase,
) -> Result<CooMatrix<T, I>, Error> {
    let shape = matrix.rows_and_cols();
    let too_large = || does_not_fit::<I>(shape);
    let index = |position| I::from_position(position, base).ok_or_else(too_large);
    let (mut row_ind, mut col_ind, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for (row, col, value) in matrix.entries() {
        row_ind.push(index(row)?);
        col_ind.push(index(col)?);
        values.push(value);
    }
    CooMatrix::from_host(stream, shape, &row_ind, &col_ind, &values, base)
}

/// Three arrays that count from zero. `major` holds row indices, or offsets.
pub(super) struct Arrays<T> {
    pub major: Vec<usize>,
    pub minor: Vec<usize>,
    pub values: Vec<T>,
}

pub(super) fn triplets<T: Element, I: SparseIndex>(
    stream: &Stream,
    matrix: &CooMatrix<T, I>,
) -> Result<Arrays<T>, Error> {
    let (row_ind, col_ind, values) = matrix.download(stream)?;
    let position = |index: I| Into::<i64>::into(index) as usize - matrix.base().first();
    let [major, minor] =
        [row_ind, col_ind].map(|indices| indices.into_iter().map(position).collect());
    Ok(Arrays {
        major,
        minor,
        values,
    })
}

/// CSR arrays with rising columns. Those of the transpose are a matrix's CSC arrays.
pub(super) fn compressed<T: Element, I: SparseIndex>(
    stream: &Stream,
    matrix: &CooMatrix<T, I>,
) -> Result<Arrays<T>, Error> {
    let (rows, mut offsets) = (matrix.rows(), Vec::new());
    let no_room = |need| {
        Error::new(
            ErrorKind::OutOfMemory,
            format!("{rows} offsets need {need}"),
        )
    };
    market::check_memory(rows as u128 * size_of::<usize>() as u128).map_err(no_room)?;
    offsets
        .try_reserve_exact(rows + 1)
        .map_err(|_| no_room("more memory than is left".into()))?;
    let Arrays {
        major,
        mut minor,
        mut values,
    } = triplets(stream, &matrix.sort_within_rows(stream)?)?;
    let mut kept = 0;
    for (k, &row) in major.iter().enumerate() {
        if offsets.len() > row && minor[kept - 1] == minor[k] {
            let sum = market::checked_add(values[kept - 1], values[k]);
            let name = std::any::type_name::<T>();
            values[kept - 1] =
                sum.ok_or_else(|| invalid(format!("duplicates cannot be summed in {name}")))?;
        } else {
            offsets.resize(row + 1, kept);
            (minor[kept], values[kept]) = (minor[k], values[k]);
            kept += 1;
        }
    }
    offsets.resize(rows + 1, kept);
    minor.truncate(kept);
    values.truncate(kept);
    Ok(Arrays {
        major: offsets,
        minor,
        values,
    })
}

pub(super) fn does_not_fit<Index>((rows, cols): (usize, usize)) -> Error {
    let name = std::any::type_name::<Index>();
    invalid(format!(
        "a {rows} x {cols} matrix, or its number of entries, does not fit the index type {name}"
    ))
}

/// For a refusal by the other crate's constructor.
#[cfg(any(feature = "sprs", feature = "nalgebra-sparse"))]
pub(super) fn refused(error: impl std::fmt::Display) -> Error {
    invalid(format!("the matrix cannot be converted: {error}"))
}
