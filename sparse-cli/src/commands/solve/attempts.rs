//! Tries one choice after another until a column converges.
//!
//! A choice that stops halving its residual is given up long before its step limit, so that the next
//! gets its turn. If all fail, the best of those that were given up may run again with more patience.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;

use anyhow::{Result, bail};
use sparse_kernels::prelude::*;
use sparse_kernels::solver::{Method, Operator, Options, Report, Solver, Status};
use sparse_kernels::{Error, ErrorKind, Slice, SliceMut};

use super::choice::{Choice, Preconditioner, Wishes, choices};
use super::nature::Nature;
use crate::plot;
use crate::progress::{self, say};

/// The fewest steps that a choice gets to halve its residual.
const PATIENCE: usize = 500;
/// How many times as many it gets when it runs again.
const SECOND_TURN: usize = 10;
/// It runs again only if its residual had fallen below this.
const PROMISING: f64 = 0.01;

type AnySolver<'a, T, I> = Solver<T, &'a CsrMatrix<T, I>, Box<dyn Operator<T>>>;

pub struct Attempts<'a, T: Scalar, I: SparseIndex> {
    stream: &'a Stream,
    a: &'a CsrMatrix<T, I>,
    nature: &'a Nature,
    options: Options,
    /// Whether the options fix both the method and the preconditioner.
    is_fixed: bool,
    /// The one that last converged comes first.
    choices: Vec<Choice>,
    /// The solver that last converged, which the next column may use too.
    kept: Option<(Choice, AnySolver<'a, T, I>)>,
}

struct Failure {
    choice: Choice,
    /// Or why the solver could not be set up.
    report: Result<Report, Error>,
}

impl Failure {
    fn residual(&self) -> f64 {
        match &self.report {
            Ok(report) if !report.residual.is_nan() => report.residual,
            Ok(_) => f64::MAX,
            Err(_) => f64::INFINITY,
        }
    }

    fn was_given_up(&self) -> bool {
        (self.report.as_ref()).is_ok_and(|report| report.status == Status::Running)
    }

    fn describe(&self) -> String {
        let choice = self.choice;
        match &self.report {
            Ok(report) if self.was_given_up() => format!(
                "{choice} did not converge: stalled after {} steps, relative residual {:.2e}",
                report.steps, report.residual
            ),
            Ok(report) => format!("{choice} did not converge: {report}"),
            Err(error) => format!("{choice} cannot be set up: {error}"),
        }
    }
}

fn best<'f>(failures: impl Iterator<Item = &'f Failure>) -> Option<&'f Failure> {
    failures.min_by(|a, b| a.residual().total_cmp(&b.residual()))
}

impl<'a, T: Scalar, I: SparseIndex> Attempts<'a, T, I> {
    pub fn new(
        stream: &'a Stream,
        a: &'a CsrMatrix<T, I>,
        nature: &'a Nature,
        wishes: Wishes,
        options: Options,
    ) -> Self {
        Attempts {
            stream,
            a,
            nature,
            options,
            is_fixed: wishes.method.is_some() && wishes.preconditioner.is_some(),
            choices: choices(nature, wishes),
            kept: None,
        }
    }

    /// Solves for one column, and says how. Every message begins with `label`.
    pub fn solve(&mut self, label: &str, b: &Slice<'_, T>, x: &mut SliceMut<'_, T>) -> Result<()> {
        let choices = self.choices.clone();
        let mut failures: Vec<Failure> = Vec::new();
        for (at, &choice) in choices.iter().enumerate() {
            let is_refused = |failure: &Failure| {
                failure.choice.preconditioner == choice.preconditioner
                    && (failure.report.as_ref())
                        .is_err_and(|error| error.kind() == ErrorKind::InvalidArgument)
            };
            if failures.iter().any(is_refused) {
                continue;
            }
            let is_last_wish = self.is_fixed && at + 1 == choices.len();
            let patience = self.patience(choice).filter(|_| !is_last_wish);
            let Some(failure) = self.attempt(choice, patience, label, b, x)? else {
                return Ok(());
            };
            if choices.len() > 1 {
                say(&format!("{label}{}", failure.describe()));
            }
            failures.push(failure);
        }

        let given_up = failures
            .iter()
            .filter(|failure| failure.was_given_up() && !failure.choice.is_costly());
        if let Some(failure) = best(given_up).filter(|failure| failure.residual() < PROMISING) {
            let choice = failure.choice;
            let patience = self.patience(choice).map(|steps| SECOND_TURN * steps);
            match self.attempt(choice, patience, label, b, x)? {
                Some(failure) => failures.push(failure),
                None => return Ok(()),
            }
        }
        let best = best(failures.iter()).expect("there is at least one choice");
        match failures.len() {
            1 => bail!("{label}{}", best.describe()),
            count => bail!(
                "{label}all {count} attempts failed; at best, {}",
                best.describe()
            ),
        }
    }

    /// The steps that a choice gets to halve its residual, if there is a limit.
    fn patience(&self, choice: Choice) -> Option<usize> {
        // With no multigrid, news of the boundary takes about this long to cross a square grid.
        let crossing = 4 * self.a.rows().isqrt();
        match choice.method {
            // Its residual may rise for thousands of steps while its error falls.
            Method::Cg if choice.preconditioner != Preconditioner::Amg => None,
            Method::Gmres { restart } => Some((PATIENCE + crossing).max(restart)),
            _ => Some(PATIENCE + crossing),
        }
    }

    /// Solves from zero. Gives nothing if that converged.
    fn attempt(
        &mut self,
        choice: Choice,
        patience: Option<usize>,
        label: &str,
        b: &Slice<'_, T>,
        x: &mut SliceMut<'_, T>,
    ) -> Result<Option<Failure>> {
        let spinner = progress::spinner(&format!("{label}solving by {choice}"));
        let mut solver = match self.solver(choice) {
            Ok(solver) => solver,
            Err(error) => match error.kind() {
                ErrorKind::InvalidArgument | ErrorKind::OutOfMemory => {
                    let report = Err(error);
                    return Ok(Some(Failure { choice, report }));
                }
                _ => return Err(error.into()),
            },
        };

        self.stream.clear(x)?;
        let mut mark = 1.0;
        let mut step_of_mark = 0;
        let report = solver.solve_watched(self.stream, b, x, |history| {
            let step = history.len() - 1;
            let residual = history[step];
            if !spinner.is_hidden() {
                let line = plot::line(history);
                spinner.set_message(format!("{line} step {step}, residual {residual:.1e}"));
            }
            if residual <= mark / 2.0 {
                mark = residual;
                step_of_mark = step;
            }
            match patience {
                Some(steps) if step - step_of_mark > steps => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            }
        })?;
        drop(spinner);
        if report.status != Status::Converged {
            let report = Ok(report);
            return Ok(Some(Failure { choice, report }));
        }

        if io::stderr().is_terminal() && report.steps > 1 {
            say(&plot::chart(solver.history()));
        }
        let nature = self.nature;
        say(&format!(
            "{label}{report} ({choice}; the matrix is {nature})"
        ));
        self.choices.sort_by_key(|&other| other != choice);
        self.kept = Some((choice, solver));
        Ok(None)
    }

    fn solver(&mut self, choice: Choice) -> Result<AnySolver<'a, T, I>, Error> {
        if let Some((kept, solver)) = self.kept.take()
            && kept == choice
        {
            return Ok(solver);
        }
        let preconditioner = choice.preconditioner.set_up(self.stream, self.a)?;
        Solver::new(
            self.stream,
            choice.method,
            self.a,
            preconditioner,
            &self.options,
        )
    }
}
