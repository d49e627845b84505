//! Lets each thread of a parallel loop have the part of an array that its iterations touch as plain memory.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Plain, Writable};
use crate::Value;

/// The values that an index can have: `first` and the `more` after it. They wrap around as the index does.
#[derive(Clone, Copy)]
pub struct Interval {
    first: usize,
    more: usize,
}

impl Interval {
    /// One value.
    #[inline]
    pub fn at(first: usize) -> Self {
        Self { first, more: 0 }
    }

    /// The values of `start..end`, or `start` if there is none.
    #[inline]
    pub fn of(start: usize, end: usize) -> Self {
        Self {
            first: start,
            more: end.saturating_sub(start).saturating_sub(1),
        }
    }

    /// The values of `a + b`, for `a` in this interval and `b` in `other`.
    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self {
            first: self.first.wrapping_add(other.first),
            more: self.more.saturating_add(other.more),
        }
    }

    /// The values of `a - b`.
    #[inline]
    pub fn minus(self, other: Self) -> Self {
        let first = other.first.wrapping_add(other.more).wrapping_neg();
        self.plus(Self { first, ..other })
    }

    /// The values of `a * b`.
    #[inline]
    pub fn times(self, other: Self) -> Self {
        let by_own = self
            .more
            .saturating_mul(other.first.saturating_add(other.more));
        let by_other = other.more.saturating_mul(self.first);
        Self {
            first: self.first.wrapping_mul(other.first),
            more: by_own.saturating_add(by_other),
        }
    }

    /// A range that holds those of its values that are below `len`.
    fn below(self, len: usize) -> Range<usize> {
        let (last, wraps) = self.first.overflowing_add(self.more);
        let start = if wraps { 0 } else { self.first.min(len) };
        let end = if wraps && self.first < len {
            len
        } else {
            last.saturating_add(1).min(len)
        };
        start..end
    }
}

/// An array whose parts threads claim. No two claims overlap.
pub struct Windows<'a, 'w, T> {
    array: &'a Writable<'w, T>,
    claims: Claims,
}

/// One thread's claim, until it is dropped.
pub struct Window<'a, 'w, T> {
    array: &'a Writable<'w, T>,
    claims: &'a Claims,
    range: Range<usize>,
    /// Keeps other threads from borrowing it.
    one_thread: PhantomData<Cell<T>>,
}

#[derive(Default)]
struct Claims(Mutex<Vec<Range<usize>>>);

impl Claims {
    fn lock(&self) -> MutexGuard<'_, Vec<Range<usize>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the elements below `len` that the intervals span. It waits while another thread has one, which is rare and short.
    fn take(&self, intervals: &[Interval], len: usize) -> Range<usize> {
        let ranges = intervals
            .iter()
            .map(|interval| interval.below(len))
            .filter(|range| !range.is_empty());
        let Range { start, end } = ranges
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
            .unwrap_or(0..0);
        loop {
            let mut claims = self.lock();
            if claims
                .iter()
                .all(|other| other.end.min(end) <= other.start.max(start))
            {
                claims.push(start..end);
                return start..end;
            }
            drop(claims);
            std::thread::yield_now();
        }
    }

    fn release(&self, range: &Range<usize>) {
        let mut claims = self.lock();
        if let Some(place) = claims.iter().position(|other| other == range) {
            claims.swap_remove(place);
        }
    }
}

impl<'a, 'w, T: Value> Windows<'a, 'w, T> {
    pub(super) fn new(array: &'a mut Writable<'w, T>) -> Self {
        Self {
            array,
            claims: Claims::default(),
        }
    }

    /// The elements that these intervals span. A thread holds one window of an array at a time.
    #[inline]
    pub fn claim(&self, intervals: &[Interval]) -> Window<'_, 'w, T> {
        let range = self.claims.take(intervals, self.array.length());
        Window {
            array: self.array,
            claims: &self.claims,
            range,
            one_thread: PhantomData,
        }
    }
}

impl<T: Value> Window<'_, '_, T> {
    /// Its elements.
    #[inline(always)]
    pub fn plain(&self) -> Plain<'_, T> {
        // SAFETY: the range is within the array. `Windows` has the array's only borrow, and gives no element out twice.
        unsafe { self.array.plain_part(self.range.start, self.range.len()) }
    }
}

impl<T> Drop for Window<'_, '_, T> {
    fn drop(&mut self) {
        self.claims.release(&self.range);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::{Source, Target, Temporary};
    use crate::kernel::Hole;

    #[test]
    fn a_window_reaches_its_own_elements_and_no_others() {
        let mut memory = Temporary::new(Hole::<u32>::NEW, 20).ok().unwrap();
        let mut array = memory.writable();
        let windows = array.windows();
        let rows = Interval::of(1, 3).times(Interval::at(4));
        let window = windows.claim(&[rows.plus(Interval::of(0, 4)), rows.minus(Interval::at(1))]);
        let reached: Vec<usize> = (0..30)
            .filter(|&index| window.plain().store(index, 1, 0).is_ok())
            .collect();
        assert_eq!(reached, Vec::from_iter(3..12));
        assert!(window.plain().part(8, 0, 4, 0).is_ok());
        assert!(window.plain().part(2, 0, 4, 0).is_err());
        assert!(window.plain().part(9, 0, 4, 0).is_err());
    }

    #[test]
    fn an_interval_wraps_as_its_index_does() {
        let back = Interval::at(usize::MAX);
        assert_eq!(Interval::of(0, 4).plus(back).below(10), 0..3);
        assert_eq!(Interval::of(2, 4).plus(back).below(10), 1..3);
        assert_eq!(Interval::at(9).minus(Interval::of(2, 4)).below(10), 6..8);
        assert_eq!(Interval::of(1, 4).times(back).below(10), 0..10);
    }

    #[test]
    fn windows_that_overlap_take_turns() {
        let mut memory = Temporary::new(Hole::<u32>::NEW, 3).ok().unwrap();
        let mut array = memory.writable();
        let windows = &array.windows();
        std::thread::scope(|scope| {
            for first in [0, 1, 0, 1] {
                scope.spawn(move || {
                    for _ in 0..5000 {
                        let window = windows.claim(&[Interval::of(first, first + 2)]);
                        let seen = window.plain().load(1, 0).ok().unwrap();
                        assert!(window.plain().store(1, seen + 1, 0).is_ok());
                    }
                });
            }
        });
        assert_eq!(array.plain().load(1, 0).ok(), Some(20_000));
    }
}
