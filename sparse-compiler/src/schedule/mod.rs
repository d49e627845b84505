//! The only place that chooses how a parallel program runs: which of its loops get threads, under which skeleton, and
//! where the statements between them go. What depends on sizes is left to `sparse-core`, which knows them.

mod collapse;
pub mod cpu;
mod explain;
mod induction;
mod jam;
mod levels;
mod nest;
mod predicate;
mod rebase;
mod row;
mod rows;
mod stages;
mod state;
mod strides;
mod wide;
mod windows;

pub use explain::{about_loop, explain, explain_stage};
pub use nest::{Nest, Skeleton};
pub use row::{Entry, Row, Spread};
pub use rows::{Rows, is_compact};
pub use stages::{Plan, Stage, Step};

use crate::analysis::Definitions;
use crate::checks::hoist_ranges;
use crate::parallel::{self, Program, serialize};
use crate::serial::{Function, VarId};
use std::collections::BTreeMap;

/// For each `for` that one thread runs, by its variable, the reason in words.
pub type SerialLoops = BTreeMap<VarId, String>;

/// The grids of a GPU.
pub fn gpu(function: &mut Function, program: Program, serial_loops: &mut SerialLoops) -> Plan {
    let mut program = parallel::choose(program, true);
    induction::remove_scans(function, &mut program);
    wide::add_versions(function, &mut program);
    collapse::dense_nests(function, &mut program);
    levels::keep(function, &mut program, &mut |inner| {
        let obstacle = rows::obstacle(inner);
        serial_loops.extend(obstacle.map(|reason| (inner.own.var, reason.to_owned())));
        obstacle.is_none()
    });
    rebase::inner_loops(function, &mut program);
    // In a ragged loop each hoisted index would be one more variable for lanes to pass to each other.
    hoist_ranges(function, &mut program, &|around, inner| {
        around.is_some_and(|around| {
            row::is_dense(around, inner, &Definitions::of(&serialize(&around.body)))
        })
    });
    stages::arrange(function, program)
}
