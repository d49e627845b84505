//! The way from an annotated function to its expansion.

use crate::emit::rust;
use crate::errors::{Errors, Failed};
use crate::import::Request;
use crate::serial::Role;
use crate::syntax::Findings;
use crate::{limits, passes, syntax};
use proc_macro2::TokenStream;

/// Expands `#[sparse_kernel]`.
pub fn kernel(attribute: TokenStream, item: TokenStream) -> TokenStream {
    expand(Request::new(Role::Kernel, attribute, item))
}

/// Expands `#[sparse_fn]`.
pub fn helper(attribute: TokenStream, item: TokenStream) -> TokenStream {
    expand(Request::new(Role::Helper, attribute, item))
}

/// Goes on with either of those, once the items that it names have been imported.
pub fn resume(request: TokenStream) -> TokenStream {
    syn::parse2(request).map_or_else(syn::Error::into_compile_error, expand)
}

/// A mistake in the body gives its errors beside the expansion of an empty body, so that callers still compile.
fn expand(request: Request) -> TokenStream {
    let item = match parse(&request.item) {
        Ok(item) => item,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    let Ok(empty) = syntax::signature(&request, &item, &mut errors) else {
        return errors.into_tokens();
    };
    let mut findings = Findings::default();
    let function = syntax::body(empty.clone(), &item, &request, &mut findings, &mut errors);

    let mut expansion = TokenStream::new();
    if request.role == Role::Kernel && request.imports.is_empty() {
        expansion.extend(rust::launcher(&empty));
    }
    if !findings.wanted.is_empty() {
        expansion.extend(rust::import(request, findings.wanted));
        return expansion;
    }
    expansion.extend(match request.role {
        Role::Kernel => function
            .and_then(|function| passes::run(function, &mut errors, None))
            .or_else(|Failed| passes::run(empty, &mut Errors::default(), None))
            .unwrap_or_default(),
        Role::Helper => match function {
            Ok(function) => rust::helper(&function, Some(item), &request, &findings.constants),
            Err(Failed) => rust::helper(&empty, None, &request, &[]),
        },
    });
    expansion.extend(findings.guesses.iter().map(rust::confirm));
    expansion.extend(errors.into_tokens());
    expansion
}

fn parse(item: &TokenStream) -> syn::Result<syn::ItemFn> {
    limits::check_nesting(item)?;
    match syn::parse2(item.clone())? {
        syn::Item::Fn(item) => Ok(item),
        other => Err(syn::Error::new_spanned(
            other,
            "this attribute belongs on a function",
        )),
    }
}
