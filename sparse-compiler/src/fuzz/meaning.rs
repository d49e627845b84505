//! Runs random kernels in the serial IR's interpreter, before and after they are simplified.

use super::seeds;
use crate::serial::interpret::{self, Inputs, Outputs, Stop, Value};
use crate::serial::{self, Function, Prim};
use crate::simplify;
use sparse_oracle::{Form, Kernel, Kind, Passing};

/// The oracle's first sets of inputs, which are small and have no flaw.
const ROUNDS: u64 = 3;

/// `None` for the types that the interpreter does not know.
fn prim(kind: Kind) -> Option<Prim> {
    Some(match kind {
        Kind::Bool => Prim::Bool,
        Kind::I8 => Prim::I8,
        Kind::U8 => Prim::U8,
        Kind::I32 => Prim::I32,
        Kind::U32 => Prim::U32,
        Kind::I64 => Prim::I64,
        Kind::U64 => Prim::U64,
        Kind::Usize => Prim::Usize,
        Kind::F32 => Prim::F32,
        Kind::F64 => Prim::F64,
        Kind::C32 | Kind::C64 => return None,
    })
}

fn inputs(kernel: &Kernel, round: u64) -> Option<Inputs> {
    let given = sparse_oracle::Inputs::new(kernel, round, usize::MAX);
    let mut arguments = Vec::new();
    for (parameter, values) in kernel.parameters().iter().zip(given.values) {
        let ty = prim(parameter.ty.kind)?;
        let mut values = values.into_iter().map(|value| match value {
            sparse_oracle::Value::Integer(n) if ty == Prim::Bool => Value::Bool(n != 0),
            sparse_oracle::Value::Integer(n) => Value::Int(n),
            sparse_oracle::Value::Float(x, _) => Value::Float(x),
        });
        arguments.push(match parameter.passing {
            Passing::ByValue => values.next()?,
            Passing::Triples(_) => {
                let numbers = Vec::from_iter(values);
                let triples = numbers.chunks(3).map(|three| Value::List(three.to_vec()));
                Value::List(triples.collect())
            }
            _ => Value::List(values.collect()),
        });
    }
    let types = kernel.type_arguments().into_iter().map(prim);
    Some(Inputs {
        types: types.collect::<Option<_>>()?,
        constants: Vec::new(),
        arguments,
    })
}

/// A pass may change which fault comes first, so they are all alike: `Ok(None)`.
fn outcome(function: &Function, inputs: &Inputs) -> Result<Option<Outputs>, Stop> {
    match interpret::function(function, inputs) {
        Err(Stop::Fault(_)) => Ok(None),
        other => other.map(Some),
    }
}

#[test]
fn simplified_kernels_keep_their_meaning() {
    let mut compared = 0;
    for kernel in seeds(200).map(sparse_oracle::kernel) {
        let text = kernel.source(Form::Unmarked);
        let written = serial::parse(&text);
        // Only rustc knows the values of constants.
        if !written.constants.is_empty() {
            continue;
        }
        let mut simplified = serial::parse(&text);
        simplify::function(&mut simplified);
        for inputs in (0..ROUNDS).filter_map(|round| inputs(&kernel, round)) {
            let expected = outcome(&written, &inputs);
            if let Err(Stop::Unsupported(_) | Stop::TooManyRounds) = expected {
                continue;
            }
            assert_eq!(outcome(&simplified, &inputs), expected, "{text}");
            compared += 1;
        }
    }
    println!("{compared} runs were compared");
    assert!(compared > 0);
}
