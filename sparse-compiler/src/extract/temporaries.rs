//! Shorthands for the arrays that the compiler adds.

use super::Extractor;
use crate::parallel::{Node, Program};
use crate::serial::{Array, ArrayId, Expr, Op, Stmt, Storage, Ty, accesses};
use proc_macro2::Span;
use std::collections::BTreeSet;

impl Extractor<'_> {
    pub(super) fn temporary_array(&mut self, name: &str, element: Ty) -> ArrayId {
        self.function.arrays.push(Array::temporary(name, element));
        self.function.arrays.len() - 1
    }

    /// One whose elements are stored as those of `like` are, with their base if they are positions.
    pub(super) fn temporary_like(&mut self, name: &str, like: ArrayId) -> ArrayId {
        let like = self.function.arrays[like].clone();
        let array = self.temporary_array(name, like.element);
        if like.storage == Storage::Positions {
            self.function.arrays[array].storage = Storage::Positions;
        }
        array
    }

    /// The length of the longest array that the code touches.
    pub(super) fn longest_array(&self, code: &[Stmt], span: Span) -> Expr {
        let arrays = BTreeSet::from_iter(accesses(code).into_iter().map(|access| access.array));
        let lengths = arrays
            .into_iter()
            .map(|array| self.function.length(array, span));
        lengths
            .reduce(|a, b| a.op(Op::Max, b))
            .unwrap_or(Expr::usize(0, span))
    }

    /// An element of an array of integers, as a `usize`.
    pub(super) fn entry(&mut self, array: ArrayId, index: Expr) -> Expr {
        let span = index.span;
        let access = self.function.access(array, index, span);
        self.function.load(access).cast(Ty::USIZE)
    }

    /// Stores a `usize` that fits there.
    pub(super) fn set_entry(&mut self, array: ArrayId, index: Expr, value: Expr) -> Stmt {
        let (span, ty) = (index.span, self.function.arrays[array].value_ty());
        Stmt::Store(self.function.access(array, index, span), value.cast(ty))
    }

    /// Tells a primitive how much it has to do.
    pub(super) fn set_count(&mut self, count: ArrayId, value: Expr) -> Stmt {
        self.set_entry(count, Expr::usize(0, value.span), value)
    }

    /// The same number afterwards, which is zero if the primitive has refused its input.
    pub(super) fn count_of_primitive(&mut self, count: ArrayId, span: Span) -> Expr {
        self.entry(count, Expr::usize(0, span))
    }
}

/// The body with these arrays, each of its length.
pub fn allocating(arrays: impl IntoIterator<Item = (ArrayId, Expr)>, body: Program) -> Program {
    let allocate = |body, (array, len)| vec![Node::Alloc { array, len, body }];
    arrays.into_iter().fold(body, allocate)
}
