//! Pairs the parts of a tuple, struct, variant or slice pattern with those of the value that it meets.

use super::arithmetic::{literal, minus, plus};
use super::coverage::Cover;
use super::infer::Literal;
use super::kind::Kind;
use super::path::last_name;
use super::place::{Place, Selector};
use super::{Lowered, Lowering, text};
use crate::serial::{Expr, ExprKind, Op, Ty};
use proc_macro2::Span;
use syn::Pat;
use syn::spanned::Spanned;

/// A pattern with parts, taken apart together with the value that it meets.
pub struct Parts<'p> {
    /// What must hold before the parts mean anything, and the values of which that is so.
    pub guard: Option<(Expr, Cover)>,
    /// For each member or element, its pattern if it has one, and its value.
    pub parts: Vec<(Option<&'p Pat>, Expr)>,
}

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(name) => name
            .subpat
            .as_ref()
            .is_some_and(|(_, inner)| is_rest(inner)),
        _ => matches!(pattern, Pat::Rest(_)),
    }
}

impl Lowering<'_> {
    pub(super) fn take_apart<'p>(
        &mut self,
        pattern: &'p Pat,
        subject: &Expr,
    ) -> Lowered<Parts<'p>> {
        let span = pattern.span();
        let whole = self.through_references(Place::of(subject.clone()));
        let mut is_variant = None;
        let (ty, patterns): (Ty, Vec<Option<&Pat>>) = match pattern {
            Pat::Slice(slice) => return self.take_slice_apart(slice, whole),
            Pat::Tuple(tuple) => {
                let known = self.types.members(&whole.ty()).len();
                let patterns = spread(&tuple.elems, known);
                let members = patterns.iter().map(|_| self.types.fresh(Literal::None));
                (Ty::Tuple(members.collect()), patterns)
            }
            Pat::TupleStruct(tuple) => {
                let name = last_name(&tuple.path);
                let only = tuple.elems.first().filter(|_| tuple.elems.len() == 1);
                let value = super::kind::blank(self.types.spare(), span);
                is_variant = only.and(
                    ["Some", "Ok", "Err"]
                        .contains(&name.as_str())
                        .then_some(name != "Err"),
                );
                match (name.as_str(), is_variant) {
                    ("Some", Some(_)) => (self.option(None, span).ty, vec![None, only]),
                    (_, Some(true)) => (self.result(true, value, span).ty, vec![None, only, None]),
                    (_, Some(false)) => (self.result(true, value, span).ty, vec![None, None, only]),
                    (_, None) => {
                        let ty = self.struct_of_pattern(&tuple.path, &whole)?;
                        let patterns = spread(&tuple.elems, self.types.members(&ty).len());
                        (ty, patterns)
                    }
                }
            }
            Pat::Struct(fields) => {
                let ty = self.struct_of_pattern(&fields.path, &whole)?;
                let mut patterns = vec![None; self.types.members(&ty).len()];
                for field in &fields.fields {
                    patterns[self.field_number(&ty, &field.member)?] = Some(&*field.pat);
                }
                (ty, patterns)
            }
            _ => (Ty::UNIT, Vec::new()),
        };
        self.unify(&whole.ty(), &ty, span)?;
        let types = self.types.members(&ty);
        if types.len() != patterns.len() {
            let message = format!("{} has {} fields", self.types.describe(&ty), types.len());
            return Err(self.errors.on(pattern, message));
        }
        let mut parts = Vec::new();
        for (n, (pattern, ty)) in patterns.into_iter().zip(types).enumerate() {
            let part = whole.then(Selector::Member(n), ty);
            let part = match (&subject.kind, self.kind(subject)) {
                (_, Some(Kind::Reference(_))) => self.borrow(part),
                (ExprKind::Tuple(members), _) => members[n].clone(),
                _ => self.read(&part),
            };
            parts.push((pattern, part));
        }
        let guard = is_variant.map(|is_set| {
            let (_, flag) = parts.remove(0);
            let flag = self.data(flag);
            let holds = if is_set { flag } else { flag.negation() };
            (holds, Cover::one(is_set.into(), &Ty::BOOL))
        });
        Ok(Parts { guard, parts })
    }

    /// The type that a pattern names. The value tells the lengths of a struct with const parameters.
    fn struct_of_pattern(&mut self, path: &syn::Path, whole: &Place) -> Lowered<Ty> {
        let fields = match self.types.kind(&whole.ty()) {
            Some(Kind::Entry) => {
                let message = "a kernel cannot match an entry: write `and_modify` and `or_insert`, or match on `get_mut`";
                return Err(self.errors.on(path, message));
            }
            Some(Kind::Struct(known)) => known.fields.clone(),
            _ => Vec::new(),
        };
        let fields = Vec::from_iter(fields.into_iter().zip(self.types.members(&whole.ty())));
        self.marked_type_of(path, &fields)
    }

    fn take_slice_apart<'p>(
        &mut self,
        pattern: &'p syn::PatSlice,
        whole: Place,
    ) -> Lowered<Parts<'p>> {
        let span: Span = pattern.span();
        let is_array = !matches!(self.types.kind(&whole.ty()), Some(Kind::Slice(..)));
        let slice = self.slice_in(whole)?;
        let rest = pattern.elems.iter().position(is_rest);
        let written = pattern.elems.len();
        let least = (written - usize::from(rest.is_some())) as i128;
        let lengths = least..=rest.map_or(least, |_| i128::MAX);
        let op = if rest.is_some() { Op::Ge } else { Op::Eq };
        let holds = slice.len().op(op, Expr::usize(least, span));
        let guard = match literal(&slice.len()) {
            Some(len) if is_array && !lengths.contains(&len) => {
                let message = format!("`{}` does not fit an array of {len}", text::of(pattern));
                return Err(self.errors.on(pattern, message));
            }
            Some(_) if is_array => None,
            None if is_array => {
                self.assert(holds, "the array is as long as its pattern", span);
                None
            }
            _ => Some((holds, Cover::Range(lengths, Ty::USIZE))),
        };
        let from_start = |n: usize| plus(&slice.start, &Expr::usize(n as i128, span));
        let from_end = |n: usize| minus(&slice.end, &Expr::usize((written - n) as i128, span));
        let mut parts = Vec::new();
        for (n, element) in pattern.elems.iter().enumerate() {
            let part = match rest {
                Some(rest) if n == rest => {
                    let mut middle = slice.clone();
                    middle.start = from_start(n);
                    middle.end = from_end(n + 1);
                    self.slice_value(middle)
                }
                Some(rest) if n > rest => self.borrow(slice.at(from_end(n))),
                _ => self.borrow(slice.at(from_start(n))),
            };
            parts.push((Some(element), part));
        }
        Ok(Parts { guard, parts })
    }
}

/// The patterns of a tuple with `len` members, with none for those that `..` stands for.
fn spread<'p>(patterns: impl IntoIterator<Item = &'p Pat>, len: usize) -> Vec<Option<&'p Pat>> {
    let mut all = Vec::from_iter(patterns.into_iter().map(Some));
    if let Some(rest) = all
        .iter()
        .position(|pattern| matches!(pattern, Some(Pat::Rest(_))))
    {
        let skipped = (len + 1).saturating_sub(all.len());
        all.splice(rest..=rest, vec![None; skipped]);
    }
    all
}
