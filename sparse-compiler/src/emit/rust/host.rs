//! A kernel's one Rust function. It holds all of its tasks, so that they share the types that rustc infers.

use super::{Printer, own};
use crate::emit::hip::Names;
use crate::plan::Plan;
use crate::serial::{Len, Param, Stmt, Storage, Ty};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

/// How many numbers the type holds, as the runtime's `Local` counts them, if that is known here.
pub fn numbers(ty: &Ty) -> Option<u64> {
    match ty {
        Ty::Tuple(members) => members
            .iter()
            .map(numbers)
            .sum::<Option<u64>>()
            .map(|sum| sum + 1),
        Ty::Array(element, Len::Literal(len)) => Some(numbers(element)?.saturating_mul(*len)),
        Ty::Array(..) | Ty::Hole(_) => None,
        _ => Some(1),
    }
}

impl Printer<'_> {
    /// Empty if the HIP text leaves nothing open.
    pub(super) fn kernel_links(&self, plan: &Plan, names: &Names) -> TokenStream {
        let bodies = plan
            .stages
            .iter()
            .filter_map(|stage| stage.parallel.as_ref())
            .flat_map(|parallel| [&parallel.sizes[..], &parallel.body]);
        let code = self.links(
            names,
            plan.stages
                .iter()
                .flat_map(|stage| [&stage.before[..], &stage.after])
                .chain(bodies),
        );
        let uncounted = plan
            .state
            .iter()
            .map(|&var| &self.function.vars[var].ty)
            .filter(|ty| numbers(ty).is_none());
        let (links, witnesses) = (own("__links"), uncounted.map(|ty| self.witness(ty)));
        quote!(#code #(#links.keep(#witnesses);)*)
    }

    /// `__LINK` is a constant, so that linking every variant does not compile the code of every variant.
    pub(super) fn host(&self, plan: &Plan, linking: &TokenStream) -> TokenStream {
        let [task, arguments, lane, outcome, ranges, links] = [
            "__task",
            "__arguments",
            "__lane",
            "__outcome",
            "__ranges",
            "__links",
        ]
        .map(own);
        let ((generics, _), holes, bind) =
            (self.generics(), self.declare_holes(), self.bind_arguments());
        let run = plan.stages.iter().map(|stage| {
            let (before, parallel, after) = (
                self.serial(&stage.before),
                stage
                    .parallel
                    .as_ref()
                    .map(|parallel| self.parallel(parallel)),
                self.serial(&stage.after),
            );
            quote!(#before #parallel #after)
        });
        let on_sizes = Printer {
            on_sizes: true,
            ..*self
        };
        let passed = own("__passed");
        let pass = |stmt: &Stmt| {
            let Stmt::Let(var, _) = *stmt else {
                return None;
            };
            let is_this = |param: &Param| matches!(*param, Param::Value(own) if own == var);
            let name = self.var(var, self.function.vars[var].span);
            (self.function.params.iter().any(is_this))
                .then(|| quote!(#passed.push(__sk::Argument::value(#name));))
        };
        let bind_sizes = on_sizes.bind_arguments();
        let bounds = plan
            .stages
            .iter()
            .filter_map(|stage| stage.parallel.as_ref())
            .map(|parallel| {
                let (sizes, start, end) = (
                    on_sizes.serial(&parallel.sizes),
                    on_sizes.expr(&parallel.start),
                    on_sizes.expr(&parallel.end),
                );
                let passes = parallel.sizes.iter().filter_map(pass);
                quote!(#sizes #(#passes)* #ranges.push(#start..#end);)
            });
        quote! {
            fn __host<const __LINK: bool, #generics>(#task: __sk::Task<'_>) -> __sk::Result<(), __sk::Fault> {
                #holes
                if !__LINK {
                    match #task {
                        __sk::Task::Run(#arguments, #lane, #outcome) => { #bind #(#run)* }
                        __sk::Task::Bounds(#arguments, #lane, #ranges, #passed) => { #bind_sizes #(#bounds)* }
                        __sk::Task::Link(_) => {}
                    }
                } else if let __sk::Task::Link(#links) = #task {
                    #linking
                }
                Ok(())
            }
        }
    }

    fn bind_arguments(&self) -> TokenStream {
        let arguments = own("__arguments");
        let bind = |(n, param): (Literal, &Param)| match *param {
            Param::Value(var) => {
                let (name, ty) = (
                    self.var(var, self.function.vars[var].span),
                    self.witness(&self.function.vars[var].ty),
                );
                quote!(let #name = __sk::tie(#ty, #arguments.value(#n));)
            }
            Param::Array(array) => {
                let (name, declared) = (self.array(array), &self.function.arrays[array]);
                let (kind, element) = (
                    own(if declared.mutable {
                        "cells"
                    } else {
                        "elements"
                    }),
                    self.ty(&declared.element),
                );
                match declared.storage {
                    _ if self.on_sizes => quote!(let #name = #arguments.len(#n);),
                    Storage::Positions => {
                        quote!(let #name = #arguments.positions(#arguments.#kind::<#element>(#n));)
                    }
                    _ => quote!(let #name = #arguments.#kind::<#element>(#n);),
                }
            }
        };
        // The parameters that the planner added are made after the bounds are known.
        let declared = self.function.syntax.inputs.len();
        (0..if self.on_sizes { declared } else { usize::MAX })
            .map(Literal::usize_unsuffixed)
            .zip(&self.function.params)
            .map(bind)
            .collect()
    }
}
