//! The methods of numbers whose results Rust fixes to the bit.

use super::Generator;
use crate::parts::*;

/// They take and give the receiver's type.
const OF_TWO_INTEGERS: &[&str] = &[
    "saturating_add",
    "saturating_sub",
    "saturating_mul",
    "midpoint",
];

/// They give an `Option` of the receiver's type.
const CHECKED: &[&str] = &[
    "checked_add",
    "checked_sub",
    "checked_mul",
    "checked_div",
    "checked_rem",
];

/// They take a `u32`.
const BY_COUNT: &[&str] = &[
    "rotate_left",
    "rotate_right",
    "wrapping_shl",
    "wrapping_shr",
    "wrapping_pow",
    "saturating_pow",
];

/// They give a `u32`.
const COUNTS: &[&str] = &[
    "count_ones",
    "count_zeros",
    "leading_zeros",
    "leading_ones",
    "trailing_zeros",
    "trailing_ones",
];

const ROUNDINGS: &[&str] = &[
    "round",
    "round_ties_even",
    "trunc",
    "fract",
    "signum",
    "recip",
];

impl Generator {
    pub(super) fn integer_method(&mut self, ty: Type, depth: u32) -> Expr {
        let receiver = self.expression(ty, depth, false);
        let alone = |name| receiver.clone().method(name, Vec::new());
        match self.random.u8(..10) {
            0 | 1 => receiver.apply(self.pick(OF_TWO_INTEGERS), self.expression(ty, depth, true)),
            2 => receiver
                .apply(self.pick(CHECKED), self.expression(ty, depth, true))
                .apply("unwrap_or", Expr::size(7)),
            3 => receiver.apply(self.pick(BY_COUNT), self.leaf(Type::of(Kind::U32), true)),
            4 => alone(self.pick(COUNTS)).cast(ty),
            5 => alone(self.pick(&["swap_bytes", "reverse_bits", "wrapping_neg"])),
            6 => receiver
                .apply("abs_diff", self.expression(ty, depth, true))
                .cast(ty),
            7 => {
                let name = self.pick(&["rem_euclid", "div_euclid"]);
                receiver.apply(name, self.right_operand(ty, "/", depth))
            }
            8 => {
                let most = self.leaf(ty, false);
                let most = if self.dares() {
                    most
                } else {
                    most.apply("max", Expr::size(2))
                };
                receiver.method("clamp", vec![Expr::size(2), most])
            }
            _ if ty.kind.is_signed() => {
                alone(self.pick(&["signum", "wrapping_abs", "saturating_abs"]))
            }
            _ => alone("isqrt"),
        }
    }

    /// `ty` is `f32` or `f64`.
    pub(super) fn real_method(&mut self, ty: Type, depth: u32) -> Expr {
        let receiver = self.expression(ty, depth, false);
        let number = |text: &str| Expr::Constant(text.to_owned());
        match self.random.u8(..6) {
            0 => receiver.method("clamp", vec![number("-1.5"), number("2.0")]),
            // The sign of a NaN is not fixed, so none gives its sign.
            1 => receiver.apply("copysign", number(self.pick(&["-0.0", "3.0"]))),
            2 => {
                let name = self.pick(&["rem_euclid", "div_euclid"]);
                receiver.apply(name, self.expression(ty, depth, true))
            }
            _ => receiver.method(self.pick(ROUNDINGS), Vec::new()),
        }
    }
}
