//! Conjugate gradients: the host replays one captured kernel, and looks in now and then.

pub(crate) mod kernels;
mod report;

pub use report::{CgOptions, CgReport, CgStatus};

use crate::CsrMatrix;
use crate::check::{expect_len, invalid, square};
use kernels::{CONVERGED, RUNNING, STEP_LIMIT, cg_start, cg_step, invert_diagonal};
use sparse_core::Error;
use sparse_core::prelude::*;

const NAME: &str = "conjugate gradients";

/// Solves `A x = b` for a symmetric or Hermitian positive definite `A`, starting from what `x` holds.
///
/// A solve that does not converge is no error: look at the report's [`status`](CgReport::status).
pub fn conjugate_gradient<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    a: &CsrMatrix<T, I>,
    b: &impl Array<T>,
    x: &mut impl ArrayMut<T>,
    options: &CgOptions,
) -> Result<CgReport, Error> {
    CgSolver::new(stream, a, b, x, options)?.run(stream, |_| {})
}

/// A solve by conjugate gradients, to be watched or driven step by step.
///
/// Like a [`Graph`] it borrows nothing: it keeps the matrix, `b` and `x` alive and works on them in place.
#[derive(Debug)]
pub struct CgSolver {
    start: Graph,
    step: Graph,
    residual: DeviceScalar<f64>,
    steps: DeviceScalar<usize>,
    status: DeviceScalar<u32>,
}

impl CgSolver {
    /// Captures the step, and computes the residual of `x`, the first guess.
    pub fn new<T: Scalar, I: SparseIndex>(
        stream: &Stream,
        a: &CsrMatrix<T, I>,
        b: &impl Array<T>,
        x: &mut impl ArrayMut<T>,
        options: &CgOptions,
    ) -> Result<Self, Error> {
        let n = square(NAME, a.shape())?;
        expect_len(NAME, "b", b.len(), n, "the number of rows")?;
        expect_len(NAME, "x", x.len(), n, "the number of columns")?;
        let tolerance = tolerance::<T::Real>(options)?;
        let max_steps = options.max_steps.unwrap_or(n.saturating_mul(10));

        let (val, col_ind, base) = (a.values(), a.col_ind(), a.base());
        let row_ptr = match a.kept_offsets(stream)? {
            Some(kept) => kept,
            // A graph writes the pattern.
            None => &stream
                .offsets(a.row_ptr(), base)
                .inspect(|copy| copy.hold_against(a.row_ptr()))?,
        };
        let mut inverse = stream.zeros::<T::Real>(if options.jacobi { n } else { 0 })?;
        if options.jacobi {
            let row = invert_diagonal(stream, val, row_ptr, col_ind, &mut inverse, base)?;
            if row < n {
                return Err(invalid(format!(
                    "{NAME}: the diagonal is not positive in row {row} (counted from zero), \
                     so the matrix is not positive definite"
                )));
            }
        }

        let (mut r, mut p, mut q) = (stream.zeros(n)?, stream.zeros(n)?, stream.zeros(n)?);
        let mut b_norm = stream.scalar(T::Real::ZERO)?;
        let mut rz = stream.scalar(T::Real::ZERO)?;
        let mut residual = stream.scalar(0.0)?;
        let mut steps = stream.scalar(0)?;
        let mut status = stream.scalar(RUNNING)?;
        #[rustfmt::skip]
        let start = stream.capture(|s| cg_start(
            s, val, row_ptr, col_ind, &inverse, b, x, &mut r, &mut p,
            &mut b_norm, &mut rz, &mut residual, &steps, &mut status, tolerance, max_steps, base,
        ))?;
        #[rustfmt::skip]
        let step = stream.capture(|s| cg_step(
            s, val, row_ptr, col_ind, &inverse, x, &mut r, &mut p, &mut q,
            &b_norm, &mut rz, &mut residual, &mut steps, &mut status, tolerance, max_steps, base,
        ))?;
        start.launch(stream)?;
        Ok(CgSolver {
            start,
            step,
            residual,
            steps,
            status,
        })
    }

    /// Begins a new solve from what `b` and `x` hold now. The preconditioner stays as it was.
    pub fn restart(&mut self, stream: &Stream) -> Result<(), Error> {
        stream.set(&mut self.steps, 0)?;
        self.start.launch(stream)
    }

    /// Launches one step and does not wait. After the solve has ended, a step changes nothing.
    pub fn step(&self, stream: &Stream) -> Result<(), Error> {
        self.step.launch(stream)
    }

    /// Waits for the steps launched so far.
    pub fn report(&self, stream: &Stream) -> Result<CgReport, Error> {
        let status = match stream.read(&self.status)? {
            RUNNING => CgStatus::Running,
            CONVERGED => CgStatus::Converged,
            STEP_LIMIT => CgStatus::StepLimit,
            _ => CgStatus::Breakdown,
        };
        Ok(CgReport {
            status,
            steps: stream.read(&self.steps)?,
            residual: stream.read(&self.residual)?,
        })
    }

    /// Steps until the solve ends, and calls `progress` every few steps.
    pub fn run(
        &self,
        stream: &Stream,
        mut progress: impl FnMut(&CgReport),
    ) -> Result<CgReport, Error> {
        let mut best = f64::INFINITY;
        loop {
            let estimate = self.iterate(stream, &mut progress)?;
            if estimate.status != CgStatus::Converged {
                return Ok(estimate);
            }
            // The recurrence drifts from `b - A x`, so only a fresh residual is believed.
            self.start.launch(stream)?;
            let mut actual = self.report(stream)?;
            if actual.status != CgStatus::Running {
                return Ok(actual);
            }
            if actual.residual > best / 2.0 {
                actual.status = CgStatus::Stagnated;
                return Ok(actual);
            }
            best = actual.residual;
        }
    }

    fn iterate(
        &self,
        stream: &Stream,
        progress: &mut impl FnMut(&CgReport),
    ) -> Result<CgReport, Error> {
        loop {
            let report = self.report(stream)?;
            progress(&report);
            if report.status != CgStatus::Running {
                return Ok(report);
            }
            // Each wait idles the device, and each step past the end wastes a product.
            for _ in 0..(report.steps / 8).clamp(8, 64) {
                self.step(stream)?;
            }
        }
    }
}

fn tolerance<R: Real>(options: &CgOptions) -> Result<f64, Error> {
    match options.tolerance {
        None => Ok(R::EPSILON.into().sqrt()),
        Some(tolerance) if tolerance >= 0.0 => Ok(tolerance),
        Some(other) => Err(invalid(format!(
            "{NAME}: the tolerance is {other}, but must be zero or more"
        ))),
    }
}
