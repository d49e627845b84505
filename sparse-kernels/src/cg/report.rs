//! What the solver is asked, and what it answers.

use std::fmt;

/// Settings of [`conjugate_gradient`](crate::conjugate_gradient).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CgOptions {
    /// The goal for `‖b - A x‖ / ‖b‖`, both as it is and with each equation divided by its largest
    /// coefficient. `None` is the square root of the type's epsilon.
    pub tolerance: Option<f64>,
    /// The most steps to take. `None` is ten for each unknown.
    pub max_steps: Option<usize>,
    /// Whether to precondition with the inverse of the diagonal.
    pub jacobi: bool,
}

impl CgOptions {
    /// Sets the goal for the relative residual.
    #[must_use]
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.tolerance = Some(tolerance);
        self
    }

    /// Sets the most steps to take.
    #[must_use]
    pub fn max_steps(mut self, max_steps: usize) -> Self {
        self.max_steps = Some(max_steps);
        self
    }

    /// Turns the Jacobi preconditioner on or off.
    #[must_use]
    pub fn jacobi(mut self, jacobi: bool) -> Self {
        self.jacobi = jacobi;
        self
    }
}

/// Where a solve stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use = "the solver may not have converged"]
pub struct CgReport {
    /// Whether it has ended, and why.
    pub status: CgStatus,
    /// The steps taken.
    pub steps: usize,
    /// `‖b - A x‖ / ‖b‖`: the recurrence's estimate while the solve runs, and once it has ended the
    /// figure computed from `x`, with more precision than the solve has.
    pub residual: f64,
    /// The same with each equation divided by its largest coefficient, when it was last computed from
    /// `x`. That is always so once the solve has ended.
    pub row_scaled_residual: f64,
}

/// Whether a solve has ended, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CgStatus {
    /// More steps are needed.
    Running,
    /// The residual is within the tolerance, and so is the row-scaled one.
    Converged,
    /// The allowed steps are spent.
    StepLimit,
    /// The matrix proved not to be positive definite, or a value is not finite or would overflow.
    /// `x` holds the last good step.
    Breakdown,
    /// Rounding errors keep the residual above the tolerance.
    Stagnated,
    /// The residual keeps growing, in a way that a symmetric or Hermitian matrix rules out.
    Diverged,
}

impl fmt::Display for CgStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            CgStatus::Running => "running",
            CgStatus::Converged => "converged",
            CgStatus::StepLimit => "reached the step limit",
            CgStatus::Breakdown => {
                "broke down (the matrix is not positive definite, or a value is not finite)"
            }
            CgStatus::Stagnated => "stagnated (the tolerance is beyond this precision)",
            CgStatus::Diverged => "diverged (the matrix is not symmetric or Hermitian)",
        })
    }
}

impl fmt::Display for CgReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let CgReport {
            status,
            steps,
            residual,
            row_scaled_residual,
        } = self;
        let plural = if *steps == 1 { "" } else { "s" };
        write!(
            f,
            "{status} after {steps} step{plural}, relative residual {residual:.2e}"
        )?;
        // Without it, a solve could be seen to fail at a tiny residual.
        let failed = !matches!(status, CgStatus::Running | CgStatus::Converged);
        if failed && row_scaled_residual > residual {
            write!(f, " ({row_scaled_residual:.2e} scaled by rows)")?;
        }
        Ok(())
    }
}
