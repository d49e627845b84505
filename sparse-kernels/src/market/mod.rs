//! Matrix Market files, read and written on the host.
//!
//! Both layouts, all fields and all symmetries are read, plain, gzipped or in the SuiteSparse
//! collection's archives, on all cores. A file that is written reads back with the same bits, and
//! appears whole or not at all. The message of an error starts with the file and the line.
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

mod archive;
mod assemble;
mod body;
mod cursor;
mod device;
mod entries;
mod flaw;
mod float;
mod header;
mod input;
mod matrix;
mod memory;
mod number;
mod output;
mod progress;
mod quick;
mod reader;
#[cfg(test)]
mod tests;
mod threads;
mod whole;
mod writer;

use std::path::Path;

use sparse_core::{Element, Error, SparseIndex};

pub use header::{Field, Header, Layout, Symmetry};
pub use matrix::{Dense, Triplets};
#[doc(hidden)]
pub use memory::check_memory;
#[cfg(any(feature = "sprs", feature = "faer", feature = "nalgebra-sparse"))]
pub(crate) use number::checked_add;
pub use reader::Reader;
pub use writer::Writer;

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
