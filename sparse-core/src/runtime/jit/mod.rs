//! From HIP text to a GPU's code, by the vendor's compiler or from the disk.

mod cache;
mod compiler;
mod flavour;
mod hiprtc;
mod nvrtc;
mod rtc;

pub(super) use compiler::Compiler;
