//! A batch of random kernels, which `build.rs` writes and `sparse-runner` checks.

#![allow(mixed_script_confusables, confusable_idents, reason = "random names")]

#[allow(warnings, clippy::all, reason = "random code")]
#[allow(arithmetic_overflow, unconditional_panic, overflowing_literals)]
mod batch {
    use sparse_core::prelude::*;
    use sparse_core::{Complex32, Complex64};
    use sparse_runner::{Argument, Batch, Case, Form, Launched, Plain, Results, Value, returned};

    include!(concat!(env!("OUT_DIR"), "/batch.rs"));
}

fn main() -> Result<std::process::ExitCode, Box<dyn std::error::Error>> {
    sparse_runner::main(&batch::BATCH)
}
