//! Writes the kernels of the seeds that `SPARSE_SEEDS` names, each also as plain Rust, with functions that call both.

use sparse_oracle::{Family, Form, Kernel, Passing};
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs, panic};

/// The batch that every test run builds.
const QUICK: &str = "0..150";

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    let left_out = seeds("SPARSE_SEEDS_LEFT_OUT", "")?;
    let family = family()?;
    let mut modules = String::new();
    let mut cases = String::new();
    let mut errors = String::new();
    let mut refused = 0;
    for entry in fs::read_dir(&folder)? {
        fs::remove_file(entry?.path())?;
    }
    for seed in seeds("SPARSE_SEEDS", QUICK)? {
        if left_out.contains(&seed) || family.is_some_and(|only| only != Family::of(seed)) {
            continue;
        }
        let kernel = sparse_oracle::kernel(seed);
        let form = match accepted_form(&kernel) {
            Ok(form) => form,
            Err(error) => {
                errors += &format!("({seed}, {error:?}),\n");
                continue;
            }
        };
        refused += usize::from(form != first_form(&kernel));
        // In a file of its own, so that an error of rustc's names the seed.
        fs::write(folder.join(format!("s{seed}.rs")), module(&kernel, form))?;
        modules += &format!("mod s{seed};\n");
        let functions = format!("launch: s{seed}::launch, plain: s{seed}::plain::call");
        let compiled = format!("kernel: s{seed}::k{seed}::KERNEL, {functions}");
        cases += &format!("Case {{ seed: {seed}, form: Form::{form:?}, {compiled} }},\n");
    }
    let batch = format!("Batch {{ cases: &[\n{cases}], refused: {refused}, errors: &[{errors}] }}");
    let text = format!("{modules}pub static BATCH: Batch = {batch};\n");
    Ok(fs::write(folder.join("batch.rs"), text)?)
}

/// The numbers and ranges, such as `3,10..20`, in a variable of the environment.
fn seeds(variable: &str, default: &str) -> Result<Vec<u64>, Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed={variable}");
    let list = env::var(variable).unwrap_or(default.to_owned());
    let mut seeds = Vec::new();
    for item in list.split_terminator(',') {
        match item.split_once("..") {
            Some((from, to)) => seeds.extend(from.parse::<u64>()?..to.parse()?),
            None => seeds.push(item.parse()?),
        }
    }
    Ok(seeds)
}

/// The one family that `SPARSE_FAMILY` keeps, if it is set.
fn family() -> Result<Option<Family>, String> {
    println!("cargo::rerun-if-env-changed=SPARSE_FAMILY");
    match env::var("SPARSE_FAMILY").as_deref() {
        Ok("general") => Ok(Some(Family::General)),
        Ok("nests") => Ok(Some(Family::Nests)),
        Ok("everyday") => Ok(Some(Family::Everyday)),
        Ok("dependent") => Ok(Some(Family::Dependent)),
        Ok(other) => Err(format!(
            "SPARSE_FAMILY is `{other}`, not general, nests, everyday or dependent"
        )),
        Err(_) => Ok(None),
    }
}

/// Some kernels are marked whether they need it or not.
fn first_form(kernel: &Kernel) -> Form {
    if kernel.seed.is_multiple_of(7) {
        Form::Marked
    } else {
        Form::Unmarked
    }
}

/// A doubtful loop may be refused, but only as a dependence, and only while it has no mark.
fn accepted_form(kernel: &Kernel) -> Result<Form, String> {
    let check = |form| {
        let verdict = panic::catch_unwind(|| sparse_compiler::list(&kernel.source(form)));
        verdict
            .unwrap_or(Err("the compiler panics".to_owned()))
            .map(|_| form)
    };
    match check(first_form(kernel)) {
        Err(error) if kernel.has_doubtful_loop() && error.contains("#[ordered]") => {
            check(Form::Marked)
        }
        verdict => verdict,
    }
}

fn module(kernel: &Kernel, form: Form) -> String {
    let mut names = String::new();
    let mut on_device = String::new();
    let mut plain = String::new();
    for (n, parameter) in kernel.parameters().iter().enumerate() {
        let ty = parameter.ty.kind.name();
        names += &format!("a{n}, ");
        on_device += &match parameter.passing {
            Passing::ByValue => format!("*a{n}.get::<{ty}>(), "),
            Passing::DeviceScalar => format!("a{n}.get::<DeviceScalar<{ty}>>(), "),
            Passing::Offsets => format!("a{n}.get::<Offsets<{ty}>>(), "),
            Passing::Triples(_) => format!("a{n}.get::<Buffer<[{ty}; 3]>>(), "),
            Passing::Slice(_) => format!("&mut a{n}.slice::<{ty}>(), "),
        };
        plain += &match parameter.passing {
            Passing::ByValue => format!("*a{n}.one(), "),
            Passing::DeviceScalar => format!("a{n}.one(), "),
            Passing::Triples(_) => format!("a{n}.triples(), "),
            Passing::Offsets | Passing::Slice(_) => format!("a{n}.slice(), "),
        };
    }
    let base = if kernel.has_base() { "base" } else { "" };
    let unpack = format!("let [{names}] = arguments else {{ unreachable!() }};");
    let seed = kernel.seed;
    let text = kernel.source(form);
    let plain_text = kernel.source(Form::PlainRust);
    format!(
        "use super::*;
{text}
pub fn launch(stream: &Stream, arguments: &mut [Argument], base: IndexBase) -> Launched {{
    {unpack}
    returned(k{seed}(stream, {on_device}{base}))
}}

pub mod plain {{
use super::super::*;
{plain_text}
pub fn call(arguments: &mut [Plain]) -> Vec<Value> {{
    {unpack}
    k{seed}({plain}).values()
}}
}}
"
    )
}
