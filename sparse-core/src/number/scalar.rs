//! Real and complex arithmetic. `schedule/complex.hip` does each operation in the same steps, so the bits agree.

use super::integer::forward;
use super::{Element, Real, Value};
use num_complex::Complex;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

/// `+ - * /` and negation, by the kernel language's rules.
#[diagnostic::on_unimplemented(message = "`{Self}` has no arithmetic in a kernel")]
pub trait Arithmetic: Value {
    /// The identity of addition. For floats it is `-0.0`.
    const EMPTY_SUM: Self;
    /// `a + b`.
    fn plus(a: Self, b: Self) -> Self;
    /// `a - b`.
    fn minus(a: Self, b: Self) -> Self;
    /// `a * b`.
    fn times(a: Self, b: Self) -> Self;
    /// `a / b`; `None` where Rust would panic.
    fn quotient(a: Self, b: Self) -> Option<Self>;
    /// `-a`.
    fn negated(a: Self) -> Self;
}

/// The operations of integers and reals that complex numbers lack.
#[diagnostic::on_unimplemented(message = "this needs an integer or a real number, not `{Self}`")]
pub trait Ordered: Arithmetic + PartialOrd {
    /// The identity of `min`.
    const EMPTY_MIN: Self;
    /// The identity of `max`.
    const EMPTY_MAX: Self;
    /// The minimum, passing over NaN, with `-0.0` below `0.0`.
    fn least(a: Self, b: Self) -> Self;
    /// The maximum, likewise.
    fn greatest(a: Self, b: Self) -> Self;
    /// `a % b`; `None` where Rust would panic.
    fn remainder(a: Self, b: Self) -> Option<Self>;
}

/// `abs()`, which signed integers have too.
#[diagnostic::on_unimplemented(message = "`{Self}` has no `abs` in a kernel")]
pub trait Magnitude {
    /// A real type for a complex one, else the type itself.
    type Output;
    /// The absolute value.
    fn magnitude(a: Self) -> Self::Output;
}

/// A real or complex floating-point type: `f32`, `f64`, `Complex32` or `Complex64`.
#[diagnostic::on_unimplemented(
    message = "this needs a real or complex floating-point number, not `{Self}`"
)]
pub trait Scalar:
    Element
    + Arithmetic
    + Magnitude<Output = Self::Real>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
{
    /// The type of the parts.
    type Real: Real;
    /// `re + im i`. A real type takes `re` alone.
    fn from_parts(re: Self::Real, im: Self::Real) -> Self;
    /// The real part.
    fn re(self) -> Self::Real;
    /// The imaginary part; zero for a real type.
    fn im(self) -> Self::Real;
    /// The square of the absolute value.
    fn norm_sqr(self) -> Self::Real;
    /// The absolute value, scaled so that it overflows only if the result does.
    #[inline(always)]
    fn abs(self) -> Self::Real {
        Self::magnitude(self)
    }
}

macro_rules! scalars {
    ($real:ident, $safe:literal, $rescale:literal) => {
        impl Arithmetic for $real {
            const EMPTY_SUM: Self = -0.0;
            forward! {
                plus(Self) -> Self = Add::add;
                minus(Self) -> Self = Sub::sub;
                times(Self) -> Self = Mul::mul;
            }
            #[inline(always)]
            fn quotient(a: Self, b: Self) -> Option<Self> {
                Some(a / b)
            }
            #[inline(always)]
            fn negated(a: Self) -> Self {
                -a
            }
        }

        impl Magnitude for $real {
            type Output = Self;
            #[inline(always)]
            fn magnitude(a: Self) -> Self {
                a.abs()
            }
        }

        impl Scalar for $real {
            type Real = Self;
            #[inline(always)]
            fn from_parts(re: Self, _: Self) -> Self {
                re
            }
            #[inline(always)]
            fn re(self) -> Self {
                self
            }
            #[inline(always)]
            fn im(self) -> Self {
                0.0
            }
            #[inline(always)]
            fn norm_sqr(self) -> Self {
                self * self
            }
        }

        impl Arithmetic for Complex<$real> {
            const EMPTY_SUM: Self = Self::new(-0.0, -0.0);
            forward! {
                plus(Self) -> Self = Add::add;
                minus(Self) -> Self = Sub::sub;
                times(Self) -> Self = Mul::mul;
            }
            /// Smith's division, with operands at either end of the range first scaled by a power of two.
            #[inline]
            fn quotient(a: Self, b: Self) -> Option<Self> {
                let scale = |z: Self| match z.re.abs().max(z.im.abs()) {
                    size if size >= $real::MAX / 2.0 => 0.5,
                    size if size <= $real::MIN_POSITIVE / $real::EPSILON => {
                        1.0 / ($real::EPSILON * $real::EPSILON)
                    }
                    _ => 1.0,
                };
                let a_scale = scale(a);
                let b_scale = scale(b);
                let a = a.scale(a_scale);
                let b = b.scale(b_scale);
                let (top, bottom) = if b.im.abs() <= b.re.abs() {
                    let ratio = b.im / b.re;
                    (
                        Self::new(a.re + a.im * ratio, a.im - a.re * ratio),
                        b.re + b.im * ratio,
                    )
                } else {
                    let ratio = b.re / b.im;
                    (
                        Self::new(a.re * ratio + a.im, a.im * ratio - a.re),
                        b.re * ratio + b.im,
                    )
                };
                Some(top.unscale(bottom).scale(b_scale / a_scale))
            }
            #[inline(always)]
            fn negated(a: Self) -> Self {
                -a
            }
        }

        impl Magnitude for Complex<$real> {
            type Output = $real;
            #[inline]
            fn magnitude(a: Self) -> $real {
                const SAFE: $real = power_of_two($safe) as $real;
                const RESCALE: $real = power_of_two($rescale) as $real;
                let scale = match a.re.abs().max(a.im.abs()) {
                    $real::INFINITY => return $real::INFINITY,
                    size if size > SAFE => 1.0 / RESCALE,
                    size if size < 1.0 / SAFE => RESCALE,
                    _ => 1.0,
                };
                Scalar::norm_sqr(a.scale(scale)).sqrt() / scale
            }
        }

        impl Scalar for Complex<$real> {
            type Real = $real;
            #[inline(always)]
            fn from_parts(re: $real, im: $real) -> Self {
                Self::new(re, im)
            }
            #[inline(always)]
            fn re(self) -> $real {
                self.re
            }
            #[inline(always)]
            fn im(self) -> $real {
                self.im
            }
            #[inline(always)]
            fn norm_sqr(self) -> $real {
                self.re * self.re + self.im * self.im
            }
        }
    };
}

// For `f32`, a value from 2^-50 to 2^50 can be squared safely, and a factor of 2^100 or 2^-100 brings any other into that
// range. The exponents for `f64` are 400 and 700.
scalars!(f32, 50, 100);
scalars!(f64, 400, 700);

const fn power_of_two(exponent: u64) -> f64 {
    f64::from_bits((1023 + exponent) << 52)
}
