//! A parallel program for the CPU. Its loops become closures that the CPU's schedules call, each for a run of iterations.

use super::expr::{operation, operator};
use super::{Printer, own};
use crate::parallel::{self, Combiner, Loop, Node, Reduction, serialize};
use crate::schedule::cpu::{Chunks, Lookup, chunks, lookups};
use crate::serial::{Expr, Fold, Stmt, Ty, VarId};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::collections::BTreeSet;

impl Printer<'_> {
    /// What stands in no parallel loop. The calling thread runs its statements, and has all arrays to itself for them.
    pub(super) fn program(&self, program: &[Node]) -> TokenStream {
        let node = |node| [self.note_node(node), self.node(node)];
        program.iter().flat_map(node).collect()
    }

    fn node(&self, node: &Node) -> TokenStream {
        match node {
            Node::Serial(block) => {
                let views = self.plain_views(block);
                let code = Printer {
                    is_alone: true,
                    ..*self
                }
                .serial(block);
                quote!(#views #code)
            }
            Node::Loop(outer) => {
                let sharing = self.sharing(outer);
                let code = self.parallel(outer, &sharing.in_each_run, false);
                let (before, after) = (sharing.before, sharing.after);
                quote!({ #before #code #after })
            }
            Node::If(condition, then, otherwise) => {
                let views = self.plain_views(&[Stmt::Discard(condition.clone())]);
                let [held, failed] = [true, false].map(|holds| self.note_branch(condition, holds));
                let condition = self.expr(condition);
                let [then, otherwise] = [then, otherwise].map(|branch| self.program(branch));
                quote!(#views if #condition { #held #then } else { #failed #otherwise })
            }
            Node::Rounds(rounds) => {
                let (proceed, body) = (self.expr(&rounds.proceed), self.program(&rounds.body));
                quote!(while #proceed { #body })
            }
            Node::Alloc { array, len, body } => {
                let (memory, element) = (
                    own("__memory"),
                    self.witness(&self.function.arrays[*array].element),
                );
                let owner = self.bind_owner(*array, &quote!(#memory.writable()));
                let (len, body) = (self.expr(len), self.program(body));
                quote!(let mut #memory = __sk::Temporary::new(#element, #len)?; #owner #body)
            }
            Node::Either { narrow, .. } => self.program(narrow),
            Node::Primitive(_) => unreachable!("the CPU takes the narrow side"),
        }
    }

    /// The body of a parallel loop. `views` begin each run of a parallel loop inside it.
    fn body(&self, body: &[Node], views: &TokenStream) -> TokenStream {
        let node = |node: &Node| match node {
            Node::Loop(inner) => self.parallel(inner, views, true),
            Node::If(condition, then, otherwise) => {
                let condition = self.expr(condition);
                let [then, otherwise] = [then, otherwise].map(|branch| self.body(branch, views));
                quote!(if #condition { #then } else { #otherwise })
            }
            other => self.serial(&serialize(std::slice::from_ref(other))),
        };
        body.iter().map(node).collect()
    }

    fn parallel(&self, outer: &Loop, views: &TokenStream, is_inner: bool) -> TokenStream {
        let lane = own("__lane");
        let (start, end) = (self.expr(&outer.start), self.expr(&outer.end));
        let chunks = chunks(self.function, outer);
        let weight = match &chunks {
            Chunks::Light => quote!(__sk::Weight::Steps(1)),
            Chunks::Dense(steps) => {
                let steps = self.expr(steps);
                quote!(__sk::Weight::Steps(#steps))
            }
            Chunks::Heavy | Chunks::Rows(_) => quote!(__sk::Weight::Unknown),
        };
        let (vars, pattern) = self.tuple(&outer.reductions);
        let folds = self.folds(&outer.reductions);
        if let Some(scan) = &outer.scan {
            let (totals, of_totals) = self.tuple(&scan.totals);
            let sums = self.folds(&scan.totals);
            let is_exact = scan
                .totals
                .iter()
                .all(|total| self.function.vars[total.var].ty.range().is_some());
            let count = self.run(
                outer.var,
                [&of_totals, &totals],
                &quote!(),
                &parallel::serial(scan.count.clone()),
            );
            let both = [&quote!((#of_totals, #pattern)), &quote!((#totals, #vars))];
            let body = self.run(outer.var, both, views, &outer.body);
            return quote!((#totals, #vars) = #lane.scan(#start..#end, #weight, (#sums, #folds), #is_exact, #count, #body)?;);
        }
        let body = self.run(outer.var, [&pattern, &vars], views, &outer.body);
        let lookups = lookups(self.function, outer);
        match chunks {
            _ if is_inner => {
                quote!(#vars = #lane.spread(#start..#end, #folds, #[inline(always)] #body)?;)
            }
            Chunks::Rows(offsets) => {
                let offsets = self.array(offsets);
                quote!(#vars = #lane.rows(#start..#end, #offsets, #folds, #[inline] #body)?;)
            }
            Chunks::Light if !lookups.is_empty() => {
                let prefetch = self.prefetch(&lookups);
                quote!(#vars = #lane.groups(#start..#end, #folds, #prefetch, #[inline] #body)?;)
            }
            _ => quote!(#vars = #lane.map(#start..#end, #weight, #folds, #[inline] #body)?;),
        }
    }

    /// The variables as a tuple, and as a pattern that binds them anew.
    fn tuple(&self, reductions: &[Reduction]) -> (TokenStream, TokenStream) {
        let vars = reductions
            .iter()
            .map(|own| self.var(own.var, self.function.vars[own.var].span));
        let vars = Vec::from_iter(vars);
        (quote!((#(#vars,)*)), quote!((#(mut #vars,)*)))
    }

    fn folds(&self, reductions: &[Reduction]) -> TokenStream {
        let [earlier, later] = ["__earlier", "__later"].map(own);
        let (mut identities, mut merged) = (Vec::new(), Vec::new());
        for (n, reduction) in reductions.iter().enumerate() {
            let (declared, n) = (&self.function.vars[reduction.var], syn::Index::from(n));
            match reduction.operator {
                Combiner::Fold(fold) => {
                    let merge = merge(fold, &declared.ty);
                    identities.push(self.expr(&Expr::identity(fold, &declared.ty, declared.span)));
                    merged.push(quote!(#merge(#earlier.#n, #later.#n)));
                }
                Combiner::Operator(number) => {
                    let operator = operator(number);
                    identities.push(self.expr(&Expr::zero(&declared.ty, declared.span)));
                    merged.push(quote!(#operator(#earlier.#n, #later.#n).unwrap_or(#later.#n)));
                }
            }
        }
        let (start, _) = self.tuple(reductions);
        quote!(__sk::Folds::new(#start, (#(#identities,)*), move |#earlier, #later| (#(#merged,)*)))
    }

    /// Takes a range of iterations and the totals so far as `pattern`, and gives the `totals` back.
    fn run(
        &self,
        var: VarId,
        [pattern, totals]: [&TokenStream; 2],
        views: &TokenStream,
        body: &[Node],
    ) -> TokenStream {
        let run = own("__run");
        let iterations = self.counted_loop(
            var,
            &quote!(#run),
            &serialize(body),
            &self.body(body, views),
        );
        quote!(move |#run: ::core::ops::Range<usize>, #pattern| { #views #iterations Ok(#totals) })
    }

    /// Takes the start of a group of iterations, and prefetches what they look up.
    fn prefetch(&self, lookups: &BTreeSet<Lookup>) -> TokenStream {
        let start = own("__start");
        let prefetches = lookups.iter().map(|lookup| {
            let (array, positions) = (self.array(lookup.array), self.array(lookup.positions));
            quote!(__sk::ops::prefetch(#array, #positions, #start))
        });
        quote!(#[inline] move |#start: usize| false #(| #prefetches)*)
    }
}

/// The function that folds two values of the type.
pub(super) fn merge(fold: Fold, ty: &Ty) -> TokenStream {
    match ty {
        Ty::Array(element, _) => {
            let merge = merge(fold, element);
            quote!(__sk::ops::each(#merge))
        }
        _ => operation(&fold.op().function(), Span::call_site()),
    }
}
