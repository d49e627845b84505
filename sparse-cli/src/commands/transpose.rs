//! `transpose`.

use std::path::PathBuf;

use anyhow::Result;
use sparse_kernels::market::Triplets;
use sparse_kernels::{Element, SparseIndex, Stream};

use crate::files::{Input, Output};
use crate::memory::{self, Extra};
use crate::progress;
use crate::settings::Settings;
use crate::types::{Stored, needs_wide_indices, with_stored};

#[derive(clap::Args)]
pub struct Transpose {
    /// The matrix
    #[arg(value_name = "A.mtx")]
    matrix: PathBuf,
    /// Where to write the result, a general coordinate file
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The form in which the device holds the matrix
    #[arg(long, default_value = "coo")]
    format: Format,
    /// Conjugate the values too
    #[arg(long)]
    conjugate: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Each row of the result keeps the file's order
    Coo,
    /// Each row of the result is ordered by column
    Csr,
}

impl Transpose {
    pub fn run(&self, settings: &Settings) -> Result<()> {
        let (input, output) = (Input::open(&self.matrix)?, Output::create(&self.output)?);
        let stream = settings.stream()?;
        let stored = Stored::choose(settings, input.header);
        let wide = needs_wide_indices(settings, &input.header);
        with_stored!(
            stored,
            wide,
            transpose(self, &stream, input, output, stored)
        )
    }
}

fn transpose<T: Element, I: SparseIndex>(
    command: &Transpose,
    stream: &Stream,
    input: Input,
    output: Output,
    stored: Stored,
) -> Result<()> {
    let indices = match command.format {
        Format::Coo => 0,
        Format::Csr => input.header.rows as u128 + input.header.cols as u128,
    };
    memory::check::<T, I>(stream, &input, Extra { indices, values: 0 })?;
    let a = input.read::<T, I>()?.upload(stream)?;
    let spinner = progress::spinner("transposing");
    // Each step takes its input by value, so that no more than two copies are held at a time.
    let transposed = match command.format {
        Format::Coo if command.conjugate => { a }.adjoint(stream)?,
        Format::Coo => { a }.transpose(stream)?,
        Format::Csr => {
            let a = { a }.to_csr(stream)?;
            let transposed = if command.conjugate {
                { a }.adjoint(stream)?
            } else {
                { a }.transpose(stream)?
            };
            transposed.to_coo(stream)?
        }
    };
    let result = Triplets::download(stream, &transposed)?;
    drop((transposed, spinner));
    output.write(&result, stored)
}
