//! How a fault on a GPU finds its way back to the kernel that can word it.

use std::panic::Location;
use std::sync::{Arc, Mutex};

use super::{Error, ErrorKind, Outcome, lock};

/// What a faulting thread leaves behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FaultRecord {
    /// Which check failed, in the kernel's own numbering.
    pub site: u32,
    /// The offending value.
    pub index: u64,
    /// The bound that it broke.
    pub len: u64,
}

/// The place in the program that launched a kernel.
pub type Caller = &'static Location<'static>;

type Describe = Arc<dyn Fn(FaultRecord) -> Error + Send + Sync>;

static ORIGINS: Mutex<Vec<Describe>> = Mutex::new(Vec::new());

/// Names, in eight bytes that a kernel can store, the code that words its faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Origin(u64);

impl Origin {
    /// Keeps `describe` for the life of the process, so call this once for each program.
    pub fn register(describe: impl Fn(FaultRecord) -> Error + Send + Sync + 'static) -> Origin {
        let mut origins = lock(&ORIGINS);
        origins.push(Arc::new(describe));
        Origin(origins.len() as u64 - 1)
    }
}

/// A stream's words in device memory: `Status` of the HIP prelude.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Status {
    faulted: u32,
    site: u32,
    origin: Origin,
    index: u64,
    len: u64,
    for_schedules: [u32; 8],
    outcome: Outcome,
}

/// Every kernel's first argument: `Context` of the HIP prelude.
#[repr(C)]
pub(super) struct Context {
    pub status: u64,
    pub scratch: u64,
    pub origin: Origin,
}

impl Status {
    /// The last kernel's return value, or the fault that stopped the stream.
    pub fn outcome(&self) -> Result<Outcome, Error> {
        if self.faulted == 0 {
            return Ok(self.outcome);
        }
        let Status {
            site, index, len, ..
        } = *self;
        let describe = lock(&ORIGINS).get(self.origin.0 as usize).cloned();
        Err(match describe {
            Some(describe) => describe(FaultRecord { site, index, len }),
            None => Error::new(ErrorKind::Driver, "a stream's fault record was overwritten"),
        })
    }
}
