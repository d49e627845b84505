//! `for`, `while`, and the ways out of them.

use super::expr::bare;
use super::stmt::never;
use super::{Lowered, Lowering};
use crate::serial::{Adapter, Block, Cause, Expr, For, Need, Op, Stmt, Ty};
use proc_macro2::Span;
use syn::{Expr as E, Pat};

impl Lowering<'_> {
    pub(super) fn for_loop(&mut self, inner: &syn::ExprForLoop, span: Span) -> Lowered {
        let range = self.range(&inner.expr, span);
        let ty = range
            .as_ref()
            .map_or_else(|_| self.types.foreign(), |range| range.start.ty.clone());
        let (body, var) = self.nested(|this| {
            let var = match &*inner.pat {
                Pat::Ident(name)
                    if name.by_ref.is_none()
                        && name.subpat.is_none()
                        && name.mutability.is_none() =>
                {
                    this.declare(&name.ident, false, ty)
                }
                Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
                    let var = this.declare(&name.ident, false, ty.clone());
                    let copy = this.declare(&name.ident, true, ty);
                    this.out
                        .push(Stmt::Let(copy, Some(this.function.read(var, span))));
                    var
                }
                Pat::Wild(_) => this.function.temporary("round", ty, span),
                other => {
                    return Err(range.as_ref().map_or_else(
                        |failed| *failed,
                        |_| this.errors.on(other, "a loop's variable is a name or `_`"),
                    ));
                }
            };
            this.loop_body(&inner.body).map(|()| var)
        });
        self.out.push(Stmt::For(Box::new(For {
            var: var?,
            body,
            ..range?
        })));
        Ok(Expr::unit(span))
    }

    /// A loop over the range, as yet with no variable and no body.
    fn range(&mut self, range: &E, span: Span) -> Lowered<For> {
        match bare(range) {
            E::Range(syn::ExprRange { start: Some(start), end: Some(end), limits, .. }) => {
                let mut bounds = [self.value(start)?];
                let ty = bounds[0].ty.clone();
                let end = self.after(&mut bounds, |this| this.typed(end, &ty))?;
                self.require(&ty, Need::Integer, "a loop's range", end.span);
                let [start] = bounds;
                Ok(For { inclusive: matches!(limits, syn::RangeLimits::Closed(_)), ..For::plain(0, start, end, Vec::new(), span) })
            }
            E::MethodCall(call) if call.method == "rev" && call.args.is_empty() => {
                let mut range = self.range(&call.receiver, span)?;
                range.adapters.push(Adapter::Rev);
                Ok(range)
            }
            E::MethodCall(call) if call.method == "step_by" && call.args.len() == 1 => {
                let mut range = self.range(&call.receiver, span)?;
                range.start = self.reusable("start", range.start);
                range.end = self.reusable("end", range.end);
                let step = self.typed(&call.args[0], &Ty::USIZE)?;
                let step = self.reusable("step", step);
                let site = self.function.site(Cause::ZeroStep, "", call.method.span());
                self.out.push(Stmt::Check(step.clone().op(Op::Ne, Expr::usize(0, span)), Vec::new(), site));
                range.adapters.push(Adapter::StepBy(step));
                Ok(range)
            }
            _ => Err(self.errors.on(range, "a loop runs over `a..b` or `a..=b`, with `.rev()` or `.step_by(n)` if you like: loop over indices, and index")),
        }
    }

    fn loop_body(&mut self, body: &syn::Block) -> Lowered<()> {
        self.loops += 1;
        let value = self.block(body);
        self.loops -= 1;
        let value = value?;
        self.expect(&value, &Ty::UNIT).map(|()| self.discard(value))
    }

    pub(super) fn while_loop(&mut self, inner: &syn::ExprWhile, span: Span) -> Lowered {
        // Rust allows no `break` or `continue` in the condition.
        let loops = std::mem::take(&mut self.loops);
        let (mut first, condition): (Block, _) = self.nested(|this| this.condition(&inner.cond));
        self.loops = loops;
        let (body, outcome) = self.nested(|this| this.loop_body(&inner.body));
        let mut condition = outcome.and(condition)?;
        if !first.is_empty() {
            first.push(Stmt::If(
                condition.negation(),
                vec![Stmt::Break(span)],
                Vec::new(),
            ));
            condition = Expr::bool(true, span);
        }
        first.extend(body);
        self.out.push(Stmt::While(condition, first));
        Ok(Expr::unit(span))
    }

    pub(super) fn jump(&mut self, jump: Stmt, span: Span) -> Lowered {
        if self.loops == 0 {
            return Err(self
                .errors
                .at(span, "`break` and `continue` belong in the body of a loop"));
        }
        self.out.push(jump);
        Ok(never(span))
    }

    pub(super) fn exit(&mut self, exit: &syn::ExprReturn, span: Span) -> Lowered {
        if self.is_kernel() {
            return Err(self.errors.on(exit, "a kernel cannot `return`: its value is its last expression; to skip an iteration, `continue`"));
        }
        let value = exit
            .expr
            .as_ref()
            .map_or(Ok(Expr::unit(span)), |value| self.expr(value))?;
        self.expect(&value, &self.function.result.clone())?;
        if value.ty != Ty::Never {
            self.out.push(Stmt::Return(value));
        }
        Ok(never(span))
    }
}
