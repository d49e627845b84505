//! The calls of a GPU stream that involve the host: waits, which report faults, and transfers.

use std::sync::Arc;
use std::{iter, mem};

use super::pinned::{Page, SMALL_COPY};
use super::queue::{Effect, Turn};
use super::{Queue, log};
use crate::runtime::fault::{Fault, Status};
use crate::runtime::log::{LOG_CELLS, Transcript};
use crate::runtime::memory::{Access, Memory};
use crate::runtime::work::Command;
use crate::runtime::{Error, Outcome, Use, lock};

impl Queue {
    pub fn synchronize(&self) -> Result<(), Error> {
        self.with_page(|page| {
            self.report(page, &[], None, Effect::None, |_| Ok(()))
                .map(drop)
        })
    }

    /// Runs a kernel and gives its return value.
    ///
    /// # Safety
    /// `command` touches only its scratch and `uses`, which are on this GPU.
    pub unsafe fn evaluate(&self, uses: &[Use<'_>], command: &Command) -> Result<Outcome, Error> {
        let scratch = self.scratch(command.scratch_bytes())?;
        self.with_page(|page| {
            self.report(page, uses, scratch.as_ref(), Effect::Kernel, |turn| {
                // SAFETY: the caller's promise, and `report` keeps the memory until this has run.
                unsafe { self.issue(turn, command, scratch.as_ref()) }
            })
        })
    }

    /// # Safety
    /// `from` is on this GPU, and `to` has room for its bytes.
    pub unsafe fn fetch(&self, from: Use<'_>, to: *mut u8) -> Result<(), Error> {
        let address = from.region.address();
        let bytes = from.region.bytes();
        if bytes > SMALL_COPY {
            // SAFETY: the caller's promise, and `copy_directly` waits for the copy.
            return self
                .copy_directly(from, |turn| unsafe {
                    turn.entered.copy_to_host(turn.stream, to, address, bytes)
                })
                .and_then(|()| self.synchronize());
        }
        self.with_page(|page| {
            let landing = page.download();
            self.report(page, &[from], None, Effect::Transfer, |turn| match bytes {
                0 => Ok(()),
                // SAFETY: the page has room for a small copy, and outlives the stream's work.
                _ => unsafe {
                    turn.entered
                        .copy_to_host(turn.stream, landing, address, bytes)
                },
            })?;
            // SAFETY: the caller's promise, and the copy into the page has run.
            unsafe { to.copy_from_nonoverlapping(landing, bytes) };
            Ok(())
        })
    }

    /// Leaves a fault for the next wait to report.
    ///
    /// # Safety
    /// `to` is on this GPU, and `from` has as many bytes.
    pub unsafe fn send(&self, to: Use<'_>, from: *const u8) -> Result<(), Error> {
        let address = to.region.address();
        let bytes = to.region.bytes();
        let copy = |turn: &Turn<'_>, from| match bytes {
            0 => Ok(()),
            // SAFETY: the caller's promise. Both callers below keep `from` until the copy has run.
            _ => unsafe {
                turn.entered
                    .copy_to_device(turn.stream, address, from, bytes)
            },
        };
        if bytes > SMALL_COPY || self.wrapped {
            return self.copy_directly(to, |turn| copy(turn, from));
        }
        self.with_page(|page| {
            let staged = loop {
                match page.reserve(bytes) {
                    Some(staged) => break staged,
                    None => self.block_on(&[], None, Effect::None, |_| Ok(()))?,
                };
                page.rewind();
            };
            // SAFETY: the caller's promise, and no queued work reads the reserved bytes.
            unsafe { staged.copy_from_nonoverlapping(from, bytes) };
            let accesses = iter::once(Access::from(&to));
            self.enqueue(accesses, None, Effect::Transfer, |turn| copy(turn, staged))
        })
    }

