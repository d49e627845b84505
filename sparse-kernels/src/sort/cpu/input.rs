//! The indices that go in, and their checks.

use std::ops::Range;

use rayon::prelude::*;
use sparse_core::Error;

use crate::sort::fault::Cause;
use sparse_core::__private::sort::Sort;

/// The fewest entries, or keys, that are worth a thread.
pub(super) const GRAIN: usize = 1 << 14;

/// A stored index or a count. Indices are read as unsigned, so a negative one is too large.
pub(super) trait Number: Copy + Default + Ord + Send + Sync {
    fn new(number: usize) -> Self;
    fn get(self) -> usize;
    /// As the caller wrote it.
    fn signed(self) -> i64;
    fn minus(self, base: usize) -> Self;
}

macro_rules! numbers {
    ($($unsigned:ty, $signed:ty);*) => {$(
        impl Number for $unsigned {
            fn new(number: usize) -> Self {
                number as Self
            }
            fn get(self) -> usize {
                self as usize
            }
            fn signed(self) -> i64 {
                self as $signed as i64
            }
            fn minus(self, base: usize) -> Self {
                self.wrapping_sub(base as Self)
            }
        }
    )*};
}
numbers!(u32, i32; u64, i64);

#[derive(Clone, Copy)]
pub(super) enum Minors<'a, I> {
    None,
    Indices(&'a [I]),
    Offsets(&'a [I]),
}

pub(super) struct Input<'a, I> {
    pub sort: &'a Sort,
    pub keys: &'a [I],
    pub minors: Minors<'a, I>,
}

impl<I: Number> Input<'_, I> {
    /// The range that `indices` span, counted from zero, or an error if it reaches past `bound`.
    fn span(&self, indices: &[I], bound: usize, cause: Cause) -> Result<Range<usize>, Error> {
        let base = self.sort.base;
        let positions = indices.iter().map(|index| index.minus(base));
        let widen = |(low, high): (I, I), index: I| (low.min(index), high.max(index));
        let (low, high) = positions.fold((I::new(usize::MAX), I::default()), widen);
        if indices.is_empty() {
            Ok(0..0)
        } else if high.get() < bound {
            Ok(low.get()..high.get() + 1)
        } else {
            let stored = I::new(high.get().wrapping_add(base));
            Err(cause.error(self.sort.site, stored.signed(), bound))
        }
    }

    /// The range that some of the keys span, or an error if one is out of range.
    pub fn key_span(&self, entries: Range<usize>) -> Result<Range<usize>, Error> {
        self.span(&self.keys[entries], self.sort.key_bound, Cause::BadKey)
    }

    pub fn bad_key(&self, key: I) -> Error {
        Cause::BadKey.error(self.sort.site, key.signed(), self.sort.key_bound)
    }

    pub fn check_minors(&self) -> Result<(), Error> {
        match self.minors {
            Minors::None => Ok(()),
            Minors::Indices(minors) => minors.par_chunks(GRAIN).try_for_each(|chunk| {
                self.span(chunk, self.sort.minor_bound, Cause::BadMinor)
                    .map(drop)
            }),
            Minors::Offsets(offsets) => self.check_offsets(offsets),
        }
    }

    fn check_offsets(&self, offsets: &[I]) -> Result<(), Error> {
        let Sort {
            site,
            len,
            minor_bound: rows,
            ..
        } = *self.sort;
        let base = self.sort.base;
        let falls = |pair: &[I]| pair[1].signed() < pair[0].signed();
        let first_fall = |chunk: usize| {
            let first = chunk * GRAIN;
            let mut pairs = offsets[first..=rows.min(first + GRAIN)].windows(2);
            // A loop that cannot end early is vectorised.
            let any = pairs.clone().fold(false, |any, pair| any | falls(pair));
            any.then(|| Some(first + pairs.position(falls)?))?
        };
        let chunks = (0..rows.div_ceil(GRAIN)).into_par_iter();
        if offsets[0].get() != base {
            Err(Cause::BadFirstOffset.error(site, offsets[0].signed(), base))
        } else if let Some(row) = chunks.find_map_first(first_fall) {
            Err(Cause::FallingOffset.error(site, row as i64 + 1, 0))
        } else if offsets[rows].get() != len + base {
            Err(Cause::BadLastOffset.error(site, offsets[rows].signed(), len + base))
        } else {
            Ok(())
        }
    }

    /// The row, counted from zero, in which checked `offsets` put an entry.
    pub fn row_of(&self, offsets: &[I], entry: usize) -> usize {
        offsets.partition_point(|offset| offset.get() <= entry + self.sort.base) - 1
    }
}
