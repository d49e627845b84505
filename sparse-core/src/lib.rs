//! The kernel language and its runtime.

mod number;
mod runtime;

pub use number::{Element, IndexBase, Real, Scalar, SparseIndex, Value};
pub use runtime::{
    Array, ArrayMut, Backend, Buffer, Device, DeviceScalar, Error, ErrorKind, Finding, Graph,
    Slice, SliceMut, Stream,
};

/// What the macros' expansions and the sibling crates use. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::number::{Arithmetic, Cell, Integer, Magnitude, Ordered, Type};
    pub use crate::runtime::{
        FaultRecord, Function, GpuInfo, Job, Launch, Origin, Outcome, Program, Region, Use, Work,
        cpu_threads, in_pool,
    };

    /// The HIP prelude that hides the differences between hiprtc and NVRTC.
    pub const PLATFORM: &str = include_str!("schedule/platform.hip");
}
