//! Ordering between streams, paid for only when memory moves from one to another.
//!
//! Each piece of work gets a ticket from its stream's timeline, and each allocation remembers the
//! tickets of its last uses. When a second stream comes to it, an event is recorded on the first.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::entered::Entered;
use super::native::NativeStream;
use crate::runtime::driver::Handle;
use crate::runtime::{Error, lock};

/// How far a stream's work is known to have run. It outlives the stream while memory refers to it.
pub(super) struct Timeline {
    finished: AtomicU64,
    /// A stream that follows every ticket that memory holds, until they have all run. Never a
    /// wrapped stream, which its owner may destroy or start to capture at any time.
    stream: Mutex<Option<Arc<NativeStream>>>,
}

impl Timeline {
    pub fn new(stream: Arc<NativeStream>) -> Arc<Timeline> {
        Arc::new(Timeline {
            finished: AtomicU64::new(0),
            stream: Mutex::new(Some(stream)),
        })
    }

    pub fn has_finished(&self, ticket: u64) -> bool {
        self.finished.load(Ordering::Acquire) >= ticket
    }

    pub fn note_finished(&self, ticket: u64) {
        self.finished.fetch_max(ticket, Ordering::AcqRel);
    }

    /// Lets go of the stream. Call when the last ticket has run.
    pub fn close(&self) {
        lock(&self.stream).take();
    }

    fn stream(&self) -> Option<Arc<NativeStream>> {
        lock(&self.stream).clone()
    }

    /// Makes `other` wait for this timeline's work so far.
    pub fn precede(&self, entered: &Entered, other: Handle) -> Result<(), Error> {
        let stream = self.stream();
        stream.map_or(Ok(()), |stream| stream.precede(entered, other))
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
        if let Some(stream) = self.timeline.stream().filter(|_| !self.has_finished()) {
            stream.synchronize()?;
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
