//! Host allocations.

use std::alloc::{self, Layout};
use std::sync::RwLock;

use crate::runtime::Error;
use crate::runtime::fault::Marks;

/// Enough for any value, and little enough that the system allocator hands out zeroed pages lazily.
const ALIGNMENT: usize = 16;

pub(in crate::runtime) struct HostMemory {
    address: usize,
    /// `None` if there is nothing to free.
    layout: Option<Layout>,
    /// Its lock guards the contents too.
    pub(super) marks: RwLock<Marks>,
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
