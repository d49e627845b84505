//! The only place that chooses how a parallel program runs: which of its loops get threads, under which skeleton, and
//! where the statements between them go. What depends on sizes is left to `sparse-core`, which knows them.

mod collapse;
pub mod cpu;
mod explain;
mod levels;
mod nest;
mod predicate;
mod rows;
mod stages;
mod state;
mod strides;

pub use explain::explain;
pub use nest::{Nest, Skeleton};
pub use rows::{Rows, Spread};
pub use stages::{Plan, Stage, Step};

use crate::checks::hoist_ranges;
use crate::parallel::{self, Program};
use crate::serial::{Function, VarId};
use std::collections::BTreeMap;

/// For each `for` that one thread runs, by its variable, the reason in words.
pub type SerialLoops = BTreeMap<VarId, String>;

/// The grids of a GPU.
pub fn gpu(function: &mut Function, program: Program, serial_loops: &mut SerialLoops) -> Plan {
    let mut program = parallel::choose(program, true);
    collapse::dense_nests(function, &mut program);
    levels::keep(function, &mut program, &mut |outer, inner| {
        let obstacle = rows::obstacle(outer, inner);
        serial_loops.extend(obstacle.map(|reason| (inner.var, reason.to_owned())));
        obstacle.is_none()
    });
    rows::rebase_inner_loops(function, &mut program);
    hoist_ranges(function, &mut program);
    stages::arrange(function, program)
}
