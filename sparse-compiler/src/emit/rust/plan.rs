//! The code that tells the runtime which stages a call on a GPU launches, from the lengths and values of its arguments.

use super::{Printer, own};
use crate::analysis::{Filled, HostValue};
use crate::parallel::Loop;
use crate::schedule::{Plan, Step};
use crate::serial::{Stmt, Usage, VarId};
use proc_macro2::TokenStream;
use quote::quote;

impl Printer<'_> {
    pub(super) fn filled(&self, filled: &[Filled]) -> TokenStream {
        let plan = own("__plan");
        let note = |Filled { array, end }: &Filled| {
            let (position, name, end) = (
                self.function.position(*array),
                self.array(*array),
                self.host_value(end),
            );
            quote!(if #end == #name { #plan.fill(#position); })
        };
        filled.iter().map(note).collect()
    }

    pub(super) fn plan(&self, gpu: &Plan) -> TokenStream {
        let (plan, state) = (own("__plan"), self.numbers(gpu.state.iter().copied()));
        let steps = self.steps(gpu, &gpu.steps);
        quote!(#plan.keep(#state); #steps)
    }

    fn steps(&self, gpu: &Plan, steps: &[Step]) -> TokenStream {
        steps.iter().map(|step| self.step(gpu, step)).collect()
    }

    fn step(&self, gpu: &Plan, step: &Step) -> TokenStream {
        let plan = own("__plan");
        match step {
            Step::Launch(number) => {
                let stage = &gpu.stages[*number];
                let range = optional(stage.range.as_ref().map(|range| {
                    let (start, end) = (self.host_value(&range.start), self.host_value(&range.end));
                    quote!(#start..#end)
                }));
                let loops: Vec<&Loop> = stage.nest.iter().flat_map(|nest| nest.loops()).collect();
                let (outer, inner) = loops.split_at(loops.len().min(1));
                let folds = self.numbers(
                    outer
                        .iter()
                        .flat_map(|own| &own.reductions)
                        .map(|own| own.var),
                );
                let of_rows = inner.iter().flat_map(|own| &own.reductions);
                let carried = self.numbers(
                    outer
                        .iter()
                        .flat_map(|own| own.totals())
                        .chain(of_rows)
                        .map(|own| own.var),
                );
                quote!(#plan.launch(#number, #range, #folds, #carried);)
            }
            Step::If {
                condition,
                then,
                otherwise,
            } => {
                let condition = self.host_value(condition);
                let [then, otherwise] = [then, otherwise].map(|branch| self.steps(gpu, branch));
                quote!(if #condition { #then } else { #otherwise })
            }
            Step::Rounds { count, body, .. } => {
                let count = optional(count.as_ref().map(|count| self.host_value(count)));
                let body = self.steps(gpu, body);
                quote!(#plan.begin_rounds(#count); #body #plan.end_rounds();)
            }
            Step::Primitive(number, bounds) => {
                let [entries, keys, minors] = bounds.each_ref().map(|bound| self.host_value(bound));
                quote!(#plan.primitive(#number, __sk::Bounds { entries: #entries, keys: #keys, minors: #minors });)
            }
            Step::Alloc { array, len } => {
                let position = gpu.position(self.function, *array);
                let (name, len) = (self.array(*array), self.host_value(len));
                let element = self.witness(&self.function.arrays[*array].element);
                let allocation = match self.function.arrays[*array].usage {
                    Usage::Plain => quote!(allocate(#position, #element, #name)),
                    Usage::Kept { source } => {
                        let source = source.map(|source| self.function.position(source));
                        let source = optional(source.map(|position| quote!(#position)));
                        quote!(allocate_kept(#position, #element, #name, #source))
                    }
                    Usage::Mailbox | Usage::Flags => {
                        quote!(allocate_mailbox(#position, #element, #name))
                    }
                };
                quote!(let #name: usize = #len; #plan.#allocation;)
            }
        }
    }

    /// Zero or false where it faults. The device meets the same fault, if it gets there.
    fn host_value(&self, HostValue { lets, value }: &HostValue) -> TokenStream {
        let may_fault = value.may_fault()
            || lets
                .iter()
                .flat_map(Stmt::exprs)
                .any(|expr| expr.may_fault());
        let (lets, value) = (self.serial(lets), self.expr(value));
        if may_fault {
            quote!(__sk::ops::attempt(|| { #lets Ok(#value) }))
        } else if lets.is_empty() {
            value
        } else {
            quote!(({ #lets #value }))
        }
    }

    /// How many numbers the variables hold.
    fn numbers(&self, vars: impl Iterator<Item = VarId>) -> TokenStream {
        let witnesses = vars.map(|var| self.witness(&self.function.vars[var].ty));
        quote!(0 #(+ __sk::numbers(#witnesses))*)
    }
}

pub(super) fn optional(value: Option<TokenStream>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
