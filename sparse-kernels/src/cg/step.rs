//! One step of conjugate gradients, in three passes over memory:
//!
//! ```text
//! q = A p                 alpha = rᴴ z / pᴴ q      where z = M⁻¹ r
//! r = r - alpha q         beta = new rᴴ z / old rᴴ z
//! x = x + alpha p         p = z + beta p
//! ```
//!
//! A step never ends a solve. It pauses it, by a status marked `UNCONFIRMED`, and `cg_decide`
//! gives the verdict from the true residual.
//!
//! Growth of the residual does not show divergence: with a positive definite matrix it may rise for
//! hundreds of steps, or by the square root of the condition number. But each residual is then
//! orthogonal to the last. One that grows *along* the last, step after step, shows a matrix that is
//! not symmetric and a solve that will not recover.

#![allow(clippy::too_many_arguments)]

use super::state::*;
use crate::convergence::{BREAKDOWN, CONVERGED, DIVERGED, RUNNING, STEP_LIMIT};
use crate::formulas::{inner, power_below, size, times};
use sparse_core::prelude::*;

/// The unit changes when `rᴴ z` is not between this and its inverse.
const RZ_LIMIT: f64 = 65536.0;
/// 2⁴⁰. Near the end of the range the length of a step can overflow although the step fits, so this
/// factor of it is applied last.
const LATE_FACTOR: f64 = (1u64 << 40) as f64;
/// The least share of the last residual in a new one that counts as growth along it.
const ALONG: f64 = 0.5;
/// How many steps of such growth in a row are divergence.
const DIVERGING_LIMIT: f64 = 32.0;

#[sparse_fn]
fn apply_late<T: Scalar>(late: bool, value: T) -> T {
    let factor = if late {
        LATE_FACTOR as T::Real
    } else {
        T::Real::ONE
    };
    times(factor, value)
}

/// One whole step. Once `status` has left `RUNNING` it leaves the solve as it is, so the host may
/// run ahead.
#[sparse_kernel]
pub fn cg_step<T: Scalar, I: SparseIndex>(
    val: &[T],
    row_ptr: &[I],
    col_ind: &[I],
    inverse: &[T::Real],
    uniform: T::Real,
    x: &mut [T],
    r: &mut [T],
    p: &mut [T],
    q: &mut [T],
    state: &mut [f64],
    recent: &mut [f64],
    steps: &mut usize,
    status: &mut u32,
    max_steps: usize,
) {
    let mut pq = T::Real::ZERO;
    let mut largest_p = T::Real::ZERO;
    for row in 0..q.len() {
        let mut sum = T::ZERO;
        for k in row_ptr[row]..row_ptr[row + 1] {
            sum += val[k] * p[col_ind[k]];
        }
        q[row] = sum;
        pq += inner(p[row], sum);
        largest_p = largest_p.max(size(p[row]));
    }

    let rz = state[RZ];
    let unit = state[UNIT];
    let to_relative = state[TO_RELATIVE];
    let mut alpha = rz as T::Real / pq;
    let late = unit > LATE_FACTOR;
    let length = (alpha as f64 * if late { unit / LATE_FACTOR } else { unit }) as T::Real;
    let x_bound = state[X_BOUND] + apply_late(late, length * largest_p) as f64;
    let mut rescale = T::Real::ONE;
    let mut advance = false;
    if *status == RUNNING {
        // After a steep fall of `rz`, `pq` can underflow before the unit has followed.
        let underflowed = pq.abs() < T::Real::MIN_POSITIVE && rz < 1.0 / RZ_LIMIT;
        if pq.is_nan() || pq.is_inf() || underflowed {
            *status = UNCONFIRMED | OUT_OF_RANGE;
        } else if pq > 0.0 && x_bound < T::Real::MAX as f64 {
            advance = true;
            state[X_BOUND] = x_bound;
        } else {
            *status = UNCONFIRMED | BREAKDOWN;
        }
    }
    if advance && (rz < 1.0 / RZ_LIMIT || rz > RZ_LIMIT) {
        let change = power_below(rz.sqrt());
        rescale = (1.0 / change) as T::Real;
        state[UNIT] = unit * change;
        state[TO_RELATIVE] = to_relative * change;
    }

    // A paused solve keeps its `r`. A condition on the store would cost a GPU more.
    if !advance {
        alpha = T::Real::ZERO;
    }
    let mut rr = T::Real::ZERO;
    let mut rz_next = T::Real::ZERO;
    let mut along = T::Real::ZERO;
    for i in 0..r.len() {
        let last = r[i];
        let next = times(rescale, last - times(alpha, q[i]));
        let z = times(weight(inverse, uniform, i), next);
        rr += inner(next, times(uniform, next));
        rz_next += inner(next, z);
        along += inner(last, z);
        r[i] = next;
    }

    // `state` is read again, since variables kept across the loop would take up its registers.
    let rz_rescaled = state[RZ] as T::Real * rescale;
    let goal = state[GOAL];
    let diverging_steps = state[DIVERGING_STEPS];
    let step_count = *steps + 1;
    let estimate = state[TO_RELATIVE] * rr.sqrt() as f64;
    let beta = rz_next / rz_rescaled;
    let in_range = rr + rz_next <= T::Real::MAX;
    if advance && !in_range {
        advance = false;
        *status = UNCONFIRMED | OUT_OF_RANGE;
    }
    if advance {
        let diverges = beta > rescale && along > ALONG as T::Real * rz_rescaled;
        let diverging_steps = if diverges { diverging_steps + 1.0 } else { 0.0 };
        state[RZ] = rz_next as f64;
        state[DIVERGING_STEPS] = diverging_steps;
        state[RESIDUAL] = estimate;
        recent[step_count % BATCH] = estimate;
        *steps = step_count;
        if rz_next < T::Real::MIN_POSITIVE / T::Real::EPSILON {
            *status = UNCONFIRMED | OUT_OF_RANGE;
        } else if estimate <= goal {
            *status = UNCONFIRMED | CONVERGED;
        } else if diverging_steps >= DIVERGING_LIMIT {
            *status = UNCONFIRMED | DIVERGED;
        } else if step_count >= max_steps {
            *status = UNCONFIRMED | STEP_LIMIT;
        }
    }

    // `x` moves here, where `p` is read anyway.
    for i in 0..p.len() {
        let moved = x[i] + apply_late(late, times(length, p[i]));
        let direction = times(weight(inverse, uniform, i), r[i]) + times(beta, p[i]);
        if advance {
            x[i] = moved;
            p[i] = direction;
        }
    }
}
