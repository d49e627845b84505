//! What a kernel's generated Rust runs on: the CPU's counterpart of `schedule`.

mod arguments;
mod lane;
mod list;
pub mod ops;
mod parallel;
mod positions;
mod prefetch;
mod steps;
mod temporary;
mod updates;
mod view;
mod windows;
mod writable;

pub use arguments::{Arguments, Sizes};
pub use lane::Lane;
pub use list::{List, ListOf};
pub use parallel::{Folds, Weight};
pub use positions::Positions;
pub use temporary::Temporary;
pub use updates::{Copies, Updates};
pub use view::{Elements, Source, Target};
pub use windows::{Interval, Windows};
pub use writable::{Cells, Plain, Writable};
