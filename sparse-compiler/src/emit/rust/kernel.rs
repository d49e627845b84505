//! The expansion of a `#[sparse_kernel]`: its launcher, and its description for the runtime.

use super::host::numbers;
use super::ty::prim;
use super::{Printer, at, own, raw_string, support};
use crate::emit::hip::{self, Names};
use crate::plan::{Filled, Parallel, Plan, Requirement, Schedule, Stage, filled};
use crate::serial::{ArrayId, Function, Param, Prim, Storage, visit_accesses_mut};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::collections::BTreeSet;

pub fn kernel(function: &Function, plan: &Plan, hip: &str) -> TokenStream {
    let (printer, names) = (Printer::new(function), Names::new(function));
    let linking = printer.kernel_links(plan, &names);
    let (name, text, hip, explanation) = (
        &function.syntax.ident,
        function.name(),
        raw_string(hip),
        raw_string(&plan.explanation),
    );
    let parameters = function.params.iter().map(|param| match *param {
        Param::Value(var) => &function.vars[var].name,
        Param::Array(array) => &function.arrays[array].name,
    });
    let generics = function.generics.iter().map(|generic| {
        let members = generic
            .bound
            .members()
            .iter()
            .map(|member| member.short_name());
        quote!(&[#(#members),*])
    });
    let (rows, sites, host) = (
        printer.rows(&names, !linking.is_empty()),
        printer.sites(),
        printer.host(plan, &linking),
    );
    let stages = (1..)
        .zip(&plan.stages)
        .map(|(number, stage)| printer.stage(number, stage));
    let state = plan
        .state
        .iter()
        .filter_map(|&var| numbers(&function.vars[var].ty))
        .fold(0, u64::saturating_add);
    let (temporaries, requirements) = (
        &plan.temporaries,
        plan.requirements
            .iter()
            .map(|requirement| printer.requirement(requirement)),
    );
    let filled = filled(function, plan).into_iter().map(|Filled { parameter, parallel_loop }| {
        let parallel_loop = parallel_loop.map_or(quote!(None), |number| quote!(Some(#number)));
        quote!(__sk::Filled { parameter: #parameter, parallel_loop: ::core::option::Option::#parallel_loop })
    });
    let items = quote! {
        static __VARIANTS: __sk::Variants = __sk::Variants::new();
        static __KERNEL: __sk::Kernel = __sk::Kernel::new(__sk::Description {
            name: #text,
            hip: #hip,
            rows: &[#(#rows),*],
            explanation: #explanation,
            parameters: &[#(#parameters),*],
            generics: &[#(#generics),*],
            stages: &[#(#stages),*],
            temporaries: &[#(#temporaries),*],
            filled: &[#(#filled),*],
            sites: #sites,
            state: #state,
            variants: || &__VARIANTS,
        });
        impl #name {
            /// The generated HIP, its variants, and how each loop is run.
            pub const KERNEL: &'static __sk::Kernel = &__KERNEL;
            #host
        }
        #(#requirements)*
    };
    printer.private_items(&items)
}

impl Printer<'_> {
    pub(super) fn launcher(&self) -> TokenStream {
        let (
            Function {
                attrs, vis, syntax, ..
            },
            support,
        ) = (self.function, support());
        let (mut params, mut arguments) = (Vec::new(), Vec::new());
        for (input, param) in syntax.inputs.iter().zip(&self.function.params) {
            let syn::FnArg::Typed(syn::PatType { pat, ty, .. }) = input else {
                continue;
            };
            let syn::Pat::Ident(syn::PatIdent { ident, .. }) = &**pat else {
                continue;
            };
            let (element, array) = (
                crate::syntax::element_type(ty),
                if let Param::Array(array) = param {
                    Some(&self.function.arrays[*array])
                } else {
                    None
                },
            );
            let (ty, kind) = match array.map(|array| (array.storage, array.mutable)) {
                None => (quote!(#ty), "value"),
                Some((Storage::Scalar, false)) => {
                    (quote!(&#support::DeviceScalar<#element>), "scalar")
                }
                Some((Storage::Scalar, true)) => {
                    (quote!(&mut #support::DeviceScalar<#element>), "scalar_mut")
                }
                Some((_, true)) => (quote!(&mut impl #support::ArrayMut<#element>), "array_mut"),
                Some((storage, false)) => (
                    quote!(&impl #support::Array<#element>),
                    if storage == Storage::Positions {
                        "positions"
                    } else {
                        "array"
                    },
                ),
            };
            let kind = own(kind);
            params.push(quote!(#ident: #ty));
            arguments.push(quote!(#support::Argument::#kind(#ident)));
        }
        // Hygiene would not keep a user's constant `stream` or `base` from turning a parameter into a pattern.
        let (stream, base, has_base) = (own("__stream"), own("__base"), self.function.has_base());
        params.extend(has_base.then(|| quote!(#base: #support::IndexBase)));
        let base = if has_base {
            quote!(::core::option::Option::Some(#base))
        } else {
            quote!(::core::option::Option::None)
        };
        let (result, method) = match &syntax.output {
            syn::ReturnType::Type(_, ty) if !self.function.result.is_void() => {
                (quote!(#ty), own("evaluate"))
            }
            _ => (quote!(()), own("launch")),
        };
        let (name, generics, clause) = (
            &syntax.ident,
            &syntax.generics,
            &syntax.generics.where_clause,
        );
        let (token, types) = (
            syntax.fn_token,
            Vec::from_iter(self.function.generics.iter().map(|generic| &generic.ident)),
        );
        quote! {
            #(#attrs)*
            #[track_caller]
            #[allow(dead_code, clippy::too_many_arguments, clippy::missing_errors_doc, clippy::used_underscore_binding, clippy::used_underscore_items)]
            #vis #token #name #generics(#stream: &#support::Stream, #(#params),*) -> ::core::result::Result<#result, #support::Error> #clause {
                #name::KERNEL.#method(#stream, &[#(<#types as #support::Value>::TYPE),*], #base, &[#(#arguments),*], #name::__host::<false, #(#types),*>)
            }
        }
    }

    /// One for each choice of types and base.
    fn rows(&self, names: &Names, links: bool) -> Vec<TokenStream> {
        let choices = self.function.generics.iter().fold(
            vec![Vec::new()],
            |choices: Vec<Vec<Prim>>, generic| {
                choices
                    .iter()
                    .flat_map(|earlier| {
                        generic
                            .bound
                            .members()
                            .iter()
                            .map(move |&member| [&earlier[..], &[member]].concat())
                    })
                    .collect()
            },
        );
        let bases: &[Option<u8>] = if self.function.has_base() {
            &[Some(0), Some(1)]
        } else {
            &[None]
        };
        let row = |(types, base): (&Vec<Prim>, &Option<u8>)| {
            let parts = [self.function.name()]
                .into_iter()
                .chain(types.iter().map(|ty| ty.short_name()))
                .chain(base.map(|base| format!("base{base}")));
            let typedefs = types
                .iter()
                .zip(&names.generics)
                .map(|(ty, name)| format!("typedef {} {name};", ty.short_name()));
            let typedefs = Vec::from_iter(
                typedefs.chain(base.map(|base| format!("constexpr usize BASE = {base};"))),
            )
            .join(" ");
            let (name, kernel, types) = (
                Vec::from_iter(parts).join("_"),
                &self.function.syntax.ident,
                types.iter().copied().map(prim),
            );
            let link = if links {
                quote!(Some(#kernel::__host::<true, #(#types),*>))
            } else {
                quote!(None)
            };
            quote!(__sk::Row { name: #name, typedefs: #typedefs, link: ::core::option::Option::#link })
        };
        choices
            .iter()
            .flat_map(|types| bases.iter().map(move |base| (types, base)))
            .map(row)
            .collect()
    }

    fn stage(&self, number: usize, stage: &Stage) -> TokenStream {
        let entries = hip::entries(number, stage).into_iter().map(|entry| entry.1);
        let (schedule, group, folds) = match &stage.parallel {
            Some(parallel) => (
                self.schedule(parallel),
                parallel.group(),
                (parallel.folds.len() + parallel.totals().len()) as u64,
            ),
            None => (quote!(Once), 1, 0),
        };
        quote!(__sk::Stage { entries: &[#(#entries),*], schedule: __sk::Schedule::#schedule, group: #group, folds: #folds })
    }

    fn schedule(&self, parallel: &Parallel) -> TokenStream {
        let splits = match parallel.schedule {
            Schedule::Map => return quote!(Map),
            Schedule::Scan { .. } => return quote!(Scan),
            Schedule::Rows { splits } => splits,
        };
        let optional = |value: Option<TokenStream>| {
            value.map_or(
                quote!(::core::option::Option::None),
                |value| quote!(::core::option::Option::Some(#value)),
            )
        };
        let mut per_entry: BTreeSet<ArrayId> = BTreeSet::new();
        for inner in parallel
            .spread_loops()
            .filter(|inner| inner.ragged.as_ref().map(|ragged| ragged.offsets) == parallel.offsets)
        {
            visit_accesses_mut(&mut inner.body.clone(), &mut |access| {
                per_entry.extend((access.index.as_var() == Some(inner.var)).then_some(access.array))
            });
        }
        let per_entry = per_entry
            .into_iter()
            .map(|array| self.function.position(array));
        let offsets = optional(
            parallel
                .offsets
                .map(|array| self.function.position(array))
                .map(|position| quote!(#position)),
        );
        let carried = parallel
            .spread_loops()
            .flat_map(|inner| &inner.spread)
            .map(|spread| spread.folds.len() as u64)
            .sum::<u64>();
        let splits = optional(splits.then(|| quote!(#carried)));
        let alone = parallel.alone;
        quote!(Rows { offsets: #offsets, alone: #alone, per_entry: &[#(#per_entry),*], splits: #splits })
    }

    fn requirement(
        &self,
        Requirement {
            terms,
            message,
            span,
        }: &Requirement,
    ) -> TokenStream {
        let terms = terms.iter().map(|(coefficient, constants)| {
            let paths = constants
                .iter()
                .map(|&constant| &self.function.constants[constant].path);
            quote!(#coefficient #(* #paths as i128)*)
        });
        quote_spanned!(at(*span)=> const _: () = ::core::assert!((#(#terms)+*) >= 0, "{}", #message);)
    }
}
