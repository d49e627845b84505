//! How the threads of one call learn of a fault.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::kernel::Fault;

/// What all threads of one call share. Its other methods are the schedules.
#[derive(Default)]
pub struct Lane {
    stopped: AtomicBool,
    first: OnceLock<Fault>,
    /// Whether the calling thread runs all chunks of the current loop.
    pub(super) is_alone: AtomicBool,
}

impl Lane {
    /// The state at the start of a call, with no fault.
    #[inline]
    pub const fn new() -> Self {
        Self {
            stopped: AtomicBool::new(false),
            first: OnceLock::new(),
            is_alone: AtomicBool::new(false),
        }
    }

    /// Fails if another thread has faulted. A loop that may be long calls this in each round.
    #[inline(always)]
    pub fn step(&self) -> Result<(), Fault> {
        if self.stopped.load(Relaxed) {
            Err(Fault::STOPPED)
        } else {
            Ok(())
        }
    }

    /// Stops the other threads, and gives the call's first fault.
    #[cold]
    pub(crate) fn first(&self, fault: Fault) -> Fault {
        let first = *self.first.get_or_init(|| fault);
        self.stopped.store(true, Relaxed);
        first
    }
}
