//! Recording work once, to launch it many times.

use std::fmt;
use std::sync::{Arc, Mutex};

use super::extent::Extent;
use super::memory::{Access, Memory};
use super::misdirected::{self, Watch};
use super::stream::Queue;
use super::work::Command;
use super::{Device, Error, ErrorKind, Mode, Outcome, Stream, blit, gpu, lock};

/// Work recorded by [`Stream::capture`]. On a GPU it launches as one hipGraph or CUDA graph.
///
/// It keeps alive the buffers that it uses, and sees their contents at the time of each launch.
pub struct Graph {
    device: Device,
    recording: Recording,
    /// Only on a GPU.
    replay: Option<gpu::Replay>,
}

#[derive(Default)]
struct Recording {
    commands: Vec<Command>,
    touched: Vec<Touched>,
}

/// An [`Access`] that keeps its allocation alive.
struct Touched {
    memory: Arc<Memory>,
    extent: Extent,
    mode: Mode,
}

impl Recording {
    fn accesses(&self) -> impl Iterator<Item = Access<'_>> {
        let touched = self.touched.iter();
        touched.map(
            |&Touched {
                 ref memory,
                 extent,
                 mode,
             }| Access {
                memory,
                extent,
                mode,
            },
        )
    }

    /// Groups the accesses by allocation, and keeps those that tell what the graph as a whole does.
    /// Bytes that it overwrites before it reads them, such as a temporary's, are no input of it.
    fn summarise(&mut self) {
        self.touched
            .sort_by_key(|touched| Arc::as_ptr(&touched.memory));
        let mut kept: Vec<Touched> = Vec::new();
        for new in self.touched.drain(..) {
            let implies = |old: &Touched| {
                old.extent.covers(new.extent)
                    && (old.mode == Mode::Overwrite || old.mode == new.mode)
            };
            let is_same = |old: &&Touched| Arc::ptr_eq(&old.memory, &new.memory);
            if !kept.iter().rev().take_while(is_same).any(implies) {
                kept.push(new);
            }
        }
        self.touched = kept;
    }
}

fn keep(
    Access {
        memory,
        extent,
        mode,
    }: Access<'_>,
) -> Touched {
    Touched {
        memory: memory.clone(),
        extent,
        mode,
    }
}

/// What stands behind the stream of a capture. It is empty once the capture has ended.
pub(super) struct Recorder(Mutex<Option<Recording>>);

impl Recorder {
    pub fn record<'a>(
        &self,
        accesses: impl Iterator<Item = Access<'a>>,
        commands: impl IntoIterator<Item = Command>,
    ) -> Result<(), Error> {
        let mut recording = lock(&self.0);
        let recording = recording.as_mut().ok_or_else(|| {
            let message = "this stream belongs to a capture that has ended";
            Error::new(ErrorKind::Capture, message)
        })?;
        recording.touched.extend(accesses.map(keep));
        recording.commands.extend(commands);
        Ok(())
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
        let recorder = Recorder(Mutex::new(Some(Recording::default())));
        let mut stream = Stream::over(self.device(), Queue::Recording(recorder));
        stream.caller = self.caller;
        let outer = Watch::new(self.identity());
        let recorded = record(&stream);
        let Queue::Recording(recorder) = &*stream.queue else {
            unreachable!("the stream was made to record");
        };
        let recording = lock(&recorder.0).take().unwrap_or_default();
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
    fn new(device: &Device, mut recording: Recording) -> Result<Graph, Error> {
        recording.summarise();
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
        let (ours, theirs) = (&self.device, stream.device());
        if ours != theirs {
            return Err(Error::invalid(format!(
                "the graph belongs to another device, {ours}, and the stream to {theirs}"
            )));
        }
        misdirected::note_launch(stream.identity());
        for touched in self
            .recording
            .touched
            .chunk_by(|a, b| Arc::ptr_eq(&a.memory, &b.memory))
        {
            let memory = &touched[0].memory;
            if let Some(check) = memory.check.get() {
                check(&stream.for_caller(), memory)?;
            }
        }
        let (accesses, commands) = (self.recording.accesses(), &self.recording.commands);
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
