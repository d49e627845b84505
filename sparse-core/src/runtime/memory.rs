//! Untyped allocations, shared by the buffers and graphs that keep them alive.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::cpu::HostMemory;
use super::extent::Extent;
use super::gpu::DeviceMemory;
use super::{Device, Mode};

/// One allocation.
pub(super) struct Memory {
    pub place: Place,
    device: Device,
    /// A check of the contents that each graph runs before it uses them. `graph.rs` knows its type.
    pub graph_check: OnceLock<Box<dyn Any + Send + Sync>>,
    /// Whether it is valid only during a borrow, so that no graph may keep it.
    pub is_lent: bool,
}

/// Where an allocation lies, with what orders its uses.
pub(super) enum Place {
    Host(HostMemory),
    Device(DeviceMemory),
}

impl Memory {
    pub fn new(place: Place) -> Arc<Memory> {
        let device = match &place {
            Place::Host(_) => Device::CPU,
            Place::Device(memory) => Device::of_gpu(memory.gpu),
        };
        Arc::new(Memory {
            place,
            device,
            graph_check: OnceLock::new(),
            is_lent: false,
        })
    }

    pub fn lent(memory: HostMemory) -> Arc<Memory> {
        Arc::new(Memory {
            place: Place::Host(memory),
            device: Device::CPU,
            graph_check: OnceLock::new(),
            is_lent: true,
        })
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The first `bytes` of the allocation.
    pub fn region(self: &Arc<Self>, bytes: usize) -> Region<'_> {
        let address = match &self.place {
            Place::Host(memory) => memory.address(),
            Place::Device(memory) => memory.address(),
        };
        Region {
            memory: self,
            address,
            bytes,
        }
    }
}

/// Some bytes of an allocation.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub(super) memory: &'a Arc<Memory>,
    address: u64,
    bytes: usize,
}

impl<'a> Region<'a> {
    /// The device's address, never null. On the CPU its provenance is exposed.
    #[inline]
    pub fn address(&self) -> u64 {
        self.address
    }

    /// The length in bytes.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn part(self, offset: usize, bytes: usize) -> Region<'a> {
        debug_assert!(offset + bytes <= self.bytes);
        Region {
            memory: self.memory,
            address: self.address + offset as u64,
            bytes,
        }
    }

    pub(super) fn pointer<T>(&self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.address as usize)
    }

    pub(super) fn read_as(self, name: &'a str) -> Use<'a> {
        Use {
            name,
            region: self,
            mode: Mode::Read,
        }
    }

    pub(super) fn overwritten_as(self, name: &'a str) -> Use<'a> {
        Use {
            mode: Mode::Overwrite,
            ..self.read_as(name)
        }
    }
}

/// Memory that some work touches.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    /// The parameter's name, for messages.
    pub name: &'a str,
    /// The bytes touched.
    pub region: Region<'a>,
    /// What is done with them.
    pub mode: Mode,
}

/// Bytes of an allocation that some work touches.
#[derive(Clone, Copy)]
pub(super) struct Access<'a> {
    pub memory: &'a Arc<Memory>,
    pub extent: Extent,
    pub mode: Mode,
}

impl<'a> From<&Use<'a>> for Access<'a> {
    #[inline]
    fn from(used: &Use<'a>) -> Self {
        let Region {
            memory,
            address,
            bytes,
        } = used.region;
        Access {
            memory,
            extent: Extent {
                start: address,
                end: address + bytes as u64,
            },
            mode: used.mode,
        }
    }
}

/// Work that touches up to this many arrays is queued without allocating.
pub(super) const USUAL_ARRAYS: usize = 16;

/// The accesses of one piece of work. This list and those of locks are filled where they stand,
/// since moving one would be a noticeable part of a launch.
pub(super) type Accesses<'a> = SmallVec<[Access<'a>; USUAL_ARRAYS]>;

/// Sorts by allocation, in the one order in which every thread takes their locks.
#[inline]
pub(super) fn sort_for_locking(accesses: &mut [Access<'_>]) {
    accesses.sort_unstable_by_key(|access| Arc::as_ptr(access.memory));
}

/// The accesses of each allocation in turn, given them all [in order](sort_for_locking).
#[inline]
pub(super) fn by_allocation<'a, 'b>(
    accesses: &'b [Access<'a>],
) -> impl Iterator<Item = &'b [Access<'a>]> {
    accesses.chunk_by(|a, b| Arc::ptr_eq(a.memory, b.memory))
}
