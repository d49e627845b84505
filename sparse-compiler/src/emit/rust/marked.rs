//! The expansion of a `#[sparse_type]`: the item itself, its tokens for kernels, and the traits that let a struct reach one.

use super::{at, import, own, support};
use crate::import::{Definition, Link, Request};
use crate::syntax::text;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

/// The item as the rest of the crate sees it. One that only kernels' bodies use is not dead.
pub fn marked_item(item: &syn::Item) -> TokenStream {
    let syn::Item::Struct(item) = item else {
        return quote!(#[allow(dead_code)] #item);
    };
    let has_layout = item.attrs.iter().any(|attr| attr.path().is_ident("repr"));
    let layout = (!has_layout).then(|| quote!(#[repr(C)]));
    let support = support();
    let traits = (item.fields.len() <= crate::limits::TUPLE).then(|| [parts(item), data(item)]);
    let traits = traits.unwrap_or_default();
    quote! {
        #layout
        #[allow(dead_code)]
        #item
        #[allow(non_local_definitions, clippy::all, clippy::pedantic)]
        const _: () = {
            use #support as __sk;
            #(#traits)*
        };
    }
}

/// The macro that hands the item on. `lengths` are the constants that its text names.
pub fn marked_tokens(
    item: &syn::Item,
    is_right: bool,
    request: &Request,
    lengths: &[syn::Path],
) -> TokenStream {
    let (vis, name) = match item {
        syn::Item::Struct(item) => (&item.vis, &item.ident),
        syn::Item::Type(item) => (&item.vis, &item.ident),
        _ => return TokenStream::new(),
    };
    let link = |path| Link {
        path: text::of(path),
        target: own("LEN"),
    };
    let definition = Definition {
        id: Definition::fresh_id(&name.unraw(), &request.item),
        attribute: TokenStream::new(),
        item: is_right.then(|| item.clone()),
        uses: request.links(),
        constants: lengths.iter().map(link).collect(),
    };
    let tokens = import::export(&definition, request, vis);
    let by_name = import::export_by_name(&definition, name, vis);
    let support = support();
    let key = definition.key();
    let holder = own("__Holder");
    let lengths = lengths.iter().enumerate().map(|(number, path)| {
        quote_spanned! {at(path.span())=>
            impl #support::Length<#holder> for #support::LengthKey<#key, #number> {
                const LEN: usize = #path;
            }
        }
    });
    quote! {
        #tokens
        #by_name
        #[allow(non_local_definitions, dead_code, unnameable_types, unreachable_pub)]
        const _: () = {
            pub enum #holder {}
            #(#lengths)*
        };
    }
}

/// The head of an `impl`, for which each field must have the trait too. A bound with `for<..>` may be false, and then the
/// struct simply lacks the trait.
fn head(item: &syn::ItemStruct, name: &TokenStream, own_bound: &TokenStream) -> TokenStream {
    let ident = &item.ident;
    let (generics, arguments, clause) = item.generics.split_for_impl();
    let written = clause.iter().flat_map(|clause| &clause.predicates);
    let types = item.fields.iter().map(|field| &field.ty);
    quote! {
        impl #generics #name for #ident #arguments
        where #(#written,)* #(for<'__any> #types: #name,)* for<'__any> Self: #own_bound
    }
}

fn parts(item: &syn::ItemStruct) -> TokenStream {
    let head = head(item, &quote!(__sk::Parts), &quote!(::core::marker::Sized));
    let types = Vec::from_iter(item.fields.iter().map(|field| &field.ty));
    let members = Vec::from_iter(item.fields.members());
    let numbers = (0..members.len()).map(syn::Index::from);
    let parts = own("__parts");
    quote! {
        #head {
            type Tuple = (#(<#types as __sk::Parts>::Tuple,)*);

            fn split(self) -> Self::Tuple {
                (#(__sk::Parts::split(self.#members),)*)
            }

            fn join(#parts: Self::Tuple) -> Self {
                Self { #(#members: <#types as __sk::Parts>::join(#parts.#numbers),)* }
            }
        }
    }
}

fn data(item: &syn::ItemStruct) -> TokenStream {
    let head = head(
        item,
        &quote!(__sk::Data),
        &quote!(::core::marker::Copy + 'static),
    );
    let types = Vec::from_iter(item.fields.iter().map(|field| &field.ty));
    let members = item.fields.members();
    let [visit, value] = ["__visit", "__value"].map(own);
    quote! {
        unsafe #head {
            fn visit_types(#visit: &mut impl ::core::ops::FnMut(__sk::Type, usize)) {
                #(<#types as __sk::Data>::visit_types(#visit);)*
            }

            unsafe fn normalise(#value: *mut Self) {
                #(unsafe { <#types as __sk::Data>::normalise(&raw mut (*#value).#members) };)*
            }
        }
    }
}
