//! The GPU back end, the same code for both vendors.
//!
//! From the bottom up:
//!
//! - `entered` and `connection` wrap the driver's calls in `Result`s.
//! - `native` and `timeline` order one stream after another.
//! - `pool`, `pinned`, `status` and `retired` keep what is slow to allocate or to free, and
//!   `opened` holds one of each for a GPU.
//! - `memory` is one allocation.
//! - `queue`, `wait`, `rounds` and `replay` are streams and graphs.
//!
//! Locks are taken in this order: a queue's host page, a graph's executables, memories by address,
//! a queue's order, the orphaned statuses, an epoch's probe, the pool, a timeline's stream, that
//! stream's event.

mod connection;
mod entered;
mod held;
mod log;
mod memory;
mod native;
mod opened;
mod pinned;
mod pool;
mod queue;
mod replay;
mod retired;
mod rounds;
mod status;
mod stopwatch;
mod timeline;
mod wait;

pub(super) use memory::{DeviceMemory, Owner};
pub(super) use opened::Gpu;
pub use opened::GpuInfo;
pub(super) use queue::Queue;
pub(super) use replay::Replay;
pub(crate) use status::MOST_FEW_TILES;
