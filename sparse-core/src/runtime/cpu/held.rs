//! The locks that keep threads from racing on host memory.
//!
//! Borrows alone would not do: a graph borrows nothing, so one thread can launch it while another
//! writes to a buffer that it uses.

use std::sync::{PoisonError, RwLockReadGuard, RwLockWriteGuard};

use smallvec::SmallVec;

use super::HostMemory;
use crate::runtime::fault::{Flow, Marks};
use crate::runtime::memory::{Access, Place, USUAL_ARRAYS, by_allocation};

/// The allocations of some work, locked.
#[derive(Default)]
pub(super) struct Held<'a>(SmallVec<[(Guard<'a>, &'a [Access<'a>]); USUAL_ARRAYS]>);

enum Guard<'a> {
    Shared(RwLockReadGuard<'a, Marks>),
    Exclusive(RwLockWriteGuard<'a, Marks>),
}

impl<'a> Held<'a> {
    /// `accesses` are in lock order. Only launching threads lock, never the pool's, which therefore
    /// always make progress.
    #[inline]
    pub fn lock(&mut self, accesses: &'a [Access<'a>]) {
        for accesses in by_allocation(accesses) {
            self.0.push((Guard::new(accesses), accesses));
        }
    }

    /// Passes marks from what the work has read to what it has written.
    pub fn pass_on(&mut self, flow: &mut Flow<'_>) {
        for (guard, accesses) in &self.0 {
            let marks: &Marks = match guard {
                Guard::Shared(marks) => marks,
                Guard::Exclusive(marks) => marks,
            };
            for access in *accesses {
                flow.read(marks, access.extent, access.mode);
            }
        }
        for (guard, accesses) in &mut self.0 {
            if let Guard::Exclusive(marks) = guard {
                for access in *accesses {
                    flow.write(marks, access.extent, access.mode);
                }
            }
        }
    }
}

impl<'a> Guard<'a> {
    fn new(accesses: &[Access<'a>]) -> Guard<'a> {
        let Place::Host(HostMemory { marks, .. }) = &accesses[0].memory.place else {
            unreachable!("devices are checked before work is queued");
        };
        if accesses.iter().any(|access| access.mode.writes()) {
            Guard::Exclusive(marks.write().unwrap_or_else(PoisonError::into_inner))
        } else {
            Guard::Shared(marks.read().unwrap_or_else(PoisonError::into_inner))
        }
    }
}
