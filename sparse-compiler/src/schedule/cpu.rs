//! The choices for the CPU. Its few threads take no extra passes over the data, and its control flow is Rust's own.

use super::levels;
use crate::analysis::Definitions;
use crate::checks::hoist_ranges;
use crate::parallel::{self, Loop, Program, serialize};
use crate::serial::{ArrayId, ExprKind, Function, Op, Stmt, Storage, visit, visit_exprs};

/// A body of up to this many nodes takes about as long as an atomic update.
const SMALL_BODY: usize = 128;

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
    // An inner loop takes more threads only when it is long, which is too rare to pay for atomics in all rows.
    levels::keep(function, &mut program, &mut |outer, inner| {
        let adds_atomics = inner
            .accumulated
            .iter()
            .any(|array| !outer.accumulated.contains(array));
        outer.scan.is_none() && inner.scan.is_none() && !adds_atomics
    });
    hoist_ranges(function, &mut program);
    program
}

/// Whether atomics would be most of the loop's time, so that it may be faster on one thread without them.
pub fn is_mostly_updates(outer: &Loop) -> bool {
    let mut nodes = 0;
    let mut has_slow_function = false;
    visit_exprs(&serialize(&outer.body), &mut |expr| {
        nodes += 1;
        has_slow_function |= matches!(expr.kind, ExprKind::Op(Op::Math(_), _));
    });
    nodes <= SMALL_BODY && !has_slow_function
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
