//! Gives tests a function of the serial IR from its text.

use super::{Function, Role};
use crate::errors::Errors;
use crate::syntax;

/// The kernel that `text` defines, as the front end leaves it. Panics if the front end refuses it.
pub fn parse(text: &str) -> Function {
    let item: syn::ItemFn = syn::parse_str(text).expect("the text should be a function");
    let mut errors = Errors::default();
    syntax::signature(Role::Kernel, &item, &mut errors)
        .and_then(|empty| syntax::body(empty, &item.block, &mut errors))
        .unwrap_or_else(|_| panic!("{}\nin {text}", errors.into_tokens()))
}
