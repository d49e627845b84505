//! Launches one kernel, and holds what it did against the same text as plain Rust.

use crate::Case;
use crate::argument::Argument;
use crate::plain::{self, Expected};
use sparse_core::ErrorKind;
use sparse_core::prelude::*;
use sparse_oracle::{Check, Flaw, Form, Inputs, Kernel, Parameter, Passing, Value};
use std::error::Error;

/// Runs every round of inputs. Gives how many ended in a fault that was due.
pub fn run(stream: &Stream, case: &Case) -> Result<usize, String> {
    let kernel = sparse_oracle::kernel(case.seed);
    let mut faults = 0;
    for round in 0..kernel.rounds() {
        let inputs = Inputs::new(&kernel, round, most_rows(case, &kernel));
        let faulted = launch(stream, case, &kernel, &inputs).map_err(|difference| {
            let Inputs { rows, flaw, .. } = inputs;
            let scalars = scalars(&kernel, &inputs);
            format!("round {round} ({rows} rows, flaw {flaw:?}{scalars}): {difference}")
        })?;
        faults += usize::from(faulted);
    }
    Ok(faults)
}

/// A marked loop may take launches of its own for each row, and the simulated device is slow over many rows.
fn most_rows(case: &Case, kernel: &Kernel) -> usize {
    let is_simulated = std::env::var_os("SIM_LANES").is_some();
    let is_marked = case.form == Form::Marked && kernel.has_doubtful_loop();
    match (is_simulated, is_marked) {
        (true, true) => 40,
        (false, true) => 600,
        (true, false) if case.seed.is_multiple_of(8) => 9001,
        (true, false) => 1100,
        (false, false) => usize::MAX,
    }
}

/// The whole numbers among the arguments, which often tell why a launch differs.
fn scalars(kernel: &Kernel, inputs: &Inputs) -> String {
    let mut text = String::new();
    for (parameter, values) in kernel.parameters().iter().zip(&inputs.values) {
        if let (Passing::ByValue | Passing::DeviceScalar, [Value::Integer(n)]) =
            (parameter.passing, &values[..])
        {
            text += &format!(", {} = {n}", parameter.name);
        }
    }
    text
}

fn launch(
    stream: &Stream,
    case: &Case,
    kernel: &Kernel,
    inputs: &Inputs,
) -> Result<bool, Box<dyn Error>> {
    let expected = plain::run(case, kernel, inputs);
    let base = [IndexBase::Zero, IndexBase::One][kernel.base() as usize];
    let mut arguments = Vec::new();
    for (n, (parameter, values)) in kernel.parameters().iter().zip(&inputs.values).enumerate() {
        let margin = inputs.margins[n];
        arguments.push(Argument::new(stream, parameter, values, margin, base)?);
    }
    let result = (case.launch)(stream, &mut arguments, base)
        .and_then(|values| stream.synchronize().map(|()| values));
    match (&result, &expected) {
        (Ok(_), Err(panic)) => Err(format!("no fault, but plain Rust panics: {panic}"))?,
        (Ok(values), Ok(Expected { returned, .. })) => {
            let is_same = |(got, due): (&Value, &Value)| got.is_identical(*due);
            if !values.iter().zip(returned).all(is_same) {
                Err(format!("returned {values:?}, not {returned:?}"))?;
            }
        }
        (Err(error), _) if error.kind() != ErrorKind::Fault => Err(error.to_string())?,
        (Err(error), Ok(_)) if !is_allowed(&error.to_string(), kernel, inputs) => {
            Err(format!("{error}, but plain Rust does not panic"))?
        }
        (Err(_), _) => {}
    }

    for (n, (parameter, argument)) in kernel.parameters().iter().zip(&mut arguments).enumerate() {
        let contents = argument.contents(stream)?;
        let contents = contents.ok_or_else(|| format!("wrote beside `{}`", parameter.name))?;
        match (&result, &expected) {
            _ if !parameter.mutable => compare(parameter, base, &contents, &inputs.values[n])?,
            (Ok(_), Ok(expected)) => compare(parameter, base, &contents, &expected.contents[n])?,
            // What a faulted kernel writes is unspecified.
            _ => {}
        }
    }
    Ok(result.is_err())
}

/// Whether the language allows this fault although plain Rust has no panic.
fn is_allowed(fault: &str, kernel: &Kernel, inputs: &Inputs) -> bool {
    let of_inputs = match inputs.flaw {
        Some(Flaw::PositionBelowBase) => fault.contains("below the base"),
        Some(Flaw::HugePosition) => fault.contains("overflows"),
        Some(Flaw::FallingOffsets) => fault.contains("fall from"),
        _ => false,
    };
    of_inputs || (kernel.allowed_faults.iter()).any(|words| fault.contains(words))
}

/// A position below the base is a huge one in plain Rust.
fn as_usize(position: i128) -> Value {
    Value::Integer((position as u64).into())
}

fn compare(
    parameter: &Parameter,
    base: IndexBase,
    contents: &[Value],
    expected: &[Value],
) -> Result<(), String> {
    for (at, (&stored, &due)) in contents.iter().zip(expected).enumerate() {
        let got = match parameter.holds_positions() {
            true => as_usize(stored.whole() - base.first() as i128),
            false => stored,
        };
        let due = match parameter.holds_positions() {
            true => as_usize(due.whole()),
            false => due,
        };
        let agrees = match parameter.check {
            Check::Exact => got.is_identical(due),
            Check::Close => got.is_close(due, parameter.ty.kind),
        };
        if !agrees {
            return Err(format!(
                "`{}[{at}]` is {got:?}, not {due:?}",
                parameter.name
            ));
        }
    }
    Ok(())
}
