//! The options of every command.

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use sparse_kernels::{Device, Stream};

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Settings {
    /// hip, cuda, cpu, or one GPU such as hip:1 [default: SPARSE_DEVICE, else the best there is]
    #[arg(long, global = true)]
    device: Option<String>,
    /// The precision of the values, which are complex if an input is [default: double]
    #[arg(long, global = true)]
    pub precision: Option<Precision>,
    /// Use 64-bit indices even where 32 bits are enough
    #[arg(long, global = true)]
    pub wide_indices: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Precision {
    #[value(alias = "f32")]
    Single,
    #[value(alias = "f64")]
    Double,
}

impl Settings {
    pub fn device(&self) -> Result<Device> {
        match &self.device {
            Some(name) => name.parse().with_context(|| format!("--device {name}")),
            None => Ok(Device::best()?),
        }
    }

    pub fn stream(&self) -> Result<Stream> {
        Ok(self.device()?.stream()?)
    }
}
