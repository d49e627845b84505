//! The closures that the CPU's schedules call, each for a run of a loop's iterations.

use super::expr::site;
use super::{Printer, own};
use crate::plan::{Parallel, shift};
use crate::serial::{Access, ArrayId, Expr, ExprKind, Stmt, Storage, VarId, visit, visit_exprs};
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use std::collections::{BTreeMap, BTreeSet};

impl Printer<'_> {
    /// Takes a range of iterations and the totals so far, and gives the totals back.
    pub(super) fn run(
        &self,
        var: VarId,
        pattern: &TokenStream,
        totals: &TokenStream,
        body: &[Stmt],
    ) -> TokenStream {
        let mut along = BTreeMap::new();
        for access in accesses(body).iter().filter(|access| access.along) {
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
            self.serial(body),
        );
        quote! {
            move |#run, #pattern| {
                for #var in __sk::ops::Along::new(#run) #(#reaches)* { #body }
                Ok(#totals)
            }
        }
    }

    /// Takes the start of a group, and prefetches its `array[positions[i]]`, written so or through a `let`.
    pub(super) fn prefetch(&self, parallel: &Parallel) -> TokenStream {
        let loaded_from = |expr: &Expr| match &expr.kind {
            ExprKind::Load(access)
                if access.along
                    && shift(access, parallel.var) == Some(0)
                    && self.function.arrays[access.array].storage == Storage::Positions =>
            {
                Some(access.array)
            }
            _ => None,
        };
        let mut named = BTreeMap::new();
        visit(&parallel.body, &mut |stmt| {
            if let Stmt::Let(var, Some(value)) = stmt {
                named.extend(loaded_from(value).map(|positions| (*var, positions)));
            }
        });
        let lookup = |access: &Access| {
            let by_name = || named.get(&access.index.as_var()?).copied();
            Some((access.array, loaded_from(&access.index).or_else(by_name)?))
        };
        let lookups: BTreeSet<(ArrayId, ArrayId)> =
            accesses(&parallel.body).iter().filter_map(lookup).collect();
        let start = own("__start");
        let prefetches = lookups.into_iter().map(|(array, positions)| {
            let (array, positions) = (self.array(array), self.array(positions));
            quote!(__sk::ops::prefetch(#array, #positions, #start))
        });
        quote!(#[inline] move |#start: usize| false #(| #prefetches)*)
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
