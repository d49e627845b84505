//! Ordering between streams, paid for only when memory moves from one to another.
//!
//! Each piece of work gets a ticket from its stream's timeline, and each allocation remembers the
//! tickets of its last uses. When a second stream comes to it, an event is recorded on the first.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::entered::Entered;
use super::{Gpu, Handle, api};
use crate::runtime::{Error, lock};

/// How far a stream's work is known to have run. It outlives the stream while memory refers to it.
pub(super) struct Timeline {
    gpu: &'static Gpu,
    finished: AtomicU64,
    event: Handle,
    /// The stream, while other threads may record `event` on it. Never a wrapped stream, which its
    /// owner may destroy or start to capture at any time, and which records after its own work.
    stream: Mutex<Option<Handle>>,
}

impl Timeline {
    pub fn new(gpu: &'static Gpu, entered: &Entered) -> Result<Arc<Timeline>, Error> {
        // SAFETY: `create` gives a pointer to a live handle.
        let event = entered.create("create an event", |event| unsafe {
            (entered.api().event_create)(event, api::EVENT_DISABLE_TIMING)
        })?;
        Ok(Arc::new(Timeline {
            gpu,
            finished: AtomicU64::new(0),
            event,
            stream: Mutex::new(None),
        }))
    }

    pub fn set_stream(&self, stream: Option<Handle>) {
        *lock(&self.stream) = stream;
    }

    pub fn has_finished(&self, ticket: u64) -> bool {
        self.finished.load(Ordering::Acquire) >= ticket
    }

    pub fn note_finished(&self, ticket: u64) {
        self.finished.fetch_max(ticket, Ordering::AcqRel);
    }

    /// Moves the event to the end of the work queued so far on `stream`, this timeline's.
    pub fn record(&self, entered: &Entered, stream: Handle) -> Result<(), Error> {
        // SAFETY: both handles are live.
        let code = unsafe { (entered.api().event_record)(self.event, stream) };
        entered.check(code, "record an event")
    }

    /// An event that follows every ticket that memory holds.
    fn latest(&self, entered: &Entered) -> Result<Handle, Error> {
        if let Some(stream) = *lock(&self.stream) {
            self.record(entered, stream)?;
        }
        Ok(self.event)
    }

    /// Makes `stream` wait for this timeline's work so far.
    pub fn precede(&self, entered: &Entered, stream: Handle) -> Result<(), Error> {
        let event = self.latest(entered)?;
        // SAFETY: both handles are live.
        let code = unsafe { (entered.api().stream_wait_event)(stream, event, 0) };
        entered.check(code, "order one stream after another")
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        if let Ok(entered) = self.gpu.enter_relaxed() {
            // SAFETY: this is its last user. The driver keeps what pending waits still need.
            unsafe { (entered.api().event_destroy)(self.event) };
        }
    }
}

/// One piece of work on one stream.
#[derive(Clone)]
pub(super) struct Visit {
    pub timeline: Arc<Timeline>,
    pub ticket: u64,
}

impl Visit {
    pub fn has_finished(&self) -> bool {
        self.timeline.has_finished(self.ticket)
    }

    pub fn is_on(&self, timeline: &Arc<Timeline>) -> bool {
        Arc::ptr_eq(&self.timeline, timeline)
    }

    /// Blocks until the work has run.
    pub fn finish(&self) -> Result<(), Error> {
        if !self.has_finished() {
            let entered = self.timeline.gpu.enter_relaxed()?;
            let event = self.timeline.latest(&entered)?;
            // SAFETY: the event is live.
            let code = unsafe { (entered.api().event_synchronize)(event) };
            entered.check(code, "wait for an event")?;
            self.timeline.note_finished(self.ticket);
        }
        Ok(())
    }
}

/// Past this many reading streams, the next one waits for them all, which keeps a history short.
const MAX_READERS: usize = 16;

/// The uses of an allocation that later ones may have to wait for.
#[derive(Default)]
pub(super) struct History {
    write: Option<Visit>,
    /// At most one for each stream, each ordered after `write`.
    reads: Vec<Visit>,
}

impl History {
    /// Every use that may not have run yet.
    pub fn pending(&self) -> impl Iterator<Item = &Visit> {
        let visits = self.write.iter().chain(&self.reads);
        visits.filter(|visit| !visit.has_finished())
    }

    pub fn is_idle(&self) -> bool {
        self.pending().next().is_none()
    }

    pub fn finish(&self) -> Result<(), Error> {
        self.pending().try_for_each(Visit::finish)
    }

    fn has_reader(&self, timeline: &Arc<Timeline>) -> bool {
        self.reads.iter().any(|visit| visit.is_on(timeline))
    }

    fn is_exclusive(&self, timeline: &Arc<Timeline>, writes: bool) -> bool {
        writes || (self.reads.len() >= MAX_READERS && !self.has_reader(timeline))
    }

    /// The work of other streams that a use on `timeline` has to follow.
    pub fn conflicts(
        &self,
        timeline: &Arc<Timeline>,
        writes: bool,
    ) -> impl Iterator<Item = &Visit> {
        let write = self.write.iter().filter(|_| !self.has_reader(timeline));
        let exclusive = self.is_exclusive(timeline, writes);
        let reads = if exclusive { &self.reads[..] } else { &[] };
        let visits = write.chain(reads);
        visits.filter(|visit| !visit.is_on(timeline) && !visit.has_finished())
    }

    /// Adds a use that has been ordered after its conflicts.
    pub fn add(&mut self, timeline: &Arc<Timeline>, ticket: u64, writes: bool) {
        let visit = || Visit {
            timeline: timeline.clone(),
            ticket,
        };
        if self.is_exclusive(timeline, writes) {
            self.reads.clear();
            match &mut self.write {
                Some(write) if write.is_on(timeline) => write.ticket = ticket,
                write => *write = Some(visit()),
            }
        } else if let Some(read) = self.reads.iter_mut().find(|read| read.is_on(timeline)) {
            read.ticket = ticket;
        } else {
            self.reads.retain(|read| !read.has_finished());
            self.reads.push(visit());
        }
    }
}
