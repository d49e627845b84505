//! What travels with the entries. Only the loops that move values are compiled for each width.

use sparse_core::__private::sort::Sort;

/// Evaluates an expression with a value's width in bytes as a constant.
macro_rules! for_width {
    ($bytes:expr, $width:ident => $body:expr) => {
        for_width!($bytes, $width => $body; 0, 1, 2, 4, 8, 16)
    };
    ($bytes:expr, $width:ident => $body:expr; $($each:literal),*) => {
        match $bytes {
            $($each => {
                const $width: usize = $each;
                $body
            })*
            bytes => unreachable!("no element has {bytes} bytes"),
        }
    };
}
pub(super) use for_width;

/// The values that go in and those that come out, which all threads write at once.
#[derive(Clone, Copy)]
pub(super) struct Values {
    pub bytes: usize,
    /// Null if an entry's value is its position.
    from: *const u8,
    to: *mut u8,
    base: usize,
    sign_flip: u64,
}

// SAFETY: the only access is `carry`, whose callers keep threads to different places.
unsafe impl Sync for Values {}

impl Values {
    pub fn new(sort: &Sort, from: *const u8, to: *mut u8) -> Self {
        Values {
            bytes: sort.value_bytes,
            from,
            to,
            base: sort.base,
            sign_flip: u64::from(sort.sign_flip) << 32,
        }
    }

    /// Moves an entry's value to its place.
    ///
    /// # Safety
    /// `N` must be `bytes`, both arrays must hold those elements, and no other thread may be
    /// writing place `at`.
    #[inline(always)]
    pub unsafe fn carry<const N: usize>(&self, entry: usize, at: usize) {
        if N == 0 {
            return;
        }
        // A position has 4 or 8 bytes, so for other widths this test compiles away.
        let mut value: [u8; N] = if matches!(N, 4 | 8) && self.from.is_null() {
            let position = ((entry + self.base) as u64).to_le_bytes();
            std::array::from_fn(|byte| position[byte])
        } else {
            // SAFETY: the caller's promise.
            unsafe { self.from.cast::<[u8; N]>().add(entry).read() }
        };
        if let Some(last) = value.last_chunk_mut() {
            *last = (u64::from_le_bytes(*last) ^ self.sign_flip).to_le_bytes();
        }
        // SAFETY: the caller's promise.
        unsafe { self.to.cast::<[u8; N]>().add(at).write(value) }
    }
}
