//! The CPU back end. Work has run by the time that a launch returns, so a stream is only its fault.

mod memory;
mod threads;

pub(super) use memory::{HostMemory, copy_locked};
pub(super) use threads::start;
pub use threads::{cpu_threads, in_pool};

use std::ptr;
use std::sync::Mutex;

use super::memory::Access;
use super::work::Command;
use super::{Error, Outcome, Use, Work, lock};

#[derive(Default)]
pub(super) struct Queue {
    fault: Mutex<Option<Error>>,
}

impl Queue {
    pub fn has_fault(&self) -> bool {
        lock(&self.fault).is_some()
    }

    /// Gives the stream's fault, once.
    pub fn report(&self) -> Result<(), Error> {
        lock(&self.fault).take().map_or(Ok(()), Err)
    }

    /// # Safety
    /// `commands` touch only `accesses`, which are host memory.
    pub unsafe fn run<'a>(&self, accesses: impl Iterator<Item = Access<'a>>, commands: &[Command]) {
        let _held = memory::hold(accesses);
        let pointer = |address: u64| ptr::with_exposed_provenance_mut::<u8>(address as usize);
        for command in commands {
            match *command {
                Command::Kernel { .. } if self.has_fault() => {}
                Command::Kernel { ref work, .. } => {
                    if let Err(fault) = execute(work) {
                        lock(&self.fault).get_or_insert(fault);
                    }
                }
                // SAFETY: the bytes lie in `accesses`, whose locks are held.
                Command::Zero { to, bytes } => unsafe { pointer(to).write_bytes(0, bytes) },
                // SAFETY: as above.
                Command::Copy { to, from, bytes } => unsafe {
                    pointer(to).copy_from(pointer(from), bytes);
                },
            }
        }
    }

    /// # Safety
    /// `work` touches only `uses`, which are host memory.
    pub unsafe fn evaluate(&self, uses: &[Use<'_>], work: &Work) -> Result<Outcome, Error> {
        let _held = memory::hold(uses.iter().map(Access::from));
        self.report()?;
        execute(work)
    }
}

fn execute(work: &Work) -> Result<Outcome, Error> {
    let mut outcome = [0; size_of::<Outcome>()];
    match work {
        Work::Cpu(job) => in_pool(|| job(&mut outcome))?,
        Work::Inline(job) => job(&mut outcome)?,
        Work::Gpu { .. } => unreachable!("a GPU's work was given to the CPU"),
    }
    Ok(outcome)
}
