//! All that a kernel takes of a matrix, borrowed at once.

use super::{CooMatrix, CsrMatrix, Storage};
use sparse_core::prelude::*;
use sparse_core::{Error, SliceMut};

/// The pattern of a CSR matrix with its values to write, from [`CsrMatrix::view_mut`].
#[derive(Debug)]
pub struct CsrViewMut<'a, T: Element, I: SparseIndex> {
    /// Where each row starts, as [`CsrMatrix::offsets`] gives it.
    pub offsets: &'a Offsets<I>,
    /// The column of each entry.
    pub col_ind: &'a Buffer<I>,
    /// The value of each entry.
    pub values: SliceMut<'a, T>,
    /// The base of the offsets and the columns.
    pub base: IndexBase,
}

/// The pattern of a COO matrix with its values to write, from [`CooMatrix::view_mut`].
#[derive(Debug)]
pub struct CooViewMut<'a, T: Element, I: SparseIndex> {
    /// The row of each entry.
    pub row_ind: &'a Buffer<I>,
    /// The column of each entry.
    pub col_ind: &'a Buffer<I>,
    /// The value of each entry.
    pub values: SliceMut<'a, T>,
    /// The base of the rows and the columns.
    pub base: IndexBase,
}

impl<T: Element, I: SparseIndex> CsrMatrix<T, I> {
    /// The offsets, columns, values and base together, for a kernel that writes the values.
    ///
    /// It waits or fails where [`offsets`](Self::offsets) does.
    pub fn view_mut(&mut self, stream: &Stream) -> Result<CsrViewMut<'_, T, I>, Error> {
        self.offsets(stream)?;
        let offsets = self.offsets.as_ref().and_then(|kept| kept.get());
        let Storage {
            col_ind,
            values,
            base,
            ..
        } = &mut self.storage;
        Ok(CsrViewMut {
            offsets: offsets.expect("`offsets` keeps what it gives"),
            col_ind,
            values: values.slice_mut(..)?,
            base: *base,
        })
    }
}

impl<T: Element, I: SparseIndex> CooMatrix<T, I> {
    /// The rows, columns, values and base together, for a kernel that writes the values.
    pub fn view_mut(&mut self) -> CooViewMut<'_, T, I> {
        let base = self.base();
        let (row_ind, col_ind, values) = self.parts_mut();
        CooViewMut {
            row_ind,
            col_ind,
            values,
            base,
        }
    }
}
