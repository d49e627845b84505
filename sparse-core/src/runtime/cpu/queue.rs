//! A stream on the CPU. Work has run by the time that a launch returns, so all that a stream holds
//! is its fault.

use std::ptr;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::held::Held;
use super::threads::{in_pool, start};
use crate::runtime::fault::{Epoch, Flow, Launchers, name_caller};
use crate::runtime::memory::{Access, Accesses, sort_for_locking};
use crate::runtime::work::Command;
use crate::runtime::{Error, Outcome, Use, Work, lock};

#[derive(Default)]
pub(in crate::runtime) struct Queue {
    /// Present from a fault until a wait reports it.
    faulted: Mutex<Option<Arc<Epoch>>>,
    launchers: Mutex<Launchers>,
}

impl Queue {
    pub fn has_fault(&self) -> bool {
        lock(&self.faulted).is_some()
    }

    /// Gives the stream's fault, or else one that spoiled the calling thread's work here.
    pub fn report(&self) -> Result<(), Error> {
        let faulted = lock(&self.faulted).take();
        if let Some(epoch) = faulted {
            return epoch.tell();
        }
        let marks = lock(&self.launchers).unreported();
        marks.report()
    }

    /// Leaves the last kernel's return value in `outcome`, and a fault for the next wait.
    ///
    /// # Safety
    /// `commands` touch only `accesses`, which are host memory.
    pub unsafe fn run<'a>(
        &self,
        accesses: impl Iterator<Item = Access<'a>>,
        commands: &[Command],
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        // In a child of `fork` the threads have to start anew, which can fail.
        start()?;
        let mut sorted = Accesses::new();
        accesses.for_each(|access| sorted.push(access));
        sort_for_locking(&mut sorted);
        let mut held = Held::default();
        held.lock(&sorted);
        let pointer = |address: u64| ptr::with_exposed_provenance_mut::<u8>(address as usize);
        let mut spoiled = None;
        for command in commands {
            match *command {
                // Another thread's wait may have ended the fault, but the input stays spoiled.
                Command::Kernel { .. } if spoiled.is_some() => {}
                Command::Kernel {
                    ref work,
                    caller,
                    account,
                } => {
                    spoiled = self.spoil(None).or_else(|| {
                        let start = account.map(|account| (account, Instant::now()));
                        let result = execute(work, outcome);
                        if let Some((account, start)) = start {
                            account.note_call(start.elapsed());
                        }
                        let error = result.err()?;
                        self.spoil(Some(name_caller(error, caller)))
                    });
                }
                // SAFETY: the bytes lie in `accesses`, whose locks are held.
                Command::Zero { to, bytes } => unsafe { pointer(to).write_bytes(0, bytes) },
                // SAFETY: as above.
                Command::Copy { to, from, bytes } => unsafe {
                    pointer(to).copy_from(pointer(from), bytes);
                },
            }
        }
        self.pass_on(
            &mut held,
            spoiled.as_ref().map(|(epoch, ticket)| (epoch, *ticket)),
        );
        Ok(())
    }

    /// Copies into or out of `used`.
    ///
    /// # Safety
    /// One pointer is that of `used`, and the other is valid for as many bytes.
    pub unsafe fn transfer(&self, used: Use<'_>, to: *mut u8, from: *const u8) {
        let accesses = [Access::from(&used)];
        let mut held = Held::default();
        held.lock(&accesses);
        // SAFETY: the caller's promise, and the lock keeps other threads out.
        unsafe { to.copy_from(from, used.region.bytes()) };
        self.pass_on(&mut held, None);
    }

    /// If the stream has a fault, or gets `new` as its fault, the epoch and ticket of a kernel that
    /// it spoils.
    fn spoil(&self, new: Option<Error>) -> Option<(Arc<Epoch>, u64)> {
        let mut faulted = lock(&self.faulted);
        if faulted.is_none() {
            *faulted = Some(Epoch::faulted(new?));
        }
        let epoch = faulted.clone()?;
        let ticket = epoch.last() + 1;
        epoch.note_kernel(ticket);
        Some((epoch, ticket))
    }

    fn pass_on(&self, held: &mut Held<'_>, spoiled: Option<(&Arc<Epoch>, u64)>) {
        let mut flow = Flow::new(spoiled);
        held.pass_on(&mut flow);
        if !flow.is_empty() {
            lock(&self.launchers).note(&flow);
        }
    }
}

fn execute(work: &Work, outcome: &mut Outcome) -> Result<(), Error> {
    match work {
        Work::Cpu(job) => in_pool(|| job(outcome)),
        Work::Inline(job) => job(outcome),
        Work::Gpu { .. } => unreachable!("a GPU's work was given to the CPU"),
    }
}
