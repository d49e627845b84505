//! Terms that several kernels share, here and in the C ABI.

use sparse_core::prelude::*;

/// `beta * y`, except that a zero `beta` discards `y`, NaN included, and a `beta` of one keeps it. A
/// complex product with one would turn an infinity into NaN.
#[sparse_fn]
pub fn scaled<T: Scalar>(beta: T, y: T) -> T {
    if beta == T::ZERO {
        T::ZERO
    } else if beta == T::ONE {
        y
    } else {
        beta * y
    }
}

/// `value`, conjugated if asked.
#[sparse_fn]
pub fn conj_if<T: Element>(conjugate: bool, value: T) -> T {
    if conjugate { value.conj() } else { value }
}

/// The larger of the real and the imaginary part: within √2 of `abs`, and cheaper.
#[sparse_fn]
pub fn size<T: Scalar>(value: T) -> T::Real {
    value.re().abs().max(value.im().abs())
}

/// `factor * value`, without the work of a complex product.
#[sparse_fn]
pub fn times<T: Scalar>(factor: T::Real, value: T) -> T {
    T::from_parts(factor * value.re(), factor * value.im())
}

/// The real part of `conj(a) * b`.
#[sparse_fn]
pub fn inner<T: Scalar>(a: T, b: T) -> T::Real {
    (a.conj() * b).re()
}

/// The power of 16 at or below `size`, as far as there is a normal one.
#[sparse_fn]
pub fn power_below(size: f64) -> f64 {
    let mut power = 1.0f64;
    while power <= size / 16.0 && power < f64::MAX / 16.0 {
        power *= 16.0;
    }
    while power > size && power > f64::MIN_POSITIVE * 16.0 {
        power /= 16.0;
    }
    power
}

/// The nearest `T` to a real number.
pub fn from_real<T: Scalar>(value: f64) -> T {
    T::from_parts(T::Real::from_f64(value), T::Real::ZERO)
}
