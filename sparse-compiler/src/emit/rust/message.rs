//! The code that prints, and the tables by which the runtime puts recorded values into the user's text.

use super::expr::site;
use super::{Printer, own};
use crate::serial::{Cause, Expr, FormatArgument, Layout, Message, Site, SiteId};
use proc_macro2::TokenStream;
use quote::quote;

impl Printer<'_> {
    /// Hands a site's values to a method of the call's `Output`.
    pub(super) fn output(&self, method: &str, values: &[Expr], number: SiteId) -> TokenStream {
        let (output, method, site) = (own("__output"), own(method), site(number));
        let values = values.iter().map(|value| self.expr(value));
        quote!(#output.#method(Self::__SITES, #site, &[#(__sk::Show::shown(#values)),*]))
    }
}

/// The runtime's `Cause`.
pub fn cause(site: &Site) -> TokenStream {
    let Some(message) = &site.message else {
        let name = own(&format!("{:?}", site.cause));
        return quote!(__sk::Cause::#name);
    };
    let name = own(match site.cause {
        Cause::Print => "Print",
        Cause::Eprint => "Eprint",
        _ => "FormattedAssertion",
    });
    let message = table(message);
    quote!(__sk::Cause::#name(&#message))
}

fn table(message: &Message) -> TokenStream {
    let [formatter, values] = ["__formatter", "__values"].map(own);
    let arguments = message.arguments.iter().map(|argument| match argument {
        FormatArgument::Value(number) => quote!(#values[#number]),
        FormatArgument::Count(number) => quote!(#values[#number].count()),
        FormatArgument::Literal(literal) => quote!(#literal),
    });
    let format = &message.format;
    let layouts = message.layouts.iter().map(layout);
    quote!(__sk::Message {
        layouts: &[#(#layouts),*],
        write: |#formatter, #values| ::core::write!(#formatter, #format #(, #arguments)*),
    })
}

fn layout(own: &Layout) -> TokenStream {
    let one = |name: TokenStream, inner: &Layout| {
        let inner = layout(inner);
        quote!(#name(&#inner))
    };
    let variant = match own {
        Layout::Plain => quote!(Plain),
        Layout::Tuple(members) => {
            let members = members.iter().map(layout);
            quote!(Tuple(&[#(#members),*]))
        }
        Layout::Array(element) => one(quote!(Array), element),
        Layout::Slice(element) => one(quote!(Slice), element),
        Layout::Struct(name, fields) => {
            let names = fields.iter().map(|(name, _)| name);
            let layouts = fields.iter().map(|(_, field)| layout(field));
            quote!(Struct(#name, &[#((#names, #layouts)),*]))
        }
        Layout::Option(value) => one(quote!(Option), value),
        Layout::Result(both) => {
            let [value, error] = both.each_ref().map(layout);
            quote!(Result(&#value, &#error))
        }
        Layout::Ordering => quote!(Ordering),
        Layout::Range(sign) => quote!(Range(#sign)),
    };
    quote!(__sk::Layout::#variant)
}
