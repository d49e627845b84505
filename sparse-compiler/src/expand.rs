//! The way from an annotated function to its expansion.

use crate::emit::rust;
use crate::errors::{Errors, Failed};
use crate::import::Request;
use crate::serial::Role;
use crate::syntax::Findings;
use crate::{editor, limits, passes, syntax};
use proc_macro2::TokenStream;

/// Expands `#[sparse_kernel]`.
pub fn kernel(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let Some(function) = for_editor(&item) else {
        return expand(Request::new(Role::Kernel, attribute, item));
    };
    let item = editor::kernel_without_body(&function);
    let mut expansion = expand(Request::new(Role::Kernel, attribute, item));
    expansion.extend(editor::plain_body(&function));
    expansion
}

/// Expands `#[sparse_fn]`.
pub fn helper(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let Some(function) = for_editor(&item) else {
        return expand(Request::new(Role::Helper, attribute, item));
    };
    let mut expansion = editor::helper_without_body(&function);
    expansion.extend(editor::plain_body(&function));
    expansion
}

/// Expands `#[sparse_type]`.
pub fn marked(attribute: TokenStream, item: TokenStream) -> TokenStream {
    expand(Request::new(Role::Type, attribute, item))
}

/// Goes on with any of those, once the items that it names have been imported.
pub fn resume(request: TokenStream) -> TokenStream {
    syn::parse2(request).map_or_else(syn::Error::into_compile_error, expand)
}

/// The function, if it is rust-analyzer that asks for its expansion.
fn for_editor(item: &TokenStream) -> Option<syn::ItemFn> {
    if !editor::is_asking() {
        return None;
    }
    limits::check_nesting(item).ok()?;
    syn::parse2(item.clone()).ok()
}

fn expand(request: Request) -> TokenStream {
    let item =
        limits::check_nesting(&request.item).and_then(|()| syn::parse2(request.item.clone()));
    let error = match (item, request.role) {
        (Err(error), _) => error,
        (Ok(item @ (syn::Item::Struct(_) | syn::Item::Type(_))), Role::Type) => {
            return expand_type(request, &item);
        }
        (Ok(other), Role::Type) => {
            syn::Error::new_spanned(other, "this attribute belongs on a struct or a type alias")
        }
        (Ok(syn::Item::Fn(item)), _) => return expand_function(request, item),
        (Ok(other), _) => syn::Error::new_spanned(other, "this attribute belongs on a function"),
    };
    error.into_compile_error()
}

fn expand_type(request: Request, item: &syn::Item) -> TokenStream {
    let mut errors = Errors::default();
    let mut findings = Findings::default();
    let outcome = syntax::marked(&request, item, &mut findings, &mut errors);
    let mut expansion = TokenStream::new();
    if request.imports.is_empty() {
        expansion.extend(rust::marked_item(item));
    }
    if !findings.wanted.is_empty() {
        expansion.extend(rust::import(request, findings.wanted));
        return expansion;
    }
    expansion.extend(rust::marked_tokens(
        item,
        outcome.is_ok(),
        &request,
        &findings.constants,
    ));
    expansion.extend(errors.into_tokens());
    expansion
}

/// A mistake in the body gives its errors beside the expansion of an empty body, so that callers still compile.
fn expand_function(request: Request, item: syn::ItemFn) -> TokenStream {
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
        _ => match function {
            Ok(function) => rust::helper(&function, Some(item), &request, &findings.constants),
            Err(Failed) => rust::helper(&empty, None, &request, &[]),
        },
    });
    expansion.extend(findings.guesses.iter().map(rust::confirm));
    expansion.extend(findings.standard.iter().map(rust::confirm_standard));
    expansion.extend(errors.into_tokens());
    expansion
}
