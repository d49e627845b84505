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
