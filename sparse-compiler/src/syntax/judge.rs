//! Questions about types that have to wait for the end of inference.

use super::Lowering;
use super::coverage::{Cover, is_exhaustive};
use super::infer::Literal;
use super::kind::Kind;
use crate::errors::Failed;
use crate::serial::{Bound, Need, Prim, Ty};
use proc_macro2::Span;

pub enum Postponed {
    Need {
        ty: Ty,
        need: Need,
        what: String,
        span: Span,
    },
    Related {
        whole: Ty,
        relation: Relation,
        part: Ty,
        span: Span,
    },
    Exhaustive {
        covers: Vec<Cover>,
        message: &'static str,
        span: Span,
    },
    /// The type's default is all zeros.
    Default { ty: Ty, span: Span },
    /// A map can have these keys and values. A set has no values.
    Map {
        key: Ty,
        value: Option<Ty>,
        span: Span,
    },
    /// `From` converts between the two.
    Lossless { from: Ty, to: Ty, span: Span },
}

/// How one type follows from another.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    /// The type of `x.abs()`.
    RealPart,
    /// The type of `x.unsigned_abs()`.
    Unsigned,
}

impl Lowering<'_> {
    /// A type that follows from `whole` once that is known.
    pub(super) fn related(&mut self, whole: &Ty, relation: Relation, span: Span) -> Ty {
        let part = self.types.fresh(Literal::None);
        self.postponed.push(Postponed::Related {
            whole: whole.clone(),
            relation,
            part: part.clone(),
            span,
        });
        part
    }

    /// Ends inference, and reports what is wrong with the types.
    pub(super) fn judge_all(&mut self) {
        let postponed = std::mem::take(&mut self.postponed);
        self.relate(&postponed);
        self.types.default_all();
        for question in postponed {
            self.judge(question);
        }
    }

    /// In source order, so that `x.abs().abs()` finds the inner one done.
    fn relate(&mut self, postponed: &[Postponed]) {
        for is_last_round in [false, true] {
            for question in postponed {
                let Postponed::Related {
                    whole,
                    relation,
                    part,
                    span,
                } = question
                else {
                    continue;
                };
                if is_last_round && *relation == Relation::Unsigned {
                    self.types.default(whole);
                }
                let related = match (self.types.head(whole), relation) {
                    (Ty::Hole(_), _) if !is_last_round => continue,
                    (Ty::Prim(prim), Relation::Unsigned) => Ty::Prim(prim.unsigned()),
                    (_, Relation::Unsigned) => {
                        let message =
                            "the type of this constant is not known here: give it one with `as`";
                        if self.errors.check().is_ok() {
                            self.errors.at(*span, message);
                        }
                        return;
                    }
                    _ if self.types.is_foreign(whole)
                        && self.types.literal(whole) != Literal::Integer =>
                    {
                        self.types.mark_foreign(part);
                        continue;
                    }
                    // If literals alone make it, it is not complex.
                    (known_or_literal, _) => known_or_literal.real(&self.function.generics),
                };
                if self.unify(&related, part, *span).is_err() {
                    return;
                }
            }
        }
    }

    fn judge(&mut self, question: Postponed) {
        match question {
            Postponed::Need {
                ty,
                need,
                what,
                span,
            } => {
                let is_no_element = matches!(self.types.head(&ty), Ty::Prim(prim) if !Bound::Element.members().contains(&prim));
                if !need.is_met_by(self.types.class(&ty))
                    || (need == Need::Element && is_no_element)
                {
                    self.unmet(&ty, need, &what, span);
                }
            }
            Postponed::Exhaustive {
                covers,
                message,
                span,
            } => {
                if !is_exhaustive(covers, &self.types) {
                    self.errors.at(span, message);
                }
            }
            Postponed::Lossless { from, to, span } => {
                if !Need::Value.is_met_by(self.types.class(&to)) {
                    self.unmet(&to, Need::Value, "a conversion", span);
                } else if let (Ty::Prim(narrow), Ty::Prim(wide)) =
                    (self.types.head(&from), self.types.head(&to))
                    && !holds_all_of(wide, narrow)
                {
                    let (from, to) = (self.types.describe(&from), self.types.describe(&to));
                    self.errors.at(
                        span,
                        format!("{to} cannot hold every {from}: convert with `as`"),
                    );
                }
            }
            Postponed::Default { ty, span } => {
                let has_own = |part: &Ty| matches!(self.types.kind(part), Some(Kind::Struct(known)) if !known.derives("Default"));
                if self.types.any_part(&ty, &has_own) {
                    self.errors.at(span, "a kernel knows a struct's default only by `#[derive(Default)]`, below its `#[sparse_type]`");
                }
            }
            Postponed::Map { key, value, span } => self.judge_map(&key, value.as_ref(), span),
            Postponed::Related { .. } => {}
        }
    }

    /// Reports that `what` cannot work on the type.
    pub(super) fn unmet(&mut self, ty: &Ty, need: Need, what: &str, span: Span) -> Failed {
        let hint = match self.types.head(ty) {
            Ty::Param(_) => ": narrow its bound",
            Ty::Prim(Prim::F16 | Prim::Bf16) => ": convert it with `as f32`",
            _ => "",
        };
        let found = self.types.describe(ty);
        let message = format!(
            "{what} needs {}, and this is {found}{hint}",
            need.describe()
        );
        self.errors.at(span, message)
    }
}

fn holds_all_of(wide: Prim, narrow: Prim) -> bool {
    let exact_integers = match wide {
        Prim::F16 | Prim::Bf16 => Some((-256, 256)),
        Prim::F32 | Prim::C32 => Some((-1 << 24, 1 << 24)),
        Prim::F64 | Prim::C64 => Some((-1 << 53, 1 << 53)),
        _ => wide.range(),
    };
    match (narrow, narrow.range().zip(exact_integers)) {
        _ if narrow == wide => true,
        (_, Some(((least, greatest), (low, high)))) => low <= least && greatest <= high,
        (Prim::Bool, _) => true,
        (Prim::F16 | Prim::Bf16 | Prim::F32, _) => {
            matches!(wide, Prim::F32 | Prim::F64 | Prim::C32 | Prim::C64)
        }
        (Prim::F64 | Prim::C32, _) => wide == Prim::C64,
        _ => false,
    }
}
