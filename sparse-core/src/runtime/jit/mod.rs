//! From HIP text to a GPU's code, by the vendor's compiler or from the disk.

mod bundle;
mod cache;
mod compiler;
mod entry;
mod flavour;
mod hiprtc;
mod nvrtc;
mod rtc;

pub use bundle::Bundle;
pub(super) use compiler::Compiler;
