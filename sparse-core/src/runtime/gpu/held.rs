//! The allocations of one piece of work, locked while it is queued.

use std::sync::MutexGuard;

use super::DeviceMemory;
use super::memory::Usage;
use crate::runtime::fault::Flow;
use crate::runtime::memory::{Access, Memory, Place};
use crate::runtime::{Mode, lock};

pub(super) struct Held<'a> {
    pub memory: &'a DeviceMemory,
    pub usage: MutexGuard<'a, Usage>,
    pub writes: bool,
    accesses: &'a [Access<'a>],
}

impl<'a> Held<'a> {
    /// `accesses` are all of one allocation.
    #[inline]
    pub fn new(accesses: &'a [Access<'a>]) -> Held<'a> {
        let memory = on_device(accesses[0].memory);
        Held {
            memory,
            usage: lock(&memory.usage),
            writes: accesses.iter().any(|access| access.mode.writes()),
            accesses,
        }
    }
}

/// Passes marks from what some work reads to what it writes. Unless all of it was `queued`, old
/// contents may remain, and so do their marks.
#[inline]
pub(super) fn pass_on(held: &mut [Held<'_>], flow: &mut Flow<'_>, queued: bool) {
    for held in &*held {
        for access in held.accesses {
            flow.read(&held.usage.marks, access.extent, access.mode);
        }
    }
    for held in held.iter_mut().filter(|held| held.writes) {
        for access in held.accesses {
            let mode = match access.mode {
                Mode::Overwrite if !queued => Mode::Update,
                mode => mode,
            };
            flow.write(&mut held.usage.marks, access.extent, mode);
        }
    }
}

pub(super) fn on_device(memory: &Memory) -> &DeviceMemory {
    match &memory.place {
        Place::Device(memory) => memory,
        Place::Host(_) => unreachable!("devices are checked before work is queued"),
    }
}
