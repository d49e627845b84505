//! A stream on a GPU: queueing work after whatever else used its memory.

use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

use super::entered::Entered;
use super::held::{Held, on_device, pass_on};
use super::native::NativeStream;
use super::pinned::Page;
use super::status::StatusBlock;
use super::stopwatch::Stopwatch;
use super::timeline::{Timeline, Visit};
use super::{DeviceMemory, Gpu, Handle};
use crate::runtime::extent::Extent;
use crate::runtime::fault::{Epoch, Flow, Launchers, ThreadId};
use crate::runtime::kept::Kept;
use crate::runtime::memory::{
    Access, Accesses, Memory, Owner, Place, USUAL_ARRAYS, by_allocation, sort_for_locking,
};
use crate::runtime::work::{Command, Frame};
use crate::runtime::{Error, Mode, lock};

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
    /// Locked while work is queued, which keeps a kernel's launches together.
    pub(super) order: Mutex<Order>,
    scratch: Mutex<Option<(Arc<Memory>, usize)>>,
    pub(in crate::runtime) kept: Box<Kept>,
    /// Locked throughout a wait, so that exactly one wait sees each fault and each return value.
    pub(super) page: Mutex<Option<Page>>,
    _owner: Option<Owner>,
}

pub(super) struct Order {
    /// The last ticket given.
    ticket: u64,
    pub epoch: Arc<Epoch>,
    pub launchers: Launchers,
    /// For the per-thread stream, the thread whose own stream has the latest work.
    last_thread: Option<ThreadId>,
}

/// What queued work means for the data that it touches.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    /// It may fault, or be skipped after a fault.
    Kernel,
    /// It always runs.
    Transfer,
    /// It only waits for the data.
    None,
}

