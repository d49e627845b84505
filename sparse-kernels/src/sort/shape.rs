//! The size of a sort's input.

use sparse_core::IndexBase;

/// The size and index base of the matrix that goes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub cols: usize,
    /// The base of every index and offset, in and out.
    pub base: IndexBase,
}
