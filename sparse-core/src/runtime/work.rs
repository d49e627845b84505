//! What a stream is asked to do.

use std::sync::Arc;

use super::fault::{Context, Tag};
use super::profile::Account;
use super::{Caller, Error, Function, Origin, Outcome};

/// A kernel bound to its arguments, for the CPU. An `Err` becomes the stream's fault.
pub type Job = Arc<dyn Fn(&mut Outcome) -> Result<(), Error> + Send + Sync>;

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

/// Part of a kernel's call on a GPU.
#[derive(Clone)]
pub enum Step {
    /// One grid.
    Launch(Launch),
    /// Steps that are repeated.
    Rounds {
        /// How often. With `None`, until the body clears `proceeds` in the stream's status; further rounds do nothing.
        count: Option<usize>,
        /// One round.
        body: Vec<Step>,
    },
}

/// One call of a kernel.
#[derive(Clone)]
pub enum Work {
    /// Grids that run in order, with no other work of the stream between them.
    Gpu {
        /// The grids.
        steps: Vec<Step>,
        /// Device memory that they share, with undefined contents at first.
        scratch_bytes: usize,
        /// Turns their faults into errors.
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
    Kernel {
        work: Work,
        caller: Caller,
        /// Where its time goes, if profiling is on.
        account: Option<&'static Account>,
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

/// What a GPU stream gives the kernels of one command.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub status: u64,
    pub scratch: u64,
    pub ticket: u64,
}

impl Command {
    /// The steps that a GPU runs for a kernel, and the first argument of their grids.
    pub fn steps(&self, frame: Frame) -> (&[Step], Context) {
        let Command::Kernel {
            work: Work::Gpu { steps, origin, .. },
            caller,
            ..
        } = self
        else {
            unreachable!("only a GPU's kernel has steps")
        };
        let context = Context {
            status: frame.status,
            scratch: frame.scratch,
            tag: Tag::new(*origin, caller, frame.ticket),
        };
        (steps, context)
    }

    /// The grids of a kernel that has no rounds, each with its first argument.
    pub fn grids(&self, frame: Frame) -> impl Iterator<Item = (&Launch, Context)> {
        let (steps, context) = self.steps(frame);
        steps.iter().filter_map(move |step| match step {
            Step::Launch(launch) => (launch.blocks > 0).then_some((launch, context)),
            Step::Rounds { .. } => unreachable!("rounds are not a list of grids"),
        })
    }

    /// `None` unless it is a kernel for a GPU.
    pub fn origin(&self) -> Option<Origin> {
        match self {
            Command::Kernel {
                work: Work::Gpu { origin, .. },
                ..
            } => Some(*origin),
            _ => None,
        }
    }

    /// Whether the host repeats some of its grids.
    pub fn has_rounds(&self) -> bool {
        match self {
            Command::Kernel {
                work: Work::Gpu { steps, .. },
                ..
            } => steps.iter().any(|step| matches!(step, Step::Rounds { .. })),
            _ => false,
        }
    }

    /// Whether a GPU has nothing to do for it.
    pub fn is_empty(&self) -> bool {
        match self {
            Command::Kernel {
                work: Work::Gpu { steps, .. },
                ..
            } => steps
                .iter()
                .all(|step| matches!(step, Step::Launch(Launch { blocks: 0, .. }))),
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
