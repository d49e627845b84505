//! What a proof of ownership leaves to check: that leading dimensions suffice, and that indices do not overflow.

use super::owned::Proof;
use super::poly::Poly;
use super::values::Values;
use super::writes::{Form, Forms, touches};
use super::{Planner, Requirement};
use crate::serial::{
    ArrayId, Block, Cause, Expr, ExprKind, For, Op, SiteId, Stmt, visit, visit_accesses_mut,
};
use proc_macro2::Span;
use std::collections::HashMap;

/// How many `let`s are followed from one index.
const MAX_LETS: usize = 64;

impl Planner<'_> {
    /// Each check goes where it is earliest: to rustc, to the launcher (`host`), or else to the `device`.
    pub(super) fn check_strides(
        &mut self,
        top: &For,
        values: &Values,
        (array, proof): (ArrayId, &Proof),
        host: &mut Block,
        device: &mut Block,
    ) {
        let name = self.function.arrays[array].name.clone();
        let at = touches(&top.body, array)
            .first()
            .map_or(top.span, |touch| touch.span);
        for span in &proof.spans {
            let constant = |atom| {
                if let ExprKind::Constant(constant) = values.expr(atom).kind {
                    Some(constant)
                } else {
                    None
                }
            };
            let slack = proof.stride.minus(span);
            let terms = slack.terms().map(|(atoms, coefficient)| {
                Some((
                    coefficient,
                    atoms
                        .iter()
                        .map(|&atom| constant(atom))
                        .collect::<Option<_>>()?,
                ))
            });
            if let Some(terms) = terms.collect() {
                let message = format!(
                    "iterations overlap in `{name}`: with these constants, one reaches the elements of the next"
                );
                self.requirements.push(Requirement {
                    terms,
                    message,
                    span: at,
                });
                continue;
            }
            let site = self.function.site(Cause::Stride, &name, at);
            let side = |poly: &Poly, sign: i128| evaluate(values, poly, sign, site, at);
            let difference = |poly: &Poly| side(poly, 1).op(Op::Sub, side(poly, -1));
            let check = Stmt::Check(
                side(&slack, 1).op(Op::Ge, side(&slack, -1)),
                vec![difference(span), difference(&proof.stride)],
                site,
            );
            // One iteration overlaps with none, and any access to an empty array is a fault of its own.
            let second = top
                .start
                .clone()
                .op(Op::Add, Expr::usize((!proof.owner.is_entry()).into(), at));
            let matters = second.op(Op::Lt, top.end.clone()).op(
                Op::And,
                self.function
                    .length(array, at)
                    .op(Op::Ne, Expr::usize(0, at)),
            );
            let atoms: Vec<Expr> = span
                .atoms()
                .chain(proof.stride.atoms())
                .map(|atom| values.expr(atom))
                .collect();
            let block = if atoms
                .iter()
                .all(|atom| !atom.may_fault() && self.host.obstacle(atom).is_none())
            {
                atoms.iter().for_each(|atom| self.host.prepare(atom, host));
                &mut *host
            } else {
                &mut *device
            };
            block.push(Stmt::If(matters, vec![check], Vec::new()));
        }
    }

    /// Makes the arithmetic in the indices of owned arrays fault on overflow, which would let two iterations meet. A name
    /// for such arithmetic is replaced by it, since its `let` may wrap where the access is not reached.
    pub(super) fn forbid_index_overflow(
        &mut self,
        body: &mut Block,
        values: &Values,
        forms: &Forms,
    ) {
        let mut lets = HashMap::new();
        visit(body, &mut |stmt| {
            if let Stmt::Let(var, Some(value)) = stmt
                && (is_arithmetic(value) || value.as_var().is_some())
                && !(values.effects.assigned.contains(var) || values.effects.disturbs(value))
            {
                lets.insert(*var, value.clone());
            }
        });
        visit_accesses_mut(body, &mut |access| {
            if access.along || !matches!(forms.get(&access.array), Some(Form::Owned(_))) {
                return;
            }
            let (mut site, mut budget, mut pending) = (None, MAX_LETS, vec![&mut *access.index]);
            while let Some(expr) = pending.pop() {
                while let Some(value) = expr
                    .as_var()
                    .and_then(|var| lets.get(&var))
                    .filter(|_| budget > 0)
                {
                    (*expr, budget) = (value.clone(), budget - 1);
                }
                if is_arithmetic(expr)
                    && let ExprKind::Op(op, operands) = &mut expr.kind
                {
                    let name = self.function.arrays[access.array].name.clone();
                    let site = *site.get_or_insert_with(|| {
                        self.function.site(Cause::IndexOverflow, &name, access.span)
                    });
                    expr.kind = ExprKind::Checked(*op, std::mem::take(operands), site);
                    pending.extend(expr.children_mut());
                }
            }
        });
    }
}

fn is_arithmetic(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Op(Op::Add | Op::Sub | Op::Mul, _))
}

/// The sum of the terms that have this sign, without it.
fn evaluate(values: &Values, poly: &Poly, sign: i128, site: SiteId, span: Span) -> Expr {
    let terms = poly
        .terms()
        .filter(|term| term.1.signum() == sign)
        .filter_map(|(atoms, coefficient)| {
            let scale = (coefficient != sign || atoms.is_empty())
                .then(|| Expr::usize(coefficient.abs().min(u64::MAX.into()), span));
            scale
                .into_iter()
                .chain(atoms.iter().map(|&atom| values.expr(atom)))
                .reduce(|a, b| a.checked(Op::Mul, b, site))
        });
    terms
        .reduce(|a, b| a.checked(Op::Add, b, site))
        .unwrap_or(Expr::usize(0, span))
}
