//! Pages of pinned host memory, through which small copies run without a wait of their own.

use std::sync::Mutex;

use super::connection::Connection;
use super::timeline::Visit;
use crate::runtime::driver::api;
use crate::runtime::fault::Status;
use crate::runtime::{Error, lock};

/// The most bytes that one copy takes through a page.
pub(super) const SMALL_COPY: usize = 16 << 10;
/// Room for uploads between two waits.
const RING: usize = 64 << 10;

#[repr(C)]
struct Layout {
    status: Status,
    download: [u8; SMALL_COPY],
    ring: [u8; RING],
}

/// One stream's page. The device reads and writes it, so it is reached only through raw pointers.
pub(super) struct Page {
    layout: *mut Layout,
    /// How much of the ring queued uploads may still read.
    ring_used: usize,
}

// SAFETY: a page is plain memory with one owner.
unsafe impl Send for Page {}

impl Page {
    pub fn status(&self) -> *mut Status {
        // SAFETY: `layout` is a live allocation of that size.
        unsafe { &raw mut (*self.layout).status }
    }

    /// Room for `SMALL_COPY` bytes.
    pub fn download(&self) -> *mut u8 {
        // SAFETY: `layout` is a live allocation of that size.
        unsafe { (&raw mut (*self.layout).download).cast() }
    }

    /// Room for `bytes` that no queued upload reads, or `None` until the next `rewind`.
    pub fn reserve(&mut self, bytes: usize) -> Option<*mut u8> {
        let start = self.ring_used;
        self.ring_used = Some(start + bytes.next_multiple_of(16)).filter(|&end| end <= RING)?;
        // SAFETY: `start` is inside the ring.
        Some(unsafe { (&raw mut (*self.layout).ring).cast::<u8>().add(start) })
    }

    /// Call when every upload from this page has run.
    pub fn rewind(&mut self) {
        self.ring_used = 0;
    }
}

/// The pages of dropped streams, since freeing one would wait for the whole device. Each is with
/// its last use, if that is not known to have run.
#[derive(Default)]
pub(super) struct SparePages(Mutex<Vec<(Page, Option<Visit>)>>);

impl SparePages {
    pub fn take(&self, connection: &Connection) -> Result<Page, Error> {
        let spare = lock(&self.0).pop();
        if let Some((mut page, last_use)) = spare {
            if let Some(Err(error)) = last_use.as_ref().map(Visit::finish) {
                lock(&self.0).push((page, last_use));
                return Err(error);
            }
            page.rewind();
            return Ok(page);
        }
        Ok(Page {
            layout: allocate(connection, size_of::<Layout>())?.cast(),
            ring_used: 0,
        })
    }

    pub fn put(&self, page: Page, last_use: Visit) {
        let last_use = Some(last_use).filter(|visit| !visit.has_finished());
        lock(&self.0).push((page, last_use));
    }
}

/// Host memory that the device can reach at the same address. It is never freed.
pub(super) fn allocate(connection: &Connection, bytes: usize) -> Result<*mut u8, Error> {
    let entered = connection.enter_relaxed()?;
    let mut pointer = std::ptr::null_mut();
    // SAFETY: the pointer is to a live word.
    let code =
        unsafe { (entered.api().allocate_pinned)(&mut pointer, bytes, api::HOST_ALLOC_MAPPED) };
    entered.check(code, "allocate pinned host memory")?;
    Ok(pointer.cast())
}
