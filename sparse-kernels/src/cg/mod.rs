//! Conjugate gradients: the host replays one captured kernel, and looks in now and then.

pub(crate) mod decide;
pub(crate) mod diagonal;
mod options;
mod state;
pub(crate) mod step;

pub use options::CgOptions;

use crate::CsrMatrix;
use crate::check::{expect_len, invalid, square};
use crate::convergence::{Measures, RUNNING, TrueResidual};
use crate::solver::{Limits, Method, Report, Status};
use decide::{cg_decide, cg_start};
use diagonal::invert_diagonal;
use sparse_core::Error;
use sparse_core::prelude::*;
use state::{BATCH, STATE_LEN};
use step::cg_step;

const NAME: &str = "conjugate gradients";

/// Solves `A x = b` for a symmetric or Hermitian positive definite `A`, starting from what `x` holds.
///
/// A solve that does not converge is no error: look at the report's [`status`](Report::status).
#[track_caller]
pub fn conjugate_gradient<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    a: &CsrMatrix<T, I>,
    b: &impl Array<T>,
    x: &mut impl ArrayMut<T>,
    options: &CgOptions,
) -> Result<Report, Error> {
    CgSolver::new(stream, a, b, x, options)?.run(stream, |_| {})
}

/// A solve by conjugate gradients, to be watched or driven step by step.
///
/// Like a [`Graph`] it borrows nothing: it keeps the matrix, `b` and `x` alive and works on them in place.
#[derive(Debug)]
pub struct CgSolver {
    start: Graph,
    step: Graph,
    /// Computes the true residual, and decides how the solve goes on.
    confirm: Graph,
    state: Buffer<f64>,
    /// The estimate of the residual after step `k` is at `k % BATCH`.
    recent: Buffer<f64>,
    steps: DeviceScalar<usize>,
    status: DeviceScalar<u32>,
}

impl CgSolver {
    /// Captures the step, and computes the residual of `x`, the first guess. Waits.
    #[track_caller]
    pub fn new<T: Scalar, I: SparseIndex>(
        stream: &Stream,
        a: &CsrMatrix<T, I>,
        b: &impl Array<T>,
        x: &mut impl ArrayMut<T>,
        options: &CgOptions,
    ) -> Result<Self, Error> {
        let stream = &stream.for_caller();
        let n = square(NAME, a.shape())?;
        expect_len(NAME, "b", b.len(), n, "the number of rows")?;
        expect_len(NAME, "x", x.len(), n, "the number of columns")?;
        let limits = Limits::new::<T>(NAME, options.tolerance, options.max_steps, n)?;
        let mut inverse = stream.zeros::<T::Real>(if options.jacobi { n } else { 0 })?;
        let (row, uniform) = invert(stream, a, &mut inverse)?;
        if options.jacobi && row < n {
            return Err(invalid(format!(
                "{NAME}: the diagonal is negative or NaN in row {row} (counted from zero), \
                 so the matrix is not positive definite"
            )));
        }
        Self::with_weights(stream, a, &inverse, uniform, b, x, limits)
    }

    /// As [`new`](Self::new), with the results of [`invert`], or other positive weights in `inverse`.
    pub(crate) fn with_weights<T: Scalar, I: SparseIndex>(
        stream: &Stream,
        a: &CsrMatrix<T, I>,
        inverse: &Buffer<T::Real>,
        uniform: T::Real,
        b: &impl Array<T>,
        x: &mut impl ArrayMut<T>,
        limits: Limits,
    ) -> Result<Self, Error> {
        let Limits {
            tolerance,
            max_steps,
        } = limits;
        let n = a.rows();
        let (val, col_ind, base) = (a.values(), a.col_ind(), a.base());
        let row_ptr = match a.kept_offsets(stream)? {
            Some(kept) => kept,
            // A graph writes the pattern.
            None => &stream
                .offsets(a.row_ptr(), base)
                .inspect(|copy| copy.hold_against(a.row_ptr()))?,
        };
        let mut r = stream.zeros::<T>(n)?;
        let mut p = stream.zeros(n)?;
        let mut q = stream.zeros(n)?;
        let mut true_r = TrueResidual::new(stream, n)?;
        let mut stored = Measures::new(stream)?;
        let mut state = stream.zeros(STATE_LEN)?;
        let mut recent = stream.zeros(BATCH)?;
        let mut steps = stream.scalar(0)?;
        let mut status = stream.scalar(RUNNING)?;
        #[rustfmt::skip]
        let confirm = stream.capture(|s| {
            true_r.compute(s, val, row_ptr, col_ind, b, x, base)?;
            true_r.measure(s, &r, b, &mut stored)?;
            cg_decide(
                s, &true_r.vector, &true_r.measures.plain, &true_r.measures.row_scaled,
                &stored.plain, &stored.row_scaled, inverse, uniform, x, &mut r, &mut p,
                &mut state, &steps, &mut status, tolerance, max_steps,
            )
        })?;
        let start = stream.capture(|s| cg_start(s, b, x, &mut steps, &mut status))?;
        #[rustfmt::skip]
        let step = stream.capture(|s| cg_step(
            s, val, row_ptr, col_ind, inverse, uniform, x, &mut r, &mut p, &mut q,
            &mut state, &mut recent, &mut steps, &mut status, max_steps, base,
        ))?;
        let mut solver = CgSolver {
            start,
            step,
            confirm,
            state,
            recent,
            steps,
            status,
        };
        solver.restart(stream)?;
        Ok(solver)
    }

