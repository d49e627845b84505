//! Arrays of positions, whose stored numbers have a base.

use super::{Cells, Source, Target};
use crate::kernel::Fault;
use crate::{IndexBase, SparseIndex};

/// An array of a `SparseIndex`: loads take the base off, and stores add it.
#[derive(Clone, Copy)]
pub struct Positions<A> {
    stored: A,
    base: IndexBase,
    /// Where a part begins in the whole array, for messages.
    first: usize,
}

impl<A> Positions<A> {
    /// Sees the `stored` numbers as positions.
    #[inline(always)]
    pub fn new(stored: A, base: IndexBase) -> Self {
        Self {
            stored,
            base,
            first: 0,
        }
    }

    #[inline(always)]
    fn decode<I: SparseIndex>(&self, stored: I, index: usize, site: u32) -> Result<usize, Fault> {
        stored.to_position(self.base).ok_or_else(|| {
            Fault::new(
                site + 1,
                stored.into() as u64,
                self.first.wrapping_add(index) as u64,
            )
        })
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
    fn part(self, first: usize, shift: usize, count: usize, site: u32) -> Result<Self, Fault> {
        Ok(Self {
            stored: self.stored.part(first, shift, count, site)?,
            base: self.base,
            first: first.wrapping_add(shift),
        })
    }

    #[inline(always)]
    fn load(self, index: usize, site: u32) -> Result<usize, Fault> {
        self.decode(self.stored.load(index, site)?, index, site)
    }

    /// A position below the base wraps past every length, so the array's bounds check catches it too.
    #[inline(always)]
    fn subscript(self, index: usize, length: usize, site: u32) -> Result<usize, Fault> {
        let stored: i64 = self.stored.load(index, site)?.into();
        let position = (stored as usize).wrapping_sub(self.base.first());
        if position >= length {
            check_base(position, self.base, self.first.wrapping_add(index), site)?;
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

impl<A: Target<Value: SparseIndex>> Target for Positions<A> {
    #[inline(always)]
    fn store(self, index: usize, position: usize, site: u32) -> Result<(), Fault> {
        match self.encode(position, site) {
            Ok(stored) => self.stored.store(index, stored, site),
            // If the index is out of range too, that is the fault to report.
            Err(unfit) => self.stored.load(index, site).and(Err(unfit)),
        }
    }
}

impl<I: SparseIndex> Positions<Cells<'_, I>> {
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
