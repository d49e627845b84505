//! The kernel language and its runtime.

mod number;

pub use number::{Element, IndexBase, Real, Scalar, SparseIndex, Value};

/// What the macros' expansions and the sibling crates use. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::number::{Arithmetic, Cell, Integer, Magnitude, Ordered, Type};

    /// The HIP prelude that hides the differences between hiprtc and NVRTC.
    pub const PLATFORM: &str = include_str!("schedule/platform.hip");
}
