//! Checks an index that adds the variable of a parallel loop to any value from outside it once, before the loop.
//!
//! ```text
//! for j in 1..n { .. x[col[k] * d + j] .. }
//! let first = col[k] * d + 1; check(n - 1 <= x.len() - first); let x_shift = first - 1; for j in 1..n { .. x[j + x_shift] .. }
//! ```
//!
//! The first index is evaluated only if the loop runs, and with all its own checks.

use super::ranges::each_own_access;
use crate::analysis::{Definitions, same_number, stride};
use crate::parallel::{Loop, serialize};
use crate::serial::{Access, Block, Expr, ExprKind, Function, Op, Stmt, Storage};

/// Marks the accesses, and gives the statements that go before the loop.
pub fn hoist(function: &mut Function, inner: &mut Loop) -> Block {
    let body = serialize(&inner.body);
    let definitions = Definitions::of(&body);
    let mut before = Block::new();
    let mut done: Vec<(Access, Expr)> = Vec::new();
    let is_same = |known: &Access, other: &Access| {
        known.array == other.array
            && known.is_wide == other.is_wide
            && same_number(
                &definitions.resolve(&known.index),
                &definitions.resolve(&other.index),
            )
    };
    for access in certain_accesses(function, &body) {
        if !done.iter().any(|(known, _)| is_same(known, &access))
            && let Some(index) = check(function, inner, &access, &definitions, &mut before)
        {
            done.push((access, index));
        }
    }
    each_own_access(&mut inner.body, &mut |access| {
        if let Some((_, index)) = done
            .iter()
            .find(|(known, _)| !access.is_hoisted && is_same(known, access))
        {
            *access.index = index.clone();
            access.is_hoisted = true;
        }
    });
    before
}

/// Those that every iteration makes, up to the first `assert!`, whose own message should win.
fn certain_accesses(function: &Function, body: &[Stmt]) -> Vec<Access> {
    let mut found = Vec::new();
    for stmt in body {
        for expr in stmt.exprs() {
            expr.each_certain(&mut |node| {
                if let ExprKind::Load(access) = &node.kind {
                    found.push(access.clone());
                }
            });
        }
        if let Stmt::Store(access, _) | Stmt::Update(access, ..) = stmt {
            found.push(access.clone());
        }
        if function.prints_or_asserts(std::slice::from_ref(stmt)) {
            break;
        }
    }
    found
}

/// Appends the check of the access for all iterations, and gives its new index.
fn check(
    function: &mut Function,
    inner: &Loop,
    access: &Access,
    definitions: &Definitions,
    before: &mut Block,
) -> Option<Expr> {
    let index = definitions.resolve(&access.index);
    let width = if access.is_wide { 4 } else { 1 };
    if access.is_hoisted
        || function.arrays[access.array].storage == Storage::Scalar
        || stride(&index, inner.var) != Some(width)
    {
        return None;
    }
    let at_start = index.substituted(&|var| (var == inner.var).then(|| inner.start.clone()));
    let at_start = definitions.invariant(&at_start, inner.var)?;

    let span = access.span;
    let name = function.arrays[access.array].name.clone();
    let runs = inner.start.clone().op(Op::Lt, inner.end.clone());
    let at_start = if at_start.may_fault() {
        runs.select(at_start, Expr::usize(0, span))
    } else {
        at_start
    };
    let first = function.simplify(&format!("{name}_first"), at_start, before);
    let len = function.length(access.array, span);
    let first_outside = first.clone().op(Op::Max, len.clone());
    let room = first_outside.clone().op(Op::Sub, first.clone());
    let room = if access.is_wide {
        room.op_literal(Op::Shr, 2)
    } else {
        room
    };
    before.push(Stmt::Check(
        inner.count().op(Op::Le, room),
        vec![first_outside, len],
        access.site,
    ));

    let in_elements = |count: Expr| {
        if access.is_wide {
            count.op_literal(Op::WrappingMul, 4)
        } else {
            count
        }
    };
    let shift = if inner.start.is_zero() {
        first
    } else {
        first.op(Op::WrappingSub, in_elements(inner.start.clone()))
    };
    let shift = match shift.as_var() {
        Some(_) => shift,
        None => function.bind(&format!("{name}_shift"), shift, before),
    };
    Some(in_elements(function.read(inner.var, span)).op(Op::WrappingAdd, shift))
}
