//! Checks a batch of random kernels. It is a crate apart from the batch so that it is optimised, and built only once.

mod argument;
mod compare;
mod native;
mod plain;
mod workers;

pub use argument::{Argument, Launched, returned};
pub use native::Results;
pub use plain::Plain;
pub use sparse_oracle::{Form, Value};

use sparse_core::prelude::*;
use std::env;
use std::error::Error;
use std::process::ExitCode;
use workers::{Tally, Verdict};

const USAGE: &str = "usage: sparse-differential (run | compile TARGET | show) [SEED...]";

/// One random kernel, compiled both ways.
pub struct Case {
    pub seed: u64,
    pub form: Form,
    pub kernel: &'static sparse_core::Kernel,
    pub launch: fn(&Stream, &mut [Argument], IndexBase) -> Launched,
    pub plain: fn(&mut [Plain]) -> Vec<Value>,
}

pub struct Batch {
    pub cases: &'static [Case],
    /// How many of them are marked because the compiler refused them unmarked.
    pub refused: usize,
    /// The seeds that should have compiled and did not, each with its error.
    pub errors: &'static [(u64, &'static str)],
}

impl Batch {
    fn case(&self, seed: &str) -> Result<&Case, String> {
        let found = self.cases.iter().find(|case| seed.parse() == Ok(case.seed));
        found.ok_or(format!(
            "seed {seed} is not in this batch: build with SPARSE_SEEDS={seed}"
        ))
    }

    /// The cases of these seeds or, with none, all.
    fn select(&self, seeds: &[&str]) -> Result<Vec<&Case>, String> {
        match seeds {
            [] => Ok(self.cases.iter().collect()),
            _ => seeds.iter().map(|seed| self.case(seed)).collect(),
        }
    }

    /// Checks the selected cases in workers that get `arguments`. Gives their number too.
    fn check(&self, seeds: &[&str], arguments: &[&str]) -> Result<(usize, Tally), String> {
        let seeds: Vec<u64> = self.select(seeds)?.iter().map(|case| case.seed).collect();
        for (seed, error) in self.errors {
            println!("seed {seed}: does not compile: {error}");
        }
        Ok((seeds.len(), workers::check_each(&seeds, arguments)))
    }
}

/// Does what the command line says.
pub fn main(batch: &Batch) -> Result<ExitCode, Box<dyn Error>> {
    plain::silence_expected_panics();
    let words: Vec<String> = env::args().skip(1).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let mut failures = 0;
    match words[..] {
        ["run", ref seeds @ ..] => {
            let device = Device::best()?;
            let (kernels, tally) = batch.check(seeds, &["run-worker"])?;
            let rounds = |case: &&Case| sparse_oracle::kernel(case.seed).rounds();
            let launches: u64 = batch.select(seeds)?.iter().map(rounds).sum();
            println!("{device}: {} of {kernels} kernels differ", tally.failures);
            println!(
                "  {} of {launches} launches had a due fault, {} kernels needed a mark",
                tally.due_faults, batch.refused
            );
            failures = tally.failures + batch.errors.len();
        }
        ["run-worker"] => {
            let device = Device::best()?;
            workers::serve(|seed| {
                // The workers share the device, and their pools together could hold more than it has.
                device.trim().map_err(|error| error.to_string())?;
                let stream = device.stream().map_err(|error| error.to_string())?;
                compare::run(&stream, batch.case(seed)?)
            })?;
        }
        ["compile", target, ref seeds @ ..] => {
            let (kernels, tally) = batch.check(seeds, &["compile-worker", target])?;
            println!(
                "{target}: {} of {kernels} kernels do not compile",
                tally.failures
            );
            failures = tally.failures + batch.errors.len();
        }
        ["compile-worker", target] => workers::serve(|seed| compile(batch.case(seed)?, target))?,
        ["show", ref seeds @ ..] => {
            for case in batch.select(seeds)? {
                println!("{}", sparse_oracle::kernel(case.seed).source(case.form));
                println!("{}", case.kernel.explain());
            }
        }
        _ => return Err(USAGE.into()),
    }
    Ok(ExitCode::from(u8::from(failures > 0)))
}

fn compile(case: &Case, target: &str) -> Verdict {
    let name = sparse_oracle::kernel(case.seed).variant();
    let variant = case.kernel.variant(&name);
    let variant = variant.ok_or(format!("there is no variant `{name}`"))?;
    variant.compile(target).map_err(|error| error.to_string())?;
    Ok(0)
}
