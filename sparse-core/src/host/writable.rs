//! An array that a kernel may write, and the views that its code borrows of it. The borrows keep atomic and plain accesses apart.

use std::cell::Cell;
use std::marker::PhantomData;

use super::ops::fault;
use super::{Elements, Source, Target, Windows};
use crate::Value;
use crate::kernel::Fault;

/// `&mut [T]`.
pub struct Writable<'a, T> {
    data: *mut T,
    len: usize,
    memory: PhantomData<&'a mut [T]>,
}

// SAFETY: it stands for a `&mut [T]`.
unsafe impl<T: Send> Send for Writable<'_, T> {}
// SAFETY: a shared reference gives only atomic accesses, and windows that no two threads hold at once.
unsafe impl<T: Send + Sync> Sync for Writable<'_, T> {}

impl<'a, T: Value> Writable<'a, T> {
    /// # Safety
    /// The elements are valid for writing for the lifetime, and nothing else reaches those that are accessed. The fields of a
    /// struct are arrays over the same bytes, each accessed only at its own field's places.
    pub(super) unsafe fn new(data: *mut T, len: usize) -> Self {
        Self {
            data,
            len,
            memory: PhantomData,
        }
    }

    /// The number of elements.
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.len
    }

    /// For any number of threads.
    #[inline(always)]
    pub fn cells(&self) -> Cells<'_, T> {
        // SAFETY: the promise of `new`, and plain views need a unique borrow.
        unsafe { Cells::new(self.data, self.len) }
    }

    /// For this thread alone.
    #[inline(always)]
    pub fn plain(&mut self) -> Plain<'_, T> {
        // SAFETY: the borrow is unique.
        unsafe { self.plain_part(0, self.len) }
    }

    /// For threads that each claim a part.
    pub fn windows(&mut self) -> Windows<'_, 'a, T> {
        Windows::new(self)
    }

    /// # Safety
    /// The elements `first..first + len` are in range, and no other thread reaches them while the result lives.
    #[inline(always)]
    pub(super) unsafe fn plain_part(&self, first: usize, len: usize) -> Plain<'_, T> {
        Plain {
            data: self.data.wrapping_add(first),
            first,
            len,
            whole: self.len,
            memory: PhantomData,
        }
    }
}

/// Elements that threads share, through relaxed atomics. A broken promise gives some value, and no data race.
#[derive(Clone, Copy)]
pub struct Cells<'a, T>(Elements<'a, T>);

impl<'a, T: Value> Cells<'a, T> {
    /// # Safety
    /// The elements are valid for writing for the lifetime, and only `Cells` reach them.
    #[inline(always)]
    pub(super) unsafe fn new(data: *mut T, len: usize) -> Self {
        // SAFETY: the caller's promise. Only addresses are taken from these `Elements`.
        Self(unsafe { Elements::new(data, len) })
    }

    #[inline(always)]
    pub(super) fn cell(self, index: usize, site: u32) -> Result<&'a T::Atomic, Fault> {
        let element = self.0.locate(index, site)?;
        // SAFETY: it is one of the elements that `new` was promised, and `Atomic` has their layout.
        Ok(unsafe { &*element.cast() })
    }

    /// Changes one element. Unless this thread `is_alone`, it loses no other's change.
    #[inline(always)]
    pub fn accumulate(
        self,
        index: usize,
        value: T,
        op: impl Fn(T, T) -> T,
        is_alone: bool,
        site: u32,
    ) -> Result<(), Fault> {
        if is_alone {
            return self.store(index, op(self.load(index, site)?, value), site);
        }
        T::update(self.cell(index, site)?, |old| op(old, value));
        Ok(())
    }
}

impl<T: Value> Source for Cells<'_, T> {
    type Element = T;
    type Value = T;

    #[inline(always)]
    fn length(self) -> usize {
        self.0.length()
    }

    #[inline(always)]
    fn address(self, index: usize) -> *const T {
        self.0.address(index)
    }

    #[inline(always)]
    fn part(self, first: usize, shift: usize, count: usize, site: u32) -> Result<Self, Fault> {
        self.0.part(first, shift, count, site).map(Self)
    }

    #[inline(always)]
    fn load(self, index: usize, site: u32) -> Result<T, Fault> {
        Ok(T::load(self.cell(index, site)?))
    }
}

impl<T: Value> Target for Cells<'_, T> {
    #[inline(always)]
    fn store(self, index: usize, value: T, site: u32) -> Result<(), Fault> {
        T::store(self.cell(index, site)?, value);
        Ok(())
    }
}

/// The elements `first..first + len` of an array, which one thread has to itself. They keep their indices in the `whole`.
#[derive(Clone, Copy)]
pub struct Plain<'a, T> {
    data: *mut T,
    first: usize,
    len: usize,
    whole: usize,
    memory: PhantomData<&'a [Cell<T>]>,
}

impl<T> Plain<'_, T> {
    #[inline(always)]
    fn locate(self, index: usize, site: u32) -> Result<*mut T, Fault> {
        let offset = index.wrapping_sub(self.first);
        if offset >= self.len {
            return Err(fault(site, index, self.whole));
        }
        // SAFETY: it is one of the elements that `plain_part` was promised.
        Ok(unsafe { self.data.add(offset) })
    }
}

impl<T: Value> Source for Plain<'_, T> {
    type Element = T;
    type Value = T;

    #[inline(always)]
    fn length(self) -> usize {
        self.whole
    }

    #[inline(always)]
    fn address(self, index: usize) -> *const T {
        self.data.wrapping_add(index.wrapping_sub(self.first))
    }

    #[inline(always)]
    fn part(self, first: usize, shift: usize, count: usize, site: u32) -> Result<Self, Fault> {
        let first = first.wrapping_add(shift);
        let offset = first.wrapping_sub(self.first);
        if count > self.len.saturating_sub(offset) {
            return Err(fault(site, first.max(self.whole), self.whole));
        }
        Ok(Self {
            data: self.data.wrapping_add(offset),
            first: 0,
            len: count,
            ..self
        })
    }

    #[inline(always)]
    fn load(self, index: usize, site: u32) -> Result<T, Fault> {
        let element = self.locate(index, site)?;
        // SAFETY: the element is valid, and this view cannot leave the one thread that reaches it.
        Ok(unsafe { *element })
    }
}

impl<T: Value> Target for Plain<'_, T> {
    #[inline(always)]
    fn store(self, index: usize, value: T, site: u32) -> Result<(), Fault> {
        let element = self.locate(index, site)?;
        // SAFETY: as in `load`. No reference to an element exists.
        unsafe { *element = value };
        Ok(())
    }
}
