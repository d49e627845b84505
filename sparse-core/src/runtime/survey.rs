//! Which devices this machine has, and which of them to use.

use std::fmt;
use std::io::{self, Write};
use std::sync::OnceLock;

use super::driver::{Driver, Vendor};
use super::gpu::Gpu;
use super::{Device, Error, setting};

const BY_PREFERENCE: [Vendor; 2] = [Vendor::Amd, Vendor::Nvidia];

/// A device that [`Device::survey`] found, or a kind that it did not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// Its name for `SPARSE_DEVICE`.
    pub label: String,
    /// The device, or why it cannot be used and what to install.
    pub device: Result<Device, Error>,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.device {
            Ok(device) => write!(f, "{device}"),
            Err(error) => write!(f, "{} is not available: {error}", self.label),
        }
    }
}

impl Device {
    /// What `SPARSE_DEVICE` names, else the first AMD GPU, the first NVIDIA GPU or the CPU.
    ///
    /// The choice is made once a process. It warns on standard error of each GPU that it passes
    /// over, with the cause.
    pub fn best() -> Result<Device, Error> {
        static CHOICE: OnceLock<Option<Device>> = OnceLock::new();
        if let Some(name) = setting("SPARSE_DEVICE") {
            let name = name.to_string_lossy();
            return name.parse().map_err(|error: Error| {
                Error::new(error.kind(), format!("SPARSE_DEVICE={name}: {error}"))
            });
        }
        let gpu = CHOICE.get_or_init(first_usable_gpu);
        gpu.clone().map_or_else(Device::cpu, Ok)
    }

    /// [`Device::best`], but the GPU that the calling thread has selected through the vendor's own
    /// calls, unless `SPARSE_DEVICE` numbers one. No other GPU is opened.
    ///
    /// The caller's pointers are that GPU's, so if it cannot be used nothing else stands in for it.
    #[doc(hidden)]
    pub fn current() -> Result<Device, Error> {
        let named = setting("SPARSE_DEVICE");
        let named = named.as_ref().map(|name| name.to_string_lossy());
        let is_allowed = |vendor: &Vendor| {
            let kind = vendor.backend().to_string();
            named
                .as_ref()
                .is_none_or(|name| name.trim().eq_ignore_ascii_case(&kind))
        };
        let mut vendors = BY_PREFERENCE.into_iter().filter(is_allowed);
        match vendors.find_map(|vendor| Driver::get(vendor).ok()) {
            Some(driver) => Gpu::open(driver.vendor, driver.current_ordinal()).map(Device::of_gpu),
            None => Device::best(),
        }
    }

    /// Every device, in the order of preference, and for each kind that is absent, the reason.
    pub fn survey() -> Vec<Finding> {
        let cpu = Finding {
            label: "cpu".into(),
            device: Device::cpu(),
        };
        let gpus = BY_PREFERENCE.into_iter().flat_map(findings);
        gpus.chain([cpu]).collect()
    }
}

/// Lazy, since opening a GPU takes time and some of its memory.
fn findings(vendor: Vendor) -> Box<dyn Iterator<Item = Finding>> {
    let backend = vendor.backend();
    match Driver::get(vendor) {
        Ok(driver) => Box::new((0..driver.devices).map(move |ordinal| Finding {
            label: format!("{backend}:{ordinal}"),
            device: Gpu::open(vendor, ordinal).map(Device::of_gpu),
        })),
        Err(error) => Box::new(std::iter::once(Finding {
            label: backend.to_string(),
            device: Err(error),
        })),
    }
}

fn first_usable_gpu() -> Option<Device> {
    for vendor in BY_PREFERENCE {
        for finding in findings(vendor) {
            if let Ok(device) = finding.device {
                return Some(device);
            }
            // A machine with no such GPU at all is no cause for a warning.
            if vendor.has_hardware() || Driver::get(vendor).is_ok() {
                let hint = "set SPARSE_DEVICE to choose without this warning";
                // `eprintln` would panic on a closed pipe.
                let _ = writeln!(io::stderr(), "warning: {finding} ({hint})");
            }
        }
    }
    None
}
