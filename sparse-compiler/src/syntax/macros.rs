//! The standard macros that a kernel may use.

use super::arithmetic::evaluate;
use super::path::last_name;
use super::stmt::never;
use super::{Lowered, Lowering};
use crate::serial::{Cause, Expr, ExprKind, Op, Stmt};
use proc_macro2::Span;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr as E, Token};

const KNOWN: &str = "the macros of the kernel language are `assert!`, `assert_eq!`, `assert_ne!`, `panic!`, `unreachable!` \
    and `matches!`";

/// The text of a string literal.
pub fn string(expr: &E) -> Option<String> {
    match super::expr::bare(expr) {
        E::Lit(syn::ExprLit {
            lit: syn::Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
    }
}

impl Lowering<'_> {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> Lowered {
        let name = last_name(&call.path);
        let span = call.path.span();
        let written: &[&str] = match name.as_str() {
            "matches" => return self.matches(call),
            "assert" => &["condition"],
            "assert_eq" | "assert_ne" => &["left", "right"],
            "panic" | "unreachable" => &[],
            "vec" => {
                return Err(self.errors.on(
                    &call.path,
                    "a kernel cannot allocate: write a local array, such as `[0.0; 8]`",
                ));
            }
            _ => return Err(self.errors.on(&call.path, KNOWN)),
        };
        let parsed = call.parse_body_with(Punctuated::<E, Token![,]>::parse_terminated);
        let arguments = parsed.map(Vec::from_iter).ok();
        let split =
            arguments
                .as_ref()
                .and_then(|all| match all.split_at_checked(written.len())? {
                    (operands, []) => Some((operands, None)),
                    (operands, [message]) => Some((operands, Some(string(message)?))),
                    _ => None,
                });
        let Some((operands, message)) = split else {
            let plain = written.join(", ");
            let worded = [written, &["\"a fixed message\""]].concat().join(", ");
            return Err(self.errors.on(
                call,
                format!("write `{name}!({plain})` or `{name}!({worded})`"),
            ));
        };
        let (holds, text) = match operands {
            [condition] => (
                self.condition(condition)?,
                condition.to_token_stream().to_string(),
            ),
            [left, right] => {
                let op = if name == "assert_eq" { Op::Eq } else { Op::Ne };
                let both = self.operands(operands)?;
                let sign = op.sign().unwrap_or_default();
                let text = format!(
                    "{} {sign} {}",
                    super::text::of(left),
                    super::text::of(right)
                );
                (self.apply(op, both, span)?, text)
            }
            _ => (Expr::bool(false, span), format!("{name}!()")),
        };
        self.assert(holds, &message.unwrap_or(text), span);
        Ok(if operands.is_empty() {
            never(span)
        } else {
            Expr::unit(span)
        })
    }

    /// Faults unless the condition holds.
    pub(super) fn assert(&mut self, holds: Expr, text: &str, span: Span) {
        if let ExprKind::Op(Op::Ne, both) = &holds.kind
            && self.frame.library.is_some()
            && evaluate(&both[0])
                .zip(evaluate(&both[1]))
                .is_some_and(|(left, right)| left != right)
        {
            return;
        }
        let site = self.function.site(Cause::Assertion, text, span);
        self.out.push(Stmt::Check(holds, Vec::new(), site));
    }

    fn matches(&mut self, call: &syn::Macro) -> Lowered {
        let as_match = |input: ParseStream| {
            let subject: E = input.parse()?;
            input.parse::<Token![,]>()?;
            let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
            let guard = match input.parse::<Option<Token![if]>>()? {
                Some(_) => Some(input.parse::<E>()?),
                None => None,
            };
            input.parse::<Option<Token![,]>>()?;
            let guard = guard.map(|guard| quote::quote!(if #guard));
            syn::parse2(
                quote::quote_spanned!(call.path.span()=> match (#subject) { #pattern #guard => true, _ => false }),
            )
        };
        match call.parse_body_with(as_match) {
            Ok(choice) => self.choice(&choice, call.path.span()),
            Err(_) => Err(self.errors.on(call, "write `matches!(value, pattern)`")),
        }
    }
}
