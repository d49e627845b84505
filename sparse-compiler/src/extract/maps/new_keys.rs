//! Replaces a count of the keys that turn out to be new by the map's length, so that the filling no longer asks the map.
//!
//! ```text
//! for k in row { if set.insert(col[k]) { nnz += 1; } }    becomes    for k in row { set.insert(col[k]); }
//!                                                                    nnz += set.len();
//! ```
//!
//! An increment that stands in the same block as the push of a key runs exactly as often. The ways to write one are brought to
//! that form first.

use super::phases::says_is_new;
use crate::analysis::identical;
use crate::serial::{
    Block, Effects, Expr, ExprKind, Function, ListOp, Op, Stmt, VarId, rewrite, visit_mut,
};
use std::slice::from_ref;

/// `None` if the block, or a branch of it, declares no map that is filled so.
pub fn count_by_length(function: &Function, block: &[Stmt]) -> Option<Block> {
    let mut lists = block.iter().filter_map(|stmt| match stmt {
        Stmt::Let(var, _) if function.vars[*var].ty.is_list() => Some(*var),
        _ => None,
    });
    // A map's first list holds its keys.
    if let Some(keys) = lists.next() {
        return in_own_block(function, block, keys);
    }
    let mut block = block.to_vec();
    let guards = block.iter_mut().filter(|stmt| matches!(stmt, Stmt::If(..)));
    let (branch, counted) = guards
        .flat_map(Stmt::blocks_mut)
        .find_map(|branch| count_by_length(function, branch).map(|counted| (branch, counted)))?;
    *branch = counted;
    Some(block)
}

fn in_own_block(function: &Function, block: &[Stmt], keys: VarId) -> Option<Block> {
    let mut block = block.to_vec();
    join_increments_to_pushes(function, &mut block, keys);
    let adds_keys = |stmt: &Stmt| Effects::of(from_ref(stmt)).assigned.contains(&keys);
    let first = block.iter().position(adds_keys)?;
    let last = block.iter().rposition(adds_keys)?;
    let mut filling = block[first..=last].to_vec();
    let mut increments = take_increments(&mut filling, keys)?;

    if !can_run_after(&increments, &filling) {
        return None;
    }

    let span = function.vars[keys].span;
    let length = ListOp::Len.of(vec![function.read(keys, span)]);
    for amount in increments.iter_mut().filter_map(literal_addend) {
        let times = length.clone().cast(amount.ty.clone());
        *amount = times.op(Op::WrappingMul, amount.clone());
    }
    // An increment of an element checks its index only if it runs.
    let counts = Stmt::when(length.op_literal(Op::Gt, 0), increments);
    Some([&block[..first], &filling, &[counts], &block[last + 1..]].concat())
}

/// Whether the increments give the same if all run at once after the filling. Neither may touch what the other changes, no
/// increment may move the element of another, and the filling must run to its end.
fn can_run_after(increments: &[Stmt], filling: &[Stmt]) -> bool {
    let (moved, kept) = (Effects::of(increments), Effects::of(filling));
    let shares_no_variable = moved.assigned.is_disjoint(&kept.used)
        && moved.used.is_disjoint(&kept.declared)
        && moved.used.is_disjoint(&kept.assigned);
    let shares_no_array = moved.stored.is_disjoint(&kept.loaded)
        && moved.stored.is_disjoint(&kept.stored)
        && moved.loaded.is_disjoint(&kept.stored);
    let index_reads_a_count = |stmt: &Stmt| match stmt {
        Stmt::Update(at, ..) => moved.assigned.iter().any(|&var| at.index.reads(var)),
        _ => false,
    };
    let elements_stay =
        moved.loaded.is_disjoint(&moved.stored) && !increments.iter().any(index_reads_a_count);
    let may_be_left = filling.iter().any(|stmt| stmt.jumps(&mut |_| true));
    shares_no_variable && shares_no_array && elements_stay && !may_be_left
}

/// The literal that the statement adds to a variable or an element, if it does nothing else.
fn literal_addend(stmt: &mut Stmt) -> Option<&mut Expr> {
    addend_of(stmt).filter(|addend| matches!(addend.kind, ExprKind::Int(_)))
}

