//! Runs each case of `cases/` as a kernel and as plain Rust, on the device that `SPARSE_DEVICE` names.

#![cfg(test)]

mod compare;
mod inputs;

/// What a case and its arguments may name.
mod prelude {
    pub use crate::compare::{Outcome, same, stored};
    pub use crate::inputs::*;
    pub use sparse_core::prelude::*;
    #[allow(unused_imports, reason = "only some cases have a map")]
    pub use std::collections::{BTreeMap, BTreeSet};
}

#[allow(unused, clippy::all, reason = "one template serves every case")]
mod cases {
    include!(concat!(env!("OUT_DIR"), "/tests.rs"));
}

/// A case that compiles must be right, whether `expected-failures.txt` lists it or not.
#[track_caller]
fn accepted(outcome: compare::Outcome, is_listed: bool) {
    if let Err(error) = outcome {
        panic!("{error}");
    }
    assert!(
        !is_listed,
        "this case passes: take it out of expected-failures.txt"
    );
}

#[track_caller]
fn refused(error: &str, is_allowed: bool) {
    assert!(is_allowed, "the compiler refuses this case: {error}");
}
