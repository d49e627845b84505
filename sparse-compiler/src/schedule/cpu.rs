//! The choices for the CPU. Its few threads take no extra passes over the data, and its control flow is Rust's own.

use super::levels;
use crate::analysis::Definitions;
use crate::checks::hoist_ranges;
use crate::parallel::{self, Loop, Program, serialize};
use crate::serial::{ArrayId, Function, Stmt, Storage, visit};

/// How a loop's iterations are dealt out to threads.
pub enum Chunks {
    /// In equal shares of short iterations, which are unrolled.
    Light,
    /// In more and smaller shares, since an iteration has loops.
    Heavy,
    /// In shares with about as many entries of these offsets each.
    Rows(ArrayId),
}

pub fn program(function: &mut Function, program: Program) -> Program {
    let mut program = parallel::choose(program, false);
    // An inner loop takes more threads only when it is long.
    levels::keep(function, &mut program, &mut |outer, inner| {
        outer.scan.is_none() && inner.scan.is_none()
    });
    hoist_ranges(function, &mut program);
    program
}

pub fn chunks(function: &Function, outer: &Loop) -> Chunks {
    let body = serialize(&outer.body);
    let definitions = Definitions::of(&body);
    let mut chunks = if definitions.effects.loops {
        Chunks::Heavy
    } else {
        Chunks::Light
    };
    visit(&body, &mut |stmt| {
        if let (Stmt::For(inner), Chunks::Heavy) = (stmt, &chunks)
            && let Some(row) = definitions.row(&inner.start, &inner.end)
            && row.row.as_var() == Some(outer.var)
            && function.arrays[row.offsets].storage == Storage::Positions
        {
            chunks = Chunks::Rows(row.offsets);
        }
    });
    chunks
}
