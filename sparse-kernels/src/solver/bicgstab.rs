//! Van der Vorst's BiCGStab, preconditioned from the right. A step has two halves:
//!
//! ```text
//! v = A M⁻¹ p      alpha = r̂ᴴ r / r̂ᴴ v      r = r - alpha v      a step of biconjugate gradients
//! t = A M⁻¹ r      omega = tᴴ r / tᴴ t      r = r - omega t      the least residual along t
//! ```

use super::cycle::{Cycle, End, Recurrence, is_finite};
use sparse_core::Error;
use sparse_core::prelude::*;

pub struct BiCgStab<T> {
    /// `r̂`, the residual at the start of the cycle.
    shadow: Buffer<T>,
    p: Buffer<T>,
    v: Buffer<T>,
    t: Buffer<T>,
    /// `M⁻¹ p`, and then `M⁻¹ r`.
    z: Buffer<T>,
}

#[sparse_kernel]
pub fn bicgstab_direction<T: Scalar>(beta: T, omega: T, r: &[T], v: &[T], p: &mut [T]) {
    for i in 0..p.len() {
        p[i] = r[i] + beta * (p[i] - omega * v[i]);
    }
}

impl<T: Scalar> BiCgStab<T> {
    pub fn new(stream: &Stream, n: usize) -> Result<Self, Error> {
        Ok(BiCgStab {
            shadow: stream.zeros(n)?,
            p: stream.zeros(n)?,
            v: stream.zeros(n)?,
            t: stream.zeros(n)?,
            z: stream.zeros(n)?,
        })
    }
}

/// `top / bottom`, without the squares by which `/` on the host's complex numbers underflows.
#[sparse_fn]
pub fn divide<T: Scalar>(top: T, bottom: T) -> T {
    top / bottom
}

impl<T: Scalar> Recurrence<T> for BiCgStab<T> {
    fn run(
        &mut self,
        cycle: &mut Cycle<'_, T>,
        r: &mut Buffer<T>,
        d: &mut Buffer<T>,
    ) -> Result<End, Error> {
        let BiCgStab { shadow, p, v, t, z } = self;
        cycle.stream.copy(shadow, r)?;
        cycle.stream.copy(p, r)?;
        let [mut rho, _] = cycle.weighted_dot(shadow, r)?;
        loop {
            cycle.precondition(p, z)?;
            cycle.multiply(z, v)?;
            let [shadow_v, _] = cycle.weighted_dot(shadow, v)?;
            let alpha = divide(rho, shadow_v);
            if alpha == T::ZERO || !is_finite(alpha) {
                return Ok(End::Breakdown);
            }
            let mut norm = cycle.advance(alpha, z, v, d, r)?;

            let mut omega = T::ZERO;
            if norm > cycle.goal {
                cycle.precondition(r, z)?;
                cycle.multiply(z, t)?;
                let [tr, tt] = cycle.weighted_dot(t, r)?;
                omega = divide(tr, tt);
                if is_finite(omega) {
                    norm = cycle.advance(omega, z, t, d, r)?;
                }
            }
            if let Some(end) = cycle.count_step(norm) {
                return Ok(end);
            }

            let [next_rho, _] = cycle.weighted_dot(shadow, r)?;
            let beta = divide(next_rho, rho) * divide(alpha, omega);
            if !is_finite(beta) {
                return Ok(End::Breakdown);
            }
            bicgstab_direction(cycle.stream, beta, omega, r, v, p)?;
            rho = next_rho;
        }
    }
}
