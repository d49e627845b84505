//! `multiply`.

use std::mem::swap;
use std::path::PathBuf;

use anyhow::{Error, Result, anyhow, ensure};
use sparse_kernels::Operation;
use sparse_kernels::market::{Dense, Triplets};
use sparse_kernels::prelude::*;

use crate::files::{Input, Output};
use crate::memory::{self, Extra};
use crate::progress;
use crate::settings::Settings;
use crate::types::{Float, first_not_finite, needs_wide_indices, position, with_float};

#[derive(clap::Args)]
pub struct Multiply {
    /// The matrix
    #[arg(value_name = "A.mtx")]
    matrix: PathBuf,
    /// A vector in each column, or with --sparse another matrix
    #[arg(value_name = "X.mtx")]
    vectors: PathBuf,
    /// Where to write the result, a general array file unless --sparse is given
    #[arg(short, long, value_name = "Y")]
    output: PathBuf,
    /// Multiply by the transpose of A, with no conjugation
    #[arg(long)]
    transpose: bool,
    /// Keep X sparse, and write the product as a coordinate file
    #[arg(long)]
    sparse: bool,
}

impl Multiply {
    pub fn run(&self, settings: &Settings) -> Result<()> {
        let (a, x) = (Input::open(&self.matrix)?, Input::open(&self.vectors)?);
        let (output, stream) = (Output::create(&self.output)?, settings.stream()?);
        let (rows, inner) = shape(&a, self.transpose);
        let whose = if self.transpose {
            "its transpose"
        } else {
            "it"
        };
        ensure!(
            x.header.rows == inner,
            "{}, so {whose} multiplies columns of length {inner}, but {}",
            a.describe(),
            x.describe()
        );
        let float = Float::choose(settings, &[a.header, x.header]);
        let wide = needs_wide_indices(settings, &a.header);
        if self.sparse {
            // The number of entries of the product is not known yet.
            let most_entries = (a.header.max_entries()).saturating_mul(x.header.max_entries());
            let most_entries = most_entries.min(rows.saturating_mul(x.header.cols));
            let wide = wide
                || needs_wide_indices(settings, &x.header)
                || i32::try_from(most_entries).is_err();
            with_float!(
                float,
                wide,
                multiply_sparse(&stream, a, x, self.transpose, output)
            )
        } else {
            with_float!(float, wide, multiply(&stream, a, x, self.transpose, output))
        }
    }
}

fn multiply<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    a: Input,
    x: Input,
    transpose: bool,
    output: Output,
) -> Result<()> {
    let (rows, inner) = shape(&a, transpose);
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
    let (a, a_is_finite) = read_csr::<T, I>(stream, a, transpose)?;
    let spinner = progress::spinner("multiplying");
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
        return Err(overflow(at % rows, at / rows));
    }
    output.write_dense(&Dense { rows, cols, values })
}

fn multiply_sparse<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    a: Input,
    x: Input,
    transpose: bool,
    output: Output,
) -> Result<()> {
    let (rows, inner) = shape(&a, transpose);
    for (matrix, offsets) in [(&a, 3 * rows as u128), (&x, 2 * inner as u128)] {
        let extra = Extra {
            indices: offsets,
            values: 0,
        };
        memory::check::<T, I>(stream, matrix, extra)?;
    }

    let (a, a_is_finite) = read_csr::<T, I>(stream, a, transpose)?;
    let (x, x_is_finite) = read_csr::<T, I>(stream, x, false)?;
    let spinner = progress::spinner("multiplying");
    let product = { a }.product(stream, &{ x })?.to_coo(stream)?;
    let product = Triplets::download(stream, &{ product })?;
    drop(spinner);
    if a_is_finite
        && x_is_finite
        && let Some(at) = first_not_finite(&product.values)
    {
        let (row, col) = (product.row_ind[at], product.col_ind[at]);
        return Err(overflow(position(row), position(col)));
    }
    output.write_values(&product)
}

/// That of `A` or of its transpose.
fn shape(a: &Input, transpose: bool) -> (usize, usize) {
    if transpose {
        (a.header.cols, a.header.rows)
    } else {
        (a.header.rows, a.header.cols)
    }
}

/// The matrix or its transpose, and whether all its values are finite.
fn read_csr<T: Scalar, I: SparseIndex>(
    stream: &Stream,
    input: Input,
    transpose: bool,
) -> Result<(CsrMatrix<T, I>, bool)> {
    let mut entries = input.read::<T, I>()?;
    let is_finite = first_not_finite(&entries.values).is_none();
    if transpose {
        // A transposed product would add with atomics, and its bits would vary from run to run.
        swap(&mut entries.rows, &mut entries.cols);
        swap(&mut entries.row_ind, &mut entries.col_ind);
    }
    let coo = entries.upload(stream)?;
    drop(entries);
    Ok((coo.to_csr(stream)?, is_finite))
}

fn overflow(row: usize, col: usize) -> Error {
    let (row, col) = (row + 1, col + 1);
    anyhow!("element ({row}, {col}) of the product overflows in this precision")
}
