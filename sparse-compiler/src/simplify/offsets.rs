//! Makes it a fault if the offsets of a ragged loop, `for k in p[row]..p[row + 1]`, fall.

use crate::analysis::Definitions;
use crate::serial::{Block, Cause, Function, Op, Stmt, Storage, rewrite};

/// Only a loop inside another has a row.
pub fn check_rows(function: &mut Function, block: &mut Block) {
    for stmt in block {
        let is_loop = matches!(stmt, Stmt::For(_) | Stmt::While(..));
        for inner in stmt.blocks_mut() {
            if is_loop {
                check_rows_in(function, inner);
            } else {
                check_rows(function, inner);
            }
        }
    }
}

fn check_rows_in(function: &mut Function, body: &mut Block) {
    let definitions = Definitions::of(body);
    rewrite(body, &mut |mut stmt, out| {
        if let Stmt::For(inner) = &mut stmt
            && !inner.inclusive
            && let Some(row) = definitions.row(&inner.start, &inner.end)
            && function.arrays[row.offsets].storage == Storage::Positions
        {
            let name = function.arrays[row.offsets].name.clone();
            let site = function.site(Cause::FallingOffsets, &name, inner.start.span);
            inner.start = function.simplify("begin", inner.start.clone(), out);
            inner.end = function.simplify("end", inner.end.clone(), out);
            let rises = inner.start.clone().op(Op::Le, inner.end.clone());
            let shown = vec![inner.start.clone(), inner.end.clone()];
            out.push(Stmt::Check(rises, shown, site));
        }
        out.push(stmt);
    });
}
