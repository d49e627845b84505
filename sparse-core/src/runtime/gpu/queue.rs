//! A stream on a GPU: queueing work after whatever else used its memory.

use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, MutexGuard};

use smallvec::SmallVec;

use super::entered::Entered;
use super::native::NativeStream;
use super::pinned::Page;
use super::status::StatusBlock;
use super::timeline::{History, Timeline, Visit};
use super::{DeviceMemory, Gpu, Handle};
use crate::runtime::memory::{Access, Memory, Owner, Place, USUAL_ARRAYS, in_lock_order};
use crate::runtime::work::Command;
use crate::runtime::{Error, lock};

/// Scratch up to this size stays with the stream. Larger scratch goes back to the pool after each
/// use, where buffers and other streams can have it.
const MAX_KEPT_SCRATCH: usize = 16 << 20;

pub struct Queue {
    pub(super) gpu: &'static Gpu,
    stream: Handle,
    /// `stream` itself, unless that is wrapped. Then it has no work but to wait for `stream`, so
    /// that others can wait for this one instead.
    native: Arc<NativeStream>,
    /// Whether another library owns `stream`.
    pub(super) wrapped: bool,
    pub(super) timeline: Arc<Timeline>,
    pub(super) status: ManuallyDrop<StatusBlock>,
    /// The last ticket given. Locked while work is queued, which keeps a kernel's launches together.
    pub(super) turn: Mutex<u64>,
    scratch: Mutex<Option<(Arc<Memory>, usize)>>,
    /// Locked throughout a wait, so that exactly one wait sees each fault and each return value.
    pub(super) page: Mutex<Option<Page>>,
    _owner: Option<Owner>,
}

/// What [`Queue::enqueue`] lends to the code that queues some work.
pub(super) struct Turn<'a> {
    pub entered: &'a Entered,
    pub stream: Handle,
    pub ticket: u64,
    /// Whether the stream's owner is capturing it.
    pub capturing: bool,
}

impl Queue {
    pub(in crate::runtime) fn new(gpu: &'static Gpu) -> Result<Queue, Error> {
        let entered = gpu.enter_relaxed()?;
        let native = Arc::new(NativeStream::new(gpu, &entered)?);
        let status = gpu.statuses.take(gpu, &entered, native.handle())?;
        Ok(Queue {
            gpu,
            stream: native.handle(),
            timeline: Timeline::new(native.clone()),
            native,
            wrapped: false,
            status: ManuallyDrop::new(status),
            turn: Mutex::new(0),
            scratch: Mutex::new(None),
            page: Mutex::new(None),
            _owner: None,
        })
    }

    /// # Safety
    /// `stream` is a live stream of `gpu` during every call on the result.
    pub(in crate::runtime) unsafe fn wrap(
        gpu: &'static Gpu,
        stream: Handle,
        owner: Option<Owner>,
    ) -> Result<Queue, Error> {
        // `stream` itself is left alone here, as it may be busy or in a capture.
        let mut queue = Queue::new(gpu)?;
        queue.stream = match stream {
            // Some calls of ROCm 6 take this name for a pointer.
            Handle::LEGACY_STREAM => Handle::NULL,
            stream => stream,
        };
        (queue.wrapped, queue._owner) = (true, owner);
        Ok(queue)
    }

    pub fn raw(&self) -> Handle {
        self.stream
    }

    pub fn is_capturing(&self) -> Result<bool, Error> {
        Ok(self.wrapped && self.gpu.enter()?.is_capturing(self.stream)?)
    }

    pub fn has_fault(&self) -> bool {
        self.status.is_raised()
    }

    pub fn allocate(&self, bytes: usize) -> Result<DeviceMemory, Error> {
        DeviceMemory::pooled(self.gpu, bytes, Some(&self.timeline))
    }

