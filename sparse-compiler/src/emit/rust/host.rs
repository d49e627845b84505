//! A kernel's one Rust function. It holds all of its tasks, so that they share the types that rustc infers.

use super::{Compiled, Printer, own};
use crate::parallel::serialize;
use crate::serial::Param;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

impl Printer<'_> {
    /// `__LINK` is a constant, so that linking every variant does not compile the code of every variant.
    pub(super) fn host(&self, compiled: &Compiled, linking: &TokenStream) -> TokenStream {
        let [task, arguments, lane, outcome, plan, links] = [
            "__task",
            "__arguments",
            "__lane",
            "__outcome",
            "__plan",
            "__links",
        ]
        .map(own);
        let (generics, _) = self.generics();
        let holes = self.declare_holes(|_| true);
        let [base, output] = ["__base", "__output"].map(own);
        let in_order = self.in_order(&compiled.in_order);
        let bind = self.bind_arguments();
        let operators = self.operators(&self.function.operators_of(&serialize(&compiled.cpu)));
        let run = self.program(&compiled.cpu);
        let on_sizes = Printer {
            on_sizes: true,
            ..*self
        };
        let bind_sizes = on_sizes.bind_arguments();
        let filled = on_sizes.filled(&compiled.filled);
        let steps = on_sizes.plan(&compiled.gpu);
        let own_linking = self.has_const_parameters().then_some(linking);
        quote! {
            fn __host<const __LINK: bool, #generics>(#task: __sk::Task<'_>) -> __sk::Result<(), __sk::Fault> {
                #holes
                if !__LINK {
                    match #task {
                        __sk::Task::Run(#arguments, #lane, #output, #outcome) => { let #base = #arguments.base(); #bind #operators #run }
                        #in_order
                        __sk::Task::Plan(#arguments, #plan) => { #bind_sizes #filled if #plan.is_for_gpu() { #steps } }
                        __sk::Task::Link(#links) => { #own_linking }
                    }
                } else if let __sk::Task::Link(#links) = #task {
                    #linking
                }
                Ok(())
            }
        }
    }

    pub(super) fn bind_arguments(&self) -> TokenStream {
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
                let element = self.ty(&declared.element);
                match declared.storage {
                    _ if self.on_sizes => quote!(let #name = #arguments.len(#n);),
                    _ if declared.mutable => {
                        self.bind_owner(array, &quote!(#arguments.writable::<#element>(#n)))
                    }
                    _ => self.bind_view(array, &quote!(#arguments.elements::<#element>(#n))),
                }
            }
        };
        (0..)
            .map(Literal::usize_unsuffixed)
            .zip(&self.function.params)
            .map(bind)
            .collect()
    }
}
