//! The functions of floats that kernels have and [`Real`](super::Real) does not list, and the bits of floats.

macro_rules! functions {
    ($($name:ident($($argument:ident),*))*) => {
        /// Each is the method of `f32` and `f64` that has its name. None takes `self`, so none can clash with a user's trait.
        #[allow(missing_docs)]
        pub trait Functions: Sized {
            /// The unsigned type of the same size.
            type Bits;
            fn bits_of(a: Self) -> Self::Bits;
            fn with_bits(bits: Self::Bits) -> Self;
            $(fn $name($($argument: Self),*) -> Self;)*
        }

        functions!(@for f32, u32: $($name($($argument),*))*);
        functions!(@for f64, u64: $($name($($argument),*))*);

        /// The same as free functions, by the names that `numbers.hip` gives them.
        #[allow(missing_docs)]
        pub mod free {
            use super::Functions;

            #[inline(always)]
            pub fn to_bits<T: Functions>(a: T) -> T::Bits {
                T::bits_of(a)
            }

            #[inline(always)]
            pub fn from_bits<T: Functions>(bits: T::Bits) -> T {
                T::with_bits(bits)
            }

            $(
                #[inline(always)]
                pub fn $name<T: Functions>($($argument: T),*) -> T {
                    T::$name($($argument),*)
                }
            )*
        }
    };
    (@for $float:ident, $bits:ident: $($name:ident($($argument:ident),*))*) => {
        impl Functions for $float {
            type Bits = $bits;

            #[inline(always)]
            fn bits_of(a: Self) -> $bits {
                a.to_bits()
            }

            #[inline(always)]
            fn with_bits(bits: $bits) -> Self {
                Self::from_bits(bits)
            }

            $(
                #[inline(always)]
                fn $name($($argument: Self),*) -> Self {
                    $float::$name($($argument),*)
                }
            )*
        }
    };
}

functions! {
    round(a) round_ties_even(a) trunc(a) copysign(a, sign) cbrt(a) hypot(a, b)
    exp2(a) exp_m1(a) ln_1p(a) log2(a) log10(a)
    tan(a) asin(a) acos(a) atan(a) atan2(y, x) sinh(a) cosh(a) asinh(a) acosh(a) atanh(a)
}
