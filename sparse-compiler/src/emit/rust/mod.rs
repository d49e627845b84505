//! Prints Rust: the launcher, the tables that embed the HIP, and the code that runs on the CPU.
//!
//! All but the launcher stands in an anonymous `const`, where `__sk` names the runtime's support for macros. The names of
//! variables are hygienic, and what rustc could complain of has the span of the user's own tokens.

mod expr;
mod helper;
mod host;
mod kernel;
mod link;
mod locals;
mod run;
mod stmt;
mod ty;

pub use helper::helper;
pub use kernel::kernel;

use crate::serial::{ArrayId, Function, VarId};
use proc_macro_crate::FoundCrate;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

struct Printer<'a> {
    function: &'a Function,
    /// Whether arrays are known by their lengths alone.
    on_sizes: bool,
}

/// A name that the user's code can neither see nor hide.
fn own(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// For generated tokens whose errors belong at the user's `span`. They stay the macro's own, so they have its edition, and
/// no lint of the user's applies to them.
fn at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// The path of the runtime's support for macros, through whichever crate the user depends on, by whatever name.
fn support() -> TokenStream {
    let found = ["sparse-core", "sparse-kernels"]
        .into_iter()
        .find_map(
            |package| match proc_macro_crate::crate_name(package).ok()? {
                FoundCrate::Itself => Some(package.replace('-', "_")),
                FoundCrate::Name(name) => Some(name),
            },
        );
    let root = Ident::new(found.as_deref().unwrap_or("sparse_core"), Span::call_site());
    quote!(::#root::__private)
}

/// A raw string literal, which `cargo expand` shows line by line.
fn raw_string(text: &str) -> Literal {
    format!("r#\"{text}\"#")
        .parse()
        .ok()
        .filter(|_| !text.contains("\"#"))
        .unwrap_or_else(|| Literal::string(text))
}

impl<'a> Printer<'a> {
    fn new(function: &'a Function) -> Self {
        Self {
            function,
            on_sizes: false,
        }
    }

    fn var(&self, var: VarId, span: Span) -> Ident {
        Ident::new(
            &format!("__{}_{var}", self.function.vars[var].name),
            Span::mixed_site().located_at(span),
        )
    }

    fn array(&self, array: ArrayId) -> Ident {
        own(&format!(
            "__{}_array{array}",
            self.function.arrays[array].name
        ))
    }

    /// The type of the function's name, and `items` for it.
    fn carrier(&self, attrs: &[syn::Attribute], items: TokenStream) -> TokenStream {
        let (vis, name, support, imported) = (
            &self.function.vis,
            &self.function.syntax.ident,
            support(),
            &self.function.imported,
        );
        let mut name = name.clone();
        name.set_span(at(name.span()));
        quote! {
            #(#attrs)*
            #[non_exhaustive]
            #vis enum #name {}

            #[allow(unreachable_code, clippy::all, clippy::float_cmp, clippy::unreadable_literal, clippy::useless_let_if_seq)]
            const _: () = {
                use #support as __sk;
                use ::core::result::Result::{Err, Ok};
                #(const _: __sk::Hole<#imported> = __sk::Hole::NEW;)*
                #items
            };
        }
    }

    fn sites(&self) -> TokenStream {
        let sites = self.function.sites.iter().map(|site| {
            let (cause, subject) = (own(&format!("{:?}", site.cause)), &site.subject);
            // Only tokens that are wholly the user's give their own line.
            let place = quote_spanned!(site.span=> file: __sk::file!(), line: __sk::line!());
            quote!(__sk::Site { cause: __sk::Cause::#cause, subject: #subject, #place })
        });
        quote!(&[#(#sites),*])
    }
}
