//! Checks the batch of random kernels that was built into it.

#![allow(mixed_script_confusables, confusable_idents, reason = "random names")]

mod argument;
mod compare;

#[allow(warnings, unconditional_panic, clippy::all, reason = "random code")]
mod batch {
    use crate::Case;
    use crate::argument::{Argument, Launched, returned};
    use num_complex::{Complex32, Complex64};
    use sparse_core::prelude::*;

    include!(concat!(env!("OUT_DIR"), "/batch.rs"));
}

use argument::{Argument, Launched};
use sparse_core::prelude::*;
use sparse_oracle::Inputs;
use std::error::Error;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, process, thread};

const USAGE: &str = "usage: sparse-differential (run | compile TARGET | show) [SEED...]";

/// Far above what one kernel takes to compile and run, on a crowded machine too.
const PATIENCE: Duration = Duration::from_secs(300);

/// One random kernel, compiled.
pub struct Case {
    seed: u64,
    kernel: &'static sparse_core::Kernel,
    launch: fn(&Stream, &mut [Argument], IndexBase) -> Launched,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let words: Vec<String> = env::args().skip(1).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let failures = match words[..] {
        ["run", ref seeds @ ..] => run(&select(seeds)?)?,
        ["compile", target, ref seeds @ ..] => compile(&select(seeds)?, target),
        ["show", ref seeds @ ..] => {
            for case in select(seeds)? {
                println!(
                    "{}\n{}",
                    sparse_oracle::kernel(case.seed).source(),
                    case.kernel.explain()
                );
            }
            0
        }
        _ => return Err(USAGE.into()),
    };
    Ok(ExitCode::from(u8::from(failures > 0)))
}

fn select(seeds: &[&str]) -> Result<Vec<&'static Case>, String> {
    if seeds.is_empty() {
        return Ok(batch::CASES.iter().collect());
    }
    let find = |seed: &&str| {
        let case = batch::CASES
            .iter()
            .find(|case| case.seed.to_string() == *seed);
        case.ok_or(format!(
            "seed {seed} is not in this batch: build with SPARSE_SEEDS={seed}"
        ))
    };
    seeds.iter().map(find).collect()
}

fn run(cases: &[&Case]) -> Result<usize, sparse_core::Error> {
    let device = Device::best()?;
    let faults = AtomicUsize::new(0);
    let failures = check_each(cases, |case| {
        let stream = device.stream().map_err(|error| error.to_string())?;
        faults.fetch_add(compare::run(&stream, case)?, Relaxed);
        Ok(())
    });
    let (kernels, faults) = (cases.len(), faults.into_inner());
    let launches = kernels as u64 * Inputs::ROUNDS;
    println!(
        "{device}: {failures} of {kernels} kernels differ ({launches} launches, {faults} with a fault that was due)"
    );
    Ok(failures)
}

fn compile(cases: &[&Case], target: &str) -> usize {
    let failures = check_each(cases, |case| {
        let name = sparse_oracle::kernel(case.seed).variant();
        let variant = case
            .kernel
            .variant(&name)
            .ok_or(format!("there is no variant `{name}`"))?;
        variant
            .compile(target)
            .map(drop)
            .map_err(|error| error.to_string())
    });
    println!(
        "{target}: {failures} of {} kernels do not compile",
        cases.len()
    );
    failures
}

/// Checks the cases on all cores, prints each failure, and counts them.
fn check_each(cases: &[&Case], check: impl Fn(&Case) -> Result<(), String> + Sync) -> usize {
    let (next, failures) = (AtomicUsize::new(0), AtomicUsize::new(0));
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(case) = cases.get(next.fetch_add(1, Relaxed)) {
                    if let Err(difference) = in_time(case, || check(case)) {
                        println!("seed {}: {difference}", case.seed);
                        failures.fetch_add(1, Relaxed);
                    }
                }
            });
        }
    });
    failures.into_inner()
}

/// Ends the process if `work` hangs, since nothing can stop its thread.
fn in_time<T>(case: &Case, work: impl FnOnce() -> T) -> T {
    let (_working, done) = mpsc::channel::<()>();
    let seed = case.seed;
    thread::spawn(move || {
        if done.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            println!("seed {seed}: no end within {PATIENCE:?}");
            process::exit(1);
        }
    });
    work()
}
