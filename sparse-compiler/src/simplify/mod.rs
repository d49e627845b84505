//! Brings the many ways of writing one thing to the single form that the analyses look for. The meaning stays.

mod conditionals;
mod counts;
mod jumps;
mod last_round;
mod offsets;
mod positions;
mod steps;

pub use counts::close_counting_loops;
pub use jumps::{remove_continues, replace_breaks};
pub use offsets::check_rows;
pub use steps::{expand_updates, regroup_updates};

use crate::serial::{Function, Stmt, visit_mut};

pub fn function(function: &mut Function) {
    positions::name_subscripts(function);
    let mut body = std::mem::take(&mut function.body);
    offsets::check_rows(function, &mut body);
    visit_mut(&mut body, &mut |stmt| match stmt {
        Stmt::For(inner) => remove_continues(function, &mut inner.body),
        Stmt::While(_, body) => remove_continues(function, body),
        _ => {}
    });
    for stmt in &mut body {
        for block in stmt.blocks_mut() {
            steps::inline_steps(function, block);
            conditionals::normalize(block);
            steps::recognize_updates(block);
            last_round::skip_dead_rounds(function, block);
        }
    }
    function.body = body;
}
