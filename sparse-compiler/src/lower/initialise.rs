//! Gives a first value to each variable that is not plainly assigned before it is read.
//!
//! In `let at = loop { .. break k }` the variable has a value wherever it is read, but once the jumps have become flags
//! neither rustc nor a later pass can see that.

use crate::serial::{Block, Effects, Expr, Function, Stmt, VarId};

pub fn run(function: &mut Function, block: &mut Block) {
    for n in 0..block.len() {
        for inner in block[n].blocks_mut() {
            run(function, inner);
        }
        if let Stmt::Let(var, None) = block[n]
            && !assigns_first(&block[n + 1..], var)
        {
            let declared = &mut function.vars[var];
            declared.mutable = true;
            block[n] = Stmt::Let(var, Some(Expr::zero(&declared.ty, declared.span)));
        }
    }
}

/// Whether every path through the block gives the variable a value before any other use, or leaves the loop's round.
fn assigns_first(block: &[Stmt], var: VarId) -> bool {
    for stmt in block {
        if matches!(stmt, Stmt::Break(_) | Stmt::Continue) {
            return true;
        }
        if Effects::of(std::slice::from_ref(stmt)).used.contains(&var) {
            return match stmt {
                Stmt::Assign(target, _) => target.as_var() == Some(var),
                Stmt::If(_, then, other) => assigns_first(then, var) && assigns_first(other, var),
                _ => false,
            };
        }
    }
    false
}
