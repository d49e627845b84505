//! Places checks, and moves them to where they cost least. A kernel faults exactly if it would without these passes, but
//! for overflow in an index or a bound, which the language lets be a fault.

mod hoisting;
mod overflow;
mod preload;
mod ranges;
mod strided;

pub use hoisting::hoist_invariant_loads;
pub use overflow::{forbid_overflow_in_bounds, forbid_overflow_in_indices};
pub use preload::{Preloaded, preload};
pub use ranges::{hoist_ranges, shift};
