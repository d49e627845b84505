//! The CSR pattern of a transposed or COO matrix, which the analysis of a triangular solve keeps.
//!
//! A solve then only gathers the values. The pattern stays at one address, so the stream also keeps the solve's levels.

use std::any::Any;
use std::sync::Arc;

use sparse_kernels::prelude::*;
use sparse_kernels::sort::Payload;

use crate::check::Sizes;
use crate::matrix::Matrix;
use crate::matrix_kernels::gather_values;
use crate::overlap::Extent;
use crate::pointer::Launched;

pub struct Reordered<I: SparseIndex> {
    origin: Origin,
    pub ptr: Buffer<I>,
    pub col: Buffer<I>,
    /// For each entry, its place in the caller's arrays.
    sources: Buffer<I>,
}

/// What a pattern was made from.
#[derive(PartialEq)]
struct Origin {
    is_transposed: bool,
    sizes: Sizes,
    base: IndexBase,
    arrays: [Extent; 2],
}

impl Origin {
    fn of<T>(a: &Matrix<T>, op: Operation) -> Origin {
        Origin {
            is_transposed: op != Operation::None,
            sizes: a.sizes,
            base: a.base,
            arrays: [a.rows.extent(), a.col.extent()],
        }
    }
}

/// A [`Reordered`] with either type of index, or nothing.
#[derive(Clone, Default)]
pub struct Kept(Option<Arc<dyn Any + Send + Sync>>);

impl Kept {
    /// Keeps nothing if `op(a)` is in CSR form as it is.
    pub fn new<T: Scalar, I: SparseIndex>(
        stream: &Stream,
        a: &Matrix<T>,
        op: Operation,
    ) -> Launched<Kept> {
        if a.is_csr_after(op) {
            return Ok(Kept(None));
        }
        let from = a.arrays::<I>(stream, a.base)?;
        let mut sources = stream.uninit::<I>(a.sizes.nnz)?;
        let (ptr, col) = a.sort_to_csr(stream, op, &from, Payload::positions(&mut sources))?;
        Ok(Kept(Some(Arc::new(Reordered {
            origin: Origin::of(a, op),
            ptr,
            col,
            sources,
        }))))
    }

    /// The pattern, if it is that of `op(a)`.
    pub fn of<T, I: SparseIndex>(&self, a: &Matrix<T>, op: Operation) -> Option<&Reordered<I>> {
        let kept = self.0.as_deref()?.downcast_ref::<Reordered<I>>()?;
        (kept.origin == Origin::of(a, op)).then_some(kept)
    }
}

impl<I: SparseIndex> Reordered<I> {
    /// The values of `op(a)` in this pattern's order.
    pub fn values<T: Scalar>(
        &self,
        stream: &Stream,
        a: &Matrix<T>,
        op: Operation,
    ) -> Launched<Buffer<T>> {
        let conjugate = op == Operation::ConjugateTranspose;
        let given = a.val.buffer(stream)?;
        let mut values = stream.uninit(a.sizes.nnz)?;
        gather_values(
            stream,
            conjugate,
            &self.sources,
            &given,
            &mut values,
            a.base,
        )?;
        Ok(values)
    }
}
