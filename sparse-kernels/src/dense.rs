//! Dense vectors. Two vectors of different lengths are a fault.

use crate::formulas::{power_below, scaled, size};
use sparse_core::prelude::*;

/// Sets every element of `x` to `value`.
#[sparse_kernel]
pub fn fill<T: Element>(value: T, x: &mut [T]) {
    for i in 0..x.len() {
        x[i] = value;
    }
}

/// `x = alpha * x`. A zero `alpha` ignores what `x` holds.
#[sparse_kernel]
pub fn scal<T: Scalar>(alpha: T, x: &mut [T]) {
    for i in 0..x.len() {
        x[i] = scaled(alpha, x[i]);
    }
}

/// `y = alpha * x + y`. A zero `alpha` ignores what `x` holds.
#[sparse_kernel]
pub fn axpy<T: Scalar>(alpha: T, x: &[T], y: &mut [T]) {
    assert!(x.len() == y.len(), "`x` and `y` differ in length");
    for i in 0..y.len() {
        y[i] += scaled(alpha, x[i]);
    }
}

/// `y = alpha * x + beta * y`. A zero factor ignores what its vector holds.
#[sparse_kernel]
pub fn axpby<T: Scalar>(alpha: T, x: &[T], beta: T, y: &mut [T]) {
    assert!(x.len() == y.len(), "`x` and `y` differ in length");
    for i in 0..y.len() {
        y[i] = scaled(alpha, x[i]) + scaled(beta, y[i]);
    }
}

/// The dot product `xᵀ y`. Waits for the device.
#[sparse_kernel]
pub fn dot<T: Scalar>(x: &[T], y: &[T]) -> T {
    assert!(x.len() == y.len(), "`x` and `y` differ in length");
    let mut sum = T::ZERO;
    for i in 0..x.len() {
        sum += x[i] * y[i];
    }
    sum
}

#[sparse_fn]
fn conjugated_dot<T: Scalar>(x: &[T], y: &[T]) -> T {
    assert!(x.len() == y.len(), "`x` and `y` differ in length");
    let mut sum = T::ZERO;
    for i in 0..x.len() {
        sum += x[i].conj() * y[i];
    }
    sum
}

/// The dot product `xᴴ y`, which conjugates `x`. Waits for the device.
#[sparse_kernel]
pub fn dotc<T: Scalar>(x: &[T], y: &[T]) -> T {
    conjugated_dot(x, y)
}

/// [`dotc()`] with the result left on the device, so that it does not wait and can be captured.
#[sparse_kernel]
pub fn dotc_into<T: Scalar>(x: &[T], y: &[T], result: &mut T) {
    *result = conjugated_dot(x, y);
}

/// The elements are divided by a power of two near the largest before they are squared.
#[sparse_fn]
fn euclidean_norm<T: Scalar>(x: &[T]) -> T::Real {
    let mut largest = T::Real::ZERO;
    for i in 0..x.len() {
        largest = largest.max(size(x[i]));
    }
    let unit = power_below(largest.min(T::Real::MAX) as f64) as T::Real;
    let unit = unit.max(T::Real::MIN_POSITIVE);
    let mut squares = T::Real::ZERO;
    for i in 0..x.len() {
        squares += T::from_parts(x[i].re() / unit, x[i].im() / unit).norm_sqr();
    }
    unit * squares.sqrt()
}

/// The Euclidean norm. It overflows or underflows only if the result does. Waits for the device.
#[sparse_kernel]
pub fn nrm2<T: Scalar>(x: &[T]) -> T::Real {
    euclidean_norm(x)
}

/// [`nrm2()`] with the result left on the device, so that it does not wait and can be captured.
#[sparse_kernel]
pub fn nrm2_into<T: Scalar>(x: &[T], result: &mut T::Real) {
    *result = euclidean_norm(x);
}

/// The sum of the absolute values. Waits for the device.
#[sparse_kernel]
pub fn nrm1<T: Scalar>(x: &[T]) -> T::Real {
    let mut sum = T::Real::ZERO;
    for i in 0..x.len() {
        sum += x[i].abs();
    }
    sum
}

/// The largest absolute value, or NaN if an element is NaN. Waits for the device.
#[sparse_kernel]
pub fn nrm_inf<T: Scalar>(x: &[T]) -> T::Real {
    let mut largest = T::Real::ZERO;
    let mut has_nan = false;
    for i in 0..x.len() {
        largest = largest.max(x[i].abs());
        has_nan |= x[i].is_nan();
    }
    if has_nan { T::Real::NAN } else { largest }
}
