//! Runs a kernel's text as plain Rust.

use crate::Case;
use crate::native::{Native, typed};
use sparse_oracle::{Inputs, Kernel, Kind, Parameter, Value};
use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

thread_local!(static MAY_PANIC: Cell<bool> = const { Cell::new(false) });

/// An argument of any type. A single value is an array of one.
pub struct Plain {
    vector: Box<dyn Any>,
    values: fn(&mut Plain) -> Vec<Value>,
}

/// What a run without a panic leaves.
pub struct Expected {
    pub returned: Vec<Value>,
    /// For each parameter, what it holds.
    pub contents: Vec<Vec<Value>>,
}

impl Plain {
    fn new(parameter: &Parameter, values: &[Value]) -> Plain {
        if parameter.holds_positions() {
            return vector::<usize>(values);
        }
        typed!(parameter.ty.kind, vector(values), Bool: bool, Usize: usize)
    }

    pub fn slice<T: Any>(&mut self) -> &mut [T] {
        let vector = self.vector.downcast_mut::<Vec<T>>();
        vector.expect("the caller asks for the parameter's type")
    }

    pub fn triples<T: Any>(&mut self) -> &mut [[T; 3]] {
        self.slice().as_chunks_mut().0
    }

    pub fn one<T: Any>(&mut self) -> &mut T {
        &mut self.slice()[0]
    }
}

fn vector<T: Native>(values: &[Value]) -> Plain {
    let vector: Vec<T> = values.iter().copied().map(T::from_value).collect();
    Plain {
        vector: Box::new(vector),
        values: |this| this.slice::<T>().iter().copied().map(T::to_value).collect(),
    }
}

/// `Err` holds the message of a panic.
pub fn run(case: &Case, kernel: &Kernel, inputs: &Inputs) -> Result<Expected, String> {
    let mut arguments: Vec<Plain> = (kernel.parameters().iter().zip(&inputs.values))
        .map(|(parameter, values)| Plain::new(parameter, values))
        .collect();
    MAY_PANIC.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| (case.plain)(&mut arguments)));
    MAY_PANIC.set(false);
    let returned = outcome.map_err(|payload| message(&*payload))?;
    let contents = arguments.iter_mut().map(|plain| (plain.values)(plain));
    Ok(Expected {
        returned,
        contents: contents.collect(),
    })
}

pub fn message(payload: &dyn Any) -> String {
    let fixed = payload.downcast_ref::<&str>().map(|text| text.to_string());
    let formatted = payload.downcast_ref::<String>().cloned();
    fixed.or(formatted).unwrap_or_default()
}

/// Keeps the panics that stand for faults from being printed.
pub fn silence_expected_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !MAY_PANIC.get() {
            print(info);
        }
    }));
}
