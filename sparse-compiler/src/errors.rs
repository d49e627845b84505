//! Mistakes in the user's function, gathered so that all are reported at once.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use std::fmt::Display;

/// Stands for an error that [`Errors`] already holds.
#[derive(Clone, Copy, Debug)]
pub struct Failed;

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn at(&mut self, span: Span, message: impl Display) -> Failed {
        self.0.push(syn::Error::new(span, message));
        Failed
    }

    /// Like [`Self::at`], but underlines all of `tokens`.
    pub fn on(&mut self, tokens: impl ToTokens, message: impl Display) -> Failed {
        self.0.push(syn::Error::new_spanned(tokens, message));
        Failed
    }

    /// Fails if anything has been reported.
    pub fn check(&self) -> Result<(), Failed> {
        if self.0.is_empty() {
            Ok(())
        } else {
            Err(Failed)
        }
    }

    pub fn into_tokens(self) -> TokenStream {
        self.0
            .into_iter()
            .map(syn::Error::into_compile_error)
            .collect()
    }
}
