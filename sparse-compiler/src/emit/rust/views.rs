//! How the CPU's code reaches the arrays that a kernel writes.
//!
//! Each has an owner, from which every stretch of code borrows the view that it needs: plain memory for the calling thread,
//! atomic cells for all threads, a window for each run of iterations, or a private copy for each thread.

use super::run::merge;
use super::{Printer, own};
use crate::analysis::{Touch, modular, touches};
use crate::parallel::{Loop, Window, serialize};
use crate::schedule::cpu::is_mostly_updates;
use crate::serial::{ArrayId, Effects, Expr, ExprKind, Op, Stmt, Storage, VarId, visit_exprs};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::collections::BTreeSet;

/// The code that gives the threads of a parallel loop their views.
#[derive(Default)]
pub struct Sharing {
    pub before: TokenStream,
    pub in_each_run: TokenStream,
    pub after: TokenStream,
}

impl Printer<'_> {
    /// One of the names that belong to an array.
    pub(super) fn of_array(&self, array: ArrayId, role: &str) -> Ident {
        own(&format!("{}_{role}", self.array(array)))
    }

    pub(super) fn bind_owner(&self, array: ArrayId, writable: &TokenStream) -> TokenStream {
        let (owner, len) = (self.of_array(array, "owner"), self.of_array(array, "len"));
        quote!(let mut #owner = #writable; let #len = #owner.length();)
    }

    /// Views for code that the calling thread runs alone.
    pub(super) fn plain_views(&self, code: &[Stmt]) -> TokenStream {
        let view = |array| {
            let owner = self.of_array(array, "owner");
            self.bind_view(array, &quote!(#owner.plain()))
        };
        self.owned_arrays(code).into_iter().map(view).collect()
    }

    pub(super) fn sharing(&self, outer: &Loop) -> Sharing {
        let body = serialize(&outer.body);
        let mut sharing = Sharing::default();
        for array in self.owned_arrays(&body) {
            let owner = self.of_array(array, "owner");
            let Some(window) = outer.windows.iter().find(|window| window.array == array) else {
                sharing
                    .before
                    .extend(self.bind_view(array, &quote!(#owner.cells())));
                continue;
            };
            let (windows, claimed) = (
                self.of_array(array, "windows"),
                self.of_array(array, "window"),
            );
            let intervals = window
                .indices
                .iter()
                .map(|index| self.interval(index, outer.var, window));
            let view = self.bind_view(array, &quote!(#claimed.plain()));
            sharing
                .before
                .extend(quote!(let #windows = &#owner.windows();));
            sharing
                .in_each_run
                .extend(quote!(let #claimed = #windows.claim(&[#(#intervals),*]); #view));
        }
        if !outer.accumulated.is_empty() {
            self.share_updates(outer, &body, &mut sharing);
        }
        sharing
    }

    fn share_updates(&self, outer: &Loop, body: &[Stmt], sharing: &mut Sharing) {
        let [lane, updates, is_alone] = ["__lane", "__updates", "__is_alone"].map(own);
        let folds = outer
            .accumulated
            .iter()
            .filter_map(|&array| Some((array, Touch::common_fold(&touches(body, array))?)));
        let folds = Vec::from_iter(folds);
        let length = |array| self.expr(&self.function.length(array, outer.span));
        let lengths = folds.iter().map(|&(array, _)| length(array));
        let effects = Effects::of(body);
        let read = effects.loaded.into_iter().filter(|_| effects.loops);
        let read = read.map(length);
        let count = self.expr(&outer.count());
        let is_light = is_mostly_updates(outer);
        let can_copy = folds
            .iter()
            .all(|&(array, _)| self.function.arrays[array].storage != Storage::Positions);
        sharing.before.extend(quote! {
            let #updates = #lane.choose_updates(&[#(#lengths),*], #count, &[#(#read),*], #is_light, #can_copy);
            let #is_alone = #updates != __sk::Updates::Atomic;
        });
        for (array, fold) in folds.into_iter().filter(|_| can_copy) {
            let (view, copies) = (self.array(array), self.of_array(array, "copies"));
            let element = &self.function.arrays[array].element;
            let (identity, merge) = (
                self.expr(&Expr::identity(fold, element, outer.span)),
                merge(fold, element),
            );
            sharing
                .before
                .extend(quote!(let #copies = &__sk::Copies::new(#updates, #view, #identity)?;));
            sharing
                .in_each_run
                .extend(quote!(let #view = #copies.of_this_thread();));
            sharing.after.extend(quote!(#copies.add_up(#merge)?;));
        }
        sharing.after.extend(quote!(#lane.use_all_threads();));
    }

    /// The values that the index takes in a run of the loop over `counter`.
    fn interval(&self, index: &Expr, counter: VarId, window: &Window) -> TokenStream {
        if index.as_var() == Some(counter) {
            let run = own("__run");
            return quote!(__sk::Interval::of(#run.start, #run.end));
        }
        if let Some(range) = index.as_var().and_then(|var| window.ranges.get(&var)) {
            let (start, end) = (self.expr(&range.start), self.expr(&range.end));
            return quote!(__sk::Interval::of(#start, #end));
        }
        let varies = index.reads(counter) || window.ranges.keys().any(|&var| index.reads(var));
        let Some((op, left, right)) = modular(index).filter(|_| varies || index.may_fault()) else {
            let value = self.expr(index);
            return quote!(__sk::Interval::at(#value));
        };
        let method = own(match op {
            Op::Add => "plus",
            Op::Sub => "minus",
            _ => "times",
        });
        let [left, right] = [left, right].map(|operand| self.interval(operand, counter, window));
        quote!(#left.#method(#right))
    }

    /// Those that have an owner, and whose elements the code touches.
    fn owned_arrays(&self, code: &[Stmt]) -> BTreeSet<ArrayId> {
        let effects = Effects::of(code);
        let mut arrays = &effects.loaded | &effects.stored;
        visit_exprs(code, &mut |expr| {
            if let ExprKind::Slot(keys, _) = expr.kind {
                arrays.insert(keys);
            }
        });
        arrays.retain(|&array| self.function.arrays[array].mutable);
        arrays
    }

    pub(super) fn bind_view(&self, array: ArrayId, view: &TokenStream) -> TokenStream {
        let (name, base) = (self.array(array), own("__base"));
        match self.function.arrays[array].storage {
            Storage::Positions => quote!(let #name = __sk::Positions::new(#view, #base);),
            _ => quote!(let #name = #view;),
        }
    }
}
