//! A processor that kernels run on.

use std::fmt;
use std::str::FromStr;

use super::driver::Vendor;
use super::gpu::Gpu;
use super::{Backend, Error, GpuInfo, cpu, cpu_threads};

/// A GPU, or the CPU. Handles to the same one are equal, and share buffers and compiled kernels.
///
/// It parses from the names that `SPARSE_DEVICE` takes: `cpu`, `serial`, `hip`, `cuda`, `hip:1`.
#[derive(Clone)]
pub struct Device {
    pub(super) gpu: Option<&'static Gpu>,
    pub(super) is_serial: bool,
}

impl Device {
    pub(super) const CPU: Device = Device {
        gpu: None,
        is_serial: false,
    };

    pub(super) fn of_gpu(gpu: &'static Gpu) -> Device {
        Device {
            gpu: Some(gpu),
            is_serial: false,
        }
    }

    /// The host's cores: all of them, or as many as `RAYON_NUM_THREADS` says.
    pub fn cpu() -> Result<Device, Error> {
        cpu::start()?;
        Ok(Device::CPU)
    }

    /// The CPU, for debugging: each kernel's body runs in its serial order on the calling thread, so
    /// breakpoints and profilers land on its own lines, and what it prints comes at once.
    ///
    /// It is equal to [`Device::cpu`] and shares its buffers. Only their streams differ.
    pub fn serial() -> Result<Device, Error> {
        Ok(Device {
            is_serial: true,
            ..Device::cpu()?
        })
    }

    /// The AMD GPU that HIP numbers `ordinal`.
    pub fn hip(ordinal: usize) -> Result<Device, Error> {
        Gpu::open(Vendor::Amd, ordinal).map(Device::of_gpu)
    }

    /// The NVIDIA GPU that CUDA numbers `ordinal`, in its primary context.
    pub fn cuda(ordinal: usize) -> Result<Device, Error> {
        Gpu::open(Vendor::Nvidia, ordinal).map(Device::of_gpu)
    }

    /// The kind of device.
    pub fn backend(&self) -> Backend {
        self.gpu.map_or(Backend::Cpu, |gpu| gpu.vendor().backend())
    }

    /// Whether it is [`Device::serial`].
    #[inline]
    pub fn is_serial(&self) -> bool {
        self.is_serial
    }

    /// Its name for `SPARSE_DEVICE`.
    pub(super) fn label(&self) -> String {
        match self.backend() {
            Backend::Cpu if self.is_serial => "serial".to_owned(),
            Backend::Cpu => "cpu".to_owned(),
            backend => format!("{backend}:{}", self.ordinal()),
        }
    }

    /// Its number among the devices of its kind; zero for the CPU.
    pub fn ordinal(&self) -> usize {
        self.gpu.map_or(0, |gpu| gpu.connection.ordinal)
    }

    /// The product's name, or `CPU`.
    pub fn name(&self) -> &str {
        self.gpu
            .map_or("CPU", |gpu| &gpu.connection.properties.name)
    }

    /// A GPU's architecture, such as `gfx942` or `sm_90`.
    pub fn target(&self) -> Option<&str> {
        self.gpu
            .map(|gpu| gpu.connection.properties.target.as_str())
    }

    /// The size of a GPU's memory.
    pub fn memory_bytes(&self) -> Option<usize> {
        self.gpu.map(|gpu| gpu.connection.properties.memory_bytes)
    }

    /// Gives the memory of dropped buffers, which is kept for reuse, back to the driver, so that
    /// another library can have it. Waits for the work that still uses it.
    pub fn trim(&self) -> Result<(), Error> {
        self.gpu.map_or(Ok(()), Gpu::trim)
    }

    #[doc(hidden)]
    #[inline]
    pub fn gpu(&self) -> Option<GpuInfo> {
        self.gpu.map(Gpu::info)
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Device, Error> {
        let lower = name.trim().to_ascii_lowercase();
        let (kind, ordinal) = lower.split_once(':').unwrap_or((&lower, "0"));
        match (kind, ordinal.parse()) {
            ("cpu", Ok(0)) => Device::cpu(),
            ("serial", Ok(0)) => Device::serial(),
            ("hip", Ok(ordinal)) => Device::hip(ordinal),
            ("cuda", Ok(ordinal)) => Device::cuda(ordinal),
            _ => Err(Error::invalid(format!(
                "unknown device `{name}`: expected `cpu`, `serial`, `hip`, `cuda`, or a numbered GPU such as `hip:1`"
            ))),
        }
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Device) -> bool {
        self.gpu.map(std::ptr::from_ref) == other.gpu.map(std::ptr::from_ref)
    }
}

impl Eq for Device {}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.gpu {
            Some(gpu) => write!(f, "{}", gpu.connection),
            None if self.is_serial => write!(f, "serial (the calling thread)"),
            None if cpu_threads() == 1 => write!(f, "cpu (1 thread)"),
            None => write!(f, "cpu ({} threads)", cpu_threads()),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
