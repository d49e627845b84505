//! Zeroing and copying as kernels, for graphs.
//!
//! From ROCm 6.3 to about 7.0 a recorded memset keeps its fill pattern in memory that later launches
//! reuse, so a replay can write garbage. With copies as kernels too, a graph has one kind of node.

use std::panic::Location;
use std::sync::LazyLock;

use super::profile::Account;
use super::work::Command;
use super::{Device, Error, ErrorKind, Launch, Origin, Program, Step, Work};

const THREADS: u32 = 256;
/// Each thread moves four pieces of 16 bytes, unless there would be too many blocks.
const BYTES_PER_BLOCK: usize = 4 * 16 * THREADS as usize;
const MAX_BLOCKS: usize = 1 << 16;

static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    let entries = vec!["blit".to_owned()];
    Program::new("blit", include_str!("blit.hip").to_owned(), entries)
});

static ORIGIN: LazyLock<Origin> = LazyLock::new(|| {
    Origin::register(|_| Error::new(ErrorKind::Driver, "a copy on the device failed"))
});

pub(crate) fn blit_program() -> &'static Program {
    &PROGRAM
}

/// A kernel for the GPU `device` that does what `command` does. Like a copy, and unlike other
/// kernels, it runs even if the stream has a fault.
pub(super) fn as_kernel(device: &Device, command: &Command) -> Result<Command, Error> {
    let (to, from, bytes) = match *command {
        Command::Kernel { .. } => return Ok(command.clone()),
        Command::Zero { to, bytes } => (to, 0, bytes),
        Command::Copy { to, from, bytes } => (to, from, bytes),
    };
    let launch = Launch {
        function: PROGRAM.function(device, 0)?,
        blocks: bytes.div_ceil(BYTES_PER_BLOCK).min(MAX_BLOCKS) as u32,
        threads: THREADS,
        shared_bytes: 0,
        params: [to, from, bytes as u64].map(u64::to_le_bytes).concat(),
    };
    let work = Work::Gpu {
        steps: vec![Step::Launch(launch)],
        scratch_bytes: 0,
        origin: *ORIGIN,
    };
    Ok(Command::Kernel {
        work,
        caller: Location::caller(),
        account: Account::of("(copies in graphs)", || device.label()),
    })
}
