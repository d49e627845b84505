//! A run of iterations that tells the optimiser which arrays it stays within, so that their checks leave the loop.

use std::hint::assert_unchecked;
use std::ops::Range;

use super::ops::rarely;
use crate::kernel::Fault;

/// Consecutive indices. `L` lists the limits that all of them have been held against.
pub struct Along<L> {
    indices: Range<usize>,
    limits: L,
}

/// Every index plus `shift` is below `len`.
pub struct Limit<L> {
    len: usize,
    shift: usize,
    others: L,
}

/// A list of [`Limit`]s. It is not an array, since a loop over one is unrolled too late for the optimiser.
pub trait Limits {
    /// # Safety
    /// `index` keeps every limit.
    unsafe fn assume(&self, index: usize);
}

impl Limits for () {
    #[inline(always)]
    unsafe fn assume(&self, _: usize) {}
}

impl<L: Limits> Limits for Limit<L> {
    #[inline]
    unsafe fn assume(&self, index: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            assert_unchecked(index < self.len);
            assert_unchecked(index.wrapping_add(self.shift) < self.len);
            self.others.assume(index);
        }
    }
}

impl Along<()> {
    /// With no limits yet.
    #[inline]
    pub fn new(indices: Range<usize>) -> Self {
        Self {
            indices,
            limits: (),
        }
    }
}

impl<L> Along<L> {
    /// Adds an array of length `len`, for which `shift` is added to the index.
    ///
    /// The kernel has checked the whole loop's range already, but often out of the optimiser's sight.
    #[inline]
    pub fn within(self, len: usize, shift: usize, site: u32) -> Result<Along<Limit<L>>, Fault> {
        let Range { start, end } = self.indices;
        if end > len.saturating_sub(shift) && rarely(start < end) {
            return Err(Fault::new(site, len as u64, len as u64));
        }
        Ok(Along {
            indices: start..end,
            limits: Limit {
                len,
                shift,
                others: self.limits,
            },
        })
    }
}

impl<L: Limits> Iterator for Along<L> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let index = self.indices.next()?;
        // SAFETY: only `within` adds a limit, and only one that all of the indices keep.
        unsafe { self.limits.assume(index) };
        Some(index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_refused_unless_it_stays_within_every_array() {
        let run = |indices, shift| {
            let along = Along::new(indices).within(usize::MAX, 0, 0).ok()?;
            along.within(5, shift, 1).ok().map(Vec::from_iter)
        };
        assert_eq!(run(2..5, 0), Some(vec![2, 3, 4]));
        assert_eq!(run(2..4, 1), Some(vec![2, 3]));
        assert_eq!(run(9..9, 1), Some(vec![]));
        assert_eq!(run(2..5, 1), None);
        assert_eq!(run(1..2, usize::MAX), None);
    }
}
