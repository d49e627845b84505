//! `devices`: what this machine can run on.

use std::fmt::Write;

use anyhow::Result;
use sparse_kernels::Device;

use crate::files::Output;
use crate::settings::Settings;

pub fn run(settings: &Settings) -> Result<()> {
    // A choice that cannot be met is an error, but the list that explains it comes first.
    let chosen = settings.device();
    let mut text = String::new();
    for finding in Device::survey() {
        write!(text, "{finding}")?;
        if let Ok(device) = &finding.device {
            if let Some(bytes) = device.memory_bytes() {
                write!(text, ", {:.1} GiB", bytes as f64 / f64::from(1 << 30))?;
            }
            if chosen.as_ref().is_ok_and(|chosen| chosen == device) {
                text += ": in use";
            }
        }
        text.push('\n');
    }
    Output::standard().write_bytes(text)?;
    chosen.map(drop)
}
