//! Arrays as a kernel's Rust code sees them: every access is checked, and what threads write is atomic.
//!
//! They hold pointers, not slices, because the C ABI gives some arrays no length but the largest.

use std::marker::PhantomData;

use crate::kernel::Fault;
use crate::{IndexBase, SparseIndex, Value};

/// An array that can be read. `site` numbers the check; an array of positions has three in a row.
pub trait Source: Copy + Send + Sync {
    /// What memory holds.
    type Element;
    /// What the kernel sees.
    type Value;
    /// The number of elements.
    fn length(self) -> usize;
    /// Where an element would be. Nothing is checked, so this is only good for a prefetch.
    fn address(self, index: usize) -> *const Self::Element;
    /// One element.
    fn load(self, index: usize, site: u32) -> Result<Self::Value, Fault>;
    /// The same, for a position that goes straight into an array of this length.
    #[inline(always)]
    fn subscript(self, index: usize, _length: usize, site: u32) -> Result<Self::Value, Fault> {
        self.load(index, site)
    }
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
    /// The elements are valid for the lifetime, and nothing writes them.
    pub(super) unsafe fn new(data: *const T, len: usize) -> Self {
        Self {
            data,
            len,
            memory: PhantomData,
        }
    }

    #[inline(always)]
    fn locate(&self, index: usize, site: u32) -> Result<*const T, Fault> {
        if index >= self.len {
            return Err(Fault::new(site, index as u64, self.len as u64));
        }
        Ok(self.data.wrapping_add(index))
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
    fn load(self, index: usize, site: u32) -> Result<T, Fault> {
        let element = self.locate(index, site)?;
        // SAFETY: it is one of the elements that `new` was promised.
        Ok(unsafe { *element })
    }
}

/// `&mut [T]`, shared among threads. A broken promise gives some value, and no data race.
#[derive(Clone, Copy)]
pub struct Cells<'a, T>(Elements<'a, T>);

impl<'a, T: Value> Cells<'a, T> {
    /// # Safety
    /// The elements are valid for writing for the lifetime, and only `Cells` reach them.
    pub(super) unsafe fn new(data: *mut T, len: usize) -> Self {
        Self(Elements {
            data,
            len,
            memory: PhantomData,
        })
    }

    #[inline(always)]
    pub(super) fn cell(self, index: usize, site: u32) -> Result<&'a T::Atomic, Fault> {
        let element = self.0.locate(index, site)?;
        // SAFETY: it is one of the elements that `new` was promised, and `Atomic` has their layout.
        Ok(unsafe { &*element.cast() })
    }

    /// Writes one element.
    #[inline(always)]
    pub fn store(self, index: usize, value: T, site: u32) -> Result<(), Fault> {
        T::store(self.cell(index, site)?, value);
        Ok(())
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
        self.0.len
    }

    #[inline(always)]
    fn address(self, index: usize) -> *const T {
        self.0.address(index)
    }

    #[inline(always)]
    fn load(self, index: usize, site: u32) -> Result<T, Fault> {
        Ok(T::load(self.cell(index, site)?))
    }
}

/// An array of a `SparseIndex`: loads take the base off, and stores add it.
#[derive(Clone, Copy)]
pub struct Positions<A> {
    stored: A,
    base: IndexBase,
}

impl<A> Positions<A> {
    pub(super) fn new(stored: A, base: IndexBase) -> Self {
        Self { stored, base }
    }

    #[inline(always)]
    fn decode<I: SparseIndex>(&self, stored: I, index: usize, site: u32) -> Result<usize, Fault> {
        stored
            .to_position(self.base)
            .ok_or_else(|| Fault::new(site + 1, stored.into() as u64, index as u64))
    }

    #[inline(always)]
    fn encode<I: SparseIndex>(&self, position: usize, site: u32) -> Result<I, Fault> {
        I::from_position(position, self.base)
            .ok_or_else(|| Fault::new(site + 2, position as u64, 0))
    }
}

impl<A: Source<Value: SparseIndex>> Source for Positions<A> {
    type Element = A::Element;
    type Value = usize;

    #[inline(always)]
    fn length(self) -> usize {
        self.stored.length()
    }

    #[inline(always)]
    fn address(self, index: usize) -> *const A::Element {
        self.stored.address(index)
    }

    #[inline(always)]
    fn load(self, index: usize, site: u32) -> Result<usize, Fault> {
        self.decode(self.stored.load(index, site)?, index, site)
    }

    /// A position below the base wraps past every length, so the array's own check can stand for both.
    #[inline(always)]
    fn subscript(self, index: usize, length: usize, site: u32) -> Result<usize, Fault> {
        let stored: i64 = self.stored.load(index, site)?.into();
        let position = (stored as usize).wrapping_sub(self.base.first());
        if position >= length {
            check_base(position, self.base, index, site)?;
        }
        Ok(position)
    }
}

/// Decodes the value that gave `position`, for its fault. Out of line, or the loop would keep a copy of each stored value.
#[cold]
#[inline(never)]
fn check_base(position: usize, base: IndexBase, index: usize, site: u32) -> Result<(), Fault> {
    let stored = position.wrapping_add(base.first()) as i64;
    Positions::new((), base)
        .decode(stored, index, site)
        .map(drop)
}

impl<I: SparseIndex> Positions<Cells<'_, I>> {
    /// As [`Cells::store`].
    #[inline(always)]
    pub fn store(self, index: usize, position: usize, site: u32) -> Result<(), Fault> {
        let cell = self.stored.cell(index, site)?;
        I::store(cell, self.encode(position, site)?);
        Ok(())
    }

    /// As [`Cells::accumulate`].
    #[inline(always)]
    pub fn accumulate(
        self,
        index: usize,
        value: usize,
        op: impl Fn(usize, usize) -> usize,
        is_alone: bool,
        site: u32,
    ) -> Result<(), Fault> {
        if is_alone {
            return self.store(index, op(self.load(index, site)?, value), site);
        }
        let changed = |old: I| self.encode::<I>(op(self.decode(old, index, site)?, value), site);
        changed(I::update(self.stored.cell(index, site)?, |old| {
            changed(old).unwrap_or(old)
        }))
        .map(drop)
    }
}
