//! Recording work once, to launch it many times.

use std::fmt;
use std::sync::Arc;

use super::memory::Memory;
use super::misdirected::{self, Watch};
use super::recording::{Recorder, Recording};
use super::stream::Queue;
use super::{Buffer, Device, Error, ErrorKind, Outcome, Stream, blit, gpu};
use crate::Data;

/// Work recorded by [`Stream::capture`]. On a GPU it launches as one hipGraph or CUDA graph.
///
/// It keeps alive the buffers that it uses, and sees their contents at the time of each launch.
pub struct Graph {
    device: Device,
    recording: Recording,
    /// Only on a GPU.
    replay: Option<gpu::Replay>,
}

/// Work that is queued ahead of each graph that uses an allocation.
type Check = Box<dyn Fn(&Stream, &Arc<Memory>) -> Result<(), Error> + Send + Sync>;

impl<T: Data> Buffer<T> {
    /// From now on, each graph that uses this buffer first queues `check` of it and `other`.
    pub(crate) fn check_in_graphs(
        &self,
        other: &Self,
        check: fn(&Stream, &Self, &Self) -> Result<(), Error>,
    ) {
        self.memory.graph_check.get_or_init(|| {
            let len = self.len();
            let other = Buffer::new(other.memory.clone(), other.len());
            let check: Check =
                Box::new(move |stream, own| check(stream, &Buffer::new(own.clone(), len), &other));
            Box::new(check)
        });
    }
}

impl Stream {
    /// Records, without running it, what `record` queues on the stream that it is given.
    ///
    /// Kernels, copies, `zeros` and other graphs can be recorded; a wait or an upload is an error.
    /// Arguments passed by value are frozen. `self` stays usable meanwhile, but it is an error if
    /// `record` launches on `self` and records nothing.
    pub fn capture(
        &self,
        record: impl FnOnce(&Stream) -> Result<(), Error>,
    ) -> Result<Graph, Error> {
        let mut stream = Stream::over(self.device(), Queue::Recording(Recorder::new()));
        stream.caller = self.caller;
        let outer = Watch::new(self.identity());
        let recorded = record(&stream);
        let Queue::Recording(recorder) = &*stream.queue else {
            unreachable!("the stream was made to record");
        };
        let recording = recorder.finish();
        recorded?;
        if recording.commands.is_empty() && outer.saw_a_launch() {
            let message = "the capture recorded nothing, because its work was launched on the outer stream: \
                           use the stream that the closure is given";
            return Err(Error::new(ErrorKind::Capture, message));
        }
        Graph::new(self.device(), recording)
    }
}

impl Graph {
    fn new(device: &Device, recording: Recording) -> Result<Graph, Error> {
        let replay = device.gpu.map(|gpu| {
            let commands = recording
                .commands
                .iter()
                .filter(|command| !command.is_empty());
            let kernels = commands.map(|command| blit::as_kernel(device, command));
            gpu::Replay::new(gpu, kernels.collect::<Result<_, _>>()?)
        });
        Ok(Graph {
            device: device.clone(),
            replay: replay.transpose()?,
            recording,
        })
    }

    /// Queues the recorded work on `stream`, any stream of the same device, without waiting.
    #[track_caller]
    pub fn launch(&self, stream: &Stream) -> Result<(), Error> {
        let ours = &self.device;
        let theirs = stream.device();
        if ours != theirs {
            return Err(Error::invalid(format!(
                "the graph belongs to another device, {ours}, and the stream to {theirs}"
            )));
        }
        misdirected::note_launch(stream.identity());
        for memory in self.recording.memories() {
            if let Some(check) = memory.graph_check.get() {
                let check: &Check = check
                    .downcast_ref()
                    .expect("only `check_in_graphs` sets it");
                check(&stream.for_caller(), memory)?;
            }
        }
        let accesses = self.recording.accesses();
        let commands = &self.recording.commands;
        match (&*stream.queue, &self.replay) {
            (Queue::Recording(recorder), _) => recorder.record(accesses, commands.iter().cloned()),
            (Queue::Gpu(queue), Some(replay)) => {
                // SAFETY: each command was recorded with all that it touches, on this device.
                unsafe { replay.launch(queue, accesses) }
            }
            (Queue::Cpu(queue), None) => {
                // SAFETY: as above.
                unsafe { queue.run(accesses, commands, &mut [0; size_of::<Outcome>()]) }
            }
            _ => unreachable!("a graph has a replay exactly if its device is a GPU"),
        }
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph")
            .field("device", &self.device)
            .field("commands", &self.recording.commands.len())
            .finish()
    }
}
