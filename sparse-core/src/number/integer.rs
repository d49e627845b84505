//! Integer arithmetic as kernels have it: wrapping, or checked where the contract asks for a fault.

use super::{Arithmetic, Magnitude, Ordered};

/// The operations that only integers have.
#[diagnostic::on_unimplemented(message = "this needs an integer, not `{Self}`")]
pub trait Integer: Arithmetic + Ordered {
    /// The exact value.
    fn exact(a: Self) -> i128;
    /// The low bits of `value`.
    fn wrap(value: i128) -> Self;
    /// How many bits are set.
    fn ones(a: Self) -> u32;
    /// How many of the highest bits are clear.
    fn high_zeros(a: Self) -> u32;
    /// `a << count`, the count taken modulo the width.
    fn shift_left(a: Self, count: u32) -> Self;
    /// `a >> count`, the count taken modulo the width.
    fn shift_right(a: Self, count: u32) -> Self;
    /// `a + b`, unless it overflows.
    fn exact_sum(a: Self, b: Self) -> Option<Self>;
    /// `a - b`, unless it overflows.
    fn exact_difference(a: Self, b: Self) -> Option<Self>;
    /// `a * b`, unless it overflows.
    fn exact_product(a: Self, b: Self) -> Option<Self>;
}

macro_rules! forward {
    ($($name:ident($b:ty) -> $result:ty = $method:path;)*) => {$(
        #[inline(always)]
        fn $name(a: Self, b: $b) -> $result {
            $method(a, b)
        }
    )*};
}
pub(super) use forward;

macro_rules! integers {
    ($($t:ident)*) => {$(
        impl Arithmetic for $t {
            const EMPTY_SUM: Self = 0;
            forward! {
                plus(Self) -> Self = Self::wrapping_add;
                minus(Self) -> Self = Self::wrapping_sub;
                times(Self) -> Self = Self::wrapping_mul;
                quotient(Self) -> Option<Self> = Self::checked_div;
            }
            #[inline(always)]
            fn negated(a: Self) -> Self {
                a.wrapping_neg()
            }
        }

        impl Ordered for $t {
            const EMPTY_MIN: Self = Self::MAX;
            const EMPTY_MAX: Self = Self::MIN;
            forward! {
                least(Self) -> Self = Ord::min;
                greatest(Self) -> Self = Ord::max;
                remainder(Self) -> Option<Self> = Self::checked_rem;
            }
        }

        impl Integer for $t {
            #[inline(always)]
            fn exact(a: Self) -> i128 {
                a as i128
            }
            #[inline(always)]
            fn wrap(value: i128) -> Self {
                value as Self
            }
            #[inline(always)]
            fn ones(a: Self) -> u32 {
                a.count_ones()
            }
            #[inline(always)]
            fn high_zeros(a: Self) -> u32 {
                a.leading_zeros()
            }
            forward! {
                shift_left(u32) -> Self = Self::wrapping_shl;
                shift_right(u32) -> Self = Self::wrapping_shr;
                exact_sum(Self) -> Option<Self> = Self::checked_add;
                exact_difference(Self) -> Option<Self> = Self::checked_sub;
                exact_product(Self) -> Option<Self> = Self::checked_mul;
            }
        }
    )*};
}
integers!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize);

macro_rules! signed_integers {
    ($($t:ident)*) => {$(
        impl Magnitude for $t {
            type Output = Self;
            #[inline(always)]
            fn magnitude(a: Self) -> Self {
                a.wrapping_abs()
            }
        }
    )*};
}
signed_integers!(i8 i16 i32 i64 isize);