    /// Runs a copy to or from the caller's own memory, and waits for it.
    fn copy_directly(
        &self,
        used: Use<'_>,
        copy: impl FnOnce(&Turn<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // With pageable memory the driver blocks until the stream gets to the copy. Waiting first
        // spends that time without the locks that other threads' launches need.
        self.block_on(&[used], None, Effect::None, |_| Ok(()))?;
        self.block_on(&[used], None, Effect::Transfer, copy)
            .map(drop)
    }

    fn with_page<R>(&self, job: impl FnOnce(&mut Page) -> Result<R, Error>) -> Result<R, Error> {
        self.gpu.connection.driver.check_process()?;
        match &mut *lock(&self.page) {
            Some(page) => job(page),
            slot => job(slot.insert(self.gpu.pages.take(&self.gpu.connection)?)),
        }
    }

    /// Queues `work`, waits for it, and gives the last return value. Reports the stream's fault, or
    /// else one that spoiled the calling thread's work here, `work` included.
    fn report(
        &self,
        page: &mut Page,
        uses: &[Use<'_>],
        scratch: Option<&Arc<Memory>>,
        effect: Effect,
        work: impl FnOnce(&Turn<'_>) -> Result<(), Error>,
    ) -> Result<Outcome, Error> {
        let landing = page.status();
        let ticket = self.block_on(uses, scratch, effect, |turn| {
            work(turn)?;
            let from = self.status.address();
            let bytes = size_of::<Status>();
            // SAFETY: both sides hold a `Status`, and outlive the stream's work.
            unsafe {
                turn.entered
                    .copy_to_host(turn.stream, landing.cast(), from, bytes)
            }
        })?;
        page.rewind();
        // SAFETY: the copy has run, and any bytes are a valid `Status`.
        let status = unsafe { landing.read() };
        if status.logged != 0 {
            self.take_log()?.print();
        }
        let reported = match self.status.fault(&status) {
            Some(fault) => self.end_epoch(fault),
            None => {
                let mut order = lock(&self.order);
                order.epoch.note_checked(ticket);
                let marks = order.launchers.unreported();
                drop(order);
                marks.report()
            }
        };
        self.gpu.tidy();
        reported.map(|()| status.outcome)
    }

    /// Lets the stream run kernels again, and gives `fault`.
    fn end_epoch(&self, fault: Fault) -> Result<(), Error> {
        // Kernels that other threads have queued meanwhile were skipped, so none has faulted.
        let ended = self.enqueue(iter::empty(), None, Effect::None, |turn| {
            turn.epoch.record(fault);
            self.status.reset(turn.entered, turn.stream)?;
            Ok(mem::replace(
                turn.epoch,
                self.status.begin_epoch(&self.gpu.connection),
            ))
        })?;
        ended.tell()
    }

    /// Queues `work` and blocks until it has run, holding no lock of the queue's meanwhile. Gives
    /// its ticket.
    fn block_on(
        &self,
        uses: &[Use<'_>],
        scratch: Option<&Arc<Memory>>,
        effect: Effect,
        work: impl FnOnce(&Turn<'_>) -> Result<(), Error>,
    ) -> Result<u64, Error> {
        let mut ticket = None;
        // A copy with pageable memory waits, which a capture on another thread would forbid.
        let _relaxed = self.gpu.connection.enter_relaxed()?;
        if self.is_capturing()? {
            return Err(Error::not_recordable("a wait or an upload"));
        }
        let queued = self.enqueue(uses.iter().map(Access::from), scratch, effect, |turn| {
            ticket = Some(turn.ticket);
            work(turn).map(|()| turn.ticket)
        });
        // Even after a failure, part of the work may be queued, and may use the caller's memory.
        let drained = ticket.map_or(Ok(()), |ticket| self.drain(ticket));
        queued.and_then(|ticket| drained.map(|()| ticket))
    }

    /// Waits for the stream, and empties its log. No other thread can queue a kernel meanwhile.
    pub(super) fn take_log(&self) -> Result<Transcript, Error> {
        let (cells, logged) = self.enqueue(iter::empty(), None, Effect::None, |turn| {
            let logged = self.read_status(turn)?.logged as usize;
            let cells = self.status.log().read(logged);
            let count = self.status.address() + mem::offset_of!(Status, logged) as u64;
            // SAFETY: the word is part of the status, which is released only after its stream's work.
            unsafe { turn.entered.zero(turn.stream, count, size_of::<u32>())? };
            turn.entered.synchronize(turn.stream)?;
            Ok((cells, logged))
        })?;
        Ok(log::transcript(&cells, logged > LOG_CELLS))
    }
}
