//! Values that stand for types, through which generated code asks rustc what it inferred.

use std::marker::PhantomData;

/// Stands for `T`, which may be left to inference.
pub struct Hole<T>(PhantomData<fn() -> T>);

impl<T> Hole<T> {
    /// The only value.
    pub const NEW: Self = Self(PhantomData);
}

impl<T> Clone for Hole<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Hole<T> {}

/// A hole, or a tuple or an array of witnesses.
pub trait Witness {
    /// The type that it stands for.
    type Of;
}

impl<T> Witness for Hole<T> {
    type Of = T;
}

impl<W: Witness, const N: usize> Witness for [W; N] {
    type Of = [W::Of; N];
}

macro_rules! tuple_witness {
    ($($member:ident)*) => {
        impl<$($member: Witness),*> Witness for ($($member,)*) {
            type Of = ($($member::Of,)*);
        }
    };
}
super::local::for_tuples!(tuple_witness);

/// Gives `value`, and tells rustc that it has the witness's type.
#[inline(always)]
pub fn tie<W: Witness>(_: W, value: W::Of) -> W::Of {
    value
}
