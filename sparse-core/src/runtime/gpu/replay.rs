//! A recorded list of commands as native graphs: one for each stream that launches it, since every
//! kernel is given the status of the stream that it runs on.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::queue::{Effect, Turn};
use super::retired::Executable;
use super::timeline::Visit;
use super::{DeviceMemory, Gpu, Queue};
use crate::runtime::memory::{Access, Memory, Place};
use crate::runtime::work::Command;
use crate::runtime::{Error, lock, profile};

/// A graph keeps executables for this many streams, the most recently added.
const MAX_STREAMS: usize = 64;

pub struct Replay {
    gpu: &'static Gpu,
    kernels: Vec<Command>,
    scratch: Option<Arc<Memory>>,
    executables: Mutex<VecDeque<Executable>>,
}

impl Replay {
    /// `kernels` are all `Command::Kernel`.
    pub(in crate::runtime) fn new(
        gpu: &'static Gpu,
        kernels: Vec<Command>,
    ) -> Result<Replay, Error> {
        let scratch = match kernels.iter().map(Command::scratch_bytes).max() {
            None | Some(0) => None,
            Some(bytes) => Some(Memory::new(Place::Device(DeviceMemory::idle(gpu, bytes)?))),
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
                    queue.status.prepare_for(&self.gpu.connection, kernel)?;
                }
                executables.push_back(Executable {
                    handle: self
                        .gpu
                        .connection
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
        self.gpu
            .retired
            .add(&self.gpu.connection, executables.drain(..surplus));
        launched
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        self.gpu
            .retired
            .add(&self.gpu.connection, lock(&self.executables).drain(..));
    }
}

impl Executable {
    fn launch(&mut self, queue: &Queue, turn: &Turn<'_>) -> Result<(), Error> {
        // SAFETY: both handles are live.
        let code = unsafe { (turn.entered.api().executable_launch)(self.handle, turn.stream) };
        turn.entered.check(code, "launch a graph")?;
        self.last_launch.ticket = turn.ticket;
        if queue.wrapped {
            queue.publish(turn)?;
        }
        Ok(())
    }
}
