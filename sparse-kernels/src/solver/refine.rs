//! The loop around every method, which is iterative refinement:
//!
//! ```text
//! loop {
//!     r = b - A x                      precisely; stop if the test of convergence says so
//!     solve A d = r roughly            one cycle of the method, from d = 0
//!     x = x + d
//! }
//! ```
//!
//! Most solves take one cycle. Another follows when GMRES has filled its basis, when the method
//! broke down after some progress, or when its own residual has drifted from the true one.
//!
//! A cycle measures vectors as `‖W r‖`, where the diagonal `W` gives each row the larger of its
//! weights in the plain and the row-scaled measure. That norm is at least as large as either
//! measure, so one number tells when both are met. With a penalty row `1e30 x₀ = 1e30` among rows
//! of size one, `W` is about `(1e-30, 1, 1, ...)`.
//!
//! A cycle's `r` and `d` are divided by a power of two, the *unit*, which makes `rᴴ d` about one.
//! So no inner product overflows or vanishes, whatever the units of the problem.

#![allow(clippy::too_many_arguments)]

use super::bicgstab::BiCgStab;
use super::cg::Cg;
use super::cycle::{Cycle, End, Recurrence};
use super::gmres::Gmres;
use super::{Join, Limits, Method, Operator, Progress, Report, Status};
use crate::convergence::{self, PerVector, over_row, residual_largest, residual_squares};
use crate::formulas::{power_below, times};
use sparse_core::prelude::*;
use sparse_core::{Complex64, Error, Slice, SliceMut};

/// A cycle that seemed to reach its goal must have left at most this share of the true residual.
const LEFT_AFTER_GOAL: f64 = 0.5;
/// Any other cycle must have left at most this share.
const LEFT_AFTER_RESTART: f64 = 0.999;

pub struct Refinement<T: Scalar> {
    method: Method,
    limits: Limits,
    recurrence: Box<dyn Recurrence<T> + Send + Sync>,
    true_r: Buffer<Complex64>,
    row_size: Buffer<f64>,
    weights: Buffer<T::Real>,
    r: Buffer<T>,
    d: Buffer<T>,
}

/// The true residual's measures over all ranks, and the sums behind them.
struct Measured {
    largest: PerVector,
    squares: PerVector,
    plain: f64,
    row_scaled: f64,
}

impl Measured {
    fn larger(&self) -> f64 {
        self.plain.max(self.row_scaled)
    }

    /// The size that the rows' sizes suggest for `d`.
    fn correction_size(&self) -> f64 {
        if self.largest.scaled_r > 0.0 {
            self.largest.scaled_r
        } else {
            self.largest.r
        }
    }
}

/// Sets `r` to the true residual over `unit`, and `weights` to `W`. Gives `‖W r‖²`.
#[sparse_kernel]
pub fn begin_cycle<T: Scalar>(
    true_r: &[Complex64],
    row_size: &[f64],
    unit: f64,
    plain_weight: f64,
    scaled_weight: f64,
    weights: &mut [T::Real],
    r: &mut [T],
) -> T::Real {
    let mut squares = T::Real::ZERO;
    for i in 0..r.len() {
        let weight = plain_weight.max(over_row(scaled_weight, row_size[i]));
        weights[i] = (weight as T::Real).min(T::Real::MAX);
        let re = (true_r[i].re() / unit) as T::Real;
        let im = (true_r[i].im() / unit) as T::Real;
        r[i] = T::from_parts(re, im);
        squares += times(weights[i], r[i]).norm_sqr();
    }
    squares
}

/// `d = x + unit * d`. Says whether an element is not finite.
#[sparse_kernel]
pub fn end_cycle<T: Scalar>(unit: f64, x: &[T], d: &mut [T]) -> bool {
    let mut is_spoiled = false;
    for i in 0..d.len() {
        let re = (x[i].re() as f64 + unit * d[i].re() as f64) as T::Real;
        let im = (x[i].im() as f64 + unit * d[i].im() as f64) as T::Real;
        d[i] = T::from_parts(re, im);
        is_spoiled |= !(re.is_finite() && im.is_finite());
    }
    is_spoiled
}

impl<T: Scalar> Refinement<T> {
    pub fn new(stream: &Stream, method: Method, limits: Limits, n: usize) -> Result<Self, Error> {
        Ok(Refinement {
            method,
            limits,
            recurrence: match method {
                Method::Cg => Box::new(Cg::new(stream, n)?),
                Method::BiCgStab => Box::new(BiCgStab::new(stream, n)?),
                Method::Gmres { restart } => Box::new(Gmres::new(stream, n, restart)?),
            },
            true_r: stream.zeros(n)?,
            row_size: stream.zeros(n)?,
            weights: stream.zeros(n)?,
            r: stream.zeros(n)?,
            d: stream.zeros(n)?,
        })
    }

