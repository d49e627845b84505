//! The diagonal of a CSR matrix.

use super::CsrMatrix;
use crate::check::expect_len;
use sparse_core::Error;
use sparse_core::prelude::*;

impl<T: Scalar, I: SparseIndex> CsrMatrix<T, I> {
    /// `A[i, i]` for each `i` that is both a row and a column. A missing entry gives zero. Does not wait.
    #[track_caller]
    pub fn diagonal(&self, stream: &Stream) -> Result<Buffer<T>, Error> {
        let mut out = stream.uninit(self.rows().min(self.cols()))?;
        self.diagonal_into(stream, &mut out)?;
        Ok(out)
    }

    /// As [`diagonal`](Self::diagonal), over an array of the right length.
    #[track_caller]
    pub fn diagonal_into(&self, stream: &Stream, out: &mut impl ArrayMut<T>) -> Result<(), Error> {
        let len = self.rows().min(self.cols());
        expect_len("diagonal", "out", out.len(), len, "the shorter side")?;
        let ptr = self.row_ptr().slice(..len + 1)?;
        csr_diagonal(
            stream,
            &ptr,
            self.col_ind(),
            self.values(),
            out,
            self.base(),
        )
    }
}

/// Adds up the entries of each row that lie on the diagonal.
#[sparse_kernel]
pub fn csr_diagonal<T: Scalar, I: SparseIndex>(ptr: &[I], col: &[I], val: &[T], out: &mut [T]) {
    for i in 0..out.len() {
        let mut sum = T::ZERO;
        for k in ptr[i]..ptr[i + 1] {
            if col[k] == i {
                sum += val[k];
            }
        }
        out[i] = sum;
    }
}
