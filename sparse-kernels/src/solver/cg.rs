//! Conjugate gradients, for any operator and preconditioner.

use super::cycle::{Cycle, End, Recurrence};
use crate::axpby;
use crate::formulas::from_real;
use sparse_core::Error;
use sparse_core::prelude::*;

pub struct Cg<T> {
    /// The search direction.
    p: Buffer<T>,
    /// `M⁻¹ r`, and then `A p`.
    q: Buffer<T>,
}

impl<T: Scalar> Cg<T> {
    pub fn new(stream: &Stream, n: usize) -> Result<Self, Error> {
        Ok(Cg {
            p: stream.zeros(n)?,
            q: stream.zeros(n)?,
        })
    }
}

impl<T: Scalar> Recurrence<T> for Cg<T> {
    fn run(
        &mut self,
        cycle: &mut Cycle<'_, T>,
        r: &mut Buffer<T>,
        d: &mut Buffer<T>,
    ) -> Result<End, Error> {
        let Cg { p, q } = self;
        // This makes the first `beta` zero.
        let mut last_rz = f64::INFINITY;
        loop {
            cycle.precondition(r, q)?;
            let rz: f64 = cycle.dot(r, q)?.re().into();
            axpby(cycle.stream, T::ONE, q, from_real(rz / last_rz), p)?;
            cycle.multiply(p, q)?;
            let alpha = rz / cycle.dot(p, q)?.re().into();
            if !(rz > 0.0 && alpha > 0.0 && alpha.is_finite()) {
                return Ok(End::Breakdown);
            }
            let norm = cycle.advance(from_real(alpha), p, q, d, r)?;
            if let Some(end) = cycle.count_step(norm) {
                return Ok(end);
            }
            last_rz = rz;
        }
    }
}
