//! `==`, `<` and their kin on more than numbers. Each is written out as text that compares the parts, in their order.

use super::kind::Kind;
use super::library::Call;
use super::place::Place;
use super::{Lowered, Lowering};
use crate::serial::{Class, Expr, Op, Ty};
use proc_macro2::Span;

impl Lowering<'_> {
    pub(super) fn compare(&mut self, op: Op, operands: Vec<Expr>, span: Span) -> Lowered {
        let mut arguments = Vec::new();
        let mut has_sequence = false;
        for operand in operands {
            let place = self.through_references(Place::of(operand.clone()));
            let is_sequence = self.is_sequence(&place.ty());
            has_sequence |= is_sequence;
            arguments.push(if is_sequence {
                operand
            } else {
                self.read(&place)
            });
        }
        let ty = arguments[0].ty.clone();
        if !has_sequence {
            self.expect(&arguments[1], &ty)?;
            if self.types.class(&ty) != Class::Compound {
                return self.apply(op, arguments, span);
            }
        }
        let sign = op.sign().unwrap_or_default();
        let is_equality = matches!(op, Op::Eq | Op::Ne);
        let wanted = if is_equality {
            "PartialEq"
        } else {
            "PartialOrd"
        };
        let if_equal = matches!(op, Op::Eq | Op::Le | Op::Ge);
        let numbered = (0..self.types.members(&ty).len()).map(|number| number.to_string());
        let text = match self.types.kind(&ty) {
            _ if has_sequence && is_equality => format!("a.eq(b) == {if_equal}"),
            Some(Kind::Option) => {
                format!("if a.0 && b.0 {{ a.1 {sign} b.1 }} else {{ a.0 {sign} b.0 }}")
            }
            Some(Kind::Result) => {
                format!(
                    "if a.0 != b.0 {{ b.0 {sign} a.0 }} else if a.0 {{ a.1 {sign} b.1 }} else {{ a.2 {sign} b.2 }}"
                )
            }
            Some(Kind::Struct(known)) if !known.derives(wanted) => {
                let message = format!(
                    "`{sign}` needs `#[derive({wanted})]` on `{}`, below its `#[sparse_type]`",
                    known.name
                );
                return Err(self.errors.at(span, message));
            }
            Some(Kind::Struct(_) | Kind::Ordering) => by_members(op, numbered),
            None if matches!(self.types.head(&ty), Ty::Tuple(_)) => by_members(op, numbered),
            _ => {
                let found = self.types.describe(&ty);
                return Err(self.errors.at(
                    span,
                    format!("`{sign}` cannot compare {found}: compare its parts"),
                ));
            }
        };
        let call = Call::new(arguments, Ty::BOOL, sign, span);
        self.inline_text(&format!("{{ {text} }}"), &["a", "b"], &call)
    }
}

/// For `<=` on pairs, `a.0 < b.0 || (a.0 == b.0 && (a.1 <= b.1))`.
fn by_members(op: Op, members: impl DoubleEndedIterator<Item = String>) -> String {
    let sign = op.sign().unwrap_or_default();
    let mut members = members.rev();
    let Some(last) = members.next() else {
        return matches!(op, Op::Eq | Op::Le | Op::Ge).to_string();
    };
    members.fold(format!("a.{last} {sign} b.{last}"), |rest, n| match op {
        Op::Eq => format!("a.{n} == b.{n} && {rest}"),
        Op::Ne => format!("a.{n} != b.{n} || {rest}"),
        Op::Lt | Op::Le => format!("a.{n} < b.{n} || (a.{n} == b.{n} && ({rest}))"),
        _ => format!("a.{n} > b.{n} || (a.{n} == b.{n} && ({rest}))"),
    })
}
