//! A parallel program for the CPU. Its loops become closures that the CPU's schedules call, each for a run of iterations.

use super::expr::{operation, operator, site};
use super::{Printer, own};
use crate::checks::shift;
use crate::parallel::{self, Combiner, Loop, Node, Reduction, serialize};
use crate::schedule::cpu::{Chunks, chunks, is_mostly_updates};
use crate::serial::{
    Access, ArrayId, Expr, ExprKind, Fold, Stmt, Storage, Ty, VarId, visit, visit_exprs,
};
use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;
use std::collections::{BTreeMap, BTreeSet};

impl Printer<'_> {
    /// `is_inner` says whether it stands in a parallel loop.
    pub(super) fn program(&self, program: &[Node], is_inner: bool) -> TokenStream {
        program
            .iter()
            .map(|node| self.node(node, is_inner))
            .collect()
    }

    fn node(&self, node: &Node, is_inner: bool) -> TokenStream {
        match node {
            Node::Serial(block) => self.serial(block),
            Node::Loop(outer) if !is_inner && !outer.accumulated.is_empty() => {
                self.accumulating(outer)
            }
            Node::Loop(inner) => self.parallel(inner, is_inner),
            Node::If(condition, then, otherwise) => {
                let condition = self.expr(condition);
                let [then, otherwise] =
                    [then, otherwise].map(|branch| self.program(branch, is_inner));
                quote!(if #condition { #then } else { #otherwise })
            }
            Node::Rounds(rounds) => {
                let (proceed, body) = (
                    self.expr(&rounds.proceed),
                    self.program(&rounds.body, is_inner),
                );
                quote!(while #proceed { #body })
            }
            Node::Alloc { array, len, body } => {
                let (name, element) = (
                    self.array(*array),
                    self.witness(&self.function.arrays[*array].element),
                );
                let (len, body) = (self.expr(len), self.program(body, is_inner));
                quote!(let #name = __sk::Temporary::new(#element, #len)?; let #name = #name.cells(); #body)
            }
            Node::Either { narrow, .. } => self.program(narrow, is_inner),
        }
    }

    /// Its updates are told whether one thread runs them all.
    fn accumulating(&self, outer: &Loop) -> TokenStream {
        let (lane, is_alone) = (own("__lane"), own("__is_alone"));
        let code = self.parallel(outer, false);
        if !is_mostly_updates(outer) {
            return quote!(let #is_alone = false; #code);
        }
        let arrays = outer.accumulated.iter().map(|&array| self.array(array));
        quote! {
            let #is_alone = #lane.may_stay_alone(&[#(__sk::Source::length(#arrays)),*]);
            #code
            #lane.use_all_threads();
        }
    }

    fn parallel(&self, outer: &Loop, is_inner: bool) -> TokenStream {
        let lane = own("__lane");
        let (start, end) = (self.expr(&outer.start), self.expr(&outer.end));
        let chunks = chunks(self.function, outer);
        let weight = match chunks {
            Chunks::Light => quote!(__sk::Weight::Light),
            Chunks::Heavy | Chunks::Rows(_) => quote!(__sk::Weight::Heavy),
        };
        let (vars, pattern) = self.tuple(&outer.reductions);
        let folds = self.folds(&outer.reductions);
        if let Some(scan) = &outer.scan {
            let (totals, of_totals) = self.tuple(&scan.totals);
            let sums = self.folds(&scan.totals);
            let count = self.run(
                outer.var,
                &of_totals,
                &totals,
                &parallel::serial(scan.count.clone()),
            );
            let body = self.run(
                outer.var,
                &quote!((#of_totals, #pattern)),
                &quote!((#totals, #vars)),
                &outer.body,
            );
            return quote!((#totals, #vars) = #lane.scan(#start..#end, #weight, (#sums, #folds), #count, #body)?;);
        }
        let body = self.run(outer.var, &pattern, &vars, &outer.body);
        match chunks {
            _ if is_inner => {
                quote!(#vars = #lane.spread(#start..#end, #folds, #[inline(always)] #body)?;)
            }
            Chunks::Rows(offsets) => {
                let offsets = self.array(offsets);
                quote!(#vars = #lane.rows(#start..#end, #offsets, #folds, #[inline] #body)?;)
            }
            Chunks::Heavy => {
                quote!(#vars = #lane.map(#start..#end, #weight, #folds, #[inline] #body)?;)
            }
            Chunks::Light => {
                let prefetch = self.prefetch(outer.var, &serialize(&outer.body));
                quote!(#vars = #lane.groups(#start..#end, #folds, #prefetch, #[inline] #body)?;)
            }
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

    /// Takes a range of iterations and the totals so far, and gives the totals back.
    fn run(
        &self,
        var: VarId,
        pattern: &TokenStream,
        totals: &TokenStream,
        body: &[Node],
    ) -> TokenStream {
        let mut along = BTreeMap::new();
        for access in accesses(&serialize(body))
            .iter()
            .filter(|access| access.along)
        {
            if let Some(by) = shift(access, var) {
                let furthest = along.entry(access.array).or_insert((by, access.site));
                *furthest = (by, access.site).max(*furthest);
            }
        }
        let reaches = along.into_iter().map(|(array, (by, number))| {
            let (array, by, site) = (
                self.array(array),
                Literal::i128_unsuffixed(by),
                site(number),
            );
            quote!(.within(__sk::Source::length(#array), #by, #site)?)
        });
        let run = own("__run");
        let (var, body) = (
            self.var(var, self.function.vars[var].span),
            self.program(body, true),
        );
        quote! {
            move |#run, #pattern| {
                for #var in __sk::ops::Along::new(#run) #(#reaches)* { #body }
                Ok(#totals)
            }
        }
    }

    /// Takes the start of a group, and prefetches its `array[positions[i]]`, written so or through a `let`.
    fn prefetch(&self, var: VarId, body: &[Stmt]) -> TokenStream {
        let loaded_from = |expr: &Expr| match &expr.kind {
            ExprKind::Load(access)
                if access.along
                    && shift(access, var) == Some(0)
                    && self.function.arrays[access.array].storage == Storage::Positions =>
            {
                Some(access.array)
            }
            _ => None,
        };
        let mut named = BTreeMap::new();
        visit(body, &mut |stmt| {
            if let Stmt::Let(var, Some(value)) = stmt {
                named.extend(loaded_from(value).map(|positions| (*var, positions)));
            }
        });
        let lookup = |access: &Access| {
            let by_name = || named.get(&access.index.as_var()?).copied();
            Some((access.array, loaded_from(&access.index).or_else(by_name)?))
        };
        let lookups: BTreeSet<(ArrayId, ArrayId)> =
            accesses(body).iter().filter_map(lookup).collect();
        let start = own("__start");
        let prefetches = lookups.into_iter().map(|(array, positions)| {
            let (array, positions) = (self.array(array), self.array(positions));
            quote!(__sk::ops::prefetch(#array, #positions, #start))
        });
        quote!(#[inline] move |#start: usize| false #(| #prefetches)*)
    }
}

/// The function that folds two values of the type.
fn merge(fold: Fold, ty: &Ty) -> TokenStream {
    match ty {
        Ty::Array(element, _) => {
            let merge = merge(fold, element);
            quote!(__sk::ops::each(#merge))
        }
        _ => operation(&fold.op().function(), Span::call_site()),
    }
}

fn accesses(body: &[Stmt]) -> Vec<Access> {
    let mut all = Vec::new();
    visit_exprs(body, &mut |expr| {
        if let ExprKind::Load(access) = &expr.kind {
            all.push(access.clone());
        }
    });
    visit(body, &mut |stmt| {
        if let Stmt::Store(access, _) | Stmt::Update(access, ..) = stmt {
            all.push(access.clone());
        }
    });
    all
}
