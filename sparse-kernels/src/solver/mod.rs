//! Iterative solvers and their preconditioners.
//!
//! ```
//! use sparse_kernels::prelude::*;
//! use sparse_kernels::solver::{Jacobi, Method, Options, Solver, Status};
//!
//! // [4 1]
//! // [2 3]
//! let stream = Device::best()?.stream()?;
//! let values = [4.0f64, 1.0, 2.0, 3.0];
//! let a = CsrMatrix::from_host(&stream, (2, 2), &[0, 2, 4], &[0, 1, 0, 1], &values, IndexBase::Zero)?;
//! let jacobi = Jacobi::new(&stream, &a)?;
//! let mut solver = Solver::new(&stream, Method::BiCgStab, &a, jacobi, &Options::default())?;
//!
//! let mut x = stream.zeros(2)?;
//! let report = solver.solve(&stream, &stream.upload(&[6.0, 8.0])?, &mut x)?;
//! assert_eq!(report.status, Status::Converged);
//! assert!((stream.download(&x)?[1] - 2.0).abs() < 1e-7);
//! # Ok::<(), sparse_kernels::Error>(())
//! ```

pub(crate) mod bicgstab;
mod cg;
pub(crate) mod cycle;
pub(crate) mod fused;
pub(crate) mod gmres;
mod least_squares;
pub(crate) mod operator;
mod options;
pub(crate) mod refine;
mod report;

pub use crate::precondition::{Identity, Jacobi, Multigrid, SymmetricGaussSeidel};
pub use crate::{Ic0, Ilu0};
pub use operator::{Join, Operator, Refresh};
pub(crate) use options::Limits;
pub use options::{Method, Options};
use report::Progress;
pub use report::{Report, Status};

use crate::CsrMatrix;
use crate::check::{expect_len, invalid, square};
use fused::Fused;
use operator::agree;
use refine::Refinement;
use sparse_core::Error;
use sparse_core::prelude::*;
use std::fmt;
use std::ops::ControlFlow;

const NAME: &str = "solver";

/// A method with its operator `A`, its preconditioner `M` and its work vectors, for any number of solves.
pub struct Solver<T: Scalar, A, M> {
    method: Method,
    limits: Limits,
    operator: A,
    preconditioner: M,
    /// The number of rows on this rank.
    rows: usize,
    /// `None` once the operator or the preconditioner may have changed under a fused step.
    engine: Option<Engine<T>>,
    history: Vec<f64>,
}

enum Engine<T: Scalar> {
    Fused(Box<Fused<T>>),
    General(Refinement<T>),
}

impl<T: Scalar, A: Operator<T>, M: Operator<T>> Solver<T, A, M> {
    /// Checks the sizes and makes the work vectors. The operator may be a matrix or a reference to one.
    #[track_caller]
    pub fn new(
        stream: &Stream,
        method: Method,
        operator: A,
        preconditioner: M,
        options: &Options,
    ) -> Result<Self, Error> {
        let stream = &stream.for_caller();
        let rows = operator.shape().0;
        let mut unknowns = [rows as f64];
        operator.join(Join::Sum, &mut unknowns);
        let unknowns = unknowns[0] as usize;
        let method = match method {
            Method::Gmres { restart: 0 } => {
                return Err(invalid(format!(
                    "{NAME}: GMRES needs at least one step between restarts, but `restart` is 0"
                )));
            }
            // No basis has more vectors than there are unknowns.
            Method::Gmres { restart } => Method::Gmres {
                restart: restart.min(unknowns.max(1)),
            },
            other => other,
        };
        let mut solver = Solver {
            method,
            limits: Limits::new::<T>(NAME, options.tolerance, options.max_steps, unknowns)?,
            operator,
            preconditioner,
            rows,
            engine: None,
            history: Vec::new(),
        };
        let engine = solver.check_shapes().and_then(|()| solver.engine(stream));
        solver.engine = Some(agree(&solver.operator, engine)?);
        Ok(solver)
    }