    pub fn solve(
        &mut self,
        stream: &Stream,
        a: &mut dyn Operator<T>,
        m: &mut dyn Operator<T>,
        b: &Slice<'_, T>,
        x: &mut SliceMut<'_, T>,
        history: &mut Vec<f64>,
        progress: Progress<'_>,
    ) -> Result<Report, Error> {
        let mut measured = self.measure(stream, a, b, x)?;
        if measured.squares.b == 0.0 {
            // No residual is small beside a zero `b`, but the solution is known.
            stream.clear(x)?;
            measured = self.measure(stream, a, b, x)?;
        }
        history.push(measured.plain);

        let mut last_end = None;
        let mut last_norm = f64::INFINITY;
        loop {
            let unit = power_below(measured.largest.r.sqrt() * measured.correction_size().sqrt());
            let start = self.begin(stream, a, &measured, unit)?;
            let norm = start * measured.larger();
            let steps = history.len() - 1;
            let report = self.judge(&measured, steps, last_end, norm / last_norm);
            if report.status != Status::Running || last_end == Some(End::Stopped) {
                return Ok(report);
            }

            // A cycle gains no more digits than the type has. After a near miss it aims lower.
            let margin = if last_end == Some(End::Goal) {
                0.5
            } else {
                1.0
            };
            let goal = margin * self.limits.tolerance / measured.larger();
            let inverse_size = power_below(measured.correction_size() / measured.largest.r);
            let mut cycle = Cycle {
                stream,
                a,
                m,
                identity_factor: T::Real::from_f64(inverse_size).min(T::Real::MAX),
                weights: &self.weights,
                start,
                goal: goal.max(start * T::Real::EPSILON.into()),
                to_relative: measured.plain / start,
                max_steps: self.limits.max_steps,
                history,
                progress,
            };
            stream.clear(&mut self.d)?;
            let mut end = self.recurrence.run(&mut cycle, &mut self.r, &mut self.d)?;

            let mut spoiled = [f64::from(end_cycle(stream, unit, x, &mut self.d)?)];
            a.join(Join::Max, &mut spoiled);
            if spoiled[0] == 0.0 {
                stream.copy(x, &self.d)?;
            } else {
                end = End::Breakdown;
            }
            measured = self.measure(stream, a, b, x)?;
            history.pop();
            history.push(measured.plain);
            last_end = Some(end);
            last_norm = norm;
        }
    }

    fn measure(
        &mut self,
        stream: &Stream,
        a: &mut dyn Operator<T>,
        b: &Slice<'_, T>,
        x: &SliceMut<'_, T>,
    ) -> Result<Measured, Error> {
        let r = &mut self.true_r.slice_mut(..)?;
        let row_size = &mut self.row_size.slice_mut(..)?;
        a.residual(stream, b, &x.slice(..)?, r, row_size)?;
        let (largest, worst_empty_row) = residual_largest(stream, r, b, row_size)?;
        let largest = join_each(a, Join::Max, largest);
        let squares = residual_squares(stream, r, b, row_size, largest)?;
        let squares = join_each(a, Join::Sum, squares);
        let mut worst_empty_row = [worst_empty_row];
        a.join(Join::Max, &mut worst_empty_row);
        Ok(Measured {
            largest,
            squares,
            plain: convergence::plain_measure(largest, squares),
            row_scaled: convergence::row_scaled_measure(largest, squares, worst_empty_row[0]),
        })
    }

    /// Sets `r` and `W` for a cycle, and gives `‖W r‖`. `W` is scaled so that this is about one.
    fn begin(
        &mut self,
        stream: &Stream,
        a: &dyn Operator<T>,
        measured: &Measured,
        unit: f64,
    ) -> Result<f64, Error> {
        let Measured {
            largest, squares, ..
        } = measured;
        let weight = |measure: f64, largest: f64, squares: f64| {
            if largest > 0.0 {
                (measure / measured.larger()) * (unit / largest) / squares.sqrt()
            } else {
                0.0
            }
        };
        let squares = begin_cycle(
            stream,
            &self.true_r,
            &self.row_size,
            unit,
            weight(measured.plain, largest.r, squares.r),
            weight(measured.row_scaled, largest.scaled_r, squares.scaled_r),
            &mut self.weights,
            &mut self.r,
        )?;
        let mut squares = [squares.into()];
        a.join(Join::Sum, &mut squares);
        Ok(squares[0].sqrt())
    }

    /// `left` is the share of the true residual's norm that the last cycle left.
    fn judge(&self, measured: &Measured, steps: usize, end: Option<End>, left: f64) -> Report {
        let has_gained = match end {
            None | Some(End::Stopped) => true,
            Some(End::Goal) => left <= LEFT_AFTER_GOAL,
            Some(_) => left <= LEFT_AFTER_RESTART,
        };
        let cause = match end {
            Some(End::Breakdown) if !has_gained => convergence::BREAKDOWN,
            Some(End::Diverged) => convergence::DIVERGED,
            _ => convergence::RUNNING,
        };
        let verdict = convergence::verdict(
            measured.plain,
            measured.row_scaled,
            self.limits.tolerance,
            cause,
            steps >= self.limits.max_steps,
            !has_gained,
        );
        Report {
            method: self.method,
            status: Status::from_verdict(verdict),
            steps,
            residual: measured.plain,
            row_scaled_residual: measured.row_scaled,
        }
    }
}

fn join_each<T: Scalar>(a: &dyn Operator<T>, how: Join, own: PerVector) -> PerVector {
    let mut values = [own.r, own.b, own.scaled_r, own.scaled_b];
    a.join(how, &mut values);
    let [r, b, scaled_r, scaled_b] = values;
    PerVector {
        r,
        b,
        scaled_r,
        scaled_b,
    }
}
