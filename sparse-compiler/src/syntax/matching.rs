//! The condition under which a pattern matches. `Some((0, 1..=9))` gives `v.0 && v.1.0 == 0 && v.1.1 >= 1 && v.1.1 <= 9`.

use super::arithmetic::literal;
use super::coverage::Cover;
use super::expr::{bare, bytes_of};
use super::kind::Kind;
use super::parts::Parts;
use super::{Lowered, Lowering};
use crate::limits;
use crate::serial::{Expr, ExprKind, Op, Ty};
use syn::Pat;
use syn::spanned::Spanned;

/// `first && second`, without a side that is `true`.
pub fn both(first: Expr, second: Expr) -> Expr {
    match (&first.kind, &second.kind) {
        (ExprKind::Bool(true), _) => second,
        (_, ExprKind::Bool(true)) => first,
        _ => first.op(Op::And, second),
    }
}

impl Lowering<'_> {
    /// The condition under which the pattern matches a stable value, and the values that it is known to match.
    pub(super) fn test(&mut self, pattern: &Pat, subject: &Expr) -> Lowered<(Expr, Cover)> {
        let always = (Expr::bool(true, subject.span), Cover::All);
        let value = match pattern {
            Pat::Ident(name) if self.names_constant(name) => self.path(&syn::ExprPath {
                attrs: Vec::new(),
                qself: None,
                path: name.ident.clone().into(),
            })?,
            Pat::Ident(syn::PatIdent {
                subpat: Some((_, inner)),
                ..
            }) => return self.test(inner, subject),
            Pat::Ident(_) | Pat::Wild(_) | Pat::Rest(_) => return Ok(always),
            Pat::Paren(syn::PatParen { pat, .. })
            | Pat::Type(syn::PatType { pat, .. })
            | Pat::Reference(syn::PatReference { pat, .. }) => return self.test(pat, subject),
            Pat::Or(cases) if cases.cases.len() <= limits::ARMS => {
                let mut condition = None;
                let mut covers = Vec::new();
                for case in &cases.cases {
                    let (matches, cover) = self.test(case, subject)?;
                    condition = Some(
                        condition
                            .map_or(matches.clone(), |earlier: Expr| earlier.op(Op::Or, matches)),
                    );
                    covers.push(cover);
                }
                return Ok((condition.unwrap_or(always.0), Cover::Either(covers)));
            }
            Pat::Tuple(_) | Pat::TupleStruct(_) | Pat::Struct(_) | Pat::Slice(_) => {
                return self.test_parts(pattern, subject);
            }
            Pat::Range(range) => return self.test_range(range, subject),
            Pat::Lit(literal) => match bytes_of(&literal.lit) {
                Some(bytes) => return self.test(&syn::parse_quote!(#bytes), subject),
                None => self.literal(&literal.lit)?,
            },
            Pat::Path(path) => self.path(path)?,
            _ => {
                return Err(self.errors.on(
                    pattern,
                    "this pattern is not in the kernel language: compare in a guard",
                ));
            }
        };
        let subject = self.data(subject.clone());
        self.expect(&value, &subject.ty)?;
        let cover = match (self.kind(&value), &value.kind) {
            (Some(Kind::Option), ExprKind::Tuple(_)) => {
                let is_none = self.member(&subject, 0).negation();
                return Ok((is_none, Cover::Parts(vec![Cover::one(0, &Ty::BOOL)])));
            }
            (Some(Kind::Ordering), ExprKind::Tuple(sign)) => {
                Cover::of_sign(literal(&sign[0]), &sign[0].ty)
            }
            (_, ExprKind::Int(known)) => Cover::one(*known, &value.ty),
            (_, ExprKind::Bool(known)) => Cover::one((*known).into(), &value.ty),
            _ => Cover::NONE,
        };
        let span = value.span;
        Ok((self.apply(Op::Eq, vec![subject, value], span)?, cover))
    }

    fn test_parts(&mut self, pattern: &Pat, subject: &Expr) -> Lowered<(Expr, Cover)> {
        let Parts { guard, parts } = self.take_apart(pattern, subject)?;
        let mut covers = Vec::new();
        let mut condition = Expr::bool(true, subject.span);
        let is_open_slice = matches!(pattern, Pat::Slice(_)) && guard.is_some();
        if let Some((holds, cover)) = guard {
            condition = holds;
            covers.push(cover);
        }
        for (pattern, part) in parts {
            let Some(pattern) = pattern else {
                covers.push(Cover::All);
                continue;
            };
            let (matches, cover) = self.test(pattern, &part)?;
            condition = both(condition, matches);
            covers.push(cover);
        }
        // The elements of slice patterns do not line up, so only their lengths count.
        if is_open_slice
            && covers
                .split_off(1)
                .iter()
                .any(|cover| !matches!(cover, Cover::All))
        {
            return Ok((condition, Cover::NONE));
        }
        Ok((condition, Cover::Parts(covers)))
    }

    fn test_range(&mut self, range: &syn::ExprRange, subject: &Expr) -> Lowered<(Expr, Cover)> {
        let subject = self.data(subject.clone());
        let is_closed = matches!(range.limits, syn::RangeLimits::Closed(_));
        let below = if is_closed { Op::Le } else { Op::Lt };
        let mut condition = Expr::bool(true, subject.span);
        let mut known = [Some(i128::MIN), Some(i128::MAX)];
        for (end, (written, op)) in [(&range.start, Op::Ge), (&range.end, below)]
            .into_iter()
            .enumerate()
        {
            let Some(written) = written.as_deref().map(bare) else {
                continue;
            };
            let value = self.typed(written, &subject.ty)?;
            if !value.is_constant() {
                let message =
                    "the ends of a pattern are literals or constants: compare in a guard instead";
                return Err(self.errors.on(written, message));
            }
            known[end] = literal(&value).map(|value| value.saturating_sub((op == Op::Lt).into()));
            condition = both(
                condition,
                self.apply(op, vec![subject.clone(), value], range.span())?,
            );
        }
        let cover = match known {
            [Some(low), Some(high)] => Cover::Range(low..=high, subject.ty),
            _ => Cover::NONE,
        };
        Ok((condition, cover))
    }
}
