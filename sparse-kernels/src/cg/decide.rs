//! How a solve starts, and how it goes on or ends once its true residual is known.
//!
//! If the true residual is not within the tolerance, there are two cases:
//!
//! - The recurrence's residual is about as large. The steps paused too early, since they watch only
//!   the plain measure. They go on towards a lower goal, and keep their search direction.
//! - The recurrence's residual is far smaller, so it has drifted. The solve restarts from the true
//!   residual, which is iterative refinement. It has stagnated if the last restart did not halve
//!   that.

#![allow(clippy::too_many_arguments)]

use super::state::*;
use crate::convergence::verdict;
use crate::formulas::{inner, power_below, size, times};
use sparse_core::Complex64;
use sparse_core::prelude::*;

/// Forgets any earlier solve.
#[sparse_kernel]
pub fn cg_start<T: Scalar>(b: &[T], x: &mut [T], steps: &mut usize, status: &mut u32) {
    let mut nonzeros: usize = 0;
    for i in 0..b.len() {
        if b[i] != T::ZERO {
            nonzeros += 1;
        }
    }
    *steps = 0;
    *status = UNCONFIRMED | NEW;
    // No residual is small beside a zero `b`, but the solution is known.
    for i in 0..x.len() {
        if nonzeros == 0 {
            x[i] = T::ZERO;
        }
    }
}

/// Replaces an unconfirmed status by the verdict. `plain` and `row_scaled` measure `true_r`, and the
/// two that follow measure `r` as it is stored.
#[sparse_kernel]
pub fn cg_decide<T: Scalar>(
    true_r: &[Complex64],
    plain: &f64,
    row_scaled: &f64,
    stored_plain: &f64,
    stored_row_scaled: &f64,
    inverse: &[T::Real],
    uniform: T::Real,
    x: &[T],
    r: &mut [T],
    p: &mut [T],
    state: &mut [f64],
    steps: &usize,
    status: &mut u32,
    tolerance: f64,
    max_steps: usize,
) {
    let mut largest_r = 0.0f64;
    let mut largest_x = T::Real::ZERO;
    for i in 0..r.len() {
        let root = weight(inverse, uniform, i).sqrt() as f64;
        largest_r = largest_r.max(root * size(true_r[i]));
        largest_x = largest_x.max(size(x[i]));
    }

    let cause = *status & !UNCONFIRMED;
    let actual = (*plain).max(*row_scaled);
    let recurrence = state[UNIT] * (*stored_plain).max(*stored_row_scaled);
    let restart = cause == NEW || cause == OUT_OF_RANGE || recurrence <= actual / 2.0;
    let is_stuck = restart && cause != NEW && actual > state[AT_RESTART] / 2.0;
    let is_spent = *steps >= max_steps;
    *status = verdict(*plain, *row_scaled, tolerance, cause, is_spent, is_stuck);

    let unit = power_below(largest_r);
    let mut rr = T::Real::ZERO;
    let mut rz = T::Real::ZERO;
    for i in 0..r.len() {
        let re = (true_r[i].re() / unit) as T::Real;
        let im = (true_r[i].im() / unit) as T::Real;
        let first = T::from_parts(re, im);
        let z = times(weight(inverse, uniform, i), first);
        rr += inner(first, times(uniform, first));
        rz += inner(first, z);
        if restart {
            r[i] = first;
            p[i] = z;
        }
    }

    // How far the estimate has to fall before the next pause. One run of the recurrence gains no more
    // digits than the type has, so a guess that is worse than zero, or a measure that lags, is looked
    // at again by then.
    let epsilon = T::Real::EPSILON as f64;
    let fall = if cause != NEW {
        (tolerance / actual / 2.0).max(epsilon)
    } else if actual > 2.0 {
        (tolerance / actual).max(epsilon)
    } else {
        tolerance / actual
    };
    if restart {
        state[RZ] = rz as f64;
        state[UNIT] = unit;
        state[TO_RELATIVE] = *plain / rr.sqrt() as f64;
        state[GOAL] = fall * *plain;
        state[DIVERGING_STEPS] = 0.0;
        state[AT_RESTART] = if cause == NEW { f64::INFINITY } else { actual };
    } else {
        state[GOAL] = fall * state[RESIDUAL];
    }
    state[X_BOUND] = largest_x as f64;
    state[RESIDUAL] = *plain;
    state[ROW_SCALED] = *row_scaled;
}
