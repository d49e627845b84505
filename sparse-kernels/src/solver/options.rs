//! What a solver is asked.

use crate::check::invalid;
use sparse_core::Error;
use sparse_core::prelude::*;

/// A Krylov method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// Conjugate gradients. The operator and the preconditioner must be symmetric or Hermitian, and
    /// positive definite.
    Cg,
    /// Stabilised biconjugate gradients, for any operator. A step has two products.
    BiCgStab,
    /// The generalised minimal residual method, for any operator.
    Gmres {
        /// The steps between two restarts. The solver keeps a vector for each.
        restart: usize,
    },
}

/// When a [`Solver`](super::Solver) stops.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The goal for `‖b - A x‖ / ‖b‖`, both as it is and with each equation divided by its largest
    /// coefficient. `None` is the square root of the type's epsilon.
    pub tolerance: Option<f64>,
    /// The most steps to take. `None` is ten for each unknown.
    pub max_steps: Option<usize>,
}

impl Options {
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
}

/// The options, checked and with their defaults filled in.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub tolerance: f64,
    pub max_steps: usize,
}

impl Limits {
    pub fn new<T: Scalar>(
        what: &str,
        tolerance: Option<f64>,
        max_steps: Option<usize>,
        unknowns: usize,
    ) -> Result<Self, Error> {
        let tolerance = tolerance.unwrap_or(T::Real::EPSILON.into().sqrt());
        if tolerance < 0.0 || tolerance.is_nan() {
            return Err(invalid(format!(
                "{what}: the tolerance is {tolerance}, but must be zero or more"
            )));
        }
        Ok(Limits {
            tolerance,
            max_steps: max_steps.unwrap_or(unknowns.saturating_mul(10)),
        })
    }
}
