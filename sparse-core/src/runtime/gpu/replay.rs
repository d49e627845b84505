//! A recorded list of commands as native graphs: one for each stream that launches it, since every
//! kernel is given the status of the stream that it runs on.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::native::NativeStream;
use super::queue::Turn;
use super::timeline::Visit;
use super::{Gpu, Handle, Queue, api};
use crate::runtime::memory::{Access, Memory, Place};
use crate::runtime::work::Command;
use crate::runtime::{Error, lock};

/// A graph keeps executables for this many streams, the most recently added.
const MAX_STREAMS: usize = 64;
/// With this many executables awaiting their last launch, the oldest is waited for.
const MAX_SPENT: usize = 256;

pub struct Replay {
    gpu: &'static Gpu,
    scratch: Option<Arc<Memory>>,
    executables: Mutex<VecDeque<Executable>>,
}

struct Executable {
    handle: Handle,
    last_launch: Visit,
}

impl Replay {
    pub(in crate::runtime) fn new(
        gpu: &'static Gpu,
        commands: &[Command],
    ) -> Result<Replay, Error> {
        let scratch = match commands.iter().map(Command::scratch_bytes).max() {
            None | Some(0) => None,
            Some(bytes) => Some(Memory::new(Place::Device(gpu.allocate(bytes)?))),
        };
        Ok(Replay {
            gpu,
            scratch,
            executables: Mutex::default(),
        })
    }

    /// # Safety
    /// `commands` are those given to `new`. They touch only `accesses`, which are on this GPU, as
    /// `queue` is.
    pub(in crate::runtime) unsafe fn launch<'a>(
        &self,
        queue: &Queue,
        accesses: impl Iterator<Item = Access<'a>>,
        commands: &[Command],
    ) -> Result<(), Error> {
        if commands.iter().all(Command::is_empty) {
            return Ok(());
        }
        let scratch = self.scratch.as_ref();
        let issue = |turn: &Turn<'_>, stream| {
            // SAFETY: the caller's promise. `enqueue` keeps the memory until each launch has run.
            let issue = |command| unsafe { queue.issue(turn.entered, stream, command, scratch) };
            commands.iter().try_for_each(issue)
        };
        let mut executables = lock(&self.executables);
        let launched = queue.enqueue(accesses, scratch, |turn| {
            if turn.capturing {
                return issue(turn, turn.stream);
            }
            let is_ours = |found: &Executable| found.last_launch.is_on(&queue.timeline);
            let index = executables.iter().position(is_ours);
            let index = index.unwrap_or(executables.len());
            if index == executables.len() {
                executables.push_back(Executable {
                    handle: self.instantiate(|stream| issue(turn, stream))?,
                    last_launch: Visit {
                        timeline: queue.timeline.clone(),
                        ticket: 0,
                    },
                });
            }
            executables[index].launch(queue, turn)
        });
        let surplus = executables.len().saturating_sub(MAX_STREAMS);
        self.gpu.spent.add(self.gpu, executables.drain(..surplus));
        launched
    }

    /// Captures what `issue` queues, on a stream that nobody else can see.
    fn instantiate(
        &self,
        issue: impl FnOnce(Handle) -> Result<(), Error>,
    ) -> Result<Handle, Error> {
        let entered = self.gpu.enter_relaxed()?;
        let api = entered.api();
        let aside = NativeStream::new(self.gpu, &entered)?;
        let stream = aside.handle();
        // SAFETY: the stream is ours alone, `create` gives pointers to live handles, and an
        // executable does not need the graph that it was made from.
        unsafe {
            let action = "build a graph";
            entered.check(
                (api.capture_begin)(stream, api::CAPTURE_MODE_RELAXED),
                action,
            )?;
            let issued = issue(stream);
            let graph = entered.create(action, |graph| (api.capture_end)(stream, graph));
            let graph = graph.map_err(|error| issued.clone().err().unwrap_or(error))?;
            let executable = issued.and_then(|()| {
                entered.create(action, |executable| {
                    (api.graph_instantiate)(executable, graph, 0)
                })
            });
            (api.graph_destroy)(graph);
            executable
        }
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        self.gpu
            .spent
            .add(self.gpu, lock(&self.executables).drain(..));
    }
}

impl Executable {
    fn launch(&mut self, queue: &Queue, turn: &Turn<'_>) -> Result<(), Error> {
        // SAFETY: both handles are live.
        let code = unsafe { (turn.entered.api().executable_launch)(self.handle, turn.stream) };
        turn.entered.check(code, "launch a graph")?;
        self.last_launch.ticket = turn.ticket;
        if queue.wrapped {
            queue.cover(turn)?;
        }
        Ok(())
    }

    /// Call when its last launch has run.
    fn destroy(self, gpu: &Gpu) {
        // Handles know their device, so failing to select it is no reason to leak this one.
        let _entered = gpu.enter_relaxed();
        // SAFETY: nothing uses it any more. A broken device shows at the next call that can say so.
        unsafe { (gpu.driver.api.executable_destroy)(self.handle) };
    }
}

/// Executables that nothing will launch again. Unlike CUDA, HIP does not promise that one can be
/// destroyed while it runs.
#[derive(Default)]
pub(super) struct Spent(Mutex<Vec<Executable>>);

impl Spent {
    fn add(&self, gpu: &Gpu, executables: impl ExactSizeIterator<Item = Executable>) {
        if executables.len() > 0 {
            lock(&self.0).extend(executables);
            self.destroy_finished(gpu);
            // A broken device shows at the next call that can report it.
            let _ = self.keep_at_most(gpu, MAX_SPENT);
        }
    }

    pub fn destroy_finished(&self, gpu: &Gpu) {
        let mut spent = lock(&self.0);
        let finished = spent.extract_if(.., |spent| spent.last_launch.has_finished());
        finished.for_each(|spent| spent.destroy(gpu));
    }

    pub fn keep_at_most(&self, gpu: &Gpu, count: usize) -> Result<(), Error> {
        let oldest = || {
            let mut spent = lock(&self.0);
            (spent.len() > count).then(|| spent.remove(0))
        };
        for spent in std::iter::from_fn(oldest) {
            if let Err(error) = spent.last_launch.finish() {
                lock(&self.0).insert(0, spent);
                return Err(error);
            }
            spent.destroy(gpu);
        }
        Ok(())
    }
}
