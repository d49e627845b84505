//! `for`, `while` and `loop`.

use super::arithmetic::{literal, minus, operands, same};
use super::iterator::Iter;
use super::jump::Construct;
use super::pattern::Aliases;
use super::slice::Counter;
use super::{Binding, Lowered, Lowering, text};
use crate::serial::{Block, Expr, For, Mark, Op, Source, Stmt, Ty, VarId};
use proc_macro2::Span;
use syn::Pat;
use syn::ext::IdentExt;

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
        let header = match &self.frame.library {
            Some(call) => call.to_string(),
            None => format!("for {} in {}", text::of(&inner.pat), text::of(&inner.expr)),
        };
        Ok(Source {
            header,
            mark: marks.first().and_then(mark),
            // `body` clears this again for the loops that are nested.
            is_outermost: self.is_kernel() && self.frame.is_annotated(),
        })
    }

    pub(super) fn for_loop(&mut self, inner: &syn::ExprForLoop) -> Lowered {
        let span = inner.for_token.span;
        let source = self.source(inner)?;
        self.last_length = None;
        let iter = self
            .value(&inner.expr)
            .and_then(|value| self.iterate(value));
        let ty = match &iter {
            Ok(iter) => iter.start.ty.clone(),
            Err(_) => self.types.foreign(),
        };
        let var = self.function.temporary("k", ty, span);
        let counters = self.counters.len();
        let iter = iter.map(|iter| self.count_with(iter, var, span));
        let repeated = self.repeatable(Construct::Repetition, inner.label.as_ref(), span, |this| {
            let bound = this.bind_item(&inner.pat, iter.as_ref().map_err(|failed| *failed), var);
            this.loop_body(&inner.body).and(bound)
        });
        self.counters.truncate(counters);
        let (body, value) = repeated?;
        self.push_loop(iter?, var, body, source, span);
        Ok(value)
    }

    /// Notes what the loop counts with. `for j in 0..row.len()` becomes a loop over the row's part of the array, in which
    /// `j` stands for `k - start`, so that `row[j]` is `val[k]` as in a ragged loop.
    fn count_with(&mut self, mut iter: Iter, var: VarId, span: Span) -> Iter {
        if iter.is_inclusive || !self.is_stable(&iter.end) {
            return iter;
        }
        let mut counter = Counter {
            value: self.function.read(var, span),
            end: iter.end.clone(),
        };
        let is_plain =
            iter.item.is_none() && iter.adapters.is_empty() && literal(&iter.start) == Some(0);
        if let Some((end, start)) = operands(&counter.end, Op::Sub)
            && is_plain
            && literal(start).is_none()
            && self
                .last_length
                .as_ref()
                .is_some_and(|len| same(len, &counter.end))
        {
            let start = start.clone();
            counter.value = minus(&counter.value, &start);
            iter.start = start.clone();
            iter.end = end.clone();
            iter = iter.with_item(move |_, counter| Ok(minus(&counter, &start)));
        }
        self.counters.push(counter);
        iter
    }

    /// Binds a loop's pattern to the item of one round. The loop's variable takes the name that stands for it, if one does.
    fn bind_item(&mut self, pattern: &Pat, iter: Lowered<&Iter>, var: VarId) -> Lowered<()> {
        let counter = self.function.read(var, self.function.vars[var].span);
        let item = iter.and_then(|iter| iter.item_at(self, counter));
        let item = item.inspect_err(|_| self.bind_after_mistake(pattern))?;
        if let Pat::Ident(
            name @ syn::PatIdent {
                mutability: None,
                by_ref: None,
                subpat: None,
                ..
            },
        ) = pattern
            && item.as_var().is_none()
            && self
                .counters
                .last()
                .is_some_and(|counter| same(&counter.value, &item))
        {
            self.frame.bind(&name.ident, Binding::Value(item));
            return Ok(());
        }
        let first = self.frame.names.len();
        self.bind_always(pattern, item, Aliases::OfStableValues)?;
        let mut names = self.frame.names[first..].iter();
        let alias = names.find(
            |name| matches!(&name.binding, Binding::Value(value) if value.as_var() == Some(var)),
        );
        if let Some(alias) = alias {
            self.function.vars[var].name = alias.ident.unraw().to_string();
            if self.frame.is_annotated() {
                self.function.own_vars.insert(var);
            }
            self.function.vars[var].span = alias.ident.span();
        } else if iter?.item.is_none() && matches!(pattern, Pat::Wild(_)) {
            self.function.vars[var].name = "round".to_owned();
        }
        Ok(())
    }

    pub(super) fn push_loop(
        &mut self,
        iter: Iter,
        var: VarId,
        body: Block,
        source: Source,
        span: Span,
    ) {
        self.out.push(Stmt::For(Box::new(For {
            inclusive: iter.is_inclusive,
            adapters: iter.adapters,
            source,
            ..For::plain(var, iter.start, iter.end, body, span)
        })));
    }

    fn loop_body(&mut self, body: &syn::Block) -> Lowered<()> {
        let value = self.block(body)?;
        self.expect(&value, &Ty::UNIT).map(|()| self.discard(value))
    }

    pub(super) fn while_loop(&mut self, inner: &syn::ExprWhile, span: Span) -> Lowered {
        let mut tested = Expr::bool(true, span);
        let label = inner.label.as_ref();
        let (body, value) = self.repeatable(Construct::Repetition, label, span, |this| {
            let mut steps = Vec::new();
            let (bindings, outcome) =
                this.apart(|this| this.in_condition(|this| this.steps(&inner.cond, &mut steps)));
            for (number, step) in steps.into_iter().enumerate() {
                if number == 0 && step.statements.is_empty() {
                    tested = step.condition;
                } else {
                    let ends = step.condition.negation();
                    this.out.extend(step.statements);
                    this.out
                        .push(Stmt::If(ends, vec![Stmt::Break(span)], Vec::new()));
                }
            }
            this.out.extend(bindings);
            this.loop_body(&inner.body).and(outcome)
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
