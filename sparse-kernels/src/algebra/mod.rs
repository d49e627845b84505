//! Sums and products of two CSR matrices.

pub(crate) mod kernels;

use crate::CsrMatrix;
use crate::check::invalid;
use kernels::{product_entries, product_offsets, product_values};
use kernels::{sum_entries, sum_offsets, sum_values};
use sparse_core::Error;
use sparse_core::prelude::*;

impl<T: Scalar, I: SparseIndex> CsrMatrix<T, I> {
    /// `alpha * self + beta * b`, sorted and with one entry a position. A sum of zero stays as an entry.
    ///
    /// Waits, to learn how many entries there are.
    #[track_caller]
    pub fn sum(&self, stream: &Stream, alpha: T, beta: T, b: &Self) -> Result<Self, Error> {
        let (shape, base) = (self.shape(), self.base());
        b.expect_form("sum", "b", shape, base)?;
        let (a_ptr, a_col, a_val) = self.parts();
        let (b_ptr, b_col, b_val) = b.parts();
        let mut ptr = stream.uninit(self.rows() + 1)?;
        let nnz = sum_offsets(stream, a_ptr, a_col, b_ptr, b_col, &mut ptr, base)?;
        let mut col = stream.uninit(nnz)?;
        let mut val = stream.uninit(nnz)?;
        sum_entries(
            stream, alpha, a_ptr, a_col, a_val, beta, b_ptr, b_col, b_val, &ptr, &mut col,
            &mut val, base,
        )?;
        Ok(Self::from_parts(stream, shape, ptr, col, val, base))
    }

    /// Writes the values of [`sum`](Self::sum) on the pattern of `out`, such as an earlier result. Does not wait.
    ///
    /// An entry of the sum that `out` lacks is a fault. Any other entry of `out` becomes zero.
    #[track_caller]
    pub fn sum_into(
        &self,
        stream: &Stream,
        alpha: T,
        beta: T,
        b: &Self,
        out: &mut Self,
    ) -> Result<(), Error> {
        let (shape, base) = (self.shape(), self.base());
        b.expect_form("sum", "b", shape, base)?;
        out.expect_form("sum", "out", shape, base)?;
        let (a_ptr, a_col, a_val) = self.parts();
        let (b_ptr, b_col, b_val) = b.parts();
        let (ptr, col, mut val) = out.parts_mut();
        sum_values(
            stream, alpha, a_ptr, a_col, a_val, beta, b_ptr, b_col, b_val, ptr, col, &mut val, base,
        )
    }

    /// `self * b`, sorted and with one entry a position. A sum of zero stays as an entry.
    ///
    /// Waits, to learn how many entries there are.
    #[track_caller]
    pub fn product(&self, stream: &Stream, b: &Self) -> Result<Self, Error> {
        let (shape, base) = ((self.rows(), b.cols()), self.base());
        b.expect_form("product", "b", (self.cols(), b.cols()), base)?;
        let (a_ptr, a_col, a_val) = self.parts();
        let (b_ptr, b_col, b_val) = b.parts();
        let mut ptr = stream.uninit(self.rows() + 1)?;
        let nnz = product_offsets(stream, a_ptr, a_col, b_ptr, b_col, &mut ptr, base)?;
        let mut col = stream.uninit(nnz)?;
        let mut val = stream.uninit(nnz)?;
        product_entries(
            stream, a_ptr, a_col, a_val, b_ptr, b_col, b_val, &ptr, &mut col, &mut val, base,
        )?;
        Ok(Self::from_parts(stream, shape, ptr, col, val, base))
    }

    /// Writes the values of [`product`](Self::product) on the pattern of `out`, such as an earlier result. Does not
    /// wait.
    ///
    /// An entry of the product that `out` lacks is a fault. Any other entry of `out` becomes zero.
    #[track_caller]
    pub fn product_into(&self, stream: &Stream, b: &Self, out: &mut Self) -> Result<(), Error> {
        let base = self.base();
        b.expect_form("product", "b", (self.cols(), b.cols()), base)?;
        out.expect_form("product", "out", (self.rows(), b.cols()), base)?;
        let (a_ptr, a_col, a_val) = self.parts();
        let (b_ptr, b_col, b_val) = b.parts();
        let (ptr, col, mut val) = out.parts_mut();
        product_values(
            stream, a_ptr, a_col, a_val, b_ptr, b_col, b_val, ptr, col, &mut val, base,
        )
    }

    fn parts(&self) -> (&Buffer<I>, &Buffer<I>, &Buffer<T>) {
        (self.row_ptr(), self.col_ind(), self.values())
    }

    fn expect_form(
        &self,
        what: &str,
        name: &str,
        shape: (usize, usize),
        base: IndexBase,
    ) -> Result<(), Error> {
        if (self.shape(), self.base()) == (shape, base) {
            return Ok(());
        }
        let form =
            |(rows, cols), base: IndexBase| format!("{rows} x {cols} under base {}", base.first());
        let (given, wanted) = (form(self.shape(), self.base()), form(shape, base));
        Err(invalid(format!(
            "{what}: `{name}` is {given}, but must be {wanted}"
        )))
    }
}
