//! The function that a kernel's callers see.

use super::{Printer, own, support};
use crate::serial::{Bound, Function, Generic};
use crate::syntax::{bare, element_type, is_number, text};
use proc_macro2::TokenStream;
use quote::quote;

impl Printer<'_> {
    pub(super) fn launcher(&self) -> TokenStream {
        let (
            Function {
                attrs, vis, syntax, ..
            },
            support,
        ) = (self.function, support());
        let generics = &self.function.generics;
        let mut params = Vec::new();
        let mut arguments = Vec::new();
        let mut has_only_numbers = true;
        for input in &syntax.inputs {
            let syn::FnArg::Typed(syn::PatType { pat, ty, .. }) = input else {
                continue;
            };
            let syn::Pat::Ident(syn::PatIdent { ident, .. }) = &**pat else {
                continue;
            };
            let element = element_type(ty);
            has_only_numbers &= is_number(element, generics);
            let is_index = |generic: &Generic| {
                generic.bound == Bound::SparseIndex && generic.ident == text::of(element)
            };
            let (ty, kind) = match bare(ty) {
                syn::Type::Reference(reference) => {
                    match (bare(&reference.elem), reference.mutability) {
                        (syn::Type::Slice(_), Some(_)) => {
                            (quote!(&mut impl #support::ArrayMut<#element>), "array_mut")
                        }
                        (syn::Type::Slice(_), None) if generics.iter().any(is_index) => {
                            (quote!(&impl #support::Array<#element>), "positions")
                        }
                        (syn::Type::Slice(_), None) => {
                            (quote!(&impl #support::Array<#element>), "array")
                        }
                        (_, Some(_)) => {
                            (quote!(&mut #support::DeviceScalar<#element>), "scalar_mut")
                        }
                        (_, None) => (quote!(&#support::DeviceScalar<#element>), "scalar"),
                    }
                }
                _ => (quote!(#ty), "value"),
            };
            let kind = own(kind);
            params.push(quote!(#ident: #ty));
            arguments.push(quote!(#kind(#ident)));
        }
        let arguments = match has_only_numbers {
            true => quote!(&[#(#support::Argument::#arguments),*]),
            false => {
                quote!(<#support::Flattened<'_> as ::core::default::Default>::default() #(.#arguments)*.all())
            }
        };
        let (_, all_generics) = self.generics();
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
                #name::KERNEL.#method(#stream, &[#(<#types as #support::Value>::TYPE),*], #base, #arguments, #name::__host::<false, #all_generics>)
            }
        }
    }
}
