//! The ranges of top-level loops, which the host must know to launch them.

use super::Planner;
use crate::errors::Failed;
use crate::serial::{
    Adapter, Block, Cause, Expr, ExprKind, For, Function, Op, Param, Stmt, Ty, VarId,
};
use proc_macro2::Span;
use std::collections::{BTreeMap, BTreeSet};

/// The variables that the host can compute.
pub struct Host {
    /// With the value, as long as the host has not computed it.
    known: BTreeMap<VarId, Option<Expr>>,
}

impl Host {
    pub fn new(function: &Function) -> Self {
        let values = function.params.iter().filter_map(|param| {
            if let Param::Value(var) = param {
                Some((*var, None))
            } else {
                None
            }
        });
        Self {
            known: values.collect(),
        }
    }

    pub fn learn(&mut self, function: &Function, var: VarId, value: &Expr) {
        if !function.vars[var].assigned && self.obstacle(value).is_none() {
            self.known.insert(var, Some(value.clone()));
        }
    }

    /// A part of the expression that only the device knows.
    pub fn obstacle(&self, expr: &Expr) -> Option<Span> {
        let mut found = None;
        expr.each(&mut |node| {
            if !node.arrays().is_empty()
                || node
                    .as_var()
                    .is_some_and(|var| !self.known.contains_key(&var))
            {
                found = Some(node.span);
            }
        });
        found
    }

    /// Appends the `let`s that the expression needs and that the host has not run yet.
    pub fn prepare(&mut self, expr: &Expr, block: &mut Block) {
        let (mut pending, mut needed) = (vec![expr.clone()], BTreeMap::new());
        while let Some(expr) = pending.pop() {
            expr.each(&mut |node| {
                if let Some(var) = node.as_var()
                    && let Some(value) = self.known.get_mut(&var).and_then(Option::take)
                {
                    pending.push(value.clone());
                    needed.insert(var, value);
                }
            });
        }
        block.extend(
            needed
                .into_iter()
                .map(|(var, value)| Stmt::Let(var, Some(value))),
        );
    }
}

/// Makes the integer arithmetic in the bounds of top-level loops, and in the `let`s behind them, fault on overflow.
pub fn forbid_overflow(function: &mut Function, body: &mut Block) {
    let mut wanted = BTreeSet::new();
    for stmt in body.iter_mut().rev() {
        match stmt {
            Stmt::For(top) => [&mut top.start, &mut top.end]
                .into_iter()
                .for_each(|bound| check(function, bound, &mut wanted)),
            Stmt::Let(var, Some(value)) if wanted.contains(var) => {
                check(function, value, &mut wanted)
            }
            _ => {}
        }
    }
}

fn check(function: &mut Function, expr: &mut Expr, wanted: &mut BTreeSet<VarId>) {
    let operands: &mut [Expr] = match &mut expr.kind {
        ExprKind::Var(var) => {
            wanted.insert(*var);
            &mut []
        }
        ExprKind::Op(Op::Add | Op::Sub | Op::Mul | Op::Min | Op::Max, operands)
        | ExprKind::Checked(_, operands, _) => operands,
        ExprKind::Op(Op::Shl | Op::Shr, operands) => &mut operands[..1],
        ExprKind::Select(parts) => &mut parts[1..],
        ExprKind::Cast(value) if value.ty.range().is_some() => std::slice::from_mut(value),
        _ => &mut [],
    };
    operands
        .iter_mut()
        .for_each(|operand| check(function, operand, wanted));
    if let ExprKind::Op(op @ (Op::Add | Op::Sub | Op::Mul), operands) = &mut expr.kind {
        expr.kind = ExprKind::Checked(
            *op,
            std::mem::take(operands),
            function.site(Cause::BoundOverflow, "", expr.span),
        );
    }
}

impl Planner<'_> {
    /// Refuses a loop that has no plain range, and ends an inclusive range of `usize` one later.
    pub(super) fn check_range(&mut self, top: &mut For) -> Result<(), Failed> {
        if let Some(span) = top.exit() {
            return Err(self.errors.at(span, "a parallel loop cannot be left early: skip iterations with `continue`, or find the first index with `min`"));
        }
        if let Some(adapter) = top.adapters.first() {
            let instead = if let Adapter::Rev = adapter {
                "its iterations have no order"
            } else {
                "count the steps, and multiply"
            };
            return Err(self.errors.at(
                top.start.span,
                format!("a parallel loop runs over a plain range `a..b`: {instead}"),
            ));
        }
        if let Some(span) = self
            .host
            .obstacle(&top.start)
            .or(self.host.obstacle(&top.end))
        {
            let message = "the bounds of a parallel loop are built from lengths, by-value parameters and constants, and this is known only on \
                           the device: loop up to a length, and skip the rest with `if`";
            return Err(self.errors.at(span, message));
        }
        if top.inclusive && top.end.ty == Ty::USIZE {
            (top.end, top.inclusive) = (self.successor(top.end.clone()), false);
        }
        Ok(())
    }

    fn successor(&mut self, last: Expr) -> Expr {
        let (one, site) = (
            Expr::usize(1, last.span),
            self.function.site(Cause::BoundOverflow, "", last.span),
        );
        last.checked(Op::Add, one, site)
    }

    /// Makes the loop count in `usize` between simple bounds. Gives the statements that compute them.
    pub(super) fn count_in_usize(&mut self, top: &mut For) -> Block {
        let (mut lets, span) = (Vec::new(), top.span);
        top.start = self
            .function
            .simplify("first", top.start.clone(), &mut lets);
        top.end = self.function.simplify("past", top.end.clone(), &mut lets);
        if top.end.ty != Ty::USIZE {
            let (first, last) = (top.start.clone(), top.end.clone());
            let distance = last
                .clone()
                .cast(Ty::USIZE)
                .op(Op::Sub, first.clone().cast(Ty::USIZE));
            let (test, count) = if top.inclusive {
                (Op::Le, self.successor(distance))
            } else {
                (Op::Lt, distance)
            };
            top.end = self.function.bind(
                "rounds",
                first
                    .clone()
                    .op(test, last)
                    .select(count, Expr::usize(0, span)),
                &mut lets,
            );
            let round = self.function.temporary("round", Ty::USIZE, span);
            let step = self.function.read(round, span).cast(first.ty.clone());
            top.body
                .insert(0, Stmt::Let(top.var, Some(first.op(Op::Add, step))));
            (top.var, top.start, top.inclusive) = (round, Expr::usize(0, span), false);
        }
        lets
    }
}
