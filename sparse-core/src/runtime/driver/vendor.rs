//! The two makers of GPUs, and where each installs its libraries.

use std::path::Path;

use crate::runtime::Backend;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Amd,
    Nvidia,
}

impl Vendor {
    pub fn backend(self) -> Backend {
        match self {
            Vendor::Amd => Backend::Hip,
            Vendor::Nvidia => Backend::Cuda,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Vendor::Amd => "AMD",
            Vendor::Nvidia => "NVIDIA",
        }
    }

    /// The environment variable that names the toolkit's folder.
    pub fn root_variable(self) -> &'static str {
        match self {
            Vendor::Amd => "ROCM_PATH",
            Vendor::Nvidia => "CUDA_PATH",
        }
    }

    /// Where the vendor's installer puts the toolkit.
    pub fn usual_root(self) -> &'static Path {
        Path::new(match self {
            Vendor::Amd => "/opt/rocm",
            Vendor::Nvidia => "/usr/local/cuda",
        })
    }

    /// Whether the kernel's compute driver is there, whatever the state of the libraries.
    pub fn has_hardware(self) -> bool {
        let node = match self {
            Vendor::Amd => "/dev/kfd",
            Vendor::Nvidia => "/dev/nvidiactl",
        };
        Path::new(node).exists()
    }
}
