//! The maps and sets of an iteration.
//!
//! A map that is first filled and then read in the order of its keys is made by all threads together (`batches.rs`).
//! Any other stays with the thread of its iteration (`one_thread.rs`).

mod batches;
mod entries;
mod new_keys;
mod one_thread;
mod phases;

pub use one_thread::live_lists;
