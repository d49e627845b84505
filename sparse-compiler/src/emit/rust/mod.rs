//! Prints Rust: the launcher, the tables that embed the HIP, and the code that runs on the CPU.
//!
//! All but the launcher stands in an anonymous `const`, where `__sk` names the runtime's support for macros. The names of
//! variables are hygienic, and what rustc could complain of has the span of the user's own tokens.

mod choices;
mod expr;
mod helper;
mod host;
mod import;
mod in_order;
mod kernel;
mod launcher;
mod link;
mod locals;
mod marked;
mod message;
mod parts;
mod plan;
mod primitive;
mod run;
mod stmt;
mod ty;
mod views;

pub use choices::of_stages as explain_stages;
pub use helper::helper;
pub use import::{confirm, confirm_standard, import};
pub use kernel::{Compiled, kernel};
pub use marked::{marked_item, marked_tokens};

use crate::location::Location;
use crate::serial::{ArrayId, Function, VarId};
use proc_macro_crate::FoundCrate;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

struct Printer<'a> {
    function: &'a Function,
    /// Whether arrays are known by their lengths alone.
    on_sizes: bool,
    /// Whether no other thread runs meanwhile, whose fault should stop a loop.
    is_alone: bool,
}

/// What a kernel's callers see: its launcher, and the type of its name, whose items [`kernel`] prints.
pub fn launcher(function: &Function) -> TokenStream {
    let printer = Printer::new(function);
    let mut items = printer.launcher();
    items.extend(printer.namesake());
    items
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

/// The path of the runtime's support for macros.
fn support() -> TokenStream {
    let root = root();
    quote!(#root::__private)
}

/// The path of whichever of the runtime's crates the user depends on, by whatever name.
fn root() -> TokenStream {
    let found = ["sparse-core", "sparse-kernels"]
        .into_iter()
        .find_map(
            |package| match proc_macro_crate::crate_name(package).ok()? {
                FoundCrate::Itself => Some(package.replace('-', "_")),
                FoundCrate::Name(name) => Some(name),
            },
        );
    let root = Ident::new(found.as_deref().unwrap_or("sparse_core"), Span::call_site());
    quote!(::#root)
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
            is_alone: false,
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

    /// Puts `items` where the user's code cannot name them.
    fn private_items(&self, items: &TokenStream) -> TokenStream {
        let support = support();
        let imported = &self.function.imported;
        quote! {
            #[allow(unreachable_code, non_local_definitions, clippy::all, clippy::float_cmp, clippy::unreadable_literal, clippy::useless_let_if_seq)]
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
            let (cause, subject) = (message::cause(site), &site.subject);
            let Location { file, line, .. } = Location::of(site.span);
            let line = Literal::usize_unsuffixed(line);
            quote!(__sk::Site { cause: #cause, subject: #subject, file: #file, line: #line })
        });
        quote!(&[#(#sites),*])
    }
}
