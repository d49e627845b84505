//! A kernel's primitives, as the runtime's description has them.

use super::Printer;
use super::plan::optional;
use crate::parallel::{Columns, Merge, Operation, Primitive};
use crate::schedule::Plan;
use crate::serial::{ArrayId, Prim, Storage, Ty};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

impl Printer<'_> {
    pub(super) fn primitive(&self, plan: &Plan, primitive: &Primitive) -> TokenStream {
        let position = |array: ArrayId| plan.position(self.function, array);
        let pair = |arrays: [ArrayId; 2]| {
            let [first, second] = arrays.map(position);
            quote!([#first, #second])
        };
        let columns = |side: Columns| {
            let fields = side.named().map(|(name, array)| {
                let name = format_ident!("{name}");
                let value = optional(array.map(position).map(|position| quote!(#position)));
                quote!(#name: #value)
            });
            quote!(__sk::Columns { #(#fields),* })
        };
        let (name, fields) = match primitive.operation {
            Operation::GroupBy { from, to } => {
                let [from, to] = [from, to].map(columns);
                (quote!(GroupBy), quote!(from: #from, to: #to))
            }
            Operation::Scatter {
                keys,
                values,
                target,
            } => {
                let [keys, values, target] = [keys, values, target].map(position);
                let fields = quote!(keys: #keys, values: #values, target: #target);
                (quote!(Scatter), fields)
            }
            Operation::ReduceByKey(own) => {
                let [starts, places, sizes] = [own.starts, own.places, own.sizes].map(position);
                let (keys, values) = (pair(own.keys), optional(own.values.map(pair)));
                let operator = match own.merge {
                    Merge::First => "First".to_owned(),
                    Merge::Last => "Last".to_owned(),
                    Merge::Fold(fold) => format!("sk::{fold:?}"),
                };
                let tables = quote!(starts: #starts, places: #places, sizes: #sizes);
                let fields = quote!(#tables, keys: #keys, values: #values, operator: #operator);
                (quote!(ReduceByKey), fields)
            }
            Operation::Remember {
                ref pairs,
                is_current,
                ..
            } => {
                let (pairs, is_current) = (pairs.iter().copied().map(pair), position(is_current));
                let fields = quote!(pairs: &[#(#pairs),*], is_current: #is_current);
                (quote!(Remember), fields)
            }
        };
        let count = position(primitive.count);
        quote!(__sk::Primitive::#name(__sk::#name { #fields, count: #count }))
    }

    /// For the variant whose type parameters are `chosen`.
    pub(super) fn primitive_types(&self, primitive: &Primitive, chosen: &[Prim]) -> TokenStream {
        let element = |array: ArrayId| match self.function.arrays[array].element {
            Ty::Prim(prim) => prim,
            Ty::Param(param) => chosen[param],
            Ty::RealOf(param) => chosen[param].real(),
            _ => unreachable!("a primitive works on numbers"),
        };
        let (keys, values) = primitive.operation.keys_and_values();
        let has_base = self.function.arrays[keys].storage == Storage::Positions;
        let (key, value) = (element(keys), values.map(element));
        let key_bytes = key.bytes() as usize;
        let value_bytes = value.map_or(0, Prim::bytes) as usize;
        let (key, value) = (key.short_name(), value.unwrap_or(Prim::U8).short_name());
        quote!(__sk::Types { key: #key, key_bytes: #key_bytes, has_base: #has_base, value: #value, value_bytes: #value_bytes })
    }
}
