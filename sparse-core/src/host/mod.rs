//! What a kernel's generated Rust runs on: the CPU's counterpart of `schedule`.

mod along;
mod arguments;
mod lane;
pub mod ops;
mod parallel;
mod prefetch;
mod steps;
mod temporary;
mod view;

pub use arguments::{Arguments, Sizes};
pub use lane::Lane;
pub use parallel::{Folds, Weight};
pub use temporary::Temporary;
pub use view::{Cells, Elements, Positions, Source};
