//! Figures that need a process of their own.

use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};

use crate::clock::median;

/// This program again.
pub fn again() -> Result<Command> {
    Ok(Command::new(std::env::current_exe()?))
}

/// Runs a command that prints `N` numbers.
pub fn figures<const N: usize>(command: &mut Command) -> Result<[f64; N]> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr).trim_end()
    );
    let text = String::from_utf8(output.stdout)?;
    let numbers: Vec<f64> = text
        .split_whitespace()
        .map(str::parse)
        .collect::<Result<_, _>>()?;
    numbers
        .try_into()
        .map_err(|_| anyhow!("expected {N} numbers, not {text:?}"))
}

/// Each figure's median over some runs.
pub fn medians<const N: usize>(
    runs: usize,
    mut run: impl FnMut() -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let runs = (0..runs).map(|_| run()).collect::<Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|n| {
        median(runs.iter().map(|figures| figures[n]).collect())
    }))
}

/// A field of `/proc/self/status` in bytes: `VmRSS` for the resident memory, `VmHWM` for its peak.
pub fn memory(field: &str) -> Result<usize> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find(|line| line.starts_with(field));
    let kilobytes = line
        .and_then(|line| line.split_whitespace().nth(1))
        .with_context(|| format!("no {field}"))?;
    Ok(1024 * kilobytes.parse::<usize>()?)
}
