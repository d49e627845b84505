//! The peers: who they are, and how each is run, compared with our result and timed.

mod build;
#[cfg(feature = "cpu-peers")]
mod crates;
mod host;
mod native;
mod problem;
mod race;
mod rocsparse;
mod task;

pub use build::Source;
pub use host::close;
pub use native::Libraries;
pub use problem::{Output, address};
pub use race::{Race, Timing};
pub use task::Task;
