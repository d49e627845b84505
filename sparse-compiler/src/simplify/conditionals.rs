//! One form for each conditional assignment.
//!
//! | written | becomes |
//! |---|---|
//! | `best = if c { x } else { best }` | `if c { best = x }` |
//! | `let v; if c { v = a } else { v = s } s = v` | `if c { s = a }` |
//! | `if x > top { top = x }`, for integers | `top = top.max(x)` |
//! | `found = c \|\| found` | `found = c \| found` |
//! | `found = found \|\| c`, where `c` can fault | `if !found && c { found = true }` |

use crate::analysis::{Definitions, identical};
use crate::serial::{
    Block, Effects, Expr, ExprKind, Op, Stmt, VarId, rewrite, visit_exprs, visit_mut,
};
use std::collections::BTreeMap;

pub fn normalize(block: &mut Block) {
    assign_in_branches(block);
    let definitions = Definitions::of(block);
    visit_mut(block, &mut |stmt| {
        if let Some(simpler) = from_select(stmt).or_else(|| from_short_circuit(stmt)) {
            *stmt = simpler;
        }
        if let Some(simpler) = to_extreme(stmt, &definitions) {
            *stmt = simpler;
        }
    });
}

/// Where an `if` only computes the next value of a variable that it reads, has its branches assign to that variable.
fn assign_in_branches(block: &mut Block) {
    let mut reads: BTreeMap<VarId, usize> = BTreeMap::new();
    visit_exprs(block, &mut |expr| {
        expr.as_var()
            .into_iter()
            .for_each(|var| *reads.entry(var).or_default() += 1);
    });
    rewrite(block, &mut |stmt, earlier| {
        if let Stmt::Assign(target, value) = &stmt
            && let (Some(var), Some(result)) = (target.as_var(), value.as_var())
            && let [.., Stmt::Let(declared, None), branches @ Stmt::If(..)] = &earlier[..]
            && *declared == result
            && Effects::of(std::slice::from_ref(branches))
                .used
                .contains(&var)
        {
            let mut direct = vec![branches.clone()];
            if redirect(&mut direct, result, target).is_some_and(|ends| reads[&result] == ends + 1)
            {
                earlier.truncate(earlier.len() - 2);
                return earlier.extend(direct);
            }
        }
        earlier.push(stmt);
    });
}

/// If every way through the block ends by assigning to `result`, has it assign to `target`. Gives the number of such ends.
fn redirect(block: &mut Block, result: VarId, target: &Expr) -> Option<usize> {
    match block.last_mut()? {
        Stmt::If(_, then, otherwise) => {
            Some(redirect(then, result, target)? + redirect(otherwise, result, target)?)
        }
        Stmt::Assign(own, value) if own.as_var() == Some(result) => {
            *own = target.clone();
            if identical(value, target) {
                block.pop();
            }
            Some(1)
        }
        _ => None,
    }
}

fn from_select(stmt: &Stmt) -> Option<Stmt> {
    let Stmt::Assign(target, value) = stmt else {
        return None;
    };
    let ExprKind::Select(parts) = &value.kind else {
        return None;
    };
    let [condition, then, otherwise] = (**parts).clone();
    let assign = |value: Expr| vec![Stmt::Assign(target.clone(), value)];
    let var = target.as_var()?;
    if otherwise.as_var() == Some(var) {
        Some(Stmt::when(condition, assign(then)))
    } else if then.as_var() == Some(var) {
        Some(Stmt::when(condition.opposite(), assign(otherwise)))
    } else if then.reads(var) || otherwise.reads(var) {
        Some(Stmt::If(condition, assign(then), assign(otherwise)))
    } else {
        None
    }
}

fn from_short_circuit(stmt: &Stmt) -> Option<Stmt> {
    let Stmt::Assign(flag, value) = stmt else {
        return None;
    };
    let ExprKind::Op(op @ (Op::And | Op::Or), both) = &value.kind else {
        return None;
    };
    if !value.reads(flag.as_var()?) {
        return None;
    }
    let (left, right) = (both[0].clone(), both[1].clone());
    let is_or = *op == Op::Or;
    if !right.may_fault() {
        let eager = if is_or { Op::BitOr } else { Op::BitAnd };
        return Some(Stmt::Assign(flag.clone(), left.op(eager, right)));
    }
    if !identical(&left, flag) {
        return None;
    }
    let changes = if is_or {
        left.opposite().op(Op::And, right)
    } else {
        left.op(Op::And, right.opposite())
    };
    let set = Stmt::Assign(flag.clone(), Expr::bool(is_or, flag.span));
    Some(Stmt::when(changes, vec![set]))
}

/// Floats are left out, since `max` passes over a NaN that the comparison keeps.
fn to_extreme(stmt: &Stmt, definitions: &Definitions) -> Option<Stmt> {
    let Stmt::If(condition, then, otherwise) = stmt else {
        return None;
    };
    let ([assignment], []) = (&then[..], &otherwise[..]) else {
        return None;
    };
    let ExprKind::Op(comparison, both) = &condition.kind else {
        return None;
    };
    let (greater, less) = match comparison {
        Op::Gt | Op::Ge => (&both[0], &both[1]),
        Op::Lt | Op::Le => (&both[1], &both[0]),
        _ => return None,
    };
    let (Stmt::Assign(_, value) | Stmt::Store(_, value)) = assignment else {
        return None;
    };
    value.ty.range()?;
    let (op, old) = if definitions.same(value, greater) {
        (Op::Max, less)
    } else if definitions.same(value, less) {
        (Op::Min, greater)
    } else {
        return None;
    };
    match (assignment, &old.kind) {
        (Stmt::Assign(target, _), _) if identical(target, old) => {
            Some(Stmt::fold(target, op, value.clone()))
        }
        (Stmt::Store(access, _), ExprKind::Load(read))
            if read.array == access.array && definitions.same(&read.index, &access.index) =>
        {
            Some(Stmt::Update(read.clone(), op, value.clone()))
        }
        _ => None,
    }
}
