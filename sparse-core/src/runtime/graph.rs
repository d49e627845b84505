//! Recording work once, to launch it many times.

use std::fmt;
use std::sync::{Arc, Mutex};

use super::memory::{Access, Memory, in_lock_order};
use super::stream::Queue;
use super::work::Command;
use super::{Device, Error, ErrorKind, Stream, gpu, lock};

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
    /// Each allocation used, and whether it is written.
    memories: Vec<(Arc<Memory>, bool)>,
}

impl Recording {
    fn accesses(&self) -> impl Iterator<Item = Access<'_>> {
        let memories = self.memories.iter();
        memories.map(|&(ref memory, writes)| Access { memory, writes })
    }
}

fn keep(access: Access<'_>) -> (Arc<Memory>, bool) {
    (access.memory.clone(), access.writes)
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
        recording.memories.extend(accesses.map(keep));
        recording.commands.extend(commands);
        Ok(())
    }
}

impl Stream {
    /// Records, without running it, what `record` queues on the stream that it is given.
    ///
    /// Kernels, copies, `zeros` and other graphs can be recorded; a wait or an upload is an error.
    /// Arguments passed by value are frozen. `self` stays usable meanwhile.
    pub fn capture(
        &self,
        record: impl FnOnce(&Stream) -> Result<(), Error>,
    ) -> Result<Graph, Error> {
        let recorder = Recorder(Mutex::new(Some(Recording::default())));
        let stream = Stream::over(self.device(), Queue::Recording(recorder));
        let recorded = record(&stream);
        let Queue::Recording(recorder) = &*stream.queue else {
            unreachable!("the stream was made to record");
        };
        let recording = lock(&recorder.0).take().unwrap_or_default();
        recorded?;
        Graph::new(self.device(), recording)
    }
}

impl Graph {
    fn new(device: &Device, mut recording: Recording) -> Result<Graph, Error> {
        let distinct = in_lock_order(recording.accesses());
        recording.memories = distinct.into_iter().map(keep).collect();
        let replay = device
            .gpu
            .map(|gpu| gpu::Replay::new(gpu, &recording.commands));
        Ok(Graph {
            device: device.clone(),
            replay: replay.transpose()?,
            recording,
        })
    }

    /// Queues the recorded work on `stream`, any stream of the same device, without waiting.
    pub fn launch(&self, stream: &Stream) -> Result<(), Error> {
        let (ours, theirs) = (&self.device, stream.device());
        if ours != theirs {
            return Err(Error::invalid(format!(
                "the graph belongs to another device, {ours}, and the stream to {theirs}"
            )));
        }
        for (memory, _) in &self.recording.memories {
            if let Some(check) = memory.check.get() {
                check(stream, memory)?;
            }
        }
        let (accesses, commands) = (self.recording.accesses(), &self.recording.commands);
        match (&*stream.queue, &self.replay) {
            (Queue::Recording(recorder), _) => recorder.record(accesses, commands.iter().cloned()),
            (Queue::Gpu(queue), Some(replay)) => {
                // SAFETY: each command was recorded with all that it touches, on this device.
                unsafe { replay.launch(queue, accesses, commands) }
            }
            (Queue::Cpu(queue), None) => {
                // SAFETY: as above.
                unsafe { queue.run(accesses, commands) };
                Ok(())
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
