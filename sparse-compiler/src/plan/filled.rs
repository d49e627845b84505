//! Finds the parameters that a kernel fills without reading them, so that the runtime can tell when data that a fault
//! spoiled is good again.
//!
//! In `for i in 0..n { out[i] = x[i]; sum[i] += x[i]; }`, `out` is filled if `n` is its length, which the launch checks.
//! `sum` is not, since it is read.

use super::Plan;
use crate::serial::{Access, ArrayId, Function, Param, Stmt, Storage, visit, visit_exprs};

pub struct Filled {
    /// Its position among the parameters.
    pub parameter: usize,
    /// The parallel loop whose iteration `i` always stores element `i`. `None` for a scalar that is always stored.
    pub parallel_loop: Option<usize>,
}

pub fn filled(function: &Function, plan: &Plan) -> Vec<Filled> {
    let serial = plan
        .stages
        .iter()
        .flat_map(|stage| [&stage.before, &stage.after]);
    let loops = plan
        .stages
        .iter()
        .filter_map(|stage| stage.parallel.as_ref());
    let blocks = serial
        .clone()
        .chain(loops.clone().map(|parallel| &parallel.body));
    let read: Vec<ArrayId> = blocks.flat_map(|block| arrays_read(block)).collect();

    let mut filled = Vec::new();
    let mut note = |array: ArrayId, parallel_loop| {
        let is_this = |param: &Param| matches!(*param, Param::Array(found) if found == array);
        if let Some(parameter) = function.params.iter().position(is_this)
            && !read.contains(&array)
        {
            filled.push(Filled {
                parameter,
                parallel_loop,
            });
        }
    };
    for store in serial.flat_map(|block| certain_stores(block)) {
        if function.arrays[store.array].storage == Storage::Scalar {
            note(store.array, None);
        }
    }
    for (number, parallel) in loops.enumerate() {
        for store in certain_stores(&parallel.body) {
            if store.index.as_var() == Some(parallel.var) {
                note(store.array, Some(number));
            }
        }
    }
    filled
}

fn arrays_read(block: &[Stmt]) -> Vec<ArrayId> {
    let mut read = Vec::new();
    visit_exprs(block, &mut |expr| read.extend(expr.arrays()));
    visit(block, &mut |stmt| {
        if let Stmt::Update(access, ..) = stmt {
            read.push(access.array);
        }
    });
    read
}

/// The stores that every run of `block` makes, unless it faults.
fn certain_stores(block: &[Stmt]) -> impl Iterator<Item = &Access> {
    let reached = block.iter().take_while(|stmt| !stmt.jumps(&mut |_| true));
    reached.filter_map(|stmt| match stmt {
        Stmt::Store(access, _) => Some(access),
        _ => None,
    })
}