/// What [`Queue::enqueue`] lends to the code that queues some work.
pub(super) struct Turn<'a> {
    pub entered: &'a Entered,
    pub stream: Handle,
    pub ticket: u64,
    /// Whether the stream's owner is capturing it.
    pub capturing: bool,
    pub epoch: &'a mut Arc<Epoch>,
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
            order: Mutex::new(Order {
                ticket: 0,
                epoch: status.begin_epoch(gpu),
                launchers: Launchers::default(),
                last_thread: None,
            }),
            status: ManuallyDrop::new(status),
            scratch: Mutex::new(None),
            kept: Box::default(),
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

    /// One that has started.
    pub(in crate::runtime) fn stopwatch(&self) -> Result<Stopwatch, Error> {
        Stopwatch::start(self.gpu, self.stream)
    }

    pub fn has_fault(&self) -> bool {
        !self.gpu.driver.is_inherited() && self.status.is_raised()
    }

    pub fn peek_fault(&self) -> Result<(), Error> {
        if !self.has_fault() {
            return Ok(());
        }
        let epoch = lock(&self.order).epoch.clone();
        epoch.settle(0)?;
        if epoch.has_told(epoch.last()) {
            return Ok(());
        }
        epoch.tell()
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
        let effect = match command {
            Command::Kernel { .. } => Effect::Kernel,
            Command::Zero { .. } | Command::Copy { .. } => Effect::Transfer,
        };
        self.enqueue(accesses, scratch.as_ref(), effect, |turn| {
            // SAFETY: the caller's promise, and `enqueue` keeps the memory until this has run.
            unsafe { self.issue(turn, command, scratch.as_ref()) }
        })
    }

    /// # Safety
    /// The memory that `command` touches stays valid until it has run.
    pub(super) unsafe fn issue(
        &self,
        turn: &Turn<'_>,
        command: &Command,
        scratch: Option<&Arc<Memory>>,
    ) -> Result<(), Error> {
        match *command {
            Command::Kernel { account, .. } => {
                self.status.prepare_for(self.gpu, command)?;
                let (steps, context) = command.steps(self.frame(turn, scratch));
                // SAFETY: the caller's promise, and the status outlives the stream's work.
                let issue = || unsafe { self.issue_steps(turn, steps, &context) };
                let Some(account) = account.filter(|_| !turn.capturing) else {
                    return issue();
                };
                let stopwatch = self.stopwatch()?;
                issue()?;
                stopwatch.stop().map(|time| account.note_call(time))
            }
            Command::Zero { bytes: 0, .. } | Command::Copy { bytes: 0, .. } => Ok(()),
            // SAFETY: the caller's promise.
            Command::Zero { to, bytes } => unsafe { turn.entered.zero(turn.stream, to, bytes) },
            // SAFETY: the caller's promise.
            Command::Copy { to, from, bytes } => unsafe {
                turn.entered.copy(turn.stream, to, from, bytes)
            },
        }
    }

    pub(super) fn frame(&self, turn: &Turn<'_>, scratch: Option<&Arc<Memory>>) -> Frame {
        Frame {
            status: self.status.address(),
            scratch: scratch.map_or(self.gpu.spare, |memory| on_device(memory).address()),
            ticket: turn.ticket,
        }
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
    pub(super) fn enqueue<'a, R>(
        &self,
        accesses: impl Iterator<Item = Access<'a>>,
        scratch: Option<&Arc<Memory>>,
        effect: Effect,
        work: impl FnOnce(&mut Turn<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let scratch = scratch.map(|memory| Access {
            memory,
            // No data passes from one kernel to the next through it.
            extent: Extent::NOTHING,
            mode: Mode::Update,
        });
        let mut sorted = Accesses::new();
        accesses.for_each(|access| sorted.push(access));
        if let Some(scratch) = scratch {
            sorted.push(scratch);
        }
        sort_for_locking(&mut sorted);
        let mut held = SmallVec::<[Held<'_>; USUAL_ARRAYS]>::new();
        by_allocation(&sorted).for_each(|accesses| held.push(Held::new(accesses)));
        let held = &mut held[..];
        let order = &mut *lock(&self.order);
        let entered = self.gpu.enter()?;
        let mut turn = Turn {
            entered: &entered,
            stream: self.stream,
            ticket: order.ticket + 1,
            capturing: self.wrapped && entered.is_capturing(self.stream)?,
            epoch: &mut order.epoch,
        };
        if self.is_per_thread() {
            self.follow_last_thread(&turn, &mut order.last_thread)?;
        }
        self.follow(&turn, held)?;
        order.ticket = turn.ticket;
        // Even after a failure, part of the work may be queued.
        let result = work(&mut turn);
        let noted = self.note(&turn, held);
        if effect != Effect::None && !turn.capturing {
            let kernel = (effect == Effect::Kernel).then(|| {
                turn.epoch.note_kernel(turn.ticket);
                (&*turn.epoch, turn.ticket)
            });
            let mut flow = Flow::new(kernel);
            pass_on(held, &mut flow, result.is_ok());
            order.launchers.note(&flow);
        }
        result.and_then(|value| noted.map(|()| value))
    }

    fn is_per_thread(&self) -> bool {
        self.stream == Handle::PER_THREAD_STREAM
    }

    /// The per-thread stream is another stream on each thread, yet they all share this queue's
    /// status and scratch. So a thread's work waits for `native`, which follows all earlier work.
    fn follow_last_thread(
        &self,
        turn: &Turn<'_>,
        last: &mut Option<ThreadId>,
    ) -> Result<(), Error> {
        let thread = ThreadId::current();
        if last.is_some_and(|last| last != thread) {
            if turn.capturing {
                // A graph cannot depend on work outside it.
                self.native.synchronize()?;
            } else {
                self.native.precede(turn.entered, turn.stream)?;
            }
        }
        *last = Some(thread);
        Ok(())
    }

    fn follow(&self, turn: &Turn<'_>, held: &[Held<'_>]) -> Result<(), Error> {
        let mut followed: Vec<&Arc<Timeline>> = Vec::new();
        for held in held {
            for visit in held.usage.history.conflicts(&self.timeline, held.writes) {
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
        if self.is_per_thread() || (self.wrapped && held.iter().any(is_ours)) {
            recorded = self.cover(turn);
        }
        for held in held.iter_mut().filter(|held| is_ours(held)) {
            held.usage
                .history
                .add(&self.timeline, turn.ticket, held.writes);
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
        if self.gpu.driver.is_inherited() {
            return;
        }
        let may_have_printed = !self.wrapped && self.status.log().exist();
        let unprinted = may_have_printed.then(|| self.take_log());
        let order = lock(&self.order);
        let (last, epoch) = (order.ticket, order.epoch.clone());
        drop(order);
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
        self.gpu.statuses.put(self.gpu, status, Some(epoch), idle);
        if let Some(Ok(transcript)) = unprinted {
            transcript.print();
        }
    }
}
