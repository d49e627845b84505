//! A sparse vector `(x_val, x_ind)` against a dense vector `y`.

use sparse_core::prelude::*;

/// Gathers: `x_val[i] = y[x_ind[i]]`.
#[sparse_kernel]
pub fn gthr<T: Element, I: SparseIndex>(y: &[T], x_val: &mut [T], x_ind: &[I]) {
    for i in 0..x_ind.len() {
        x_val[i] = y[x_ind[i]];
    }
}

/// Gathers, and zeroes the gathered elements of `y`. An index that occurs again gathers that zero.
#[sparse_kernel]
pub fn gthrz<T: Element, I: SparseIndex>(y: &mut [T], x_val: &mut [T], x_ind: &[I]) {
    for i in 0..x_ind.len() {
        x_val[i] = y[x_ind[i]];
        y[x_ind[i]] = T::ZERO;
    }
}

/// Scatters: `y[x_ind[i]] = x_val[i]`. Where an index occurs twice, the later value stays.
#[sparse_kernel]
pub fn sctr<T: Element, I: SparseIndex>(x_val: &[T], x_ind: &[I], y: &mut [T]) {
    for i in 0..x_ind.len() {
        y[x_ind[i]] = x_val[i];
    }
}

/// `y += alpha * x`. Where an index occurs twice, both of its values are added. A zero `alpha` reads nothing.
#[sparse_kernel]
pub fn axpyi<T: Scalar, I: SparseIndex>(alpha: T, x_val: &[T], x_ind: &[I], y: &mut [T]) {
    let entries = if alpha == T::ZERO { 0 } else { x_ind.len() };
    for i in 0..entries {
        y[x_ind[i]] += alpha * x_val[i];
    }
}

/// Applies a Givens rotation to `x` and `y`. Where an index occurs twice, the rotations follow each other.
#[sparse_kernel]
pub fn roti<T: Real, I: SparseIndex>(x_val: &mut [T], x_ind: &[I], y: &mut [T], cos: T, sin: T) {
    for i in 0..x_ind.len() {
        let (a, b) = (x_val[i], y[x_ind[i]]);
        x_val[i] = cos * a + sin * b;
        y[x_ind[i]] = cos * b - sin * a;
    }
}

/// The dot product `xᵀ y`. Waits for the device.
#[sparse_kernel]
pub fn doti<T: Scalar, I: SparseIndex>(x_val: &[T], x_ind: &[I], y: &[T]) -> T {
    let mut sum = T::ZERO;
    for i in 0..x_ind.len() {
        sum += x_val[i] * y[x_ind[i]];
    }
    sum
}

/// The dot product `xᴴ y`, which conjugates `x`. Waits for the device.
#[sparse_kernel]
pub fn dotci<T: Scalar, I: SparseIndex>(x_val: &[T], x_ind: &[I], y: &[T]) -> T {
    let mut sum = T::ZERO;
    for i in 0..x_ind.len() {
        sum += x_val[i].conj() * y[x_ind[i]];
    }
    sum
}

/// [`doti()`] with the result left on the device, so that it does not wait and can be captured.
#[sparse_kernel]
pub fn doti_into<T: Scalar, I: SparseIndex>(x_val: &[T], x_ind: &[I], y: &[T], result: &mut T) {
    let mut sum = T::ZERO;
    for i in 0..x_ind.len() {
        sum += x_val[i] * y[x_ind[i]];
    }
    *result = sum;
}

/// [`dotci()`] with the result left on the device, so that it does not wait and can be captured.
#[sparse_kernel]
pub fn dotci_into<T: Scalar, I: SparseIndex>(x_val: &[T], x_ind: &[I], y: &[T], result: &mut T) {
    let mut sum = T::ZERO;
    for i in 0..x_ind.len() {
        sum += x_val[i].conj() * y[x_ind[i]];
    }
    *result = sum;
}
