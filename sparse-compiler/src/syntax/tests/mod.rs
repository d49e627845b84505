//! Holds the front end to rustc: each body runs both in the interpreter of the serial IR and as plain Rust.
#![allow(clippy::all, reason = "the bodies are written in many ways on purpose")]

/// Defines a test from helpers and a body that reads `x` and `n`, may write `y`, and gives an `i64`.
macro_rules! as_rust {
    ($($name:ident: $([$($item:item)*])? |$x:ident, $y:ident, $n:ident| $body:block)*) => {$(
        #[test]
        #[allow(unused_variables, dead_code)]
        fn $name() {
            $($($item)*)?
            fn plain($x: &[i32], $y: &mut [i32], $n: usize) -> i64 $body
            let text = stringify!($($($item)*)? fn kernel($x: &[i32], $y: &mut [i32], $n: usize) -> i64 $body);
            super::compare(text, plain);
        }
    )*};
}

mod iterators;
mod maps;
mod numbers;
mod patterns;
mod shapes;
mod slices;

use crate::serial::interpret::{self, Inputs, Stop, Value};
use crate::serial::{parse, print, verify};
use std::panic::{AssertUnwindSafe, catch_unwind};

const RUNS: u64 = 150;

fn list(values: &[i32]) -> Value {
    Value::List(
        values
            .iter()
            .map(|&value| Value::Int(value.into()))
            .collect(),
    )
}

/// On short random inputs, the two must give the same results, and fault where the other panics.
fn compare(text: &str, plain: fn(&[i32], &mut [i32], usize) -> i64) {
    let function = parse(text);
    let shown = print::function(&function);
    verify::function(&function).unwrap_or_else(|broken| panic!("{broken}\n{shown}"));
    let mut ended_well = 0;
    for seed in 0..RUNS {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut values = |len| Vec::from_iter((0..len).map(|_| random.i32(-5..=9)));
        let x = values(seed % 11);
        let mut y = values(if seed % 3 == 0 { seed % 11 } else { seed % 13 });
        let n = random.usize(..6);
        let inputs = Inputs {
            arguments: vec![list(&x), list(&y), Value::Int(n as i128)],
            ..Inputs::default()
        };
        let context = format!("x = {x:?}, y = {y:?}, n = {n}\n{shown}");
        let wanted = catch_unwind(AssertUnwindSafe(|| plain(&x, &mut y, n)));
        match (interpret::function(&function, &inputs), wanted) {
            (Err(Stop::Fault(_)), Err(_)) => {}
            (Ok(got), Ok(wanted)) => {
                assert_eq!(got.result, Value::Int(wanted.into()), "{context}");
                assert_eq!(Value::List(got.arrays[1].clone()), list(&y), "{context}");
                ended_well += 1;
            }
            (got, wanted) => panic!("got {got:?}, and in Rust {:?}\n{context}", wanted.ok()),
        }
    }
    assert!(ended_well > RUNS / 20, "nearly every run panics");
}
