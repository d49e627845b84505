//! Matrices of `sprs`, `faer` and `nalgebra-sparse`, copied to and from a device.

#[cfg(feature = "faer")]
mod faer;
mod host;
#[cfg(feature = "nalgebra-sparse")]
mod nalgebra;
#[cfg(feature = "sprs")]
mod sprs;

use sparse_core::Error;
use sparse_core::prelude::*;

use crate::{CooMatrix, CsrMatrix};

/// Another crate's matrix of `T`, which [`CsrMatrix::from_foreign`] and [`CooMatrix::from_foreign`]
/// copy to a device. Each crate needs the cargo feature of its name.
///
/// ```
/// # #[cfg(feature = "sprs")] {
/// use sparse_kernels::prelude::*;
///
/// let stream = Device::best()?.stream()?;
/// let theirs = sprs::CsMat::new((2, 3), vec![0, 2, 3], vec![0, 2, 1], vec![1.0, 2.0, 3.0]);
/// let ours = CsrMatrix::<f64, i32>::from_foreign(&stream, &theirs, IndexBase::Zero)?;
/// let transposed: sprs::CsMat<f64> = ours.transpose(&stream)?.to_foreign(&stream)?;
/// assert_eq!(transposed, theirs.transpose_view().to_csr());
/// # }
/// # Ok::<(), sparse_kernels::Error>(())
/// ```
pub trait ForeignMatrix<T>: host::Sealed {
    #[doc(hidden)]
    fn rows_and_cols(&self) -> (usize, usize);
    #[doc(hidden)]
    fn entries(&self) -> impl Iterator<Item = (usize, usize, T)>;
}

/// A [`ForeignMatrix`] that owns its arrays, which [`CsrMatrix::to_foreign`] and
/// [`CooMatrix::to_foreign`] can make.
pub trait OwnedForeignMatrix<T: Element>: ForeignMatrix<T> + Sized {
    #[doc(hidden)]
    fn copy_of<I: SparseIndex>(stream: &Stream, matrix: &CooMatrix<T, I>) -> Result<Self, Error>;
}

impl<T: Element, I: SparseIndex> CooMatrix<T, I> {
    /// Copies another crate's matrix to the device, with every stored entry in its order. Waits.
    ///
    /// A matrix whose sizes do not fit `I` is an error.
    pub fn from_foreign(
        stream: &Stream,
        matrix: &impl ForeignMatrix<T>,
        base: IndexBase,
    ) -> Result<Self, Error> {
        host::upload(stream, matrix, base)
    }

    /// Copies this matrix into another crate's type. Waits.
    ///
    /// A list of triplets gets every entry, in its order. A compressed type gets them sorted, with
    /// duplicates summed, as those crates require. Sizes that do not fit its index type are an error.
    pub fn to_foreign<M: OwnedForeignMatrix<T>>(&self, stream: &Stream) -> Result<M, Error> {
        M::copy_of(stream, self)
    }
}

impl<T: Element, I: SparseIndex> CsrMatrix<T, I> {
    /// As [`CooMatrix::from_foreign`], with the entries ordered by row.
    pub fn from_foreign(
        stream: &Stream,
        matrix: &impl ForeignMatrix<T>,
        base: IndexBase,
    ) -> Result<Self, Error> {
        host::upload::<T, I>(stream, matrix, base)?.to_csr(stream)
    }

    /// As [`CooMatrix::to_foreign`].
    pub fn to_foreign<M: OwnedForeignMatrix<T>>(&self, stream: &Stream) -> Result<M, Error> {
        M::copy_of(stream, &self.to_coo(stream)?)
    }
}
