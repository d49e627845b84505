//! Helpers for kernels of other crates to call.

use sparse_core::prelude::*;

/// `x` brought within `limit` of zero, and whether that changed it.
#[sparse_fn]
pub fn clamp<T: Real>(x: T, limit: T) -> (T, bool) {
    if x.abs() <= limit {
        return (x, false);
    }
    (sign(x) * limit, true)
}

/// Private, so that a caller cannot name it.
#[sparse_fn]
fn sign<T: Real>(x: T) -> T {
    if x < 0.0 { -T::ONE } else { T::ONE }
}

/// The sum of one row of a CSR matrix.
#[sparse_fn]
pub fn row_sum<T: Real, I: SparseIndex>(row_ptr: &[I], val: &[T], row: usize) -> T {
    let mut sum = T::ZERO;
    for k in row_ptr[row]..row_ptr[row + 1] {
        sum += val[k];
    }
    sum
}
