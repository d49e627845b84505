//! `solve`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use sparse_kernels::market::{Dense, Triplets};
use sparse_kernels::prelude::*;
use sparse_kernels::{CgOptions, CgSolver, CgStatus, Complex64};

use crate::files::{Input, Output};
use crate::memory::{self, Extra};
use crate::settings::Settings;
use crate::types::{Float, needs_wide_indices, with_float};
use crate::{progress, say};

/// The vectors that conjugate gradients keep beside `B` and `X`.
const WORK_VECTORS: u128 = 4;
/// What the test of convergence keeps for each row, whatever the precision.
const CHECK_BYTES: usize = 24;

#[derive(clap::Args)]
pub struct Solve {
    /// A symmetric or Hermitian positive definite matrix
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
    /// The most steps for a column [default: ten for each row]
    #[arg(long, value_name = "STEPS")]
    max_steps: Option<usize>,
    /// Do not precondition with the diagonal
    #[arg(long)]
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
        let mut options = CgOptions::default().jacobi(!self.no_jacobi);
        (options.tolerance, options.max_steps) = (self.tolerance, self.max_steps);
        let float = Float::choose(settings, &[a.header, b.as_ref().unwrap_or(&a).header]);
        let wide = needs_wide_indices(settings, &a.header);
        with_float!(float, wide, solve(&stream, a, b, &options, output))
    }
}

fn solve<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    a: Input,
    b: Option<Input>,
    options: &CgOptions,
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

    let entries = a.read::<T, I>()?;
    let b = b.map(Input::read_dense::<T>).transpose()?;
    if !is_hermitian(&entries) {
        say(&format!(
            "warning: {name} differs from its conjugate transpose, so conjugate gradients may not converge"
        ));
    }
    let coo = entries.upload(stream)?;
    drop(entries);
    let a = coo.to_csr(stream)?;
    drop(coo);
    let b = stream.upload(&b.map_or_else(|| vec![T::ONE; rows], |b| b.values))?;
    let mut x = stream.zeros::<T>(b.len())?;
    // A matrix of no rows may have any number of columns.
    for col in (0..cols).take(b.len()) {
        let label = match cols {
            1 => String::new(),
            _ => format!("column {}: ", col + 1),
        };
        let spinner = progress::spinner(&format!("{label}solving"));
        let range = col * rows..(col + 1) * rows;
        let (b, mut x) = (b.slice(range.clone())?, x.slice_mut(range)?);
        let solver = CgSolver::new(stream, &a, &b, &mut x, options).context(name.clone())?;
        let report = solver.run(stream, |now| {
            spinner.set_message(format!("step {}, residual {:.1e}", now.steps, now.residual));
        })?;
        drop(spinner);
        ensure!(
            report.status == CgStatus::Converged,
            "{name}: {label}conjugate gradients did not converge: {report}"
        );
        say(&format!("{label}{report}"));
    }
    let values = stream.download(&x)?;
    output.write_dense(&Dense { rows, cols, values })
}

/// Whether `uᵀ (A - Aᴴ) v` vanishes beside `A`, for `u` and `v` that are as good as random.
/// Unlike a comparison of entries, it needs no sort and no copy.
fn is_hermitian<T: Scalar, I: SparseIndex>(a: &Triplets<T, I>) -> bool {
    const NOISE: f64 = 1e-6;
    let weights = |index: I| {
        let bits = BuildHasherDefault::<DefaultHasher>::new().hash_one(Into::<i64>::into(index));
        [bits as i32, (bits >> 32) as i32].map(|half| f64::from(half) / f64::from(i32::MAX))
    };
    let entries = (&a.row_ind, &a.col_ind, &a.values).into_par_iter();
    let terms = entries.map(|(&row, &col, &value)| {
        let value = Complex64::new(value.re().into(), value.im().into());
        let ([u_row, v_row], [u_col, v_col]) = (weights(row), weights(col));
        (
            value * (u_row * v_col) - value.conj() * (u_col * v_row),
            value.norm_sqr(),
        )
    });
    let (sum, squares) = terms.reduce(Default::default, |a, b| (a.0 + b.0, a.1 + b.1));
    // Values that are not finite prove nothing.
    let differs = sum.norm() > NOISE * squares.sqrt() && squares > 0.0;
    !differs
}
