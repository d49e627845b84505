//! The standard macros that a kernel may use.

use super::arithmetic::evaluate;
use super::message::Draft;
use super::path::last_name;
use super::stmt::never;
use super::{Lowered, Lowering, text};
use crate::location::Location;
use crate::serial::{Cause, Expr, ExprKind, Named, Op, Stmt, Ty};
use proc_macro2::Span;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr as E, Token};

const KNOWN: &str = "the macros of the kernel language are `println!`, `eprintln!`, `print!`, `eprint!`, `dbg!`, `assert!`, \
    `assert_eq!`, `assert_ne!`, those three with `debug_`, `panic!`, `unreachable!`, `todo!`, `unimplemented!` and `matches!`";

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
        match name.as_str() {
            "matches" => return self.matches(call),
            "dbg" => return self.dbg(call),
            "print" => self.print(call, Cause::Print, "")?,
            "println" => self.print(call, Cause::Print, "\n")?,
            "eprint" => self.print(call, Cause::Eprint, "")?,
            "eprintln" => self.print(call, Cause::Eprint, "\n")?,
            "assert" | "assert_eq" | "assert_ne" => self.assertion(call, &name)?,
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                let (checks, outcome) = self.nested(|this| this.assertion(call, &name));
                outcome?;
                let is_debug = Expr::new(ExprKind::Named(Named::DebugBuild), Ty::BOOL, span);
                self.out.push(Stmt::when(is_debug, checks));
            }
            "panic" | "unreachable" | "todo" | "unimplemented" => {
                let message = self.macro_arguments(call)?;
                let subject = format!("{name}!()");
                self.fail_unless(Expr::bool(false, span), &subject, &message, &[], span)?;
                return Ok(never(span));
            }
            "vec" => {
                let message = "a kernel cannot allocate: write a local array, such as `[0.0; 8]`";
                return Err(self.errors.on(&call.path, message));
            }
            _ => return Err(self.errors.on(&call.path, KNOWN)),
        }
        Ok(Expr::unit(span))
    }

    fn macro_arguments(&mut self, call: &syn::Macro) -> Lowered<Vec<E>> {
        match call.parse_body_with(Punctuated::<E, Token![,]>::parse_terminated) {
            Ok(arguments) => Ok(Vec::from_iter(arguments)),
            Err(_) => Err(self
                .errors
                .on(call, "write expressions with commas between them")),
        }
    }

    fn print(&mut self, call: &syn::Macro, cause: Cause, ending: &str) -> Lowered<()> {
        let arguments = self.macro_arguments(call)?;
        let mut draft = Draft::default();
        self.format(&mut draft, &arguments)?;
        draft.push_text(ending);
        self.push_print(draft, cause, call)
    }

    fn push_print(&mut self, draft: Draft, cause: Cause, call: &syn::Macro) -> Lowered<()> {
        if self.is_in_operator {
            let message = "an associative helper cannot print, since its calls are regrouped: print in its caller";
            return Err(self.errors.on(&call.path, message));
        }
        let (site, values) = self.publish(draft, cause, "", call.path.span());
        self.out.push(Stmt::Print(values, site));
        Ok(())
    }

    /// Prints each argument as the standard library does, and gives them back.
    fn dbg(&mut self, call: &syn::Macro) -> Lowered {
        let span = call.path.span();
        let Location { file, line, column } = Location::of(span);
        let place = format!("[{file}:{line}:{column}]");
        let arguments = self.macro_arguments(call)?;
        if arguments.is_empty() {
            let mut draft = Draft::default();
            draft.push_text(&format!("{place}\n"));
            self.push_print(draft, Cause::Eprint, call)?;
            return Ok(Expr::unit(span));
        }
        let mut values = Vec::new();
        for argument in &arguments {
            let value = self.value(argument)?;
            let value = self.stable("shown", value);
            let mut draft = Draft::default();
            draft.push_text(&format!("{place} {} = ", text::of(argument)));
            let number = self.show(&mut draft, value.clone())?;
            draft.push_value(number, "#");
            draft.push_text("\n");
            self.push_print(draft, Cause::Eprint, call)?;
            values.push(value);
        }
        Ok(match values.len() {
            1 => values.remove(0),
            _ => Expr::tuple(values, span),
        })
    }

    fn assertion(&mut self, call: &syn::Macro, name: &str) -> Lowered<()> {
        let span = call.path.span();
        let arguments = self.macro_arguments(call)?;
        let op = match name.trim_start_matches("debug_") {
            "assert_eq" => Some(Op::Eq),
            "assert_ne" => Some(Op::Ne),
            _ => None,
        };
        match (op, &arguments[..]) {
            (None, [condition, message @ ..]) => {
                let holds = self.condition(condition)?;
                self.fail_unless(holds, &text::of(condition), message, &[], span)
            }
            (Some(op), [left, right, message @ ..]) => {
                let sides = self.operands([left, right])?.into_iter();
                let sides = Vec::from_iter(sides.map(|side| self.stable("side", side)));
                let holds = self.compare(op, sides.clone(), span)?;
                let sign = op.sign().unwrap_or_default();
                let subject = format!("{} {sign} {}", text::of(left), text::of(right));
                self.fail_unless(holds, &subject, message, &sides, span)
            }
            (None, _) => Err(self.errors.on(call, format!("write `{name}!(condition)`"))),
            (Some(_), _) => Err(self
                .errors
                .on(call, format!("write `{name}!(left, right)`"))),
        }
    }

    /// Faults unless the condition holds. The error has the `message`, or the `subject` if there is none, and then the
    /// `sides` of a comparison. As in Rust, the message's arguments are evaluated only for a failure.
    fn fail_unless(
        &mut self,
        holds: Expr,
        subject: &str,
        message: &[E],
        sides: &[Expr],
        span: Span,
    ) -> Lowered<()> {
        let mut draft = Draft::default();
        if message.is_empty() {
            draft.push_text(subject);
        }
        let (mut failing, outcome) = self.nested(|this| -> Lowered<()> {
            this.format(&mut draft, message)?;
            for (side, before) in sides.iter().zip([" (left: ", ", right: "]) {
                let number = this.show(&mut draft, side.clone())?;
                draft.push_text(before);
                draft.push_value(number, "");
            }
            if !sides.is_empty() {
                draft.push_text(")");
            }
            draft.bind_values_that_can_fault(this);
            Ok(())
        });
        outcome?;
        if let Some(text) = draft.fixed_text() {
            self.assert(holds, text, span);
            return Ok(());
        }
        let (site, values) = self.publish(draft, Cause::Assertion, subject, span);
        if failing.is_empty() {
            self.out.push(Stmt::Check(holds, values, site));
        } else {
            failing.push(Stmt::Check(Expr::bool(false, span), values, site));
            self.out.push(Stmt::when(holds.opposite(), failing));
        }
        Ok(())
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
