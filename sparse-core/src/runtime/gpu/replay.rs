//! A recorded list of commands as native graphs: one for each stream that launches it, since every
//! kernel is given the status of the stream that it runs on.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::queue::{Effect, Turn};
use super::timeline::Visit;
use super::{Gpu, Handle, Queue};
use crate::runtime::memory::{Access, Memory, Place};
use crate::runtime::work::Command;
use crate::runtime::{Error, lock, profile};

/// A graph keeps executables for this many streams, the most recently added.
const MAX_STREAMS: usize = 64;
/// With this many executables awaiting their last launch, the oldest is waited for.
const MAX_SPENT: usize = 256;

pub struct Replay {
    gpu: &'static Gpu,
    kernels: Vec<Command>,
    scratch: Option<Arc<Memory>>,
    executables: Mutex<VecDeque<Executable>>,
}

struct Executable {
    handle: Handle,
    last_launch: Visit,
}

impl Replay {
    /// `kernels` are all `Command::Kernel`.
    pub(in crate::runtime) fn new(
        gpu: &'static Gpu,
        kernels: Vec<Command>,
    ) -> Result<Replay, Error> {
        let scratch = match kernels.iter().map(Command::scratch_bytes).max() {
            None | Some(0) => None,
            Some(bytes) => Some(Memory::new(Place::Device(gpu.allocate(bytes)?))),
        };
        Ok(Replay {
            gpu,
            kernels,
            scratch,
            executables: Mutex::default(),
        })
    }

    /// # Safety
    /// The kernels touch only `accesses`, which are on this GPU, as `queue` is.
    pub(in crate::runtime) unsafe fn launch<'a>(
        &self,
        queue: &Queue,
        accesses: impl Iterator<Item = Access<'a>>,
    ) -> Result<(), Error> {
        if self.kernels.is_empty() {
            return Ok(());
        }
        let scratch = self.scratch.as_ref();
        let mut executables = lock(&self.executables);
        let launched = queue.enqueue(accesses, scratch, Effect::Kernel, |turn| {
            // A native graph cannot repeat part of itself on every device, and the profile times each kernel.
            let has_rounds = self.kernels.iter().any(Command::has_rounds);
            if turn.capturing || has_rounds || profile::is_on() {
                // SAFETY: the caller's promise. `enqueue` keeps the memory for as long as the work needs it.
                let issue = |kernel| unsafe { queue.issue(turn, kernel, scratch) };
                return self.kernels.iter().try_for_each(issue);
            }
            let is_ours = |found: &Executable| found.last_launch.is_on(&queue.timeline);
            let index = executables.iter().position(is_ours);
            let index = index.unwrap_or(executables.len());
            if index == executables.len() {
                for kernel in &self.kernels {
                    queue.status.prepare_for(self.gpu, kernel)?;
                }
                executables.push_back(Executable {
                    handle: self
                        .gpu
                        .enter_relaxed()?
                        .instantiate(&self.kernels, queue.frame(turn, scratch))?,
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
        if gpu.driver.is_inherited() {
            return;
        }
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