    /// Begins a new solve from what `b` and `x` hold now. The preconditioner stays as it was.
    #[track_caller]
    pub fn restart(&mut self, stream: &Stream) -> Result<(), Error> {
        self.start.launch(stream)?;
        self.confirm.launch(stream)
    }

    /// Launches one step and does not wait.
    ///
    /// Where the solve seems to have ended it pauses, and steps change nothing until
    /// [`report`](Self::report) has found out whether it has.
    #[track_caller]
    pub fn step(&self, stream: &Stream) -> Result<(), Error> {
        self.step.launch(stream)
    }

    /// Waits for the steps launched so far. If they have paused, it computes the residual from `x`,
    /// and so ends the solve or lets it go on.
    #[track_caller]
    pub fn report(&self, stream: &Stream) -> Result<Report, Error> {
        let mut status = stream.read(&self.status)?;
        if status & state::UNCONFIRMED != 0 {
            self.confirm.launch(stream)?;
            status = stream.read(&self.status)?;
        }
        let numbers = stream.download(&self.state)?;
        Ok(Report {
            method: Method::Cg,
            status: Status::from_verdict(status),
            steps: stream.read(&self.steps)?,
            residual: numbers[state::RESIDUAL],
            row_scaled_residual: numbers[state::ROW_SCALED],
        })
    }

    /// Steps until the solve ends, and calls `progress` every few steps.
    #[track_caller]
    pub fn run(&self, stream: &Stream, mut progress: impl FnMut(&Report)) -> Result<Report, Error> {
        loop {
            let report = self.report(stream)?;
            progress(&report);
            if report.status != Status::Running {
                return Ok(report);
            }
            for _ in 0..batch_after(report.steps) {
                self.step(stream)?;
            }
        }
    }

    /// Extends `history`, which has an element for the start and for each step, up to `report`.
    /// At most one batch of steps may be missing from it.
    pub(crate) fn extend_history(
        &self,
        stream: &Stream,
        report: &Report,
        history: &mut Vec<f64>,
    ) -> Result<(), Error> {
        let recent = stream.download(&self.recent)?;
        history.extend((history.len()..=report.steps).map(|step| recent[step % BATCH]));
        history[report.steps] = report.residual;
        Ok(())
    }

    /// Makes the next report give the true residual.
    pub(crate) fn pause(&mut self, stream: &Stream) -> Result<(), Error> {
        stream.set(&mut self.status, state::UNCONFIRMED | RUNNING)
    }
}

/// How many steps to launch before the next look. Each wait idles the device, and each step past a
/// pause wastes a product.
pub(crate) fn batch_after(steps: usize) -> usize {
    (steps / 8).clamp(8, BATCH)
}

/// [`invert_diagonal()`] of a matrix.
pub(crate) fn invert<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    a: &CsrMatrix<T, I>,
    inverse: &mut Buffer<T::Real>,
) -> Result<(usize, T::Real), Error> {
    let (val, col_ind) = (a.values(), a.col_ind());
    match a.kept_offsets(stream)? {
        Some(kept) => invert_diagonal(stream, a.rows(), val, kept, col_ind, inverse, a.base()),
        None => invert_diagonal(
            stream,
            a.rows(),
            val,
            a.row_ptr(),
            col_ind,
            inverse,
            a.base(),
        ),
    }
}
