//! Writes the kernels of the seeds that `SPARSE_SEEDS` names, each with a function that launches it.

use sparse_oracle::{Kernel, Passing};
use std::error::Error;
use std::path::Path;
use std::{env, fs};

/// The batch that every test run builds.
const QUICK: &str = "0..100";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=SPARSE_SEEDS");
    let mut seeds: Vec<u64> = Vec::new();
    for item in env::var("SPARSE_SEEDS")
        .as_deref()
        .unwrap_or(QUICK)
        .split(',')
    {
        match item.split_once("..") {
            Some((from, to)) => seeds.extend(from.parse::<u64>()?..to.parse()?),
            None => seeds.push(item.parse()?),
        }
    }
    let (mut text, mut table) = (String::new(), String::new());
    for seed in seeds {
        let kernel = sparse_oracle::kernel(seed);
        text += &format!(
            "mod s{seed} {{\nuse super::*;\n{}{}}}\n",
            kernel.source(),
            launcher(&kernel)
        );
        table += &format!(
            "Case {{ seed: {seed}, kernel: s{seed}::k{seed}::KERNEL, launch: s{seed}::launch }},\n"
        );
    }
    text += &format!("pub static CASES: &[Case] = &[\n{table}];\n");
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("batch.rs"),
        text,
    )?)
}

fn launcher(kernel: &Kernel) -> String {
    let mut arguments = String::new();
    for (n, parameter) in kernel.parameters().iter().enumerate() {
        let ty = parameter.ty.kind.name();
        arguments += &match parameter.passing {
            Passing::ByValue => format!(", *a{n}.get::<{ty}>()"),
            Passing::DeviceScalar => format!(", a{n}.get::<DeviceScalar<{ty}>>()"),
            Passing::Offsets => format!(", a{n}.get::<Offsets<{ty}>>()"),
            Passing::Slice(_) => format!(", &mut a{n}.slice::<{ty}>()"),
        };
    }
    let names: String = (0..kernel.parameters().len())
        .map(|n| format!("a{n},"))
        .collect();
    let base = if kernel.has_base() { ", base" } else { "" };
    format!(
        "pub fn launch(stream: &Stream, arguments: &mut [Argument], base: IndexBase) -> Launched {{
    let [{names}] = arguments else {{ unreachable!() }};
    returned(k{}(stream{arguments}{base}))\n}}\n",
        kernel.seed
    )
}
