//! Arrays that a stream keeps from one launch of a kernel to the next, such as the plan of a wavefront.
//!
//! A kernel tests what it finds in one, so losing it or handing out the wrong one costs only time.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};

use super::memory::{Memory, Place, Region};
use super::{Error, lock};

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

    /// The array of this name for `source`. If there is none, `allocate` makes it.
    pub fn find(
        &self,
        name: KeptName,
        source: Option<Region<'_>>,
        allocate: impl FnOnce() -> Result<Arc<Memory>, Error>,
    ) -> Result<Arc<Memory>, Error> {
        let address = source.map_or(0, |source| source.address());
        let memory = self.take(name, address).map_or_else(allocate, Ok)?;
        let is_ours = |source: &Region<'_>| match &source.memory.place {
            Place::Device(memory) => !memory.is_borrowed(),
            Place::Host(_) => false,
        };
        let source = source.filter(is_ours);
        let mut entries = lock(&self.0);
        entries.push_front(Entry {
            name,
            address,
            source: source.map(|source| Arc::downgrade(source.memory)),
            memory: memory.clone(),
        });
        entries.truncate(MOST_ARRAYS);
        Ok(memory)
    }

    fn take(&self, name: KeptName, address: u64) -> Option<Arc<Memory>> {
        let mut entries = lock(&self.0);
        let is_it = |entry: &Entry| entry.name == name && entry.address == address;
        let place = entries.iter().position(is_it)?;
        Some(entries.remove(place)?.memory)
    }
}
