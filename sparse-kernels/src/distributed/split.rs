//! Renumbering a rank's rows, whose columns are those of the whole matrix.

use super::errors::NAME;
use super::kernels::{list_foreign, split_columns};
use crate::CsrMatrix;
use crate::check::invalid;
use sparse_core::Error;
use sparse_core::prelude::*;
use std::ops::Range;

/// The patterns of a distributed matrix, with zeros as values.
pub struct Split<T: Scalar, I: SparseIndex> {
    pub local: CsrMatrix<T, I>,
    pub block: CsrMatrix<T, I>,
    pub block_sources: Buffer<I>,
    /// The columns of the halo in the whole matrix.
    pub foreign: Vec<u64>,
}

impl<T: Scalar, I: SparseIndex> Split<T, I> {
    pub fn new(
        stream: &Stream,
        rows: &CsrMatrix<T, I>,
        own: &Range<usize>,
        all_rows: usize,
    ) -> Result<Self, Error> {
        if rows.cols() != all_rows {
            return Err(invalid(format!(
                "{NAME}: this rank's rows have {} columns, but all ranks together have {all_rows} rows",
                rows.cols()
            )));
        }
        let (n, nnz, base) = (rows.rows(), rows.nnz(), rows.base());
        let mut listed = stream.zeros(nnz)?;
        let count = list_foreign(
            stream,
            own.start,
            own.end,
            rows.col_ind(),
            &mut listed,
            base,
        )?;
        let mut foreign = stream.download(&listed.slice(..count)?)?;
        foreign.sort_unstable();
        foreign.dedup();

        let row_ptr = rows.row_ptr().try_clone(stream)?;
        let mut col_ind = stream.zeros(nnz)?;
        let mut block_row_ptr = stream.zeros(n + 1)?;
        let mut block_col_ind = stream.zeros(nnz - count)?;
        let mut block_sources = stream.zeros(nnz - count)?;
        let block_nnz = split_columns(
            stream,
            own.start,
            &stream.upload(&foreign)?,
            &row_ptr,
            rows.col_ind(),
            &mut col_ind,
            &mut block_row_ptr,
            &mut block_col_ind,
            &mut block_sources,
            base,
        )?;
        let matrix = |cols, row_ptr, col_ind, values| {
            CsrMatrix::from_parts(stream, (n, cols), row_ptr, col_ind, values, base)
        };
        Ok(Split {
            local: matrix(n + foreign.len(), row_ptr, col_ind, stream.zeros(nnz)?),
            block: matrix(n, block_row_ptr, block_col_ind, stream.zeros(block_nnz)?),
            block_sources,
            foreign,
        })
    }
}
