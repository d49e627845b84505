//! Transposing new values on a known pattern.

use crate::check::expect_len;
use crate::gthr;
use sparse_core::Error;
use sparse_core::prelude::*;

/// Where each entry of a transpose comes from, so that new values need one gather and no sort.
///
/// Made by [`CsrMatrix::transpose_plan`](crate::CsrMatrix::transpose_plan) or
/// [`CooMatrix::transpose_plan`](crate::CooMatrix::transpose_plan).
#[derive(Debug)]
pub struct TransposePlan<I: SparseIndex> {
    sources: Buffer<I>,
    base: IndexBase,
}

impl<I: SparseIndex> TransposePlan<I> {
    pub(super) fn new(sources: Buffer<I>, base: IndexBase) -> Self {
        TransposePlan { sources, base }
    }

    /// For each entry of the transpose, its place in the original, under [`base`](Self::base).
    pub fn permutation(&self) -> &Buffer<I> {
        &self.sources
    }

    /// The base of the matrix that the plan was made from.
    pub fn base(&self) -> IndexBase {
        self.base
    }

    /// Writes `values`, which are in the original's order, to `out` in the transpose's order.
    #[track_caller]
    pub fn transpose<T: Element>(
        &self,
        stream: &Stream,
        values: &impl Array<T>,
        out: &mut impl ArrayMut<T>,
    ) -> Result<(), Error> {
        self.check(values.len(), out.len())?;
        gthr(stream, values, out, &self.sources, self.base)
    }

    /// As [`transpose`](Self::transpose), with the values conjugated.
    #[track_caller]
    pub fn adjoint<T: Element>(
        &self,
        stream: &Stream,
        values: &impl Array<T>,
        out: &mut impl ArrayMut<T>,
    ) -> Result<(), Error> {
        self.check(values.len(), out.len())?;
        gather_conjugates(stream, values, out, &self.sources, self.base)
    }

    fn check(&self, values_len: usize, out_len: usize) -> Result<(), Error> {
        let (what, nnz, why) = (
            "transpose plan",
            self.sources.len(),
            "the number of entries",
        );
        expect_len(what, "values", values_len, nnz, why)?;
        expect_len(what, "out", out_len, nnz, why)
    }
}

#[sparse_kernel]
pub(crate) fn gather_conjugates<T: Element, I: SparseIndex>(
    values: &[T],
    out: &mut [T],
    sources: &[I],
) {
    for k in 0..sources.len() {
        out[k] = values[sources[k]].conj();
    }
}
