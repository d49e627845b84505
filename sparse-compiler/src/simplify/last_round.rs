//! A loop that only overwrites the same places again and again leaves what its last iteration does.
//!
//! `for k in a..b { out[i] = k; }` becomes `if a < b { let k = b - 1; out[i] = k; }`.

use crate::serial::{Block, Effects, Expr, For, Function, Op, Stmt, rewrite};

pub fn skip_dead_rounds(function: &mut Function, block: &mut Block) {
    rewrite(block, &mut |stmt, out| match stmt {
        Stmt::For(inner) if only_overwrites(function, &inner) => {
            let start = function.simplify("first", inner.start, out);
            let end = function.simplify("past", inner.end, out);
            let last = Stmt::Let(inner.var, Some(end.clone().op_literal(Op::WrappingSub, 1)));
            out.push(Stmt::when(
                start.op(Op::Lt, end),
                [vec![last], inner.body].concat(),
            ));
        }
        other => out.push(other),
    });
}

/// Whether no iteration reads what another writes, and each faults exactly if the last one does.
fn only_overwrites(function: &Function, inner: &For) -> bool {
    let effects = Effects::of(&inner.body);
    let is_plain_value = |value: &Expr| !value.may_fault() && !effects.disturbs(value);
    let overwrites = |stmt: &Stmt| match stmt {
        Stmt::Assign(target, value) => target.as_var().is_some() && is_plain_value(value),
        Stmt::Store(access, value) => {
            let is_fixed = !access.index.reads(inner.var) && !effects.disturbs(&access.index);
            // The store of a position checks its value.
            let takes_any_value = function.arrays[access.array].element == value.ty;
            is_fixed && takes_any_value && is_plain_value(value)
        }
        _ => false,
    };
    inner.counts_up() && !inner.body.is_empty() && inner.body.iter().all(overwrites)
}
