//! Reading Matrix Market files beside `scipy.io.mmread`, at one size and at ten times that.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use sparse_kernels::market::{self, Triplets};

use crate::child::{again, figures, medians, memory};
use crate::inputs::random::{below, signed};

const SCIPY: &str = include_str!("../peers/mmread.py");
const RUNS: usize = 5;

#[derive(clap::Args)]
pub struct Options {
    /// Entries of the smaller file
    #[arg(long, default_value = "2000000", value_parser = clap::value_parser!(u32).range(12..=200_000_000))]
    entries: u32,
    /// Be the reading process: print its seconds, its growth in bytes and the sum of the values
    #[arg(long, hide = true)]
    child: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    if let Some(file) = &options.child {
        return read(file);
    }
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("random.mtx");
    println!(
        "| entries, on {} threads | file MB | ours ms | ours peak MB | scipy ms | scipy peak MB | ratio |\n|--:|--:|--:|--:|--:|--:|--:|",
        rayon::current_num_threads()
    );
    for entries in [1, 10].map(|times| times * options.entries as usize) {
        write(&file, entries)?;
        let [seconds, bytes, sum] = medians(RUNS, || {
            figures(again()?.args(["reading", "--child"]).arg(&file))
        })?;
        let theirs = match medians(RUNS, || {
            figures(Command::new("python3").args(["-c", SCIPY]).arg(&file))
        }) {
            Ok([their_seconds, their_bytes, their_sum]) => {
                ensure!(
                    (sum - their_sum).abs() < 1e-6,
                    "the values sum to {sum}, but to {their_sum} in scipy"
                );
                format!(
                    "{:.0} | {:.0} | {:.2}",
                    their_seconds * 1e3,
                    their_bytes / 1e6,
                    their_seconds / seconds
                )
            }
            Err(error) => {
                eprintln!("scipy did not run: {error:#}");
                "| |".to_owned()
            }
        };
        let size = file.metadata()?.len() as f64 / 1e6;
        println!(
            "| {entries} | {size:.0} | {:.0} | {:.0} | {theirs} |",
            seconds * 1e3,
            bytes / 1e6
        );
    }
    Ok(())
}

/// Twelve random columns a row, with values of full precision.
fn write(file: &Path, entries: usize) -> Result<()> {
    let (n, each) = (entries.div_ceil(12), || (0..entries).into_par_iter());
    let matrix = Triplets {
        rows: n,
        cols: n,
        row_ind: each().map(|k| (k / 12) as i32).collect(),
        col_ind: each().map(|k| below(6, k, n) as i32).collect(),
        values: each().map(|k| signed(7, k)).collect(),
    };
    Ok(market::write(file, &matrix)?)
}

fn read(file: &Path) -> Result<()> {
    let (before, start) = (memory("VmRSS")?, Instant::now());
    let matrix = market::read::<f64, i32>(file)?;
    let seconds = start.elapsed().as_secs_f64();
    println!(
        "{seconds} {} {}",
        memory("VmHWM")? - before,
        matrix.values.iter().sum::<f64>()
    );
    Ok(())
}
