//! The commands of a capture, with the memory that they touch.

use std::sync::{Arc, Mutex};

use super::extent::Extent;
use super::memory::{Access, Memory};
use super::work::Command;
use super::{Error, ErrorKind, Mode, lock};

#[derive(Default)]
pub(super) struct Recording {
    pub commands: Vec<Command>,
    touched: Vec<Touched>,
}

/// An [`Access`] that keeps its allocation alive.
struct Touched {
    memory: Arc<Memory>,
    extent: Extent,
    mode: Mode,
}

impl Recording {
    pub fn accesses(&self) -> impl Iterator<Item = Access<'_>> {
        self.touched.iter().map(|touched| Access {
            memory: &touched.memory,
            extent: touched.extent,
            mode: touched.mode,
        })
    }

    /// Each allocation that the commands touch, once.
    pub fn memories(&self) -> impl Iterator<Item = &Arc<Memory>> {
        let same_memory = |a: &Touched, b: &Touched| Arc::ptr_eq(&a.memory, &b.memory);
        let groups = self.touched.chunk_by(same_memory);
        groups.map(|group| &group[0].memory)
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

/// What stands behind the stream of a capture. It is empty once the capture has ended.
pub(super) struct Recorder(Mutex<Option<Recording>>);

impl Recorder {
    pub fn new() -> Recorder {
        Recorder(Mutex::new(Some(Recording::default())))
    }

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
        recording.touched.extend(accesses.map(|access| Touched {
            memory: access.memory.clone(),
            extent: access.extent,
            mode: access.mode,
        }));
        recording.commands.extend(commands);
        Ok(())
    }

    /// Ends the capture.
    pub fn finish(&self) -> Recording {
        let mut recording = lock(&self.0).take().unwrap_or_default();
        recording.summarise();
        recording
    }
}
