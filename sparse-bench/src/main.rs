//! The benchmarks of sparse-kernels, beside their peers. `docs/benchmarks.md` has the method.

mod bench;
mod child;
mod clock;
mod events;
mod first_call;
mod inputs;
mod ops;
mod peers;
mod reading;
mod report;
#[cfg(test)]
mod size;
mod sweep;
mod types;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use sparse_kernels::Device;

use peers::Source;

/// Times sparse-kernels beside its peers, on the device that SPARSE_DEVICE names or the best one.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    selection: sweep::Selection,
    /// Print `op input type ours_us peer_us peer`, and move the table to standard error
    #[arg(long)]
    tsv: bool,
    /// Also write those columns to a file, with each row's bytes, the copy rate and the device
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Build the CUDA peers now, into SPARSE_BENCH_PEERS or else `peers/` beside this program
    Peers {
        /// nvcc's target; name one, such as sm_90, to build for another machine
        #[arg(long, default_value = "native")]
        arch: String,
    },
    /// Time a kernel's first call in a new process, compiled and from the disk cache
    FirstCall(first_call::Options),
    /// Time the reading of Matrix Market files beside scipy.io.mmread
    Reading(reading::Options),
    /// Put results into benchmarks.md, and draw their charts
    Publish(report::publish::Options),
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    match cli.command {
        Some(Command::Peers { arch }) => Source::ALL
            .iter()
            .try_for_each(|source| source.library(&arch).map(drop)),
        Some(Command::FirstCall(options)) => first_call::run(&options),
        Some(Command::Reading(options)) => reading::run(&options),
        Some(Command::Publish(options)) => report::publish::run(&options),
        None => {
            let mut printer = report::Printer::new(cli.tsv, cli.record.as_deref())?;
            let device = Device::best().context("no device to measure")?;
            let failures = sweep::run(&device, &cli.selection, &mut |row| printer.print(row))?;
            printer.finish()?;
            ensure!(failures == 0, "{failures} failed, as printed above");
            Ok(())
        }
    }
}
