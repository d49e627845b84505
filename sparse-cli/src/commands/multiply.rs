//! `multiply`.

use std::mem::swap;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use sparse_kernels::Operation;
use sparse_kernels::market::Dense;
use sparse_kernels::prelude::*;

use crate::files::{Input, Output};
use crate::memory::{self, Extra};
use crate::progress;
use crate::settings::Settings;
use crate::types::{Float, needs_wide_indices, with_float};

#[derive(clap::Args)]
pub struct Multiply {
    /// The matrix
    #[arg(value_name = "A.mtx")]
    matrix: PathBuf,
    /// A vector in each column
    #[arg(value_name = "X.mtx")]
    vectors: PathBuf,
    /// Where to write the result, a general array file
    #[arg(short, long, value_name = "Y")]
    output: PathBuf,
    /// Multiply by the transpose of A, with no conjugation
    #[arg(long)]
    transpose: bool,
}

impl Multiply {
    pub fn run(&self, settings: &Settings) -> Result<()> {
        let (a, x) = (Input::open(&self.matrix)?, Input::open(&self.vectors)?);
        let (output, stream) = (Output::create(&self.output)?, settings.stream()?);
        let float = Float::choose(settings, &[a.header, x.header]);
        let wide = needs_wide_indices(settings, &a.header);
        with_float!(float, wide, multiply(&stream, a, x, self.transpose, output))
    }
}

fn multiply<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    a: Input,
    x: Input,
    transpose: bool,
    output: Output,
) -> Result<()> {
    let (rows, inner, whose) = if transpose {
        (a.header.cols, a.header.rows, "its transpose")
    } else {
        (a.header.rows, a.header.cols, "it")
    };
    ensure!(
        x.header.rows == inner,
        "{}, so {whose} multiplies columns of length {inner}, but {}",
        a.describe(),
        x.describe()
    );
    let cols = x.header.cols;
    let extra = Extra {
        indices: 2 * rows as u128,
        values: (rows as u128 + inner as u128) * cols as u128,
    };
    memory::check::<T, I>(stream, &a, extra)?;

    let vectors = x.read_dense::<T>()?;
    let x_is_finite = first_not_finite(&vectors.values).is_none();
    let x = stream.upload(&vectors.values)?;
    drop(vectors);
    let mut entries = a.read::<T, I>()?;
    let a_is_finite = first_not_finite(&entries.values).is_none();
    if transpose {
        // A transposed product would add with atomics, and its bits would vary from run to run.
        swap(&mut entries.rows, &mut entries.cols);
        swap(&mut entries.row_ind, &mut entries.col_ind);
    }
    let spinner = progress::spinner("multiplying");
    let coo = entries.upload(stream)?;
    drop(entries);
    let a = coo.to_csr(stream)?;
    drop(coo);
    let mut y = stream.zeros::<T>(rows.saturating_mul(cols))?;
    // A matrix of no rows may have any number of columns.
    for col in (0..cols).take(y.len()) {
        let x = x.slice(col * inner..(col + 1) * inner)?;
        let mut y = y.slice_mut(col * rows..(col + 1) * rows)?;
        a.multiply(stream, Operation::None, T::ONE, &x, T::ZERO, &mut y)?;
    }
    let values = stream.download(&y)?;
    drop(spinner);
    if a_is_finite
        && x_is_finite
        && let Some(at) = first_not_finite(&values)
    {
        let (row, col) = (at % rows + 1, at / rows + 1);
        bail!("element ({row}, {col}) of the product overflows in this precision");
    }
    output.write_dense(&Dense { rows, cols, values })
}

fn first_not_finite<T: Scalar>(values: &[T]) -> Option<usize> {
    values
        .iter()
        .position(|value| value.is_nan() || value.is_inf())
}
