//! `nalgebra-sparse`: `CooMatrix`, `CsrMatrix` and `CscMatrix`.

use nalgebra_sparse as foreign;
use sparse_core::Error;
use sparse_core::prelude::*;

use super::host::{self, Arrays, Sealed};
use super::{ForeignMatrix, OwnedForeignMatrix};
use crate::CooMatrix;

macro_rules! foreign {
    ($name:ident::$constructor:ident, |$stream:ident, $matrix:ident| $arrays:expr) => {
        impl<T> Sealed for foreign::$name<T> {}

        impl<T: Element> ForeignMatrix<T> for foreign::$name<T> {
            fn rows_and_cols(&self) -> (usize, usize) {
                (self.nrows(), self.ncols())
            }

            fn entries(&self) -> impl Iterator<Item = (usize, usize, T)> {
                self.triplet_iter()
                    .map(|(row, col, &value)| (row, col, value))
            }
        }

        impl<T: Element> OwnedForeignMatrix<T> for foreign::$name<T> {
            fn copy_of<I: SparseIndex>(
                $stream: &Stream,
                $matrix: &CooMatrix<T, I>,
            ) -> Result<Self, Error> {
                let (
                    (rows, cols),
                    Arrays {
                        major,
                        minor,
                        values,
                    },
                ) = ($matrix.shape(), $arrays?);
                Self::$constructor(rows, cols, major, minor, values).map_err(host::refused)
            }
        }
    };
}
foreign!(CooMatrix::try_from_triplets, |stream, a| host::triplets(
    stream, a
));
foreign!(CsrMatrix::try_from_csr_data, |stream, a| host::compressed(
    stream, a
));
foreign!(CscMatrix::try_from_csc_data, |stream, a| host::compressed(
    stream,
    &a.transpose(stream)?
));
