//! Arrays that a stream keeps from one launch of a kernel to the next, such as the plan of a wavefront.
//!
//! A kernel tests what it finds in one, so losing it or handing out the wrong one costs only time.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};

use super::memory::{Memory, Place};
use super::stream::Queue;
use super::{Buffer, Error, Region, Stream, lock};

/// Past this many, the one that was used longest ago goes.
const MOST_ARRAYS: usize = 256;

/// Which of a kernel's arrays it is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct KeptName {
    /// The address of the kernel's variant.
    pub variant: usize,
    pub position: usize,
    pub words: usize,
}

#[derive(Default)]
pub(super) struct Kept(Mutex<VecDeque<Entry>>);

struct Entry {
    name: KeptName,
    /// That of the argument which the array describes.
    address: u64,
    /// That argument's memory, unless another library owns it and so decides when it goes.
    source: Option<Weak<Memory>>,
    memory: Arc<Memory>,
}

impl Kept {
    /// Lets go of the arrays whose arguments have been dropped.
    pub fn forget_dropped(&self) {
        let is_dropped = |source: &Weak<Memory>| source.strong_count() == 0;
        lock(&self.0).retain(|entry| !entry.source.as_ref().is_some_and(is_dropped));
    }
}

impl Stream {
    /// A buffer that may have what an earlier launch with the same `source` left in it. A graph has its own.
    pub(crate) fn kept(
        &self,
        name: KeptName,
        source: Option<Region<'_>>,
    ) -> Result<Buffer<u64>, Error> {
        let kept = match &*self.queue {
            Queue::Gpu(queue) if !queue.is_capturing()? => &queue.kept,
            _ => return self.uninit(name.words),
        };
        let address = source.map_or(0, |source| source.address());
        let found = {
            let mut entries = lock(&kept.0);
            let is_it = |entry: &Entry| entry.name == name && entry.address == address;
            entries
                .iter()
                .position(is_it)
                .and_then(|place| entries.remove(place))
        };
        let memory = match found {
            Some(entry) => entry.memory,
            None => self.allocate::<u64>(name.words)?,
        };
        let is_ours = |source: &Region<'_>| matches!(&source.memory.place, Place::Device(own) if !own.is_borrowed());
        let mut entries = lock(&kept.0);
        entries.push_front(Entry {
            name,
            address,
            source: source
                .filter(is_ours)
                .map(|source| Arc::downgrade(source.memory)),
            memory: memory.clone(),
        });
        entries.truncate(MOST_ARRAYS);
        Ok(Buffer::new(memory, name.words))
    }
}
