//! `place = place op term` for the built-in operators, in each of its spellings.

use super::Generator;
use super::expression::without_negative_zero;
use crate::parts::*;

/// What a variable or an array may hold before it is folded into, if the order is not to matter.
pub fn start(operator: &str) -> Fill {
    match operator {
        "+" | "*" => Fill::Whole,
        "min" | "max" => Fill::NoNegativeZero,
        _ => Fill::Any,
    }
}

impl Generator {
    /// An associative operator that `ty` has.
    pub(super) fn fold_operator(&mut self, ty: Type) -> &'static str {
        self.pick(match ty {
            Type::BOOL => &["|", "&", "^"],
            _ if ty.is_integer() => &["+", "+", "+", "*", "min", "max", "|", "&", "^"],
            _ if ty.is_real() => &["+", "+", "*", "min", "max"],
            _ => &["+"],
        })
    }

    pub(super) fn fold(&mut self, place: Expr, ty: Type, operator: &'static str) -> Statement {
        let term = self.term(ty, operator);
        let old = place.clone();
        let new = match (self.random.u8(..16), operator) {
            (0 | 1, "+") => return place.assign("-", term),
            (2, "+") if ty.is_integer() => old.apply("wrapping_add", term),
            (2, "*") if ty.is_integer() => old.apply("wrapping_mul", term),
            (2 | 3, "+") if ty.is_real() => {
                let factor = self.term(ty, "*");
                term.method("mul_add", vec![factor, old])
            }
            (4, "+") => old.binary("-", term).binary("+", self.term(ty, "+")),
            (0..5, "|") if ty == Type::BOOL => old.binary("||", term),
            (0..5, "&") if ty == Type::BOOL => old.binary("&&", term),
            (5 | 6, _) => old.apply(operator, term),
            (7 | 8, _) => term.apply(operator, old),
            _ => return place.assign(operator, term),
        };
        place.assign("", new)
    }

    /// An operand of `operator`. For floats, it is one with which every order gives the same bits.
    pub(super) fn term(&mut self, ty: Type, operator: &str) -> Expr {
        let depth = if self.small { 1 } else { 2 };
        let any = |this: &mut Self| this.purely(|this| this.expression(ty, depth, false));
        match operator {
            // An even factor would soon make every product zero.
            "*" if ty.is_integer() => any(self).binary("|", Expr::size(1)),
            _ if !ty.is_scalar() => any(self),
            "*" => {
                let one = Expr::named(ty, "ONE");
                self.guard().select(one.clone().unary("-"), one)
            }
            "min" | "max" => without_negative_zero(ty, any(self)),
            _ if self.one_in(12) => Expr::named(ty, "ZERO").unary("-"),
            _ if self.random.bool() => self.element(ty, Fill::Whole),
            _ if ty.is_real() => self.coarse(ty),
            _ => {
                let parts = [self.coarse(ty.part()), self.coarse(ty.part())];
                Expr::FromParts(ty, Box::new(parts))
            }
        }
    }

    /// A whole number so small that a million of them add up exactly.
    fn coarse(&mut self, ty: Type) -> Expr {
        let from = self.type_where(Type::is_integer);
        let any = self.purely(|this| this.expression(from, 1, false));
        let byte = any.cast(Type::of(Kind::I8));
        if ty.kind.bits() == 64 {
            byte.cast(ty)
        } else {
            byte.binary("%", Expr::size(3)).cast(ty)
        }
    }
}
