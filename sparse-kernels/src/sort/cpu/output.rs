//! The indices that come out, which all threads write at once.

use std::marker::PhantomData;

/// An array whose elements different threads write, each its own.
#[derive(Clone, Copy)]
pub(super) struct Column<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: the only access is `write`, whose callers keep threads to different elements.
unsafe impl<T: Send> Sync for Column<'_, T> {}

impl<T> Column<'_, T> {
    /// # Safety
    /// `start` must point to `len` elements that nothing else touches while this lives.
    pub unsafe fn new(start: *mut u8, len: usize) -> Self {
        Column {
            start: start.cast(),
            len,
            borrow: PhantomData,
        }
    }

    /// # Safety
    /// Element `at` must exist, and no other thread may be writing it.
    #[inline(always)]
    pub unsafe fn write(&self, at: usize, value: T) {
        debug_assert!(at < self.len);
        // SAFETY: the element exists, and is this thread's alone.
        unsafe { self.start.add(at).write(value) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Output<'a, I> {
    pub keys: Option<Column<'a, I>>,
    /// Empty if entries have no minor index.
    pub minors: Column<'a, I>,
    pub offsets: Option<Column<'a, I>>,
}
