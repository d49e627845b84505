//! Arrays that the compiler adds to a kernel, and the hash table that one of them can hold.

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::Relaxed;

use super::writable::Plain;
use super::{Cells, Source, Target, Writable};
use crate::Value;
use crate::kernel::{Fault, Witness};

/// An array that lives for part of one call.
pub struct Temporary<T>(Vec<UnsafeCell<T>>);

// SAFETY: a shared reference gives only atomic accesses.
unsafe impl<T: Send + Sync> Sync for Temporary<T> {}

impl<T: Value> Temporary<T> {
    /// `len` zeros of the witness's type.
    pub fn new(_: impl Witness<Of = T>, len: usize) -> Result<Self, Fault> {
        Self::filled(T::default(), len, 0)
    }

    /// `len` times the value, with room for `spare` more that nothing else will use.
    pub(super) fn filled(value: T, len: usize, spare: usize) -> Result<Self, Fault> {
        let mut elements = Vec::new();
        elements
            .try_reserve_exact(len.saturating_add(spare))
            .map_err(|_| Fault::OUT_OF_MEMORY)?;
        elements.resize_with(len, || UnsafeCell::new(value));
        Ok(Self(elements))
    }

    /// Its elements, for a kernel's code.
    pub fn writable(&mut self) -> Writable<'_, T> {
        // SAFETY: the elements are in `UnsafeCell`s, and the borrow is unique.
        unsafe { Writable::new(UnsafeCell::raw_get(self.0.as_ptr()), self.0.len()) }
    }

    /// Its elements, for all threads.
    pub(super) fn cells(&self) -> Cells<'_, T> {
        // SAFETY: the elements are in `UnsafeCell`s, and a shared borrow has no other way to them.
        unsafe { Cells::new(UnsafeCell::raw_get(self.0.as_ptr()), self.0.len()) }
    }
}

/// The slot of a key in a hash table, as `Lane::slot` of `lane.hip` finds it. `claim` gives a slot the word unless it has one,
/// and tells what it has then.
fn find_slot(slots: usize, key: usize, claim: impl Fn(usize, u64) -> Result<u64, Fault>) -> usize {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let word = (key as u64).wrapping_add(1);
    let hash = (key as u64).wrapping_mul(GOLDEN_RATIO);
    let first = ((u128::from(hash) * slots as u128) >> 64) as usize;
    let takes = |&slot: &usize| claim(slot, word).is_ok_and(|found| found == word);
    (first..slots).chain(0..first).find(takes).unwrap_or(key)
}

impl Cells<'_, usize> {
    /// The slot of a key in this hash table, where it is added if it is new.
    pub fn slot(self, key: usize) -> usize {
        find_slot(self.length(), key, |slot, word| {
            let claimed = self
                .cell(slot, 0)?
                .compare_exchange(0, word, Relaxed, Relaxed);
            Ok(claimed.err().unwrap_or(word))
        })
    }
}

impl Plain<'_, usize> {
    /// The same in a table that one thread has to itself.
    pub fn slot(self, key: usize) -> usize {
        find_slot(self.length(), key, |slot, word| {
            if self.load(slot, 0)? == 0 {
                self.store(slot, word as usize, 0)?;
            }
            Ok(self.load(slot, 0)? as u64)
        })
    }
}
