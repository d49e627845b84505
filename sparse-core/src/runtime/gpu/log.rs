//! The pinned memory in which a stream's kernels leave what they print, and the values of a failed assertion.

use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering};

use super::connection::Connection;
use super::pinned;
use crate::runtime::log::{Cell, Record, Transcript};
use crate::runtime::{Error, Origin, lock};

/// Room for `N` cells that is allocated when a kernel first needs it, and never freed. The device reads it as a pointer.
#[derive(Default)]
#[repr(transparent)]
pub(super) struct Cells<const N: usize>(AtomicPtr<[AtomicU64; 3]>);

impl<const N: usize> Cells<N> {
    pub fn exist(&self) -> bool {
        !self.0.load(Ordering::Acquire).is_null()
    }

    pub fn provide(&self, connection: &Connection) -> Result<(), Error> {
        static ALLOCATING: Mutex<()> = Mutex::new(());
        if self.exist() {
            return Ok(());
        }
        let _alone = lock(&ALLOCATING);
        if !self.exist() {
            let bytes = N * size_of::<Cell>();
            let memory = pinned::allocate(connection, bytes)?;
            // SAFETY: the allocation is new, and has that many bytes.
            unsafe { ptr::write_bytes(memory, 0, bytes) };
            self.0.store(memory.cast(), Ordering::Release);
        }
        Ok(())
    }

    /// A copy of the first `count`, or of all if there are fewer.
    pub fn read(&self, count: usize) -> Vec<Cell> {
        let first = self.0.load(Ordering::Acquire);
        if first.is_null() {
            return Vec::new();
        }
        // SAFETY: `provide` allocated and zeroed `N` cells, aligned to a page. Atomics allow for a device that still writes.
        let cells = unsafe { std::slice::from_raw_parts(first, count.min(N)) };
        let read = |cell: &[AtomicU64; 3]| cell.each_ref().map(|word| word.load(Ordering::Relaxed));
        cells.iter().map(read).collect()
    }
}

/// The text of the records in `cells`. `is_cut` says that more were printed than the log holds.
pub(super) fn transcript(mut cells: &[Cell], is_cut: bool) -> Transcript {
    let mut transcript = Transcript::default();
    while let Some(record) = Record::take(&mut cells) {
        if let Some(wording) = Origin::wording_of(record.origin) {
            wording.print(record, &mut transcript);
        }
    }
    if is_cut {
        transcript.say_it_was_cut("between two waits");
    }
    transcript
}
