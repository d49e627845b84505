//! The way from an annotated function to its expansion.

use crate::emit::{hip, rust};
use crate::errors::{Errors, Failed};
use crate::serial::{Function, Role, print, verify};
use crate::{limits, plan, syntax};
use proc_macro2::TokenStream;

/// Expands `#[sparse_kernel]`.
pub fn kernel(attribute: TokenStream, item: TokenStream) -> TokenStream {
    expand(Role::Kernel, attribute, item, |mut function, errors| {
        let plan = plan::kernel(&mut function, errors)?;
        let text = hip::kernel(&function, &plan);
        Ok(rust::kernel(&function, &plan, &text))
    })
}

/// Expands `#[sparse_fn]`.
pub fn helper(attribute: TokenStream, item: TokenStream) -> TokenStream {
    expand(Role::Helper, attribute, item, |mut function, _| {
        plan::helper(&mut function);
        Ok(rust::helper(&function, &hip::helper(&function)))
    })
}

type Back = fn(Function, &mut Errors) -> Result<TokenStream, Failed>;

/// A mistake in the body gives its errors beside the expansion of an empty body, so that callers still compile.
fn expand(role: Role, attribute: TokenStream, item: TokenStream, back: Back) -> TokenStream {
    let item = match limits::check_nesting(&item).and_then(|()| syn::parse2::<syn::Item>(item)) {
        Ok(syn::Item::Fn(item)) => item,
        Ok(other) => {
            return syn::Error::new_spanned(other, "this attribute belongs on a function")
                .into_compile_error();
        }
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    if !attribute.is_empty() {
        errors.on(attribute, "this attribute takes no arguments");
    }
    let mut expansion = match syntax::signature(role, &item, &mut errors) {
        Ok(empty) => syntax::body(empty.clone(), &item.block, &mut errors)
            .inspect(verify_in_tests)
            .and_then(|function| back(function, &mut errors))
            .or_else(|Failed| back(empty, &mut errors))
            .unwrap_or_default(),
        Err(Failed) => TokenStream::new(),
    };
    expansion.extend(errors.into_tokens());
    expansion
}

/// In this crate's own tests, panics if the function breaks a rule of the serial IR.
fn verify_in_tests(function: &Function) {
    if cfg!(test)
        && let Err(reason) = verify::function(function)
    {
        panic!("{reason}, in\n{}", print::function(function));
    }
}
