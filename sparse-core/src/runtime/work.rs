//! What a stream is asked to do.

use std::sync::Arc;

use super::{Caller, Error, Function, Origin, Region};

/// The bytes of a kernel's return value.
pub type Outcome = [u8; 256];

/// A kernel bound to its arguments, for the CPU. An `Err` becomes the stream's fault.
pub type Job = Arc<dyn Fn(&mut Outcome) -> Result<(), Error> + Send + Sync>;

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

/// What some work does with a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It writes nothing.
    Read,
    /// It may read and write any of it.
    Update,
    /// Unless it faults, it writes all of it, and what was there before affects no result. This
    /// makes data that a fault has spoiled good again. When in doubt, `Update` is always right.
    Overwrite,
}

impl Mode {
    /// Whether any byte may be written.
    pub fn writes(self) -> bool {
        self != Mode::Read
    }
}

/// One grid on a GPU.
#[derive(Clone)]
pub struct Launch {
    /// The entry to run.
    pub function: Function,
    /// Blocks in the grid. With none, nothing runs.
    pub blocks: u32,
    /// Threads in a block.
    pub threads: u32,
    /// Dynamic shared memory for each block.
    pub shared_bytes: u32,
    /// The entry's second argument, whole, padding included.
    pub params: Vec<u8>,
}

/// One call of a kernel.
#[derive(Clone)]
pub enum Work {
    /// Grids that run in order, with no other work of the stream between them.
    Gpu {
        /// The grids.
        launches: Vec<Launch>,
        /// Device memory that they share, with undefined contents at first.
        scratch_bytes: usize,
        /// Words their faults.
        origin: Origin,
    },
    /// A job that runs inside the runtime's thread pool.
    Cpu(Job),
    /// A job that runs on the calling thread, and uses rayon only through [`in_pool`](super::in_pool).
    Inline(Job),
}

/// One step of a stream or a graph. Addresses stay valid through the `Use`s that come with it.
#[derive(Clone)]
pub(super) enum Command {
    #[expect(dead_code, reason = "faults do not name the caller yet")]
    Kernel {
        work: Work,
        caller: Caller,
    },
    Zero {
        to: u64,
        bytes: usize,
    },
    Copy {
        to: u64,
        from: u64,
        bytes: usize,
    },
}

impl Command {
    /// Whether a GPU has nothing to do for it.
    pub fn is_empty(&self) -> bool {
        match self {
            Command::Kernel {
                work: Work::Gpu { launches, .. },
                ..
            } => launches.iter().all(|l| l.blocks == 0),
            Command::Kernel { .. } => false,
            Command::Zero { bytes, .. } | Command::Copy { bytes, .. } => *bytes == 0,
        }
    }

    pub fn scratch_bytes(&self) -> usize {
        match self {
            Command::Kernel {
                work: Work::Gpu { scratch_bytes, .. },
                ..
            } => *scratch_bytes,
            _ => 0,
        }
    }
}
