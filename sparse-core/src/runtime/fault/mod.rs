//! Faults, and the data that they spoil.
//!
//! The rule: a thread that has not been told of a fault never gets what it spoiled as `Ok`. A GPU's
//! launch returns before anyone knows whether it faults, and may not ask the driver. So the host
//! notes which kernels each piece of data depends on, and finds out at a wait whether they ran.
//!
//! - A stream numbers its work with rising *tickets*.
//! - An [`Epoch`] is a stream's work from one reported fault to the next. It has at most one fault,
//!   which spoils the output of that ticket and of the later ones, since those are skipped.
//! - A mark says "these bytes are spoiled if this ticket of this epoch is". Each allocation has
//!   [`Marks`], and so has each thread on each stream ([`Launchers`]).
//! - Queueing work is a [`Flow`]: the marks of what it reads, and for a kernel a new one, go to what
//!   it writes and to the calling thread. Bytes that are overwritten lose their old marks.
//! - A wait reports its own stream's fault, or else the first of the thread's marks that is spoiled
//!   by a fault which the thread has not been told of.
//!
//! | call | marks afterwards |
//! |---|---|
//! | `gthr(&a, .., &mut x)`, ticket 7 of `a` | `x`: a7 |
//! | `add(&b, &x, &mut y)`, ticket 3 of `b` | `y`: a7, b3 |
//! | `b.download(&y)` on another thread | that thread: a7, b3. `b` has no fault, so it asks about a7 |
//! | `b.clear(&mut y)` | `y`: none |
//!
//! Marks of one epoch on the same bytes merge into the one with the highest ticket, so a warm launch
//! only stores a number for each array that it writes. On the CPU a kernel has run when its launch
//! returns, and only one that faulted or was skipped leaves marks.

mod epoch;
mod launchers;
mod marks;
mod record;
mod thread;

pub(super) use epoch::{Epoch, Fault, Probe};
pub(super) use launchers::Launchers;
pub(super) use marks::{Flow, Marks};
pub use record::{Caller, FaultRecord, Origin, Outcome};
pub(super) use record::{Context, Status, Tag, name_caller};
pub(super) use thread::ThreadId;
