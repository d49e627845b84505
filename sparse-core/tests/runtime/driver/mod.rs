//! The tests that need a GPU's driver. Most run themselves again as a `child`, on the simulated AMD
//! device unless there is a real GPU that will do.

#![allow(
    clippy::redundant_closure,
    reason = "`child` finds its test by the closure's name"
)]

mod child;
mod sim;
mod vendor;

mod bundle;
mod cache;
mod cost;
#[cfg(feature = "cudarc")]
mod cudarc;
mod devices;
mod edits;
mod failures;
mod foreign;
mod fork;
#[cfg(feature = "hip-sys")]
mod hip_sys;
mod rocm;
mod setup;
mod simulator;
mod unreported;