    /// # Safety
    /// `command` touches only its scratch and `accesses`, which are on this GPU.
    pub(in crate::runtime) unsafe fn run<'a>(
        &self,
        accesses: impl Iterator<Item = Access<'a>>,
        command: &Command,
    ) -> Result<(), Error> {
        let scratch = self.scratch(command.scratch_bytes())?;
        self.enqueue(accesses, scratch.as_ref(), |turn| {
            // SAFETY: the caller's promise, and `enqueue` keeps the memory until this has run.
            unsafe { self.issue(turn.entered, turn.stream, command, scratch.as_ref()) }
        })
    }

    /// Puts `command` on `stream`, with this queue's status.
    ///
    /// # Safety
    /// The memory that `command` touches stays valid until it has run.
    pub(super) unsafe fn issue(
        &self,
        entered: &Entered,
        stream: Handle,
        command: &Command,
        scratch: Option<&Arc<Memory>>,
    ) -> Result<(), Error> {
        let scratch = scratch.map_or(self.gpu.spare, |memory| on_device(memory).address());
        // SAFETY: the caller's promise, and the status outlives the stream's work.
        unsafe { entered.issue(stream, command, self.status.address(), scratch) }
    }

    pub(super) fn scratch(&self, bytes: usize) -> Result<Option<Arc<Memory>>, Error> {
        if bytes == 0 {
            return Ok(None);
        }
        let mut kept = lock(&self.scratch);
        if let Some((memory, _)) = kept.as_ref().filter(|(_, size)| *size >= bytes) {
            return Ok(Some(memory.clone()));
        }
        // What a foreign graph records is never freed, so its launches had better share it.
        let keep = bytes <= MAX_KEPT_SCRATCH || self.is_capturing()?;
        let size = match bytes {
            ..=MAX_KEPT_SCRATCH => bytes.next_power_of_two(),
            _ => bytes,
        };
        let memory = Memory::new(Place::Device(self.allocate(size)?));
        if keep {
            *kept = Some((memory.clone(), size));
        }
        Ok(Some(memory))
    }

    /// Lets `work` queue calls that touch `accesses` and write `scratch`. They are ordered after
    /// conflicting work of other streams, and the memory is not reused before they have run.
    pub(super) fn enqueue<'a: 'b, 'b, R>(
        &self,
        accesses: impl Iterator<Item = Access<'a>>,
        scratch: Option<&'b Arc<Memory>>,
        work: impl FnOnce(&Turn<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let scratch = scratch.map(|memory| Access {
            memory,
            writes: true,
        });
        #[expect(clippy::map_identity, reason = "it shortens the lifetime")]
        let accesses = accesses.map(|access| -> Access<'b> { access });
        let accesses = in_lock_order(accesses.chain(scratch));
        let mut held: SmallVec<[Held<'_>; USUAL_ARRAYS]> =
            accesses.iter().copied().map(Held::new).collect();
        let mut ticket = lock(&self.turn);
        let entered = self.gpu.enter()?;
        let turn = Turn {
            entered: &entered,
            stream: self.stream,
            ticket: *ticket + 1,
            capturing: self.wrapped && entered.is_capturing(self.stream)?,
        };
        self.follow(&turn, &held)?;
        *ticket = turn.ticket;
        // Even after a failure, part of the work may be queued.
        let result = work(&turn);
        let noted = self.note(&turn, &mut held);
        result.and_then(|value| noted.map(|()| value))
    }

    fn follow(&self, turn: &Turn<'_>, held: &[Held<'_>]) -> Result<(), Error> {
        let mut followed: Vec<&Arc<Timeline>> = Vec::new();
        for held in held {
            for visit in held.history.conflicts(&self.timeline, held.writes) {
                if turn.capturing {
                    // A graph cannot depend on work outside it.
                    visit.finish()?;
                } else if !followed.iter().any(|timeline| visit.is_on(timeline)) {
                    visit.timeline.precede(turn.entered, turn.stream)?;
                    followed.push(&visit.timeline);
                }
            }
        }
        Ok(())
    }

    fn note(&self, turn: &Turn<'_>, held: &mut [Held<'_>]) -> Result<(), Error> {
        if turn.capturing {
            self.status.make_immortal();
            held.iter().for_each(|held| held.memory.make_immortal());
            return Ok(());
        }
        // Another library's memory on its own stream is its own to order, which spares an event.
        let is_ours = |held: &Held<'_>| !(self.wrapped && held.memory.is_borrowed());
        let mut recorded = Ok(());
        if self.wrapped && held.iter().any(is_ours) {
            recorded = self.cover(turn);
        }
        for held in held.iter_mut().filter(|held| is_ours(held)) {
            held.history.add(&self.timeline, turn.ticket, held.writes);
        }
        recorded
    }

    /// Makes sure that others can wait for `turn` without touching this wrapped stream.
    pub(super) fn cover(&self, turn: &Turn<'_>) -> Result<(), Error> {
        let recorded = self.native.follow(turn.entered, turn.stream);
        if recorded.is_err() {
            self.drain(turn.ticket)?;
        }
        recorded
    }

    /// Blocks until `ticket` has run.
    pub(super) fn drain(&self, ticket: u64) -> Result<(), Error> {
        self.gpu.enter_relaxed()?.synchronize(self.stream)?;
        self.timeline.note_finished(ticket);
        Ok(())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let last = *lock(&self.turn);
        if !self.wrapped {
            // After a failure the timeline keeps the stream, for whoever has to wait for its work.
            let _ = self.drain(last);
        }
        let idle = self.timeline.has_finished(last);
        if idle {
            self.timeline.close();
        }
        if let Some(page) = lock(&self.page).take() {
            // A wrapped stream uses its page only inside a wait.
            let ticket = if self.wrapped { 0 } else { last };
            let timeline = self.timeline.clone();
            self.gpu.pages.put(page, Visit { timeline, ticket });
        }
        // SAFETY: the field is not used again.
        let status = unsafe { ManuallyDrop::take(&mut self.status) };
        self.gpu.statuses.put(self.gpu, status, idle);
    }
}

/// An allocation whose history is locked.
struct Held<'a> {
    memory: &'a DeviceMemory,
    history: MutexGuard<'a, History>,
    writes: bool,
}

impl<'a> Held<'a> {
    fn new(access: Access<'a>) -> Held<'a> {
        let memory = on_device(access.memory);
        Held {
            memory,
            history: lock(&memory.history),
            writes: access.writes,
        }
    }
}

fn on_device(memory: &Memory) -> &DeviceMemory {
    match &memory.place {
        Place::Device(memory) => memory,
        Place::Host(_) => unreachable!("devices are checked before work is queued"),
    }
}
