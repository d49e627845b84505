//! Checks an index that runs along with a loop once, before the loop.

use crate::serial::{
    Access, ArrayId, Block, Cause, Expr, ExprKind, For, Function, Op, SiteId, Stmt, VarId,
};
use std::collections::BTreeMap;

/// For each array that every iteration is sure to index by its variable plus a literal: the largest literal, and its check.
type Reach = BTreeMap<ArrayId, (i128, SiteId)>;

/// Marks such accesses in the loop, whose bounds are simple, and gives the checks that stand for theirs.
pub fn hoist(function: &Function, inner: &mut For) -> Block {
    let reach = certain(function, &inner.body, inner.var, &mut true);
    mark(&mut inner.body, inner.var, &reach);
    let (start, end, span) = (&inner.start, &inner.end, inner.span);
    let check = |(array, (shift, site)): (ArrayId, (i128, SiteId))| {
        let (len, by) = (function.length(array, span), Expr::usize(shift, span));
        let (fits, first) = match shift {
            0 => (end.clone().op(Op::Le, len.clone()), start.clone()),
            _ => {
                let room = len.clone().op(Op::Max, by.clone()).op(Op::Sub, by.clone());
                (end.clone().op(Op::Le, room), start.clone().op(Op::Add, by))
            }
        };
        let outside = if matches!(first.kind, ExprKind::Int(0)) {
            len.clone()
        } else {
            first.op(Op::Max, len.clone())
        };
        let is_empty = start.clone().op(Op::Ge, end.clone());
        Stmt::Check(
            if matches!(start.kind, ExprKind::Int(0)) {
                fits
            } else {
                fits.op(Op::Or, is_empty)
            },
            vec![outside, len],
            site,
        )
    };
    reach
        .into_iter()
        .filter(|&(array, (shift, _))| {
            shift != 0 || !matches!(end.kind, ExprKind::Len(own) if own == array)
        })
        .map(check)
        .collect()
}

/// The literal that the index adds to `var`, if it has that form.
pub fn shift(access: &Access, var: VarId) -> Option<i128> {
    let sum = |own: &Expr, other: &Expr| match other.kind {
        ExprKind::Int(shift) if own.as_var() == Some(var) => Some(shift),
        _ => None,
    };
    match &access.index.kind {
        ExprKind::Var(own) if *own == var => Some(0),
        ExprKind::Op(Op::Add, both) => sum(&both[0], &both[1]).or(sum(&both[1], &both[0])),
        _ => None,
    }
}

/// `reached` turns false at a `continue`, and at an `assert!`, whose own message should win.
fn certain(function: &Function, block: &[Stmt], var: VarId, reached: &mut bool) -> Reach {
    let mut reach = Reach::new();
    for stmt in block {
        if !*reached {
            break;
        }
        let mut accesses = Vec::new();
        stmt.exprs()
            .into_iter()
            .for_each(|expr| certain_loads(expr, &mut accesses));
        let mut found = Vec::new();
        match stmt {
            Stmt::Store(access, _) | Stmt::Update(access, ..) => accesses.push(access),
            Stmt::If(_, then, otherwise) => {
                let mut other = true;
                let (then, otherwise) = (
                    certain(function, then, var, reached),
                    certain(function, otherwise, var, &mut other),
                );
                found
                    .extend(then.into_iter().filter_map(|(array, own)| {
                        Some((array, own.min(*otherwise.get(&array)?)))
                    }));
                *reached &= other;
            }
            Stmt::Continue | Stmt::Break(_) => *reached = false,
            Stmt::Check(.., site) => *reached = function.sites[*site].cause != Cause::Assertion,
            _ => {}
        }
        found.extend(
            accesses
                .into_iter()
                .filter_map(|access| Some((access.array, (shift(access, var)?, access.site)))),
        );
        for (array, new) in found {
            reach
                .entry(array)
                .and_modify(|known| *known = if new.0 > known.0 { new } else { *known })
                .or_insert(new);
        }
    }
    reach
}

fn certain_loads<'e>(expr: &'e Expr, found: &mut Vec<&'e Access>) {
    expr.children()
        .into_iter()
        .take(expr.certain_operands())
        .for_each(|child| certain_loads(child, found));
    if let ExprKind::Load(access) = &expr.kind {
        found.push(access);
    }
}

/// Not in inner loops, since the mark also says that an element is wanted only once.
fn mark(block: &mut Block, var: VarId, reach: &Reach) {
    for stmt in block {
        stmt.own_accesses(&mut |access| {
            access.along |= shift(access, var)
                .zip(reach.get(&access.array))
                .is_some_and(|(shift, checked)| shift <= checked.0);
        });
        if let Stmt::If(_, then, otherwise) = stmt {
            mark(then, var, reach);
            mark(otherwise, var, reach);
        }
    }
}
