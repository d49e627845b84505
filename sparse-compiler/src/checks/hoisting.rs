//! Moves a load that is the same in all rounds out of a serial loop, if nothing can write its array.
//!
//! `for c in 0..n { let j = col[k]; .. }` becomes `let j = if 0 < n { col[k] } else { 0 }; for c in 0..n { .. }`. LLVM cannot do
//! that for the CPU's code, since it must take any store for one that may change `col`.

use crate::serial::{Block, Effects, Expr, For, Function, Op, Stmt, rewrite};

pub fn hoist_invariant_loads(function: &Function, block: &mut Block) {
    rewrite(block, &mut |mut stmt, out| {
        if let Stmt::For(inner) = &mut stmt
            && !inner.inclusive
            && inner.start.is_simple()
            && inner.end.is_simple()
            && !function.prints_or_asserts(&inner.body)
            && !inner.body.iter().any(|stmt| stmt.jumps(&mut |_| true))
        {
            hoist(function, inner, out);
        }
        out.push(stmt);
    });
}

fn hoist(function: &Function, inner: &mut For, out: &mut Block) {
    let mut effects = Effects::of(&inner.body);
    let runs = inner.start.clone().op(Op::Lt, inner.end.clone());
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
        let guarded = runs
            .clone()
            .select(value.clone(), Expr::zero(&value.ty, value.span));
        out.push(Stmt::Let(*var, Some(guarded)));
        effects.declared.remove(var);
        false
    });
}
