//! What a solver answers.

use super::Method;
use crate::convergence;
use std::fmt;
use std::ops::ControlFlow;

/// Is shown the history of a solve as it grows, and may stop it.
pub type Progress<'a> = &'a mut dyn FnMut(&[f64]) -> ControlFlow<()>;

/// Where a solve stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use = "the solver may not have converged"]
pub struct Report {
    /// The method of the solve.
    pub method: Method,
    /// Whether it has ended, and why.
    pub status: Status,
    /// The steps taken.
    pub steps: usize,
    /// `‖b - A x‖ / ‖b‖`: the recurrence's estimate while the solve runs, and once it has ended the
    /// figure computed from `x`.
    pub residual: f64,
    /// The same with each equation divided by its largest coefficient, when it was last computed from
    /// `x`. That is always so once the solve has ended.
    pub row_scaled_residual: f64,
}

/// Whether a solve has ended, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// More steps are needed.
    Running,
    /// The residual is within the tolerance, and so is the row-scaled one.
    Converged,
    /// The allowed steps are spent.
    StepLimit,
    /// The method cannot go on, or a value is not finite or would overflow. For conjugate gradients,
    /// the matrix or the preconditioner proved not to be positive definite. `x` holds the last finite step,
    /// which may be worse than the first guess.
    Breakdown,
    /// A restart gained too little: rounding errors keep the residual above the tolerance, or GMRES
    /// makes no progress.
    Stagnated,
    /// The residual keeps growing.
    Diverged,
}

impl Status {
    pub(crate) fn from_verdict(verdict: u32) -> Self {
        match verdict {
            convergence::CONVERGED => Status::Converged,
            convergence::STEP_LIMIT => Status::StepLimit,
            convergence::BREAKDOWN => Status::Breakdown,
            convergence::STAGNATED => Status::Stagnated,
            convergence::DIVERGED => Status::Diverged,
            _ => Status::Running,
        }
    }

    /// What may have led `method` to this end.
    fn likely_cause(self, method: Method) -> Option<&'static str> {
        Some(match (self, method) {
            (Status::Breakdown, Method::Cg) => {
                "the matrix is not positive definite, or the preconditioner is not, or a value is not finite"
            }
            (Status::Breakdown, _) => "a division by zero, or a value that is not finite",
            (Status::Stagnated, Method::Gmres { .. }) => "a restart gained too little",
            (Status::Stagnated, _) => {
                "the tolerance is beyond this precision, or the matrix is singular"
            }
            (Status::Diverged, Method::Cg) => "the matrix is not symmetric or Hermitian",
            _ => return None,
        })
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Status::Running => "running",
            Status::Converged => "converged",
            Status::StepLimit => "reached the step limit",
            Status::Breakdown => "broke down",
            Status::Stagnated => "stagnated",
            Status::Diverged => "diverged",
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report {
            method,
            status,
            steps,
            residual,
            row_scaled_residual,
        } = self;
        write!(f, "{status}")?;
        if let Some(cause) = status.likely_cause(*method) {
            write!(f, " ({cause})")?;
        }
        let plural = if *steps == 1 { "" } else { "s" };
        write!(
            f,
            " after {steps} step{plural}, relative residual {residual:.2e}"
        )?;
        // Without it, a solve could be seen to fail at a tiny residual.
        let failed = !matches!(status, Status::Running | Status::Converged);
        if failed && row_scaled_residual > residual {
            write!(f, " ({row_scaled_residual:.2e} scaled by rows)")?;
        }
        Ok(())
    }
}
