//! `compile`: a bundle's programs as code for named targets.

use std::path::PathBuf;

use anyhow::Result;
use sparse_kernels::Bundle;

use crate::progress::{self, say};

#[derive(clap::Args)]
pub struct Compile {
    /// The folder that a program has filled, when run with SPARSE_RECORD set to it
    bundle: PathBuf,
    /// Targets such as gfx942,sm_90, which need hiprtc or NVRTC but no GPU
    #[arg(long, value_name = "TARGETS", required = true, value_delimiter = ',')]
    arch: Vec<String>,
}

impl Compile {
    pub fn run(&self) -> Result<()> {
        let bundle = Bundle::new(&self.bundle);
        for target in &self.arch {
            let spinner = progress::spinner("compiling");
            let programs = bundle.compile(target)?;
            drop(spinner);
            let plural = if programs == 1 { "" } else { "s" };
            say(&format!("compiled {programs} program{plural} for {target}"));
        }
        Ok(())
    }
}
