//! The macros that hand an item's tokens to other macros, and the calls of them. `crate::import` has the scheme.

use super::{at, own, support};
use crate::import::{Definition, Import, Request, is_type};
use crate::serial::Role;
use crate::syntax::{Guess, not_marked, text};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

/// Defines the macro `definition.id`, which appends the definition and all that it needs to a request.
pub fn export(definition: &Definition, request: &Request, vis: &syn::Visibility) -> TokenStream {
    let id = &definition.id;
    let needed = request.definitions();
    let is_public = matches!(vis, syn::Visibility::Public(_));
    let exported = is_public.then(|| quote!(#[macro_export]));
    quote! {
        #[doc(hidden)]
        #[allow(non_local_definitions, unused_macros, clippy::crate_in_macro_def)]
        #exported
        macro_rules! #id {
            (($($next:tt)*) $($request:tt)*) => {
                $($next)*! { $($request)* { #definition #(#needed)* } }
            };
        }
    }
}

/// Gives the macro the name of its item, as that of a type has.
pub fn export_by_name(definition: &Definition, name: &Ident, vis: &syn::Visibility) -> TokenStream {
    let id = &definition.id;
    let mut name = name.clone();
    name.set_span(at(name.span()));
    quote! {
        #[doc(hidden)]
        #[allow(unused_imports, unreachable_pub, clippy::single_component_path_imports)]
        #vis use #id as #name;
    }
}

/// The macro of the item that `path` names, reached by `name`.
fn macro_of(path: &syn::Path, name: impl ToTokens) -> TokenStream {
    if is_type(path) {
        return name.into_token_stream();
    }
    quote_spanned!(at(path.span())=> #name::tokens)
}

/// Fetches `wanted`, and then expands the request anew.
pub fn import(mut request: Request, wanted: Vec<Import>) -> TokenStream {
    let support = support();
    let first = request.imports.len();
    request.imports.extend(wanted.iter().cloned());
    let aliases = (first..request.imports.len()).map(|number| own(&format!("__import{number}")));
    let aliases = Vec::from_iter(aliases);
    let chain = |macros: Vec<TokenStream>| {
        let (first, rest) = (&macros[0], &macros[1..]);
        quote!(#first! { #((#rest))* (#support::resume) #request })
    };
    if request.role == Role::Kernel {
        let by_alias = wanted.iter().zip(&aliases);
        let chain = chain(
            by_alias
                .map(|(import, alias)| macro_of(&import.path, alias))
                .collect(),
        );
        return with_aliases(&wanted, &aliases, &chain);
    }
    // A helper or a type defines named items, so its chain cannot stand in a block. The block only words the errors.
    let probes = wanted.iter().zip(&aliases).map(|(Import { path }, alias)| {
        let circle = "and marked items may not use each other in a circle";
        let message = format!("{}, {circle}", not_marked(path));
        let error = syn::Error::new_spanned(path, message).into_compile_error();
        let tokens = macro_of(path, alias);
        quote!(#tokens! { (#support::if_unmarked) { #error } })
    });
    let probes = with_aliases(&wanted, &aliases, &probes.collect());
    let chain = chain(Vec::from_iter(
        wanted.iter().map(|Import { path }| macro_of(path, path)),
    ));
    quote!(#chain #probes)
}

/// A block in which each alias names its import or, if that is not marked, a stand-in that gives no definition.
/// `inside` gets a block of its own, since rustc settles no import beside a macro that could still define its name.
fn with_aliases(wanted: &[Import], aliases: &[Ident], inside: &TokenStream) -> TokenStream {
    let support = support();
    let paths = wanted.iter().map(|import| &import.path);
    let stand_ins = paths.clone().map(|path| match is_type(path) {
        true => quote!(unmarked::tokens),
        false => quote!(unmarked),
    });
    quote! {
        #[allow(unused_imports)]
        const _: () = {
            #(use #support::#stand_ins as #aliases;)*
            {
                #(use #paths as #aliases;)*
                { #inside }
            }
        };
    }
}

/// Has rustc, which knows who wrote each name, refuse a wrong guess.
pub fn confirm(guess: &Guess) -> TokenStream {
    let Guess {
        name,
        candidates,
        chosen,
    } = guess;
    let numbers = 0..candidates.len();
    let shown = text::of(name.to_token_stream());
    let message = format!("several macros have a variable `{shown}` here: rename one of them");
    quote_spanned! {at(name.span())=>
        #[allow(nonstandard_style, clippy::all, clippy::pedantic)]
        const _: () = {
            #(let #candidates = #numbers; let _ = #candidates;)*
            ::core::assert!(#name == #chosen, #message);
        };
    }
}

/// Has rustc refuse an item that only shares its name with one of the standard library.
pub fn confirm_standard((written, known): &(syn::Path, String)) -> TokenStream {
    let support = support();
    let known: TokenStream = known.parse().unwrap_or_default();
    quote_spanned!(at(written.span())=> const _: () = #support::same_function(&(#written, ::core::#known));)
}
