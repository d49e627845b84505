//! Launches one kernel and holds what it did against the interpreter.

use crate::Case;
use crate::argument::Argument;
use sparse_core::ErrorKind;
use sparse_core::prelude::*;
use sparse_oracle::{Check, Fault, Inputs, Kernel, Outcome, Value};
use std::error::Error;

/// Runs every round of inputs. Gives how many ended in a fault that was due.
pub fn run(stream: &Stream, case: &Case) -> Result<usize, String> {
    let kernel = sparse_oracle::kernel(case.seed);
    let mut faults = 0;
    for round in 0..Inputs::ROUNDS {
        let inputs = Inputs::new(&kernel, round);
        let faulted = launch(stream, case, &kernel, &inputs).map_err(|difference| {
            let Inputs {
                rows, base, flaw, ..
            } = inputs;
            format!("round {round} ({rows} rows, base {base}, flaw {flaw:?}): {difference}")
        })?;
        faults += usize::from(faulted);
    }
    Ok(faults)
}

fn launch(
    stream: &Stream,
    case: &Case,
    kernel: &Kernel,
    inputs: &Inputs,
) -> Result<bool, Box<dyn Error>> {
    let expected = sparse_oracle::interpret(kernel, inputs);
    let base = [IndexBase::Zero, IndexBase::One][inputs.base as usize];
    let mut arguments = Vec::new();
    for (n, (parameter, values)) in kernel.parameters().iter().zip(&inputs.values).enumerate() {
        let margin = [4, 4, 1, 3][(n + inputs.rows) % 4];
        arguments.push(Argument::new(stream, parameter, values, margin, base)?);
    }
    let result = (case.launch)(stream, &mut arguments, base)
        .and_then(|values| stream.synchronize().map(|()| values));
    match (&result, expected.faults.first()) {
        (Ok(_), Some(fault)) => Err(format!("no fault, but {fault:?} is due"))?,
        (Ok(values), None) => {
            let same = |(got, due): (&Value, &Value)| got.is_identical(due);
            if !values.iter().zip(&expected.returned).all(same) {
                Err(format!("returned {values:?}, not {:?}", expected.returned))?;
            }
        }
        (Err(error), first) => {
            let text = error.to_string();
            let due = inputs.may_fault()
                || expected
                    .faults
                    .iter()
                    .any(|fault| describes(&text, fault, inputs.base));
            if error.kind() != ErrorKind::Fault || !due {
                Err(format!("{text}; the first fault due is {first:?}"))?;
            }
        }
    }
    for (n, (parameter, argument)) in kernel.parameters().iter().zip(&mut arguments).enumerate() {
        let name = parameter.name;
        let contents = argument
            .contents(stream)?
            .ok_or_else(|| format!("wrote beside `{name}`"))?;
        if result.is_err() && parameter.mutable {
            continue;
        }
        let wrong = |&(at, got): &(usize, &Value)| !agrees(&expected, parameter.check, n, at, got);
        if let Some((at, got)) = contents.iter().enumerate().find(wrong) {
            Err(format!(
                "`{name}[{at}]` is {got:?}, not {:?}",
                expected.memory[n][at]
            ))?;
        }
    }
    Ok(result.is_err())
}

fn agrees(expected: &Outcome, check: Check, parameter: usize, at: usize, got: &Value) -> bool {
    let due = &expected.memory[parameter][at];
    match check {
        Check::Close => got.is_close(due),
        Check::Scattered if expected.scattered.contains_key(&(parameter, at)) => {
            got.is_among(&expected.scattered[&(parameter, at)])
        }
        _ => got.is_identical(due),
    }
}

fn describes(text: &str, fault: &Fault, base: i128) -> bool {
    let text = text.replace("r#", "");
    let quoted = |array: &dyn ToString| format!("`{}`", array.to_string().replace("r#", ""));
    match fault {
        // A loaded position is shown as it was stored.
        Fault::OutOfRange { array, index, len } => [*index, index + base].iter().any(|index| {
            let words = format!(
                "index {index} is out of range for {} (length {len}",
                quoted(array)
            );
            text.contains(&format!("{words})")) || text.contains(&format!("{words},"))
        }),
        Fault::Position { array } => {
            (text.contains("below the base") || text.contains("does not fit"))
                && text.contains(&quoted(array))
        }
        Fault::Division => text.contains("divi"),
        Fault::Assertion => text.contains("assert"),
        Fault::Any => true,
    }
}
