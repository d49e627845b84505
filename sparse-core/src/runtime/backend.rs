//! The kinds of device.

use std::fmt;

/// The kind of a [`Device`](crate::Device).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// An AMD GPU, through the HIP runtime and hiprtc.
    Hip,
    /// An NVIDIA GPU, through the CUDA driver and NVRTC.
    Cuda,
    /// The host's cores.
    Cpu,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Backend::Hip => "hip",
            Backend::Cuda => "cuda",
            Backend::Cpu => "cpu",
        })
    }
}
