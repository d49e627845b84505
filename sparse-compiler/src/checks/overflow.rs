//! Makes plain `+`, `-` and `*` fault on overflow where a wrapped value would break a proof or make a loop endless.
//!
//! The check stays under the guards of what it serves. In `let left = i - 1; if i > 0 { y[left] = 0; }` the `let` still
//! wraps, and the index becomes a checked `i - 1` of its own.

use crate::analysis::{arithmetic, index_operands, index_variables};
use crate::serial::{
    ArrayId, Block, Cause, Effects, Expr, ExprKind, Function, Op, SiteId, Stmt, VarId, visit,
    visit_accesses_mut, visit_mut,
};
use proc_macro2::Span;
use std::collections::{BTreeSet, HashMap};

/// How many names are replaced by their values in one expression. Further ones are checked at their `let`.
const MOST_NAMES: usize = 64;

struct Checking<'a> {
    function: &'a mut Function,
    cause: Cause,
    subject: String,
    /// The names whose values can be computed again wherever they are used.
    repeatable: HashMap<VarId, Expr>,
    /// The other variables that checked values are made of.
    reached: BTreeSet<VarId>,
}

/// For a loop's body in which iterations own elements of `array`.
pub fn forbid_overflow_in_indices(function: &mut Function, body: &mut Block, array: ArrayId) {
    let subject = function.arrays[array].name.clone();
    let exact = index_variables(body, array);
    let mut checking = Checking::new(function, body, Cause::IndexOverflow, subject);
    visit_accesses_mut(body, &mut |access| {
        if access.array == array {
            checking.whole(&mut access.index, access.span);
        }
    });
    let mut done = BTreeSet::new();
    while let Some(&var) = checking
        .reached
        .intersection(&exact)
        .find(|var| !done.contains(*var))
    {
        done.insert(var);
        visit_mut(body, &mut |stmt| {
            let values = match stmt {
                Stmt::Let(own, Some(value)) if *own == var => vec![value],
                Stmt::Assign(target, value) if target.as_var() == Some(var) => vec![value],
                Stmt::For(inner) if inner.var == var => vec![&mut inner.start, &mut inner.end],
                _ => Vec::new(),
            };
            for value in values {
                checking.whole(value, value.span);
            }
        });
    }
}

/// For the loops that stand in no other `for`, such as `for i in 0..p.len() - 1` for an empty `p`.
pub fn forbid_overflow_in_bounds(function: &mut Function, body: &mut Block) {
    fn check(checking: &mut Checking<'_>, block: &mut Block) {
        for stmt in block {
            match stmt {
                Stmt::For(inner) if inner.exit().is_none() => {
                    for bound in [&mut inner.start, &mut inner.end] {
                        checking.whole(bound, bound.span);
                    }
                }
                Stmt::For(_) => {}
                other => other
                    .blocks_mut()
                    .into_iter()
                    .for_each(|inner| check(checking, inner)),
            }
        }
    }
    check(
        &mut Checking::new(function, body, Cause::BoundOverflow, String::new()),
        body,
    );
}

impl<'a> Checking<'a> {
    fn new(function: &'a mut Function, body: &[Stmt], cause: Cause, subject: String) -> Self {
        let effects = Effects::of(body);
        let mut repeatable = HashMap::new();
        visit(body, &mut |stmt| {
            if let Stmt::Let(var, Some(value)) = stmt
                && !effects.assigned.contains(var)
                && !effects.disturbs(value)
                && has_unchecked(value, &repeatable)
            {
                repeatable.insert(*var, value.clone());
            }
        });
        Self {
            function,
            cause,
            subject,
            repeatable,
            reached: BTreeSet::new(),
        }
    }

    fn whole(&mut self, expr: &mut Expr, span: Span) {
        self.part(expr, span, &mut None, &mut { MOST_NAMES });
    }

    fn part(
        &mut self,
        expr: &mut Expr,
        span: Span,
        site: &mut Option<SiteId>,
        names_left: &mut usize,
    ) {
        while let Some(value) = expr
            .as_var()
            .and_then(|var| self.repeatable.get(&var))
            .filter(|_| *names_left > 0)
        {
            *expr = value.clone();
            *names_left -= 1;
        }
        self.reached.extend(expr.as_var());
        let operands = self.operands(expr);
        for operand in expr.children_mut().drain(operands) {
            self.part(operand, span, site, names_left);
        }
        if arithmetic(expr).is_some()
            && let ExprKind::Op(op, operands) = &mut expr.kind
        {
            let site =
                *site.get_or_insert_with(|| self.function.site(self.cause, &self.subject, span));
            expr.kind = ExprKind::Checked(*op, std::mem::take(operands), site);
        }
    }

    /// A bound is also followed through `/`, `>>` and `if`, which no proof looks into. A `min` keeps a wrapped value from
    /// making the loop endless.
    fn operands(&self, expr: &Expr) -> std::ops::Range<usize> {
        match (&expr.kind, self.cause) {
            (
                ExprKind::Op(Op::WrappingAdd | Op::WrappingSub | Op::Min, _),
                Cause::BoundOverflow,
            ) => 0..0,
            (
                ExprKind::Checked(Op::Div, ..) | ExprKind::Op(Op::Shl | Op::Shr, _),
                Cause::BoundOverflow,
            ) => 0..1,
            (ExprKind::Select(_), Cause::BoundOverflow) => 1..3,
            _ => index_operands(expr),
        }
    }
}

/// Whether the value has plain arithmetic in it, directly or through one of these names.
fn has_unchecked(value: &Expr, names: &HashMap<VarId, Expr>) -> bool {
    let is_plain = arithmetic(value).is_some() && matches!(value.kind, ExprKind::Op(..));
    let is_load = matches!(value.kind, ExprKind::Load(_));
    is_plain
        || value.as_var().is_some_and(|var| names.contains_key(&var))
        || (!is_load
            && value
                .children()
                .into_iter()
                .any(|operand| has_unchecked(operand, names)))
}
