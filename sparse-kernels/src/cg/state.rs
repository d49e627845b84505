//! What the kernels of a solve keep on the device between launches.
//!
//! The vectors `r` and `p` are stored divided by a power of two, the *unit*. It follows the
//! residual so that `rᴴ M⁻¹ r` stays near one, where `M` is the preconditioner. No inner product
//! then overflows or vanishes, whatever the units of the problem and however far the residual
//! falls. Since a power of two changes no digit, the steps are those of the textbook.

use sparse_core::prelude::*;

// The values of the status, beside the verdicts of `convergence`.
/// There is no recurrence yet.
pub const NEW: u32 = 6;
/// An inner product left the range in a single step, so the recurrence cannot go on.
pub const OUT_OF_RANGE: u32 = 7;
/// Set beside another value until the true residual has been computed.
pub const UNCONFIRMED: u32 = 8;

// The positions in the array `state`.
/// `rᴴ M⁻¹ r`, as stored.
pub const RZ: usize = 0;
/// What `r` and `p` are divided by.
pub const UNIT: usize = 1;
/// What turns the norm that a step takes of `r` into `‖r‖ / ‖b‖`.
pub const TO_RELATIVE: usize = 2;
/// The estimate of `‖r‖ / ‖b‖` at which the steps pause for the true residual.
pub const GOAL: usize = 3;
/// A bound on the parts of `x`, by which a step sees an overflow before it stores anything.
pub const X_BOUND: usize = 4;
/// How many steps in a row have shown the sign of divergence.
pub const DIVERGING_STEPS: usize = 5;
/// The larger measure of the true residual at the last restart.
pub const AT_RESTART: usize = 6;
/// `‖r‖ / ‖b‖` for the report.
pub const RESIDUAL: usize = 7;
/// The row-scaled measure for the report, from the last true residual.
pub const ROW_SCALED: usize = 8;
pub const STATE_LEN: usize = 9;

/// The most steps between two looks of the host, and so the number of estimates that are kept.
pub const BATCH: usize = 64;

/// Row `i` of `M⁻¹`. With no preconditioner `inverse` is empty, and every row has `uniform`.
#[sparse_fn]
pub fn weight<R: Real>(inverse: &[R], uniform: R, i: usize) -> R {
    if i < inverse.len() {
        inverse[i]
    } else {
        uniform
    }
}
