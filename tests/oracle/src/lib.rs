//! Random kernels and their inputs. What a kernel means is what rustc makes of its text as plain Rust.
//!
//! This crate depends on no part of the product, so that the two cannot share a mistake.

mod expr;
mod fill;
mod generate;
mod inputs;
mod kernel;
mod names;
mod nest_sizes;
mod parameter;
mod sizes;
mod text;
mod ty;
mod value;

pub use generate::kernel;
pub use inputs::{Flaw, Inputs};
pub use kernel::{Family, Form, Kernel};
pub use parameter::{Check, Parameter, Passing};
pub use ty::Kind;
pub use value::Value;

use fastrand::Rng;

/// What each file of the generator builds a kernel from.
mod parts {
    pub use crate::expr::Expr;
    pub use crate::kernel::{DOUBTFUL, Family, Function, Kernel};
    pub use crate::names::Name;
    pub use crate::parameter::{Check, Fill, Parameter, Passing};
    pub use crate::sizes::{Extent, Length};
    pub use crate::text::{Statement, adapted, braced, branch, when};
    pub use crate::ty::{Kind, Spelling, Type};
}

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}
