//! Devices, streams, memory and graphs: what a launcher hands its work to.
//!
//! The files here know nothing of a vendor. `cpu` and `gpu` are the two back ends, `jit` turns HIP
//! text into code for a GPU, `foreign` wraps what other libraries own, and `fault` follows what a
//! failed kernel has spoiled. `log`, `observe` and `profile` let a user see what kernels do.

mod array;
mod blit;
mod buffer;
mod cpu;
mod device;
mod error;
mod extent;
mod fault;
mod foreign;
mod fork;
mod gpu;
mod graph;
mod jit;
mod kept;
mod log;
mod memory;
mod misdirected;
mod observe;
mod profile;
mod scalar_argument;
mod stream;
mod survey;
mod transfer;
mod work;

pub use array::{Array, ArrayMut, Sealed, Slice, SliceMut};
pub use buffer::{Buffer, DeviceScalar};
pub use cpu::{cpu_threads, in_pool};
pub use device::{Backend, Device};
pub use error::{Error, ErrorKind};
pub use extent::Mode;
pub use fault::{Caller, FaultRecord, Origin, Outcome};
pub use foreign::{Lent, LentMut};
pub use gpu::GpuInfo;
pub use graph::Graph;
pub use jit::{Function, Program};
pub(crate) use kept::KeptName;
pub use log::{Cell, LOG_CELLS, Record, Sink, Transcript, Wording};
pub use memory::Region;
pub use scalar_argument::ScalarArgument;
pub use stream::Stream;
pub use survey::Finding;
pub use work::{Job, Launch, Step, Use, Work};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks past poisoning: no lock here guards state that a panic leaves half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An environment variable. An empty one counts as unset, as it does for most tools.
fn setting(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}
