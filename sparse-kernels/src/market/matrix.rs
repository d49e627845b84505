//! Matrices on the host.

use sparse_core::{IndexBase, SparseIndex};

/// A sparse matrix on the host, as a list of entries that count from zero.
///
/// The entries may come in any order, repeat a position and hold zeros.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Triplets<T, I> {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub cols: usize,
    /// Each entry's row.
    pub row_ind: Vec<I>,
    /// Each entry's column.
    pub col_ind: Vec<I>,
    /// Each entry's value.
    pub values: Vec<T>,
}

/// A dense matrix on the host. A vector is a matrix of one column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dense<T> {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub cols: usize,
    /// All `rows * cols` values, column by column.
    pub values: Vec<T>,
}

/// For a position below a size that is known to fit `I`.
#[inline]
pub(super) fn index<I: SparseIndex>(position: usize) -> I {
    I::from_position(position, IndexBase::Zero).expect("the sizes were checked")
}

/// A negative index comes out past every size.
#[inline]
pub(super) fn position<I: SparseIndex>(index: I) -> usize {
    index.to_position(IndexBase::Zero).unwrap_or(usize::MAX)
}
