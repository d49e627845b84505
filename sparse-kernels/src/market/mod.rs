//! Matrix Market files, read and written on the host.
//!
//! Both layouts, all fields and all symmetries are read, plain or gzipped, on all cores. A file
//! that is written reads back with the same bits, and appears whole or not at all. The message of
//! an error starts with the file and the line.
//!
//! ```
//! use sparse_kernels::market::Reader;
//!
//! let text = "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 4\n2 1 1.5D+02\n";
//! let a = Reader::new("example", text.as_bytes())?.read::<f64, i32>()?;
//! assert_eq!((a.row_ind, a.col_ind), (vec![0, 1, 0], vec![0, 0, 1]));
//! assert_eq!(a.values, [4.0, 150.0, 150.0]);
//! # Ok::<(), sparse_kernels::Error>(())
//! ```

mod assemble;
mod body;
mod cursor;
mod device;
mod entries;
mod float;
mod header;
mod input;
mod memory;
mod number;
mod output;
mod quick;
mod reader;
#[cfg(test)]
mod tests;
mod writer;

use std::path::Path;

use sparse_core::{Element, Error, IndexBase, SparseIndex};

pub use header::{Field, Header, Layout, Symmetry};
#[doc(hidden)]
pub use memory::check_memory;
#[cfg(any(feature = "sprs", feature = "faer", feature = "nalgebra-sparse"))]
pub(crate) use number::checked_add;
pub use reader::Reader;
pub use writer::Writer;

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

/// Reads a file as a list of entries, as [`Reader::read`] does.
pub fn read<T: Element, I: SparseIndex>(path: impl AsRef<Path>) -> Result<Triplets<T, I>, Error> {
    Reader::open(path)?.read()
}

/// Reads a file as a dense matrix, as [`Reader::read_dense`] does.
pub fn read_dense<T: Element>(path: impl AsRef<Path>) -> Result<Dense<T>, Error> {
    Reader::open(path)?.read_dense()
}

/// Writes a general coordinate file, as [`Writer::write`] does.
pub fn write<T: Element, I: SparseIndex>(
    path: impl AsRef<Path>,
    matrix: &Triplets<T, I>,
) -> Result<(), Error> {
    Writer::create(path)?.write(matrix)
}

/// Writes a general array file, as [`Writer::write_dense`] does.
pub fn write_dense<T: Element>(path: impl AsRef<Path>, matrix: &Dense<T>) -> Result<(), Error> {
    Writer::create(path)?.write_dense(matrix)
}

/// Told the share of the work that is done, from 0 to 1.
type Progress<'a> = Box<dyn FnMut(f64) + Send + 'a>;

/// For a position below a size that is known to fit `I`.
#[inline]
fn index<I: SparseIndex>(position: usize) -> I {
    I::from_position(position, IndexBase::Zero).expect("the sizes were checked")
}

/// A negative index comes out past every size.
#[inline]
fn position<I: SparseIndex>(index: I) -> usize {
    index.to_position(IndexBase::Zero).unwrap_or(usize::MAX)
}
