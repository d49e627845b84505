//! What only real floating-point numbers have.

use super::{Functions, Ordered, Scalar};
use std::fmt::{Display, LowerExp};
use std::ops::Rem;

macro_rules! functions {
    ($each:ident) => {
        $each! {
            /// The square root, correctly rounded.
            sqrt();
            /// `e` to this power.
            exp();
            /// The natural logarithm.
            ln();
            /// The sine.
            sin();
            /// The cosine.
            cos();
            /// The hyperbolic tangent.
            tanh();
            /// The nearest integer that is not above.
            floor();
            /// The nearest integer that is not below.
            ceil();
            /// This to a real power.
            powf(exponent);
            /// `self * factor + term`, rounded once.
            mul_add(factor, term);
        }
    };
}

macro_rules! declare {
    ($($(#[$doc:meta])* $name:ident($($arg:ident),*);)*) => {$(
        $(#[$doc])*
        fn $name(self, $($arg: Self),*) -> Self;
    )*};
}

macro_rules! define {
    ($($(#[$doc:meta])* $name:ident($($arg:ident),*);)*) => {$(
        #[inline(always)]
        fn $name(self, $($arg: Self),*) -> Self {
            Self::$name(self, $($arg),*)
        }
    )*};
}

/// A real floating-point type: `f32` or `f64`.
#[diagnostic::on_unimplemented(message = "this needs a real floating-point number, not `{Self}`")]
pub trait Real:
    Scalar<Real = Self> + Ordered + Functions + Rem<Output = Self> + Into<f64> + Display + LowerExp
{
    /// Positive infinity.
    const INFINITY: Self;
    /// Negative infinity.
    const NEG_INFINITY: Self;
    /// Not a number.
    const NAN: Self;
    /// The distance from 1 to the next larger value.
    const EPSILON: Self;
    /// The largest finite value.
    const MAX: Self;
    /// The most negative finite value.
    const MIN: Self;
    /// The smallest positive normal value.
    const MIN_POSITIVE: Self;

    functions!(declare);

    /// The nearest value to `value`.
    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        Self::narrow(super::value::Wide::Float(value, 0.0))
    }

    /// The smaller value, passing over NaN.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::least(self, other)
    }

    /// The larger value, passing over NaN.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self::greatest(self, other)
    }

    /// This to an integer power, by repeated squaring.
    #[inline]
    fn powi(self, exponent: i32) -> Self {
        let mut square = self;
        let mut power = Self::ONE;
        let mut rest = exponent.unsigned_abs();
        while rest != 0 {
            if rest & 1 == 1 {
                power *= square;
            }
            square *= square;
            rest >>= 1;
        }
        if exponent < 0 {
            Self::ONE / power
        } else {
            power
        }
    }
}

macro_rules! reals {
    ($($t:ident)*) => {$(
        impl Real for $t {
            const INFINITY: Self = $t::INFINITY;
            const NEG_INFINITY: Self = $t::NEG_INFINITY;
            const NAN: Self = $t::NAN;
            const EPSILON: Self = $t::EPSILON;
            const MAX: Self = $t::MAX;
            const MIN: Self = $t::MIN;
            const MIN_POSITIVE: Self = $t::MIN_POSITIVE;
            functions!(define);
        }

        // Rust leaves the sign of `0.0.min(-0.0)` open. GPUs do not, and the bits are to agree.
        impl Ordered for $t {
            const EMPTY_MIN: Self = $t::NAN;
            const EMPTY_MAX: Self = $t::NAN;
            #[inline(always)]
            fn least(a: Self, b: Self) -> Self {
                if a.is_nan() | b.is_nan() {
                    return rarely(a.min(b));
                }
                // The two differ only for zeros, and each is one instruction.
                let first = if a < b { a } else { b };
                let second = if b < a { b } else { a };
                Self::from_bits(first.to_bits() | second.to_bits())
            }
            #[inline(always)]
            fn greatest(a: Self, b: Self) -> Self {
                if a.is_nan() | b.is_nan() {
                    return rarely(a.max(b));
                }
                let first = if a > b { a } else { b };
                let second = if b > a { b } else { a };
                Self::from_bits(first.to_bits() & second.to_bits())
            }
            #[inline(always)]
            fn remainder(a: Self, b: Self) -> Option<Self> {
                Some(a % b)
            }
        }
    )*};
}
reals!(f32 f64);

/// Marks its branch as seldom taken, so that the optimiser keeps it a branch.
#[cold]
#[inline(never)]
fn rarely<T>(value: T) -> T {
    value
}
