//! Conjugate gradients on a CSR matrix with a diagonal preconditioner, which is what [`CgSolver`] does.
//! Its step is one kernel, and the host does not wait for each.

use super::{Limits, Progress, Report, Status};
use crate::cg::{batch_after, invert};
use crate::{CgSolver, CsrMatrix};
use sparse_core::Error;
use sparse_core::prelude::*;

/// A [`CgSolver`] with the vectors that its graphs have recorded.
pub struct Fused<T> {
    solver: CgSolver,
    b: Buffer<T>,
    x: Buffer<T>,
}

/// Copies the real parts of `weights`, and says whether all are positive.
#[sparse_kernel]
pub fn real_weights<T: Scalar>(weights: &[T], real: &mut [T::Real]) -> bool {
    let mut are_positive = true;
    for i in 0..real.len() {
        real[i] = weights[i].re();
        are_positive &= weights[i].re() > 0.0;
    }
    are_positive
}

impl<T: Scalar> Fused<T> {
    /// `None` if a weight is not positive.
    pub(super) fn new<I: SparseIndex>(
        stream: &Stream,
        a: &CsrMatrix<T, I>,
        weights: &Buffer<T>,
        limits: Limits,
    ) -> Result<Option<Self>, Error> {
        let mut inverse = stream.zeros(weights.len())?;
        if !real_weights(stream, weights, &mut inverse)? {
            return Ok(None);
        }
        let (_, uniform) = invert(stream, a, &mut stream.zeros(0)?)?;
        let b = stream.zeros(a.rows())?;
        let mut x = stream.zeros(a.rows())?;
        let solver = CgSolver::with_weights(stream, a, &inverse, uniform, &b, &mut x, limits)?;
        Ok(Some(Fused { solver, b, x }))
    }

    pub(super) fn solve(
        &mut self,
        stream: &Stream,
        b: &impl Array<T>,
        x: &mut impl ArrayMut<T>,
        history: &mut Vec<f64>,
        progress: Progress<'_>,
    ) -> Result<Report, Error> {
        stream.copy(&mut self.b, b)?;
        stream.copy(&mut self.x, x)?;
        self.solver.restart(stream)?;
        let mut is_stopped = false;
        loop {
            let report = self.solver.report(stream)?;
            self.solver.extend_history(stream, &report, history)?;
            if report.status != Status::Running || is_stopped {
                stream.copy(x, &self.x)?;
                return Ok(report);
            }
            is_stopped = progress(history).is_break();
            if is_stopped {
                self.solver.pause(stream)?;
            } else {
                (0..batch_after(report.steps)).try_for_each(|_| self.solver.step(stream))?;
            }
        }
    }
}
