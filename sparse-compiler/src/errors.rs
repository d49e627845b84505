//! Mistakes in the user's function, gathered so that all are reported at once.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use std::fmt::Display;

/// Stands for an error that [`Errors`] already holds.
#[derive(Clone, Copy, Debug)]
pub struct Failed;

#[derive(Default)]
pub struct Errors {
    reported: Vec<syn::Error>,
    failed: bool,
}

impl Errors {
    pub fn at(&mut self, span: Span, message: impl Display) -> Failed {
        self.reported.push(syn::Error::new(span, message));
        self.elsewhere()
    }

    /// Like [`Self::at`], but underlines all of `tokens`.
    pub fn on(&mut self, tokens: impl ToTokens, message: impl Display) -> Failed {
        self.reported.push(syn::Error::new_spanned(tokens, message));
        self.elsewhere()
    }

    /// Fails with no message, because another expansion gives it.
    pub fn elsewhere(&mut self) -> Failed {
        self.failed = true;
        Failed
    }

    /// Fails if anything has.
    pub fn check(&self) -> Result<(), Failed> {
        if self.failed { Err(Failed) } else { Ok(()) }
    }

    /// The messages, on one line.
    pub fn into_text(self) -> String {
        let messages: Vec<String> = self
            .reported
            .into_iter()
            .map(|error| error.to_string())
            .collect();
        messages.join("; ")
    }

    pub fn into_tokens(self) -> TokenStream {
        self.reported
            .into_iter()
            .map(syn::Error::into_compile_error)
            .collect()
    }
}
