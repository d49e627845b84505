//! `faer`: `SparseColMat` and `SparseRowMat`, with any index type, and their `Ref` views.

use faer::Index;
use faer::sparse::{
    SparseColMat, SparseColMatRef, SparseRowMat, SparseRowMatRef, SymbolicSparseColMat,
    SymbolicSparseRowMat,
};
use sparse_core::Error;
use sparse_core::prelude::*;

use super::host::{self, Sealed};
use super::{ForeignMatrix, OwnedForeignMatrix};
use crate::CooMatrix;

macro_rules! foreign {
    ($($matrix:ty),*) => {$(
        impl<J: Index, T> Sealed for $matrix {}

        impl<J: Index, T: Element> ForeignMatrix<T> for $matrix {
            fn rows_and_cols(&self) -> (usize, usize) {
                self.shape()
            }

            fn entries(&self) -> impl Iterator<Item = (usize, usize, T)> {
                self.triplet_iter().map(|entry| (entry.row, entry.col, *entry.val))
            }
        }
    )*};
}
foreign!(SparseColMat<J, T>, SparseColMatRef<'_, J, T>, SparseRowMat<J, T>, SparseRowMatRef<'_, J, T>);

impl<J: Index, T: Element> OwnedForeignMatrix<T> for SparseRowMat<J, T> {
    fn copy_of<I: SparseIndex>(stream: &Stream, matrix: &CooMatrix<T, I>) -> Result<Self, Error> {
        let (rows, cols) = checked_shape::<J>(matrix.shape(), matrix.nnz())?;
        let csr = host::compressed(stream, matrix)?;
        let pattern = SymbolicSparseRowMat::new_checked(
            rows,
            cols,
            narrow(csr.major),
            None,
            narrow(csr.minor),
        );
        Ok(Self::new(pattern, csr.values))
    }
}

impl<J: Index, T: Element> OwnedForeignMatrix<T> for SparseColMat<J, T> {
    fn copy_of<I: SparseIndex>(stream: &Stream, matrix: &CooMatrix<T, I>) -> Result<Self, Error> {
        let (rows, cols) = checked_shape::<J>(matrix.shape(), matrix.nnz())?;
        let csc = host::compressed(stream, &matrix.transpose(stream)?)?;
        let pattern = SymbolicSparseColMat::new_checked(
            rows,
            cols,
            narrow(csc.major),
            None,
            narrow(csc.minor),
        );
        Ok(Self::new(pattern, csc.values))
    }
}

/// faer uses only the half of an index type's range that its signed twin has.
fn checked_shape<J: Index>(shape: (usize, usize), nnz: usize) -> Result<(usize, usize), Error> {
    let fits = shape.0.max(shape.1).max(nnz) >> (J::BITS - 1) == 0;
    fits.then_some(shape)
        .ok_or_else(|| host::does_not_fit::<J>(shape))
}

fn narrow<J: Index>(positions: Vec<usize>) -> Vec<J> {
    positions.into_iter().map(J::truncate).collect()
}
