//! Inspects, transposes, permutes, multiplies and solves Matrix Market files.

mod commands;
mod files;
mod memory;
mod permutation;
mod plot;
mod progress;
mod settings;
mod signals;
mod spy;
mod types;

use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use progress::say;
use settings::Settings;

/// Sparse matrices in Matrix Market files, on an AMD GPU, an NVIDIA GPU or the CPU.
#[derive(Parser)]
#[command(
    version,
    after_help = "Files may be gzipped, an input may be a .tar.gz of the SuiteSparse collection, and `-` is standard input or output."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    settings: Settings,
}

fn main() -> ExitCode {
    // A reader that has seen enough, such as `head`, ends the command quietly.
    sigpipe::reset();
    let Arguments { command, settings } = Arguments::parse();
    match command.run(&settings) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            say(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
