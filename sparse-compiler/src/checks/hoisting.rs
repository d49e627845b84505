//! Moves a load that is the same in all rounds out of a serial loop, if nothing can write its array.
//!
//! `for c in 0..n { let j = col[k]; .. }` becomes `let j = if 0 < n { col[k] } else { 0 }; for c in 0..n { .. }`. LLVM cannot do
//! that for the CPU's code, since it must take any store for one that may change `col`.

use crate::serial::{Block, Effects, Expr, For, Function, Op, Stmt, VarId, rewrite};

pub fn hoist_invariant_loads(function: &mut Function, block: &mut Block) {
    rewrite(block, &mut |mut stmt, out| {
        if let Stmt::For(inner) = &mut stmt
            && !inner.inclusive
            && !function.prints_or_asserts(&inner.body)
            && !inner.body.iter().any(|stmt| stmt.jumps(&mut |_| true))
        {
            hoist(function, inner, out);
        }
        out.push(stmt);
    });
}

fn hoist(function: &mut Function, inner: &mut For, out: &mut Block) {
    let loads = take_invariant_loads(function, inner);
    if loads.is_empty() {
        return;
    }
    inner.start = function.simplify("first", inner.start.clone(), out);
    inner.end = function.simplify("past", inner.end.clone(), out);
    let runs = inner.start.clone().op(Op::Lt, inner.end.clone());
    for (var, value) in loads {
        let unused = Expr::zero(&value.ty, value.span);
        out.push(Stmt::Let(var, Some(runs.clone().select(value, unused))));
    }
}

/// Removes their `let`s from the body.
fn take_invariant_loads(function: &Function, inner: &mut For) -> Vec<(VarId, Expr)> {
    let mut effects = Effects::of(&inner.body);
    let mut loads = Vec::new();
    inner.body.retain(|stmt| {
        let Stmt::Let(var, Some(value)) = stmt else {
            return true;
        };
        let own = Effects::of(std::slice::from_ref(stmt));
        let varies = effects.disturbs(value)
            || own.used.contains(&inner.var)
            || !own.used.is_disjoint(&effects.declared)
            || effects.assigned.contains(var);
        let is_fixed_load = !own.loaded.is_empty()
            && own
                .loaded
                .iter()
                .all(|&array| !function.arrays[array].mutable);
        if varies || !is_fixed_load || !value.ty.is_number() {
            return true;
        }
        loads.push((*var, value.clone()));
        effects.declared.remove(var);
        false
    });
    loads
}
