//! The pinned memory in which a stream's kernels leave what they print, and the values of a failed assertion.

use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering};

use super::queue::Effect;
use super::{Gpu, Queue, pinned};
use crate::runtime::fault::Status;
use crate::runtime::log::{Cell, LOG_CELLS, Transcript};
use crate::runtime::{Error, lock};

/// Room for `N` cells that is allocated when a kernel first needs it, and never freed. The device reads it as a pointer.
#[derive(Default)]
#[repr(transparent)]
pub(super) struct Cells<const N: usize>(AtomicPtr<[AtomicU64; 3]>);

impl<const N: usize> Cells<N> {
    pub fn exist(&self) -> bool {
        !self.0.load(Ordering::Acquire).is_null()
    }

    pub fn provide(&self, gpu: &Gpu) -> Result<(), Error> {
        static ALLOCATING: Mutex<()> = Mutex::new(());
        if self.exist() {
            return Ok(());
        }
        let _alone = lock(&ALLOCATING);
        if !self.exist() {
            let bytes = N * size_of::<Cell>();
            let memory = pinned::allocate(gpu, bytes)?;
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

impl Queue {
    /// Waits for the stream, and empties its log. No other thread can queue a kernel meanwhile.
    pub(super) fn take_log(&self) -> Result<Transcript, Error> {
        let (cells, logged) = self.enqueue(std::iter::empty(), None, Effect::None, |turn| {
            let logged = self.read_status(turn)?.logged as usize;
            let cells = self.status.log().read(logged);
            let count = self.status.address() + std::mem::offset_of!(Status, logged) as u64;
            // SAFETY: the word is part of the status, which is released only after its stream's work.
            unsafe { turn.entered.zero(turn.stream, count, size_of::<u32>())? };
            turn.entered.synchronize(turn.stream)?;
            Ok((cells, logged))
        })?;
        Ok(Transcript::of(&cells, logged > LOG_CELLS))
    }
}
