//! Statements.

use super::expr::{operation, site};
use super::parts::has_parts;
use super::{Printer, at, own};
use crate::schedule::cpu::is_search_step;
use crate::serial::{Adapter, Effects, ExprKind, For, Op, OperatorId, Stmt};
use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};

impl Printer<'_> {
    pub(super) fn serial(&self, block: &[Stmt]) -> TokenStream {
        block.iter().map(|stmt| self.statement(stmt)).collect()
    }

    /// A closure for each of these operators.
    pub(super) fn operators(&self, operators: &[OperatorId]) -> TokenStream {
        let closure = |&number: &OperatorId| {
            let operator = &self.function.operators[number];
            let [earlier, later] =
                [operator.earlier, operator.later].map(|var| self.var(var, operator.span));
            let (name, witness) = (
                super::expr::operator(number),
                self.witness(&operator.result.ty),
            );
            let body = self.serial(&operator.body);
            let result = match &operator.result.kind {
                // With a choice that has no branch, each iteration would wait for the one before it.
                ExprKind::Select(parts) if operator.is_lopsided => {
                    let [is_taken, taken, usual] = parts.each_ref().map(|part| self.expr(part));
                    quote!(if #is_taken && __sk::ops::rarely(true) { #taken } else { #usual })
                }
                _ => self.expr(&operator.result),
            };
            quote!(let #name = __sk::ops::operator(#witness, move |#earlier, #later| { #body Ok(#result) });)
        };
        operators.iter().map(closure).collect()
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
                // Iterating sorts even a map that is not mutable.
                let is_mutable = declared.mutable || declared.ty.holds_list();
                let mutability = is_mutable.then(|| quote!(mut));
                quote!(let #mutability #name: #ty #(= #value)*;)
            }
            Stmt::Assign(target, value) => {
                if let Some((op, operands)) = value.list_change() {
                    let change = self.on_list(op, operands);
                    return quote!(#change;);
                }
                let (mut indices, name, value) = (Vec::new(), own("__value"), self.expr(value));
                let place = self.place(target, &mut indices);
                if indices.is_empty() {
                    quote_spanned!(at(target.span)=> #place = #value;)
                } else {
                    quote!({ let #name = #value; #(#indices)* #place = #name; })
                }
            }
            Stmt::Store(access, value) | Stmt::Update(access, _, value) => {
                let (array, index) = self.view_and_index(access);
                let (value, site) = (self.expr(value), site(access.site));
                let Stmt::Update(_, op, _) = stmt else {
                    return quote!(__sk::Target::store(#array, #index, #value, #site)?;);
                };
                let op = operation(&op.function(), access.span);
                let is_alone = own("__is_alone");
                quote!(#array.accumulate(#index, #value, #op, #is_alone, #site)?;)
            }
            Stmt::If(condition, then, otherwise) if is_search_step(condition, then, otherwise) => {
                let Stmt::Assign(target, value) = &then[0] else {
                    unreachable!("a search step assigns")
                };
                let [condition, var, value] = [condition, target, value].map(|e| self.expr(e));
                quote!(#var = ::core::hint::select_unpredictable(#condition, #value, #var);)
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
                let step = (!self.is_alone).then(|| quote!(#lane.step()?;));
                quote!(while #condition { #step #body })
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
                if self.function.sites[*number].message.is_some() {
                    let fault = self.output("fail", shown, *number);
                    return quote!(if !#condition { return Err(#fault); });
                }
                let site = site(*number);
                let [first, second] =
                    [0, 1].map(|n| shown.get(n).map_or(quote!(0), |shown| self.expr(shown)));
                quote!(if !#condition { return Err(__sk::ops::fault(#site, #first, #second)); })
            }
            Stmt::Print(values, site) => {
                let print = self.output("print", values, *site);
                quote!(#print;)
            }
            Stmt::CheckRange(range) => {
                let len = self.expr(&self.function.length(range.array, range.start.span));
                let site = site(range.site);
                let (start, end) = (self.expr(&range.start), self.expr(&range.end));
                let shift = Literal::i128_unsuffixed(range.shift);
                quote!(__sk::ops::check_range(#len, #start..#end, #shift, #site)?;)
            }
            Stmt::Try(body, passed) => {
                let (name, body) = (
                    self.var(*passed, self.function.vars[*passed].span),
                    self.serial(body),
                );
                quote!(let #name = __sk::ops::attempt(|| { #body Ok(true) });)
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
        if has_parts(inner.var, &inner.body) {
            return self.counted_loop(
                inner.var,
                &quote!(#start..#end),
                &inner.body,
                &self.serial(&inner.body),
            );
        }
        // A loop that is sure to end soon need not look for another thread's fault, which would keep it from being optimised.
        let [first, last, is_short] = ["__first", "__last", "__is_short"].map(own);
        let (mut before, mut step) = (quote!(), quote!());
        let (start, end) = if self.is_alone || inner.is_brief() == Some(true) {
            (start, end)
        } else {
            let most = Literal::i128_unsuffixed(if Effects::of(&inner.body).loops {
                64
            } else {
                1024
            });
            before = quote!(let (#first, #last) = (#start, #end); let #is_short = __sk::ops::at_most(#first, #last, #most););
            step = quote!(if !#is_short { #lane.step()?; });
            (quote!(#first), quote!(#last))
        };
        let (var, range) = (
            self.var(inner.var, inner.span),
            self.range(inner, &start, &end),
        );
        let body = self.serial(&inner.body);
        quote!(#before for #var in #range { #step #body })
    }

    /// What the loop runs over, given its two ends.
    pub(super) fn range(&self, inner: &For, start: &TokenStream, end: &TokenStream) -> TokenStream {
        let range = if inner.inclusive {
            quote!(#start..=#end)
        } else {
            quote!(#start..#end)
        };
        match &inner.adapters[..] {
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
        }
    }
}
