//! Elements in memory that several threads may touch at once.

use num_complex::Complex;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

/// A type whose memory can be shared through relaxed atomics. `Atomic` has the size and alignment of the type itself.
pub trait Cell: Copy {
    /// The same memory, seen as atomics.
    type Atomic: Sync;
    /// Reads the element.
    fn load(cell: &Self::Atomic) -> Self;
    /// Writes the element; a complex one part by part.
    fn store(cell: &Self::Atomic, value: Self);
    /// Replaces the element by `change(old)` without losing a concurrent update, and gives `old`.
    /// A complex element changes part by part, so `change` must treat the parts separately.
    fn update(cell: &Self::Atomic, change: impl Fn(Self) -> Self) -> Self;
}

macro_rules! cells {
    ($($t:ty: $atomic:ident $bits:ident),*) => {$(
        impl Cell for $t {
            type Atomic = $atomic;
            #[inline(always)]
            fn load(cell: &$atomic) -> Self {
                Self::from_ne_bytes(cell.load(Relaxed).to_ne_bytes())
            }
            #[inline(always)]
            fn store(cell: &$atomic, value: Self) {
                cell.store($bits::from_ne_bytes(value.to_ne_bytes()), Relaxed);
            }
            #[inline(always)]
            fn update(cell: &$atomic, change: impl Fn(Self) -> Self) -> Self {
                let value = |bits: $bits| Self::from_ne_bytes(bits.to_ne_bytes());
                let changed = |bits| Some($bits::from_ne_bytes(change(value(bits)).to_ne_bytes()));
                let (Ok(old) | Err(old)) = cell.fetch_update(Relaxed, Relaxed, changed);
                value(old)
            }
        }
    )*};
}
cells!(i8: AtomicU8 u8, u8: AtomicU8 u8);
cells!(i16: AtomicU16 u16, u16: AtomicU16 u16);
cells!(i32: AtomicU32 u32, u32: AtomicU32 u32, f32: AtomicU32 u32);
cells!(i64: AtomicU64 u64, u64: AtomicU64 u64, f64: AtomicU64 u64);
cells!(isize: AtomicU64 u64, usize: AtomicU64 u64);

#[cfg(feature = "half")]
cells!(half::f16: AtomicU16 u16, half::bf16: AtomicU16 u16);

impl Cell for bool {
    type Atomic = AtomicU8;
    #[inline(always)]
    fn load(cell: &AtomicU8) -> Self {
        u8::load(cell) != 0
    }
    #[inline(always)]
    fn store(cell: &AtomicU8, value: Self) {
        u8::store(cell, value.into());
    }
    fn update(cell: &AtomicU8, change: impl Fn(Self) -> Self) -> Self {
        u8::update(cell, |old| change(old != 0).into()) != 0
    }
}

impl<R: Cell + Default> Cell for Complex<R> {
    type Atomic = [R::Atomic; 2];
    #[inline(always)]
    fn load([re, im]: &Self::Atomic) -> Self {
        Self::new(R::load(re), R::load(im))
    }
    #[inline(always)]
    fn store([re, im]: &Self::Atomic, value: Self) {
        R::store(re, value.re);
        R::store(im, value.im);
    }
    #[inline(always)]
    fn update([re, im]: &Self::Atomic, change: impl Fn(Self) -> Self) -> Self {
        Self::new(
            R::update(re, |re| change(Self::new(re, R::default())).re),
            R::update(im, |im| change(Self::new(R::default(), im)).im),
        )
    }
}
