//! The commands. Each refuses what it can from the headers alone, before it reads an entry.

mod compile;
mod devices;
mod emit;
mod info;
mod multiply;
mod permute;
mod solve;
mod transpose;

use anyhow::Result;

use crate::settings::Settings;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the devices and, for those that are missing, why and what to install
    Devices,
    /// List the library's kernels, print one's HIP, or compile it
    Emit(emit::Emit),
    /// Compile a bundle of recorded kernels ahead of time, for named targets
    Compile(compile::Compile),
    /// Show a matrix's sizes, row lengths, SpMV schedule and pattern
    Info(info::Info),
    /// Write the transpose of a matrix, ordered by row
    Transpose(transpose::Transpose),
    /// Renumber the rows and columns of a square matrix
    Permute(permute::Permute),
    /// Multiply a matrix by one vector or several, or by a sparse matrix
    Multiply(multiply::Multiply),
    /// Solve A X = B, by a method and a preconditioner that suit A
    Solve(solve::Solve),
}

impl Command {
    pub fn run(&self, settings: &Settings) -> Result<()> {
        match self {
            Command::Devices => devices::run(settings),
            Command::Emit(command) => command.run(),
            Command::Compile(command) => command.run(),
            Command::Info(command) => command.run(settings),
            Command::Transpose(command) => command.run(settings),
            Command::Permute(command) => command.run(settings),
            Command::Multiply(command) => command.run(settings),
            Command::Solve(command) => command.run(settings),
        }
    }
}
