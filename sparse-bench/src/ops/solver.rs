//! One step of the library's conjugate gradients, on a grid's Laplacian.

use anyhow::{Result, ensure};
use sparse_kernels::prelude::*;
use sparse_kernels::{CgOptions, CgSolver, CgStatus};

use super::matrix::Matrix;
use super::measured::Measured;
use crate::bench::BASE;
use crate::clock::Span;
use crate::peers::{Output, Task, address};

/// A step on a small grid is not much longer than the events around it, so a sample is several.
const STEPS: Span = Span::Device(10);

/// The three passes of a step read or write a vector this many times.
pub const VECTOR_PASSES: usize = 11;

#[sparse_kernel]
pub fn laplacian<I: SparseIndex>(row_ind: &[I], col_ind: &[I], val: &mut [f64]) {
    for k in 0..val.len() {
        val[k] = if row_ind[k] == col_ind[k] { 4.0 } else { -1.0 };
    }
}

pub fn step<I: SparseIndex>(grid: &Matrix<I>) -> Result<Measured> {
    let (bench, stream, [n, _, nnz]) = (grid.bench, &grid.bench.stream, grid.sizes());
    let mut val = stream.zeros(nnz)?;
    laplacian(stream, &grid.row_ind, &grid.col_ind, &mut val, BASE)?;
    let (a, b, mut x) = (grid.csr(val)?, bench.random::<f64>(n, 1)?, stream.zeros(n)?);
    let endless = CgOptions::default().tolerance(0.0).max_steps(usize::MAX);

    let solver = CgSolver::new(stream, &a, &b, &mut x, &endless)?;
    let micros = bench.time_span(STEPS, &mut || Ok(solver.step(stream)?))?;
    // Once a solve has ended, a step does less work.
    let report = solver.report(stream)?;
    ensure!(
        report.status == CgStatus::Running,
        "the solve ended while it was timed: {report:?}"
    );

    // Both sides are compared after one sample from the same start.
    let mut x = stream.zeros(n)?;
    let solver = CgSolver::new(stream, &a, &b, &mut x, &endless)?;
    (0..STEPS.calls()).try_for_each(|_| solver.step(stream))?;
    let inputs = [
        address(a.row_ptr()),
        address(a.col_ind()),
        address(a.values()),
        address(&b),
    ];
    let peer = grid
        .race::<f64>(Task::CgStep, &inputs)
        .over(STEPS)
        .fastest(&[Output::computed(&x)])?;
    Ok(Measured {
        micros,
        bytes: grid.csr_bytes::<f64>() + VECTOR_PASSES * n * size_of::<f64>(),
        peer,
    })
}
