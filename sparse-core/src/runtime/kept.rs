//! Arrays that a stream keeps from one launch of a kernel to the next, such as the plan of a wavefront.
//!
//! Those that belong together are kept and lost together. So a launch finds either zeros in all of them, or what one earlier
//! launch left in each.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};

use super::memory::{Memory, Place, Region};
use super::{Error, lock};

/// Past this many sets of arrays, the one that was used longest ago goes.
const MOST_SETS: usize = 64;
/// Sets go too, in that order, until all but the latest fit in the device's memory divided by this.
const SHARE_OF_MEMORY: usize = 8;

/// Which of a kernel's arrays they are.
#[derive(Clone, PartialEq)]
pub(crate) struct KeptName {
    /// The address of the kernel's variant.
    pub variant: usize,
    pub arrays: Vec<KeptArray>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct KeptArray {
    pub position: usize,
    pub words: usize,
}

#[derive(Default)]
pub(super) struct Kept(Mutex<VecDeque<Entry>>);

struct Entry {
    name: KeptName,
    /// That of the argument which the arrays describe.
    address: u64,
    /// That argument's memory, unless another library owns it and so decides when it goes.
    source: Option<Weak<Memory>>,
    memories: Vec<Arc<Memory>>,
}

impl Kept {
    /// Lets go of the arrays whose arguments have been dropped.
    pub fn forget_dropped(&self) {
        let is_dropped = |source: &Weak<Memory>| source.strong_count() == 0;
        lock(&self.0).retain(|entry| !entry.source.as_ref().is_some_and(is_dropped));
    }

    /// The arrays of this name for `source`. If there are none, `allocate` makes them. The device has `device_bytes` in all.
    pub fn find(
        &self,
        name: &KeptName,
        source: Option<Region<'_>>,
        device_bytes: usize,
        allocate: impl FnOnce() -> Result<Vec<Arc<Memory>>, Error>,
    ) -> Result<Vec<Arc<Memory>>, Error> {
        let address = source.map_or(0, |source| source.address());
        let memories = self.take(name, address).map_or_else(allocate, Ok)?;
        let is_ours = |source: &Region<'_>| match &source.memory.place {
            Place::Device(memory) => !memory.is_borrowed(),
            Place::Host(_) => false,
        };
        let source = source.filter(is_ours);

        let mut entries = lock(&self.0);
        let mut bytes = 0;
        let others = entries.iter().take(MOST_SETS - 1).take_while(|entry| {
            bytes += entry.name.bytes();
            bytes <= device_bytes / SHARE_OF_MEMORY
        });
        let others = others.count();
        entries.truncate(others);
        entries.push_front(Entry {
            name: name.clone(),
            address,
            source: source.map(|source| Arc::downgrade(source.memory)),
            memories: memories.clone(),
        });
        Ok(memories)
    }

    fn take(&self, name: &KeptName, address: u64) -> Option<Vec<Arc<Memory>>> {
        let mut entries = lock(&self.0);
        let is_it = |entry: &Entry| entry.name == *name && entry.address == address;
        let place = entries.iter().position(is_it)?;
        Some(entries.remove(place)?.memories)
    }
}

impl KeptName {
    fn bytes(&self) -> usize {
        let words: usize = self.arrays.iter().map(|array| array.words).sum();
        words * size_of::<u64>()
    }
}
