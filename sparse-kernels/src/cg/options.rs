//! What the solver is asked.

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
