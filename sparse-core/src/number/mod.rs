//! The types that kernels compute with, and the bounds that name sets of them.

mod cell;
mod data;
mod element;
mod functions;
mod integer;
mod real;
mod scalar;
mod value;

pub use cell::Cell;
pub use data::Data;
pub(crate) use data::normalise_all;
pub use element::{Element, IndexBase, SparseIndex};
pub use functions::{Functions, free};
pub use integer::Integer;
pub use real::Real;
pub use scalar::{Arithmetic, Magnitude, Ordered, Scalar};
pub(crate) use value::Wide;
pub use value::{Type, Value};
