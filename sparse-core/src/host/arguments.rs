//! Gives a kernel's Rust code its arguments back, with their types.

use std::cell::Cell;

use super::{Elements, Writable};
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

    /// Whether a GPU can move the elements of argument `n` four at a time.
    pub fn allows_wide(&self, n: usize) -> bool {
        let is_aligned = self.0[n]
            .region()
            .is_some_and(|region| region.address().is_multiple_of(16));
        is_aligned && self.len(n) >= 4
    }
}

/// The arguments of a call on the CPU. Asking for one as what it is not panics.
pub struct Arguments<'a> {
    slots: &'a [Slot],
    base: IndexBase,
    /// The arguments before this one can no longer be taken for writing.
    next_writable: Cell<usize>,
}

impl<'a> Arguments<'a> {
    /// # Safety
    /// For `'a` the slots' memory is valid on the host, nothing else writes it, and nothing else reads what they may write.
    pub(crate) unsafe fn new(slots: &'a [Slot], base: IndexBase) -> Self {
        Self {
            slots,
            base,
            next_writable: Cell::new(0),
        }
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

    /// Argument `n`, which is a `&mut [T]` or a `&mut T`. These are taken once each, in their order.
    pub fn writable<T: Value>(&self, n: usize) -> Writable<'a, T> {
        let (data, len) = self.memory::<T>(n, true);
        assert!(
            self.next_writable.replace(n + 1) <= n,
            "argument {n} has been taken"
        );
        // SAFETY: the promise of `new`, for a slot that holds `T`s and has not been given out before.
        unsafe { Writable::new(data, len) }
    }

    /// The base of the call's positions.
    pub fn base(&self) -> IndexBase {
        self.base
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
