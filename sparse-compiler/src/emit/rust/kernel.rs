//! The expansion of a `#[sparse_kernel]`: its description for the runtime.

use super::ty::prim;
use super::{Printer, at, raw_string};
use crate::analysis::Filled;
use crate::emit::hip::{self, Names};
use crate::extract::Warning;
use crate::parallel::Program;
use crate::schedule::{Nest, Plan, Skeleton, Stage};
use crate::serial::{Block, Effects, Function, Param, Prim, Stmt, visit};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::collections::BTreeSet;

/// What the passes made of a kernel.
pub struct Compiled {
    /// The body before any of them.
    pub written: Block,
    /// The same with the checks of offsets, for the serial device.
    pub in_order: Block,
    pub filled: Vec<Filled>,
    pub cpu: Program,
    pub gpu: Plan,
    pub hip: String,
    pub explanation: String,
    /// For each stage, what a launch that takes it says of it.
    pub stage_explanations: Vec<String>,
    pub warnings: Vec<Warning>,
}

pub fn kernel(function: &Function, compiled: &Compiled) -> TokenStream {
    let (printer, names) = (Printer::new(function), Names::new(function));
    let plan = &compiled.gpu;
    let has_const_parameters = printer.has_const_parameters();
    let linking = printer.links(&names, &compiled.written, &plan.code());
    let (name, text) = (&function.syntax.ident, function.name());
    let (hip, explanation) = (raw_string(&compiled.hip), raw_string(&compiled.explanation));
    let parameters = function.params.iter().map(|param| match *param {
        Param::Value(var) => &function.vars[var].name,
        Param::Array(array) => &function.arrays[array].name,
    });
    let parameters = parameters.chain(
        plan.temporaries
            .iter()
            .map(|&array| &function.arrays[array].name),
    );
    let generics = function.generics.iter().map(|generic| {
        let members = generic
            .bound
            .members()
            .iter()
            .map(|member| member.short_name());
        quote!(&[#(#members),*])
    });
    let (rows, sites, host) = (
        printer.rows(plan, &names, !linking.is_empty() && !has_const_parameters),
        printer.sites(),
        printer.host(compiled, &linking),
    );
    let stages = (1..)
        .zip(&plan.stages)
        .map(|(number, stage)| printer.stage(plan, number, stage));
    let primitives = plan
        .primitives
        .iter()
        .map(|own| printer.primitive(plan, own));
    let warnings = compiled.warnings.iter().map(warning);
    let stage_explanations = &compiled.stage_explanations;
    let prints = Effects::of(&plan.code()).prints;
    let items = quote! {
        static __VARIANTS: __sk::Variants = __sk::Variants::new();
        static __KERNEL: __sk::Kernel = __sk::Kernel::new(__sk::Description {
            name: #text,
            hip: #hip,
            rows: &[#(#rows),*],
            explanation: #explanation,
            parameters: &[#(#parameters),*],
            generics: &[#(#generics),*],
            has_const_parameters: #has_const_parameters,
            stages: &[#(#stages),*],
            stage_explanations: &[#(#stage_explanations),*],
            primitives: &[#(#primitives),*],
            sites: #name::__SITES,
            prints: #prints,
            variants: || &__VARIANTS,
        });
        impl #name {
            /// The generated HIP, its variants, and how each loop is run.
            pub const KERNEL: &'static __sk::Kernel = &__KERNEL;
            const __SITES: &'static [__sk::Site] = #sites;
            #host
        }
        #(#warnings)*
    };
    printer.private_items(&items)
}

/// Stable Rust lets a macro warn only by using something deprecated.
fn warning(Warning { span, message }: &Warning) -> TokenStream {
    let name = syn::Ident::new("one_thread", *span);
    quote_spanned!(at(*span)=> const _: () = { #[deprecated = #message] const fn #name() {} #name() };)
}

impl Printer<'_> {
    /// One for each choice of types and base.
    fn rows(&self, plan: &Plan, names: &Names, links: bool) -> Vec<TokenStream> {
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
            let of_primitives = Vec::from_iter(
                plan.primitives
                    .iter()
                    .map(|own| self.primitive_types(own, types)),
            );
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
            quote!(__sk::Row { name: #name, typedefs: #typedefs, types: &[#(#of_primitives),*], link: ::core::option::Option::#link })
        };
        choices
            .iter()
            .flat_map(|types| bases.iter().map(move |base| (types, base)))
            .map(row)
            .collect()
    }

    fn stage(&self, plan: &Plan, number: usize, stage: &Stage) -> TokenStream {
        let entries = hip::entries(number, stage).into_iter().map(|entry| entry.1);
        let skeleton = stage
            .nest
            .as_ref()
            .map_or(quote!(Once), |nest| self.skeleton(plan, nest));
        let group = stage.nest.as_ref().map_or(1, |nest| nest.group);
        let (version, closes, is_guarded) = (stage.version, stage.closes(), stage.guard.is_some());
        let mut accumulated = BTreeSet::new();
        visit(&stage.blocks().concat(), &mut |stmt| {
            if let Stmt::Update(access, ..) = stmt {
                accumulated.insert(plan.position(self.function, access.array));
            }
        });
        let stores = stage
            .nest
            .iter()
            .any(|nest| Effects::of(&nest.blocks().concat()).writes());
        let has_maps = stage.has_maps();
        quote!(__sk::Stage {
            entries: &[#(#entries),*],
            skeleton: __sk::Skeleton::#skeleton,
            version: #version,
            group: #group,
            closes: #closes,
            stores: #stores,
            is_guarded: #is_guarded,
            has_maps: #has_maps,
            accumulated: &[#(#accumulated),*],
        })
    }

    fn skeleton(&self, plan: &Plan, nest: &Nest) -> TokenStream {
        let rows = match &nest.skeleton {
            Skeleton::Map(_) => return quote!(Map),
            Skeleton::Scan { .. } => return quote!(Scan),
            Skeleton::Rows(rows) => rows,
        };
        let position = |array| plan.position(self.function, array);
        let offsets = rows
            .offsets
            .map(position)
            .map_or(quote!(None), |position| quote!(Some(#position)));
        let per_entry = rows.per_entry.iter().copied().map(position);
        let (is_alone, skips_checks, splits) = (rows.is_alone, rows.skips_checks, rows.splits);
        let deferred_loops = if rows.defers {
            rows.row.loops.len() as u64
        } else {
            0
        };
        let stretches = rows.stretches;
        let has_panels = rows.row.loops.iter().any(|spread| spread.has_panels);
        let is_nested = rows.row.all_loops().len() > rows.row.loops.len();
        let skeleton = if nest.outer.order.waits() {
            quote!(Wavefront)
        } else {
            quote!(Rows)
        };
        quote!(#skeleton(__sk::Rows {
            offsets: ::core::option::Option::#offsets,
            is_alone: #is_alone,
            skips_checks: #skips_checks,
            per_entry: &[#(#per_entry),*],
            splits: #splits,
            deferred_loops: #deferred_loops,
            has_panels: #has_panels,
            is_nested: #is_nested,
            stretches: #stretches,
        }))
    }
}
