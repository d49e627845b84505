//! Statements, and the loops that go to the CPU's schedules.

use super::expr::{identity, operation, site};
use super::{Printer, at, own};
use crate::plan::{Parallel, Schedule};
use crate::serial::{Adapter, Effects, ExprKind, Fold, For, Op, Stmt, VarId};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

impl Printer<'_> {
    pub(super) fn serial(&self, block: &[Stmt]) -> TokenStream {
        block.iter().map(|stmt| self.statement(stmt)).collect()
    }

    fn statement(&self, stmt: &Stmt) -> TokenStream {
        let lane = own("__lane");
        match stmt {
            Stmt::Let(var, value) => {
                let declared = &self.function.vars[*var];
                let (name, ty, value) = (
                    self.var(*var, declared.span),
                    self.ty(&declared.ty),
                    value.iter().map(|value| self.expr(value)),
                );
                let mutability = declared.mutable.then(|| quote!(mut));
                quote!(let #mutability #name: #ty #(= #value)*;)
            }
            Stmt::Assign(target, value) => {
                let (mut indices, name, value) = (Vec::new(), own("__value"), self.expr(value));
                let place = self.place(target, &mut indices);
                if indices.is_empty() {
                    quote_spanned!(at(target.span)=> #place = #value;)
                } else {
                    quote!({ let #name = #value; #(#indices)* #place = #name; })
                }
            }
            Stmt::Store(access, value) | Stmt::Update(access, _, value) => {
                let (array, index, value, site) = (
                    self.array(access.array),
                    self.subscript(access),
                    self.expr(value),
                    site(access.site),
                );
                let Stmt::Update(_, op, _) = stmt else {
                    return quote!(#array.store(#index, #value, #site)?;);
                };
                let op = operation(&op.function(), access.span);
                quote!(#array.accumulate(#index, #value, #op, #site)?;)
            }
            Stmt::If(condition, then, otherwise) => {
                let (condition, then) = (self.expr(condition), self.serial(then));
                let otherwise = (!otherwise.is_empty())
                    .then(|| self.serial(otherwise))
                    .into_iter();
                quote!(if #condition { #then } #(else { #otherwise })*)
            }
            Stmt::For(inner) => self.for_loop(inner),
            Stmt::While(condition, body) => {
                let (condition, body) = (self.expr(condition), self.serial(body));
                quote!(while #condition { #lane.step()?; #body })
            }
            Stmt::Break(_) => quote!(break;),
            Stmt::Continue => quote!(continue;),
            Stmt::Return(value) => {
                let (value, outcome) = (self.expr(value), own("__outcome"));
                quote!(__sk::ops::give(#outcome, #value);)
            }
            Stmt::Check(condition, shown, number) => {
                let condition = match &condition.kind {
                    ExprKind::Op(Op::Or, either) => {
                        let (usual, other) = (self.expr(&either[0]), self.expr(&either[1]));
                        quote!((#usual || __sk::ops::rarely(#other)))
                    }
                    _ => self.expr(condition),
                };
                let site = site(*number);
                let [first, second] =
                    [0, 1].map(|n| shown.get(n).map_or(quote!(0), |shown| self.expr(shown)));
                quote!(if !#condition { return Err(__sk::ops::fault(#site, #first, #second)); })
            }
            Stmt::Discard(value) => {
                let value = self.expr(value);
                quote!(let _ = #value;)
            }
        }
    }

    fn for_loop(&self, inner: &For) -> TokenStream {
        let (lane, start, end) = (
            own("__lane"),
            self.expr(&inner.start),
            self.expr(&inner.end),
        );
        if let Some(spread) = &inner.spread {
            let (vars, folds) = (self.tuple(&spread.folds, false), self.folds(&spread.folds));
            let body = self.run(
                inner.var,
                &self.tuple(&spread.folds, true),
                &vars,
                &inner.body,
            );
            return quote!(#vars = #lane.spread(#start..#end, #folds, #[inline(always)] #body)?;);
        }
        let step = match inner.is_brief() {
            Some(true) => quote!(),
            Some(false) => quote!(#lane.step()?;),
            None => quote!(if !__sk::ops::brief(#start, #end) { #lane.step()?; }),
        };
        let range = if inner.inclusive {
            quote!(#start..=#end)
        } else {
            quote!(#start..#end)
        };
        let range = match &inner.adapters[..] {
            [] => range,
            [Adapter::Rev] => quote!(::core::iter::Iterator::rev(#range)),
            adapters => {
                let (steps, inclusive) = (quote!(__sk::ops::Steps), inner.inclusive);
                adapters.iter().fold(
                    quote!(#steps::new(#start, #end, #inclusive)),
                    |range, adapter| match adapter {
                        Adapter::Rev => quote!(#steps::reversed(#range)),
                        Adapter::StepBy(n) => {
                            let n = self.expr(n);
                            quote!(#steps::every(#range, #n))
                        }
                    },
                )
            }
        };
        let (var, body) = (self.var(inner.var, inner.span), self.serial(&inner.body));
        quote!(for #var in #range { #step #body })
    }

    pub(super) fn parallel(&self, parallel: &Parallel) -> TokenStream {
        let (lane, start, end) = (
            own("__lane"),
            self.expr(&parallel.start),
            self.expr(&parallel.end),
        );
        let effects = Effects::of(&parallel.body);
        let is_heavy = effects.loops;
        let weight = if is_heavy {
            quote!(__sk::Weight::Heavy)
        } else {
            quote!(__sk::Weight::Light)
        };
        let (vars, pattern, folds) = (
            self.tuple(&parallel.folds, false),
            self.tuple(&parallel.folds, true),
            self.folds(&parallel.folds),
        );
        if let Schedule::Scan { count, .. } = &parallel.schedule {
            let all = parallel.totals();
            let (totals, of_totals, sums) = (
                self.tuple(&all, false),
                self.tuple(&all, true),
                self.folds(&all),
            );
            let integers = all
                .iter()
                .map(|&(var, _)| self.var(var, self.function.vars[var].span))
                .map(|var| quote_spanned!(at(var.span())=> __sk::ops::running_total(#var);));
            let count = self.run(parallel.var, &of_totals, &totals, count);
            let body = self.run(
                parallel.var,
                &quote!((#of_totals, #pattern)),
                &quote!((#totals, #vars)),
                &parallel.body,
            );
            return quote!(#(#integers)* (#totals, #vars) = #lane.scan(#start..#end, #weight, (#sums, #folds), #count, #body)?;);
        }
        let body = self.run(parallel.var, &pattern, &vars, &parallel.body);
        match parallel.offsets.map(|offsets| self.array(offsets)) {
            Some(offsets) => {
                quote!(#vars = #lane.rows(#start..#end, #offsets, #folds, #[inline] #body)?;)
            }
            None if is_heavy => {
                quote!(#vars = #lane.map(#start..#end, #weight, #folds, #[inline] #body)?;)
            }
            None => {
                let prefetch = self.prefetch(parallel);
                quote!(#vars = #lane.groups(#start..#end, #folds, #prefetch, #[inline] #body)?;)
            }
        }
    }

    fn tuple(&self, folds: &[(VarId, Fold)], mutable: bool) -> TokenStream {
        let (vars, mutability) = (
            folds
                .iter()
                .map(|&(var, _)| self.var(var, self.function.vars[var].span)),
            mutable.then(|| quote!(mut)),
        );
        quote!((#(#mutability #vars,)*))
    }

    fn folds(&self, folds: &[(VarId, Fold)]) -> TokenStream {
        let (start, identities) = (
            self.tuple(folds, false),
            folds.iter().map(|fold| identity(fold.1)),
        );
        let (earlier, later) = (own("__earlier"), own("__later"));
        let merged = folds.iter().enumerate().map(|(n, fold)| {
            let (op, n) = (
                operation(&fold.1.op().function(), Span::call_site()),
                syn::Index::from(n),
            );
            quote!(#op(#earlier.#n, #later.#n))
        });
        quote!(__sk::Folds { start: #start, identity: (#(#identities,)*), merge: |#earlier, #later| (#(#merged,)*) })
    }
}
