//! Host allocations, and the locks that keep threads from racing on them.
//!
//! Borrows alone would not do: a graph borrows nothing, so one thread can launch it while another
//! writes to a buffer that it uses.

use std::alloc::{self, Layout};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use smallvec::SmallVec;

use crate::runtime::memory::{Access, Place, USUAL_ARRAYS, in_lock_order};
use crate::runtime::{Error, Use};

/// Enough for any value, and little enough that the system allocator hands out zeroed pages lazily.
const ALIGNMENT: usize = 16;

pub(in crate::runtime) struct HostMemory {
    address: usize,
    /// `None` if there is nothing to free.
    layout: Option<Layout>,
    lock: RwLock<()>,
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
            lock: RwLock::new(()),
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

#[expect(dead_code, reason = "the guards are only held")]
pub(super) enum Held<'a> {
    Shared(RwLockReadGuard<'a, ()>),
    Exclusive(RwLockWriteGuard<'a, ()>),
}

/// Locks every allocation. Only launching threads do this, never the pool's, which therefore
/// always make progress.
pub(super) fn hold<'a>(
    accesses: impl Iterator<Item = Access<'a>>,
) -> SmallVec<[Held<'a>; USUAL_ARRAYS]> {
    in_lock_order(accesses).into_iter().map(hold_one).collect()
}

fn hold_one(access: Access<'_>) -> Held<'_> {
    let Place::Host(HostMemory { lock, .. }) = &access.memory.place else {
        unreachable!("devices are checked before work is queued");
    };
    if access.writes {
        Held::Exclusive(lock.write().unwrap_or_else(PoisonError::into_inner))
    } else {
        Held::Shared(lock.read().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Copies into or out of `used`.
///
/// # Safety
/// One pointer is that of `used`, and the other is valid for as many bytes.
pub(in crate::runtime) unsafe fn copy_locked(used: Use<'_>, to: *mut u8, from: *const u8) {
    let _held = hold_one(Access::from(&used));
    // SAFETY: the caller's promise, and the lock keeps other threads out.
    unsafe { to.copy_from(from, used.region.bytes()) };
}
