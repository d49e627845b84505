//! Host allocations, and the locks that keep threads from racing on them.
//!
//! Borrows alone would not do: a graph borrows nothing, so one thread can launch it while another
//! writes to a buffer that it uses.

use std::alloc::{self, Layout};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use smallvec::SmallVec;

use crate::runtime::Error;
use crate::runtime::fault::{Flow, Marks};
use crate::runtime::memory::{Access, Place, USUAL_ARRAYS, by_allocation};

/// Enough for any value, and little enough that the system allocator hands out zeroed pages lazily.
const ALIGNMENT: usize = 16;

pub(in crate::runtime) struct HostMemory {
    address: usize,
    /// `None` if there is nothing to free.
    layout: Option<Layout>,
    /// Its lock guards the contents too.
    marks: RwLock<Marks>,
}

impl HostMemory {
    pub fn zeroed(bytes: usize) -> Result<HostMemory, Error> {
        if bytes == 0 {
            return Ok(HostMemory::empty());
        }
        let refused = || Error::out_of_memory(bytes, "the host");
        let layout = Layout::from_size_align(bytes, ALIGNMENT).map_err(|_| refused())?;
        // SAFETY: the size is not zero.
        let pointer = unsafe { alloc::alloc_zeroed(layout) };
        if pointer.is_null() {
            return Err(refused());
        }
        #[cfg(target_os = "linux")]
        ask_for_huge_pages(pointer, bytes);
        let mut memory = HostMemory::borrowed(pointer.expose_provenance());
        memory.layout = Some(layout);
        Ok(memory)
    }

    pub fn empty() -> HostMemory {
        HostMemory::borrowed(ALIGNMENT)
    }

    pub fn borrowed(address: usize) -> HostMemory {
        HostMemory {
            address,
            layout: None,
            marks: RwLock::default(),
        }
    }

    pub fn address(&self) -> u64 {
        self.address as u64
    }
}

/// With small pages, nearly every scattered access to a large array also misses the TLB.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(start: *mut u8, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let whole = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if whole > 0 {
        // SAFETY: the range lies in our allocation, and this advice changes no contents. It may be refused.
        unsafe { libc::madvise(start.add(skipped).cast(), whole, libc::MADV_HUGEPAGE) };
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if let Some(layout) = self.layout {
            let pointer = std::ptr::with_exposed_provenance_mut(self.address);
            // SAFETY: `zeroed` allocated it with this layout, and its last user is gone.
            unsafe { alloc::dealloc(pointer, layout) };
        }
    }
}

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
