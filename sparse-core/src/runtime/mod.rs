//! Devices, streams, memory and graphs: what a launcher hands its work to.
//!
//! From the bottom up:
//!
//! - `driver` loads a vendor's libraries, and `jit` turns HIP text into code for a GPU.
//! - `fault` follows what a failed kernel has spoiled, `log` and `profile` report what kernels do,
//!   and `work` describes a launch.
//! - `cpu` and `gpu` each have a device's allocations. `device` and `memory` make one type of both.
//! - `cpu::Queue`, `gpu::Queue` and `recording` take work, and `stream` makes one type of all three.
//! - `buffer`, `array`, `transfer` and `graph` are the typed interface, and `foreign` wraps what
//!   other libraries own.

mod array;
mod backend;
mod blit;
mod buffer;
mod cpu;
mod device;
mod driver;
mod error;
mod explanation;
mod extent;
mod fault;
mod foreign;
mod fork;
mod function;
mod gpu;
mod graph;
mod jit;
mod kept;
mod log;
mod memory;
mod misdirected;
mod observe;
mod profile;
mod program;
mod recording;
mod scalar_argument;
mod stream;
mod survey;
mod transfer;
mod work;

pub use array::{Array, ArrayMut, Sealed, Slice, SliceMut};
pub use backend::Backend;
pub(crate) use blit::blit_program;
pub use buffer::{Buffer, DeviceScalar};
pub use cpu::{cpu_threads, in_pool};
pub use device::Device;
pub use error::{Error, ErrorKind};
pub use extent::Mode;
pub use fault::{Caller, FaultRecord, Origin, Outcome};
pub use foreign::{Lent, LentMut};
pub use function::Function;
pub use gpu::GpuInfo;
pub(crate) use gpu::MOST_FEW_TILES;
pub use graph::Graph;
pub use jit::Bundle;
pub(crate) use kept::{KeptArray, KeptName};
pub use log::{Cell, LOG_CELLS, Record, Sink, Transcript, Wording};
pub use memory::{Region, Use};
pub use program::Program;
pub(crate) use program::Programs;
pub use scalar_argument::ScalarArgument;
pub use stream::Stream;
pub use survey::Finding;
pub use work::{Job, Launch, Step, Work};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks past poisoning: no lock here guards state that a panic leaves half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An environment variable. An empty one counts as unset, as it does for most tools.
fn setting(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}
