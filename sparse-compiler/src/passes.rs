//! The passes from a kernel's serial IR to its expansion, in their order.

use crate::emit::{hip, rust};
use crate::errors::{Errors, Failed};
use crate::extract::{self, Extraction};
use crate::lower::builds;
use crate::serial::Function;
use crate::{analysis, parallel, schedule, serial, simplify};
use proc_macro2::TokenStream;
use quote::quote;

/// A kernel as each stage of the compiler leaves it, for reading.
#[derive(Debug, Default)]
pub struct Listing {
    /// The serial IR, simplified.
    pub serial: String,
    /// The parallel IR.
    pub parallel: String,
    /// What `explain()` gives.
    pub explanation: String,
    /// What `hip()` gives.
    pub hip: String,
    /// The warnings that the kernel's crate gets.
    pub warnings: Vec<String>,
}

/// Compiles the `#[sparse_kernel]` in `text`, which holds its helpers too, with no rustc.
///
/// # Errors
/// The compiler's messages, if it refuses the kernel.
pub fn list(text: &str) -> Result<Listing, String> {
    let function = serial::try_parse(text)?;
    let mut errors = Errors::default();
    let mut listing = Listing::default();
    let outcome = run(function, &mut errors, Some(&mut listing));
    outcome
        .map(|_| listing)
        .map_err(|Failed| errors.into_text())
}

/// Gives all of a kernel's expansion but the launcher. One with a `debug_assert!` is compiled for both kinds of build.
pub fn run(
    mut function: Function,
    errors: &mut Errors,
    listing: Option<&mut Listing>,
) -> Result<TokenStream, Failed> {
    let mut in_debug = function.clone();
    if !builds::settle(&mut in_debug, true) {
        return run_for_one_build(function, errors, listing);
    }
    builds::settle(&mut function, false);
    let in_debug = run_for_one_build(in_debug, errors, listing)?;
    let in_release = run_for_one_build(function, errors, None)?;
    Ok(quote!(#[cfg(debug_assertions)] #in_debug #[cfg(not(debug_assertions))] #in_release))
}

fn run_for_one_build(
    mut function: Function,
    errors: &mut Errors,
    listing: Option<&mut Listing>,
) -> Result<TokenStream, Failed> {
    // The serial device runs the body as written, and an array that the kernel fills is good again after a fault.
    let written = function.body.clone();
    let filled = analysis::filled(&function);

    simplify::function(&mut function);
    verified(&function, serial::verify::function(&function), errors)?;
    let serial = listing
        .is_some()
        .then(|| serial::print::function(&function));

    let Extraction {
        program,
        mut serial_loops,
        warnings,
    } = extract::kernel(&mut function, errors)?;
    verified(
        &function,
        parallel::verify::program(&function, &program),
        errors,
    )?;

    let cpu = schedule::cpu::program(&mut function, program.clone());
    let gpu = schedule::gpu(&mut function, program.clone(), &mut serial_loops);

    let mut in_order = written.clone();
    simplify::check_rows(&mut function, &mut in_order);
    simplify::expand_updates(&mut function, &mut in_order, &[]);

    let compiled = rust::Compiled {
        hip: hip::kernel(&function, &gpu),
        explanation: schedule::explain(&function, &gpu, &serial_loops),
        stage_explanations: rust::explain_stages(&function, &gpu, &serial_loops),
        written,
        in_order,
        filled,
        cpu,
        gpu,
        warnings,
    };
    if let Some(listing) = listing {
        *listing = Listing {
            serial: serial.unwrap_or_default(),
            parallel: parallel::print::program(&function, &program, 0),
            explanation: compiled.explanation.clone(),
            hip: compiled.hip.clone(),
            warnings: compiled
                .warnings
                .iter()
                .map(|warning| warning.message.clone())
                .collect(),
        };
    }
    Ok(rust::kernel(&function, &compiled))
}

/// A pass that breaks the rules of its IR stops the build, where it might else have given a wrong kernel.
fn verified(
    function: &Function,
    verdict: Result<(), String>,
    errors: &mut Errors,
) -> Result<(), Failed> {
    if let Err(flaw) = verdict {
        let message =
            format!("internal error of `#[sparse_kernel]`, which is worth a report: {flaw}");
        errors.at(function.syntax.ident.span(), message);
    }
    errors.check()
}
