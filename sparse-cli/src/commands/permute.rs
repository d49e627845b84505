//! `permute`.

use std::path::PathBuf;

use anyhow::Result;
use sparse_kernels::market::Triplets;
use sparse_kernels::{Element, SparseIndex, Stream};

use crate::files::{Input, Output};
use crate::memory::{self, Extra};
use crate::settings::Settings;
use crate::types::{Stored, needs_wide_indices, with_stored};
use crate::{permutation, progress};

#[derive(clap::Args)]
pub struct Permute {
    /// A square matrix
    #[arg(value_name = "A.mtx")]
    matrix: PathBuf,
    /// A vector of the numbers 1 to n, which sends entry (i, j) to (P_i, P_j); or a permutation
    /// matrix, which gives P A P^T
    #[arg(value_name = "P.mtx")]
    permutation: PathBuf,
    /// Where to write the result, a general coordinate file
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Permute {
    pub fn run(&self, settings: &Settings) -> Result<()> {
        let (a, p) = (Input::open(&self.matrix)?, Input::open(&self.permutation)?);
        let (output, stream) = (Output::create(&self.output)?, settings.stream()?);
        let stored = Stored::choose(settings, a.header);
        let wide = needs_wide_indices(settings, &a.header);
        with_stored!(stored, wide, permute(&stream, a, p, output, stored))
    }
}

fn permute<T: Element, I: SparseIndex>(
    stream: &Stream,
    a: Input,
    p: Input,
    output: Output,
    stored: Stored,
) -> Result<()> {
    let n = a.order("permuted")?;
    memory::check::<T, I>(
        stream,
        &a,
        Extra {
            indices: n as u128,
            values: 0,
        },
    )?;
    let perm = stream.upload(&permutation::read::<I>(p, n)?)?;
    let a = a.read::<T, I>()?.upload(stream)?;
    let spinner = progress::spinner("permuting");
    let permuted = a.permute(stream, &perm)?;
    drop(a);
    let result = Triplets::download(stream, &permuted)?;
    drop((permuted, spinner));
    output.write(&result, stored)
}
