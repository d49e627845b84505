//! Between a file's entries and a matrix on a device.

use sparse_core::{Element, Error, IndexBase, SparseIndex, Stream};

use super::matrix::Triplets;
use crate::CooMatrix;

impl<T: Element, I: SparseIndex> Triplets<T, I> {
    /// Copies the entries to the device, under base zero, and checks them. Waits.
    pub fn upload(&self, stream: &Stream) -> Result<CooMatrix<T, I>, Error> {
        let Triplets {
            rows,
            cols,
            row_ind,
            col_ind,
            values,
        } = self;
        CooMatrix::from_host(
            stream,
            (*rows, *cols),
            row_ind,
            col_ind,
            values,
            IndexBase::Zero,
        )
    }

    /// Copies a matrix of either base from the device. Waits.
    pub fn download(stream: &Stream, matrix: &CooMatrix<T, I>) -> Result<Self, Error> {
        let (mut row_ind, mut col_ind, values) = matrix.download(stream)?;
        if matrix.base() == IndexBase::One {
            for index in row_ind.iter_mut().chain(&mut col_ind) {
                *index = I::minus(*index, I::ONE);
            }
        }
        let (rows, cols) = matrix.shape();
        Ok(Triplets {
            rows,
            cols,
            row_ind,
            col_ind,
            values,
        })
    }
}
