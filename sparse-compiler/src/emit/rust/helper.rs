//! The expansion of a `#[sparse_fn]`.

use super::{Printer, at, own, raw_string, support};
use crate::emit::hip::Names;
use crate::serial::{Function, Param, Storage, Ty};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

pub fn helper(function: &Function, hip: &str) -> TokenStream {
    let printer = Printer::new(function);
    let (name, lane, (generics, _)) = (&function.syntax.ident, own("__lane"), printer.generics());
    let (sites, holes, result) = (
        printer.sites(),
        printer.declare_holes(),
        printer.ty(&function.result),
    );
    let end = if function.result.is_void() {
        quote!(Ok(()))
    } else {
        quote!(::core::unreachable!())
    };
    let (params, body) = (printer.params(false), printer.serial(&function.body));
    let body = quote!(#body #end);
    let link = printer.link(hip, &body);
    let callees = function
        .calls
        .iter()
        .map(|call| &call.path)
        .map(|path| quote_spanned!(at(path.span())=> #path::__NO_RECURSION));
    let items = quote! {
        #[doc(hidden)]
        impl #name {
            pub const __SITES: &'static [__sk::Site] = #sites;
            // Helpers that call each other make this a cycle, which rustc refuses.
            pub const __NO_RECURSION: () = { #(#callees;)* };

            #[inline(always)]
            pub fn __run<#generics>(#lane: &__sk::Lane, #params) -> __sk::Result<#result, __sk::Fault> {
                #holes
                #body
            }

            #link
        }
        const _: () = #name::__NO_RECURSION;
    };
    if function.arrays.is_empty() {
        let (on_host, carrier) = (
            printer.on_host(),
            printer.carrier(&[syn::parse_quote!(#[doc(hidden)])], items),
        );
        return quote!(#on_host #carrier);
    }
    // With no function to keep the signature, this keeps the imports that it needs in use.
    let (sig, is_doc) = (&function.syntax, |attr: &&syn::Attribute| {
        attr.path().is_ident("doc")
    });
    let (declared, clause) = (&sig.generics, &sig.generics.where_clause);
    let docs: Vec<syn::Attribute> = function.attrs.iter().filter(is_doc).cloned().collect();
    printer.carrier(&docs, quote!(fn __bounds #declared() #clause {} #items))
}

impl Printer<'_> {
    /// Arrays are of any kind, or else of one that can be named.
    fn params(&self, named: bool) -> TokenStream {
        let params = self.function.params.iter().map(|param| match *param {
            Param::Value(var) => {
                let (name, ty) = (
                    self.var(var, self.function.vars[var].span),
                    self.ty(&self.function.vars[var].ty),
                );
                quote!(#name: #ty)
            }
            Param::Array(array) => {
                let (name, declared) = (self.array(array), &self.function.arrays[array]);
                let (element, value) = (self.ty(&declared.element), self.ty(&declared.value_ty()));
                match (named, declared.storage) {
                    (false, _) => {
                        quote!(#name: impl __sk::Source<Element = #element, Value = #value>)
                    }
                    (true, Storage::Positions) => {
                        quote!(#name: __sk::Positions<__sk::Elements<'static, #element>>)
                    }
                    (true, _) => quote!(#name: __sk::Elements<'static, #element>),
                }
            }
        });
        quote!(#(#params),*)
    }

    /// Takes witnesses of the arguments and the result. A closure that is never called fills its own holes.
    fn link(&self, hip: &str, body: &TokenStream) -> TokenStream {
        let (function, names) = (self.function, Names::new(self.function));
        let (links, alias, lane, (generics, types)) = (
            own("__links"),
            own("__alias"),
            own("__lane"),
            self.generics(),
        );
        let given = function.params.iter().map(|param| match *param {
            Param::Value(var) => &function.vars[var].ty,
            Param::Array(array) => &function.arrays[array].element,
        });
        let given = given.chain([&function.result]).map(|ty| self.ty(ty));
        let inference = (function.holes > 0).then(|| {
            let (holes, params, result) = (self.declare_holes(), self.params(true), self.ty(&function.result));
            quote!(#holes let _ = |#lane: &__sk::Lane, #params| -> __sk::Result<#result, __sk::Fault> { #body };)
        });
        let (witnesses, typedefs) = (
            (0..function.generics.len()).map(|param| self.witness(&Ty::Param(param))),
            &names.generics,
        );
        let (hip, rest) = (raw_string(hip), self.links(&names, [&function.body[..]]));
        quote! {
            pub fn __link<#generics>(#links: &mut __sk::Links, #alias: &str, #(_: __sk::Hole<#given>),*) {
                #inference
                #links.helper::<(Self, #types)>(#alias, #hip, Self::__SITES, |#links| {
                    #rest
                    #(#links.typedef(#typedefs, #witnesses);)*
                });
            }
        }
    }

    /// The ordinary function, for a helper that takes no array.
    fn on_host(&self) -> TokenStream {
        let (Function { attrs, vis, .. }, mut sig) = (self.function, self.function.syntax.clone());
        let mut args = Vec::new();
        for input in &mut sig.inputs {
            if let syn::FnArg::Typed(input) = input
                && let syn::Pat::Ident(pattern) = &mut *input.pat
            {
                pattern.mutability = None;
                args.push(pattern.ident.to_token_stream());
            }
        }
        let (name, support, (_, types), fault) =
            (&sig.ident, support(), self.generics(), own("__fault"));
        quote! {
            #(#attrs)*
            #[allow(dead_code, clippy::used_underscore_binding, clippy::used_underscore_items)]
            #vis #sig {
                #name::__run::<#types>(&#support::Lane::new(), #(#args),*).unwrap_or_else(|#fault| #fault.panic(#name::__SITES))
            }
        }
    }
}
