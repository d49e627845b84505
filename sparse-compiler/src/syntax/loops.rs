//! `for`, `while` and `loop`.

use super::expr::bare;
use super::jump::Construct;
use super::{Lowered, Lowering, text};
use crate::serial::{Adapter, Cause, Expr, For, Mark, Need, Op, Source, Stmt, Ty};
use proc_macro2::Span;
use syn::{Expr as E, Pat};

/// What the attribute asks of a loop, if it is a mark.
pub fn mark(attr: &syn::Attribute) -> Option<Mark> {
    match &attr.meta {
        syn::Meta::Path(path) if path.is_ident("serial") => Some(Mark::Serial),
        syn::Meta::Path(path) if path.is_ident("ordered") => Some(Mark::Ordered),
        _ => None,
    }
}

impl Lowering<'_> {
    fn source(&mut self, inner: &syn::ExprForLoop) -> Lowered<Source> {
        let (marks, others): (Vec<_>, Vec<_>) = inner
            .attrs
            .iter()
            .cloned()
            .partition(|attr| mark(attr).is_some());
        self.no_attributes(&others)?;
        if let Some(second) = marks.get(1) {
            let message = "a loop is marked either `#[serial]` or `#[ordered]`";
            return Err(self.errors.on(second, message));
        }
        Ok(Source {
            header: format!("for {} in {}", text::of(&inner.pat), text::of(&inner.expr)),
            mark: marks.first().and_then(mark),
            // `body` clears this again for the loops that are nested.
            is_outermost: self.is_kernel() && self.frame.inlined.is_none(),
        })
    }

    pub(super) fn for_loop(&mut self, inner: &syn::ExprForLoop) -> Lowered {
        let span = inner.for_token.span;
        let source = self.source(inner)?;
        let range = self.range(&inner.expr, span);
        let ty = range
            .as_ref()
            .map_or_else(|_| self.types.foreign(), |range| range.start.ty.clone());
        let mut var = 0;
        let (body, value) =
            self.repeatable(Construct::Repetition, inner.label.as_ref(), span, |this| {
                var = match &*inner.pat {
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
                this.loop_body(&inner.body)
            })?;
        self.out.push(Stmt::For(Box::new(For {
            var,
            body,
            source,
            ..range?
        })));
        Ok(value)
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
        let value = self.block(body)?;
        self.expect(&value, &Ty::UNIT).map(|()| self.discard(value))
    }

    pub(super) fn while_loop(&mut self, inner: &syn::ExprWhile, span: Span) -> Lowered {
        let mut tested = Expr::bool(true, span);
        let label = inner.label.as_ref();
        let (body, value) = self.repeatable(Construct::Repetition, label, span, |this| {
            let (first, condition) = this.in_condition(|this| this.condition(&inner.cond));
            match &condition {
                Ok(condition) if first.is_empty() => tested = condition.clone(),
                Ok(condition) => {
                    let ends = condition.clone().negation();
                    this.out.extend(first);
                    this.out
                        .push(Stmt::If(ends, vec![Stmt::Break(span)], Vec::new()));
                }
                Err(_) => {}
            }
            this.loop_body(&inner.body).and(condition).map(drop)
        })?;
        self.out.push(Stmt::While(tested, body));
        Ok(value)
    }

    pub(super) fn endless_loop(&mut self, inner: &syn::ExprLoop, span: Span) -> Lowered {
        let label = inner.label.as_ref();
        let (body, value) = self.repeatable(Construct::Loop, label, span, |this| {
            this.loop_body(&inner.body)
        })?;
        self.out.push(Stmt::While(Expr::bool(true, span), body));
        Ok(value)
    }
}