    fn check_shapes(&self) -> Result<(), Error> {
        let n = self.rows;
        square(NAME, self.operator.shape())?;
        for (part, (rows, cols)) in [
            ("operator", self.operator.shape()),
            ("preconditioner", self.preconditioner.shape()),
        ] {
            if (rows, cols) != (n, n) {
                return Err(invalid(format!(
                    "{NAME}: the {part} is {rows} x {cols}, but the system is {n} x {n}"
                )));
            }
        }
        Ok(())
    }

    fn engine(&self, stream: &Stream) -> Result<Engine<T>, Error> {
        if self.method == Method::Cg
            && let Some(weights) = self.preconditioner.diagonal_weights()
            && let Some(fused) = self.operator.fused_cg(stream, weights, self.limits)?
        {
            return Ok(Engine::Fused(Box::new(fused)));
        }
        let general = Refinement::new(stream, self.method, self.limits, self.rows)?;
        Ok(Engine::General(general))
    }

    /// Solves `A x = b`, starting from what `x` holds. Waits.
    ///
    /// A solve that does not converge is no error: look at the report's [`status`](Report::status).
    #[track_caller]
    pub fn solve(
        &mut self,
        stream: &Stream,
        b: &impl Array<T>,
        x: &mut impl ArrayMut<T>,
    ) -> Result<Report, Error> {
        self.solve_watched(stream, b, x, |_| ControlFlow::Continue(()))
    }

    /// As [`solve`](Self::solve), and shows `progress` the [history](Self::history) every few steps.
    ///
    /// If that breaks, the solve ends with its true residual, and as `Running` unless that decides otherwise.
    #[track_caller]
    pub fn solve_watched(
        &mut self,
        stream: &Stream,
        b: &impl Array<T>,
        x: &mut impl ArrayMut<T>,
        mut progress: impl FnMut(&[f64]) -> ControlFlow<()>,
    ) -> Result<Report, Error> {
        let stream = &stream.for_caller();
        let (b, x) = (&b.slice(..)?, &mut x.slice_mut(..)?);
        let checked = self
            .check_shapes()
            .and_then(|()| expect_len(NAME, "b", b.len(), self.rows, "the number of rows"))
            .and_then(|()| expect_len(NAME, "x", x.len(), self.rows, "the number of columns"));
        agree(&self.operator, checked)?;
        let engine = match self.engine.take() {
            Some(engine) => engine,
            None => self.engine(stream)?,
        };
        let history = &mut self.history;
        history.clear();
        match self.engine.insert(engine) {
            Engine::Fused(fused) => fused.solve(stream, b, x, history, &mut progress),
            Engine::General(general) => {
                let (a, m) = (&mut self.operator, &mut self.preconditioner);
                general.solve(stream, a, m, b, x, history, &mut progress)
            }
        }
    }

    /// The relative residual of the last solve, at its start and after each step.
    ///
    /// The first and the last are computed from `x`. Those between are the recurrence's estimates.
    pub fn history(&self) -> &[f64] {
        &self.history
    }

    /// The operator.
    pub fn operator(&self) -> &A {
        &self.operator
    }

    /// The preconditioner.
    pub fn preconditioner(&self) -> &M {
        &self.preconditioner
    }

    /// The operator, to change its values. The preconditioner stays as it is until [`refresh`](Self::refresh).
    pub fn operator_mut(&mut self) -> &mut A {
        self.parts_mut().0
    }

    /// The operator and the preconditioner, to change either.
    pub fn parts_mut(&mut self) -> (&mut A, &mut M) {
        // A fused step has recorded their buffers, which the caller may now replace.
        self.engine
            .take_if(|engine| matches!(engine, Engine::Fused(_)));
        (&mut self.operator, &mut self.preconditioner)
    }

    /// Renews the preconditioner from the values that the matrix has now. Waits.
    #[track_caller]
    pub fn refresh<I: SparseIndex>(&mut self, stream: &Stream) -> Result<(), Error>
    where
        A: AsRef<CsrMatrix<T, I>>,
        M: Refresh<T, I>,
    {
        let (operator, preconditioner) = self.parts_mut();
        let refreshed = preconditioner.refresh(&stream.for_caller(), A::as_ref(operator));
        agree(operator, refreshed)
    }
}

impl<T: Scalar, A, M> fmt::Debug for Solver<T, A, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver")
            .field("method", &self.method)
            .field("rows", &self.rows)
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}
