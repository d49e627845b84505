//! Gives a kernel's Rust code its arguments back, with their types.

use super::{Cells, Elements, Positions};
use crate::kernel::{Argument, Content, Slot};
use crate::{IndexBase, Value};

/// The lengths and values among the arguments, which is all that the host may see of a call on a GPU.
pub struct Sizes<'a>(&'a [Argument<'a>]);

impl<'a> Sizes<'a> {
    pub(crate) fn new(arguments: &'a [Argument<'a>]) -> Self {
        Self(arguments)
    }

    /// Argument `n`, which is passed by value.
    pub fn value<T: Value>(&self, n: usize) -> T {
        value(self.0[n].slot())
    }

    /// The length of argument `n`.
    pub fn len(&self, n: usize) -> usize {
        self.0[n].len()
    }
}

/// The arguments of a call on the CPU. Asking for one as what it is not panics.
pub struct Arguments<'a> {
    slots: &'a [Slot],
    base: IndexBase,
}

impl<'a> Arguments<'a> {
    /// # Safety
    /// For `'a` the slots' memory is valid on the host, nothing else writes it, and nothing else reads what they may write.
    pub(crate) unsafe fn new(slots: &'a [Slot], base: IndexBase) -> Self {
        Self { slots, base }
    }

    /// Argument `n`, which is passed by value.
    pub fn value<T: Value>(&self, n: usize) -> T {
        value(self.slots[n])
    }

    /// Argument `n`, which is a `&[T]` or a `&T`.
    pub fn elements<T: Value>(&self, n: usize) -> Elements<'a, T> {
        let (data, len) = self.memory::<T>(n, false);
        // SAFETY: the promise of `new`, for a slot that holds `T`s and is not written.
        unsafe { Elements::new(data, len) }
    }

    /// Argument `n`, which is a `&mut [T]` or a `&mut T`.
    pub fn cells<T: Value>(&self, n: usize) -> Cells<'a, T> {
        let (data, len) = self.memory::<T>(n, true);
        // SAFETY: the promise of `new`, for a slot that holds `T`s and is reached through `Cells` alone.
        unsafe { Cells::new(data, len) }
    }

    /// Either of those, as positions under the call's base.
    pub fn positions<A>(&self, stored: A) -> Positions<A> {
        Positions::new(stored, self.base)
    }

    fn memory<T: Value>(&self, n: usize, written: bool) -> (*mut T, usize) {
        match self.slots[n] {
            Slot {
                ty,
                content:
                    Content::Memory {
                        address,
                        len,
                        writes,
                    },
                ..
            } if ty == T::TYPE && writes == written => {
                (std::ptr::with_exposed_provenance_mut(address as usize), len)
            }
            _ => panic!("argument {n} is not that kind of array"),
        }
    }
}

fn value<T: Value>(slot: Slot) -> T {
    match slot.content {
        Content::Value(bytes) => T::from_slot(bytes),
        Content::Memory { .. } => panic!("an array was taken for a value"),
    }
}
