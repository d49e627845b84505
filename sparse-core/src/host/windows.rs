//! Lets each thread of a parallel loop have the part of an array that its iterations touch as plain memory.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Plain, Writable};
use crate::Value;

/// The least and the greatest value that an index can have, in exact arithmetic.
#[derive(Clone, Copy)]
pub struct Interval {
    least: i128,
    greatest: i128,
}

impl Interval {
    /// One value.
    #[inline]
    pub fn at(value: usize) -> Self {
        Self {
            least: value as i128,
            greatest: value as i128,
        }
    }

    /// The values of `start..end`, or `start` if there is none.
    #[inline]
    pub fn of(start: usize, end: usize) -> Self {
        Self {
            least: start as i128,
            greatest: end.saturating_sub(1).max(start) as i128,
        }
    }

    /// The sums.
    pub fn plus(self, other: Self) -> Self {
        Self {
            least: self.least.saturating_add(other.least),
            greatest: self.greatest.saturating_add(other.greatest),
        }
    }

    /// The differences.
    pub fn minus(self, other: Self) -> Self {
        Self {
            least: self.least.saturating_sub(other.greatest),
            greatest: self.greatest.saturating_sub(other.least),
        }
    }

    /// The products.
    pub fn times(self, other: Self) -> Self {
        let mut corners = [
            self.least.saturating_mul(other.least),
            self.least.saturating_mul(other.greatest),
            self.greatest.saturating_mul(other.least),
            self.greatest.saturating_mul(other.greatest),
        ];
        corners.sort_unstable();
        Self {
            least: corners[0],
            greatest: corners[3],
        }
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
        let within = |index: i128| index.clamp(0, len as i128) as usize;
        let start = intervals
            .iter()
            .map(|interval| within(interval.least))
            .min()
            .unwrap_or(0);
        let end = intervals
            .iter()
            .map(|interval| within(interval.greatest.saturating_add(1)))
            .fold(start, usize::max);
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
