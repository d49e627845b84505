//! The CPU back end.

mod held;
mod memory;
mod queue;
mod threads;

pub(super) use memory::HostMemory;
pub(super) use queue::Queue;
pub(super) use threads::start;
pub use threads::{cpu_threads, in_pool};