/// The same for any integer.
fn addend_of(stmt: &mut Stmt) -> Option<&mut Expr> {
    let addend = match stmt {
        Stmt::Update(_, op, addend) if op.plain() == Op::Add => addend,
        Stmt::Assign(target, sum) if target.as_var().is_some() => match &mut sum.kind {
            ExprKind::Op(op, terms) if op.plain() == Op::Add && identical(&terms[0], target) => {
                &mut terms[1]
            }
            _ => return None,
        },
        _ => return None,
    };
    addend.ty.range().is_some().then_some(addend)
}

fn join_increments_to_pushes(function: &Function, block: &mut Block, keys: VarId) {
    let flag_of = |condition: &Expr| {
        let flag = condition.as_var()?;
        (!function.vars[flag].assigned).then_some(flag)
    };
    rewrite(block, &mut |mut stmt, out| {
        // `count += is_new as usize` is `if is_new { count += 1 }`.
        if let Some(addend) = addend_of(&mut stmt)
            && let ExprKind::Cast(flag) = addend.kind.clone()
            && let Some(Stmt::If(earlier, then, _)) = out.last()
            && identical(earlier, &flag)
            && then.iter().any(|stmt| pushes(stmt, keys))
        {
            *addend = Expr::usize(1, addend.span).literal_or_cast(&addend.ty);
            stmt = Stmt::when(*flag, vec![stmt]);
        }
        // `if !set.contains(&key) { set.insert(key); .. }` need not search again.
        if let Stmt::If(condition, then, _) = &mut stmt
            && says_is_new(condition) == Some(true)
            && let [
                Stmt::Let(flag, Some(again)),
                Stmt::If(test, push, _),
                rest @ ..,
            ] = &then[..]
            && identical(condition, again)
            && flag_of(test) == Some(*flag)
            && !Effects::of(&[push, rest].concat()).used.contains(flag)
        {
            *then = [push, rest].concat();
        }
        match (out.last_mut(), stmt) {
            (Some(Stmt::If(earlier, first, skipped)), Stmt::If(later, then, otherwise))
                if flag_of(earlier).is_some() && identical(earlier, &later) =>
            {
                first.extend(then);
                skipped.extend(otherwise);
            }
            (_, stmt) => out.push(stmt),
        }
    });
}

/// Removes the increments beside the pushes of keys, and gives them if every push has the same.
fn take_increments(filling: &mut Block, keys: VarId) -> Option<Block> {
    let mut of_each_push = Vec::new();
    let mut each_push_is_alone = !filling.iter().any(|stmt| pushes(stmt, keys));
    visit_mut(filling, &mut |stmt| {
        for block in stmt.blocks_mut() {
            let count = block.iter().filter(|stmt| pushes(stmt, keys)).count();
            if count > 0 {
                each_push_is_alone &=
                    count == 1 && !block.iter().any(|stmt| stmt.jumps(&mut |_| true));
                let increments = block.extract_if(.., |stmt| literal_addend(stmt).is_some());
                of_each_push.push(Block::from_iter(increments));
            }
        }
    });
    let first = of_each_push.pop().filter(|first| !first.is_empty())?;
    let is_like_first = |other: &Block| {
        other.len() == first.len() && other.iter().zip(&first).all(|(a, b)| are_alike(a, b))
    };
    (each_push_is_alone && of_each_push.iter().all(is_like_first)).then_some(first)
}

/// This takes `clear` for a push too, but a map that is cleared stays with one thread in any case.
fn pushes(stmt: &Stmt, keys: VarId) -> bool {
    matches!(stmt, Stmt::Assign(target, _) if target.as_var() == Some(keys))
}

fn are_alike(one: &Stmt, other: &Stmt) -> bool {
    match (one, other) {
        (Stmt::Assign(_, one), Stmt::Assign(_, other)) => identical(one, other),
        (Stmt::Update(at, _, amount), Stmt::Update(other_at, _, other)) => {
            at.array == other_at.array
                && identical(&at.index, &other_at.index)
                && identical(amount, other)
        }
        _ => false,
    }
}
