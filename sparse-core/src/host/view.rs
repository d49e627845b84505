//! Arrays as a kernel's Rust code sees them: every access is checked.
//!
//! They hold pointers, not slices, because the C ABI gives some arrays no length but the largest.

use std::marker::PhantomData;

use super::ops::fault;
use crate::Value;
use crate::kernel::Fault;

/// An array that can be read. `site` numbers the check; an array of positions has three checks, numbered from `site` on.
pub trait Source: Copy {
    /// What memory holds.
    type Element;
    /// What the kernel sees.
    type Value;
    /// The number of elements. It means nothing for a [`part`](Self::part).
    fn length(self) -> usize;
    /// Where an element would be. Nothing is checked, so this is only good for a prefetch.
    fn address(self, index: usize) -> *const Self::Element;
    /// One element.
    fn load(self, index: usize, site: u32) -> Result<Self::Value, Fault>;
    /// The `count` elements from `first + shift` on, where the sum wraps.
    fn part(self, first: usize, shift: usize, count: usize, site: u32) -> Result<Self, Fault>;
    /// As [`load`](Self::load), for a position that goes straight into an array of this length.
    #[inline(always)]
    fn subscript(self, index: usize, _length: usize, site: u32) -> Result<Self::Value, Fault> {
        self.load(index, site)
    }
}

/// An array that can be written too.
pub trait Target: Source {
    /// Writes one element.
    fn store(self, index: usize, value: Self::Value, site: u32) -> Result<(), Fault>;
}

/// `&[T]`.
#[derive(Clone, Copy)]
pub struct Elements<'a, T> {
    data: *const T,
    len: usize,
    memory: PhantomData<&'a [T]>,
}

// SAFETY: it stands for a shared slice of a `Sync` type.
unsafe impl<T: Sync> Send for Elements<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Elements<'_, T> {}

impl<T> Elements<'_, T> {
    /// # Safety
    /// The elements are valid for the lifetime, and nothing writes them while [`Source::load`] reads.
    pub(super) unsafe fn new(data: *const T, len: usize) -> Self {
        Self {
            data,
            len,
            memory: PhantomData,
        }
    }

    #[inline(always)]
    pub(super) fn locate(&self, index: usize, site: u32) -> Result<*const T, Fault> {
        if index >= self.len {
            return Err(fault(site, index, self.len));
        }
        // SAFETY: it is one of the elements that `new` was promised.
        Ok(unsafe { self.data.add(index) })
    }
}

impl<T: Value> Source for Elements<'_, T> {
    type Element = T;
    type Value = T;

    #[inline(always)]
    fn length(self) -> usize {
        self.len
    }

    #[inline(always)]
    fn address(self, index: usize) -> *const T {
        self.data.wrapping_add(index)
    }

    #[inline(always)]
    fn part(self, first: usize, shift: usize, count: usize, site: u32) -> Result<Self, Fault> {
        let first = first.wrapping_add(shift);
        if count > self.len.saturating_sub(first) {
            return Err(fault(site, first.max(self.len), self.len));
        }
        Ok(Self {
            data: self.data.wrapping_add(first),
            len: count,
            ..self
        })
    }

    #[inline(always)]
    fn load(self, index: usize, site: u32) -> Result<T, Fault> {
        let element = self.locate(index, site)?;
        // SAFETY: it is one of the elements that `new` was promised.
        Ok(unsafe { *element })
    }
}
