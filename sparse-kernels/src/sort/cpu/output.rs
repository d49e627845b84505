//! The arrays that come out, which all threads write at once.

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
    /// No other thread may be writing element `at`.
    #[inline(always)]
    pub unsafe fn write(&self, at: usize, value: T) {
        assert!(at < self.len);
        // SAFETY: the element exists, and is this thread's alone.
        unsafe { self.start.add(at).write(value) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Output<'a, I, const N: usize> {
    pub keys: Option<Column<'a, I>>,
    pub minors: Option<Column<'a, I>>,
    pub values: Option<Column<'a, [u8; N]>>,
    pub offsets: Option<Column<'a, I>>,
}

impl<I, const N: usize> Output<'_, I, N> {
    /// Writes an entry but for its key.
    ///
    /// # Safety
    /// No other thread may be writing entry `at`.
    #[inline(always)]
    pub unsafe fn write(&self, at: usize, minor: I, value: [u8; N]) {
        // SAFETY: the caller's promise.
        unsafe {
            if let Some(minors) = &self.minors {
                minors.write(at, minor);
            }
            if N > 0
                && let Some(values) = &self.values
            {
                values.write(at, value);
            }
        }
    }
}
