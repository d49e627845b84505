//! What can be known of a loop without running it. Nothing here changes any code.

mod atoms;
mod blocks;
mod bounds;
mod cursor;
mod definitions;
mod dependence;
mod filled;
mod host;
mod keyed;
mod multiple;
mod poly;
mod proof;
mod recurrence;
mod selection;
mod slice;
mod stride;
mod touches;
mod uses;

pub use atoms::{arithmetic, same_number};
pub use definitions::{Definitions, identical};
pub use dependence::{Conflict, Effort, ownership};
pub use filled::{Filled, filled};
pub use host::{HostValue, HostValues};
pub use keyed::{Element, Keyed};
pub use multiple::Multiple;
pub use proof::{Condition, Proof};
pub use recurrence::{Recurrence, Step, folding, literal_step};
pub use selection::{Order, Selection};
pub use slice::Unknown;
pub use stride::{UsualStrides, modular, runs_along, stride};
pub use touches::{Kind, Touch, index_operands, index_variables, touches};
