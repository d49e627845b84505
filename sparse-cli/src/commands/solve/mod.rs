//! `solve`.

mod attempts;
mod choice;
mod nature;
mod system;
mod unrounded;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use sparse_kernels::market::Dense;
use sparse_kernels::prelude::*;
use sparse_kernels::scal;
use sparse_kernels::solver::Options;

use crate::files::{Input, Output};
use crate::memory::{self, Extra};
use crate::progress::say;
use crate::settings::Settings;
use crate::types::{Float, needs_wide_indices, widen, with_float};
use attempts::Attempts;
use choice::{MethodName, Preconditioner, Wishes};
use nature::Nature;
use system::{System, check_solvable, read_system};
use unrounded::Unrounded;

/// The fewest vectors that a solver keeps beside `B` and `X`.
const WORK_VECTORS: u128 = 5;
/// What the test of convergence keeps for each row, whatever the precision.
const CHECK_BYTES: usize = 24;

#[derive(clap::Args)]
pub struct Solve {
    /// A square matrix
    #[arg(value_name = "A.mtx")]
    matrix: PathBuf,
    /// A right-hand side in each column [default: all ones]
    #[arg(value_name = "B.mtx")]
    sides: Option<PathBuf>,
    /// Where to write the solution, a general array file, if every column converges
    #[arg(short, long, value_name = "X")]
    output: PathBuf,
    /// The goal for |b - A x| / |b|, as it is and scaled row by row [default: 1.5e-8, or 3.5e-4 in single precision]
    #[arg(long, value_parser = tolerance, allow_hyphen_values = true)]
    tolerance: Option<f64>,
    /// The most steps of each method for a column [default: ten for each row]
    #[arg(long, value_name = "STEPS")]
    max_steps: Option<usize>,
    /// The only method to try [default: those that suit A]
    #[arg(long)]
    method: Option<MethodName>,
    /// The only preconditioner to try [default: those that suit A]
    #[arg(long)]
    preconditioner: Option<Preconditioner>,
    /// The steps between two restarts of GMRES [default: 50, and then more]
    #[arg(long, value_name = "STEPS")]
    restart: Option<NonZeroUsize>,
    /// The same as --preconditioner none
    #[arg(long, conflicts_with = "preconditioner")]
    no_jacobi: bool,
}

fn tolerance(text: &str) -> Result<f64> {
    let tolerance: f64 = text.parse()?;
    ensure!(
        tolerance >= 0.0 && tolerance.is_finite(),
        "it must be finite, and zero or more"
    );
    Ok(tolerance)
}

impl Solve {
    pub fn run(&self, settings: &Settings) -> Result<()> {
        let a = Input::open(&self.matrix)?;
        let b = self.sides.as_deref().map(Input::open).transpose()?;
        let (output, stream) = (Output::create(&self.output)?, settings.stream()?);
        let float = Float::choose(settings, &[a.header, b.as_ref().unwrap_or(&a).header]);
        let wide = needs_wide_indices(settings, &a.header);
        with_float!(float, wide, solve(self, &stream, a, b, output))
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        options.tolerance = self.tolerance;
        options.max_steps = self.max_steps;
        options
    }

    fn wishes(&self) -> Wishes {
        let none = self.no_jacobi.then_some(Preconditioner::None);
        Wishes {
            method: self.method,
            preconditioner: self.preconditioner.or(none),
            restart: self.restart.map(NonZeroUsize::get),
        }
    }
}

fn solve<T: Scalar, I: SparseIndex>(
    command: &Solve,
    stream: &Stream,
    a: Input,
    b: Option<Input>,
    output: Output,
) -> Result<()> {
    let (name, rows) = (a.name.clone(), a.order("solved for")?);
    let cols = b.as_ref().map_or(1, |b| b.header.cols);
    if let Some(b) = &b {
        ensure!(
            b.header.rows == rows,
            "{}, so a right-hand side is a column of length {rows}, but {}",
            a.describe(),
            b.describe()
        );
    }
    let work = WORK_VECTORS + (CHECK_BYTES / size_of::<T>()) as u128;
    let extra = Extra {
        indices: 2 * rows as u128,
        values: rows as u128 * (2 * cols as u128 + work),
    };
    memory::check::<T, I>(stream, &a, extra)?;

    let (unrounded, System { a: entries, b }) = if size_of::<T::Real>() < size_of::<f64>() {
        let (unrounded, system) = Unrounded::read(a, b)?;
        (Some(unrounded), system)
    } else {
        (None, read_system::<T, I>(a, b)?)
    };
    check_solvable(&entries, &b).context(name.clone())?;
    let nature = Nature::of(&entries);
    if command.method == Some(MethodName::Cg) && !nature.is_hermitian {
        say(&format!(
            "warning: {name} differs from its conjugate transpose, so conjugate gradients may not converge"
        ));
    }
    let coo = entries.upload(stream)?;
    drop(entries);
    let mut a = coo.to_csr(stream)?;
    drop(coo);
    let mut b = stream.upload(&{ b })?;
    if nature.is_negative() {
        // Conjugate gradients and IC(0) take `-A X = -B`.
        scal(stream, -T::ONE, &mut a.values_mut())?;
        scal(stream, -T::ONE, &mut b)?;
    }

    let mut attempts = Attempts::new(stream, &a, &nature, command.wishes(), command.options());
    let mut x = stream.zeros::<T>(b.len())?;
    // A matrix of no rows may have any number of columns.
    for col in (0..cols).take(b.len()) {
        let label = match cols {
            1 => String::new(),
            _ => format!("column {}: ", col + 1),
        };
        let range = col * rows..(col + 1) * rows;
        let (b, mut x) = (b.slice(range.clone())?, x.slice_mut(range)?);
        attempts.solve(&label, &b, &mut x).context(name.clone())?;
    }
    // The shortest digits of a single-precision value, read as a double, are not the value that was tested.
    let values = Vec::from_iter(stream.download(&x)?.into_iter().map(widen));
    if let Some(unrounded) = unrounded {
        let by_default = f64::from(f32::EPSILON).sqrt();
        let tolerance = command.tolerance.unwrap_or(by_default);
        unrounded.confirm(&values, tolerance).context(name)?;
    }
    if size_of::<T>() == size_of::<T::Real>() {
        let values = values.iter().map(|value| value.re).collect();
        output.write_dense(&Dense { rows, cols, values })
    } else {
        output.write_dense(&Dense { rows, cols, values })
    }
}
