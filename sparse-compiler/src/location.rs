//! Where a token stands in its source file.

extern crate proc_macro;

use proc_macro2::Span;

/// Ordered as the text of a file is. Outside a macro, as in this crate's tests, all tokens have the same.
#[derive(Clone, Default, PartialEq, PartialOrd)]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

impl Location {
    /// Whether the token stands where the macro was called, as those do that were given no other place.
    pub fn is_of_the_macro(span: Span) -> bool {
        if !proc_macro::is_available() {
            return true;
        }
        let (span, call) = (span.unwrap(), proc_macro::Span::call_site());
        span.line() == call.line() && span.column() == call.column()
    }

    /// Where the token was written, even if a macro has moved it since.
    pub fn of(span: Span) -> Self {
        if !proc_macro::is_available() {
            return Self::default();
        }
        let span = span.unwrap();
        Self {
            file: span.file(),
            line: span.line(),
            column: span.column(),
        }
    }
}
