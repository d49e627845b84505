//! A stream's work from one reported fault to the next, and who has been told how it ended.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::ThreadId;
use crate::runtime::{Error, lock};

pub struct Fault {
    pub error: Error,
    /// No work before this ticket was affected.
    pub ticket: u64,
}

/// Looks for a stream's fault without using the stream, which may be busy, captured or gone.
pub trait Probe: Send {
    /// `None` means that no kernel which has ended has faulted.
    fn fault(&self) -> Result<Option<Fault>, Error>;
}

#[derive(Default)]
pub struct Epoch {
    /// The tickets up to this one are known to have run without a fault.
    checked: AtomicU64,
    /// The ticket of the latest kernel.
    last: AtomicU64,
    fault: OnceLock<Fault>,
    /// Present until the epoch's outcome is known. It is locked during its use, so that the stream cannot clear its
    /// fault meanwhile.
    probe: Mutex<Option<Box<dyn Probe>>>,
    /// Whether any call has returned the fault.
    reported: AtomicBool,
    told: Mutex<Vec<Told>>,
}

struct Told {
    thread: ThreadId,
    /// The latest ticket at the time. A thread that hears of the fault through another stream can
    /// still queue kernels on this one, and has to hear that those were skipped too.
    through: u64,
}

impl Epoch {
    pub fn new(probe: impl Probe + 'static) -> Arc<Epoch> {
        let epoch = Epoch::default();
        *lock(&epoch.probe) = Some(Box::new(probe));
        Arc::new(epoch)
    }

    /// An epoch of which every ticket is spoiled.
    pub fn faulted(error: Error) -> Arc<Epoch> {
        let epoch = Epoch::default();
        epoch.record(Fault { error, ticket: 0 });
        Arc::new(epoch)
    }

    /// An epoch whose ticket 1 stands for several faults. Only `threads` know of them all.
    pub(super) fn summary(error: Error, threads: Vec<ThreadId>) -> Arc<Epoch> {
        let epoch = Epoch::faulted(error);
        epoch.note_kernel(1);
        epoch.reported.store(true, Ordering::Relaxed);
        let told = threads
            .into_iter()
            .map(|thread| Told { thread, through: 1 });
        lock(&epoch.told).extend(told);
        epoch
    }

    pub fn last(&self) -> u64 {
        self.last.load(Ordering::Acquire)
    }

    /// Call with the stream locked.
    #[inline]
    pub fn note_kernel(&self, ticket: u64) {
        self.last.store(ticket, Ordering::Release);
    }

    /// The work up to `ticket` has run without a fault.
    pub fn note_checked(&self, ticket: u64) {
        self.checked.fetch_max(ticket, Ordering::AcqRel);
    }

    /// Call before the stream clears its fault.
    pub fn record(&self, fault: Fault) {
        let mut probe = lock(&self.probe);
        self.fault.get_or_init(|| fault);
        *probe = None;
    }

    pub fn has_fault(&self) -> bool {
        self.fault.get().is_some()
    }

    /// Finds out whether the work up to the ticket `finished` faulted. That work must have ended.
    pub fn settle(&self, finished: u64) -> Result<(), Error> {
        let mut slot = lock(&self.probe);
        let Some(probe) = &*slot else {
            return Ok(());
        };
        match probe.fault()? {
            Some(fault) => {
                self.fault.get_or_init(|| fault);
                *slot = None;
            }
            None => self.note_checked(finished),
        }
        Ok(())
    }

    /// Call when all of the work has ended. After a success the probe is never used again.
    pub fn close(&self) -> Result<(), Error> {
        self.settle(u64::MAX)?;
        *lock(&self.probe) = None;
        Ok(())
    }

    /// Whether `ticket` is known to have run properly.
    #[inline]
    pub(super) fn is_good(&self, ticket: u64) -> bool {
        ticket <= self.checked.load(Ordering::Acquire)
            || self.fault.get().is_some_and(|fault| ticket < fault.ticket)
    }

    /// The fault, if some call has returned it.
    pub(super) fn reported_error(&self) -> Option<&Error> {
        let fault = self.fault.get()?;
        self.reported
            .load(Ordering::Relaxed)
            .then_some(&fault.error)
    }

    /// The threads that know `ticket` to be spoiled.
    pub(super) fn threads_told(&self, ticket: u64) -> Vec<ThreadId> {
        let told = lock(&self.told);
        let told = told.iter().filter(|told| told.through >= ticket);
        told.map(|told| told.thread).collect()
    }

    /// Whether the calling thread knows `ticket` to be spoiled.
    pub fn has_told(&self, ticket: u64) -> bool {
        let thread = ThreadId::current();
        let knows = |told: &Told| told.thread == thread && told.through >= ticket;
        lock(&self.told).iter().any(knows)
    }

    /// Gives the fault, if one is known, and notes that the calling thread has been told of it.
    pub fn tell(&self) -> Result<(), Error> {
        let Some(fault) = self.fault.get() else {
            return Ok(());
        };
        let thread = ThreadId::current();
        let mut told = lock(&self.told);
        told.retain(|told| told.thread != thread);
        told.push(Told {
            thread,
            through: self.last(),
        });
        self.reported.store(true, Ordering::Relaxed);
        Err(fault.error.clone())
    }
}

impl Drop for Epoch {
    fn drop(&mut self) {
        if let Some(Fault { error, .. }) = self.fault.get()
            && !*self.reported.get_mut()
        {
            // `eprintln!` would panic on a closed stderr.
            let _ = writeln!(
                io::stderr(),
                "warning: no call reported this fault: {error}"
            );
        }
    }
}
