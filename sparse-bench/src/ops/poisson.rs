//! Poisson's equation by the library's fastest solver, set-up included, beside plain conjugate gradients.

use anyhow::{Result, ensure};
use sparse_kernels::prelude::*;
use sparse_kernels::solver::{Method, Multigrid, Options, Solver, Status};

use super::matrix::Matrix;
use super::measured::Measured;
use super::solver::laplacian;
use crate::bench::BASE;
use crate::clock::Span;
use crate::peers::{Output, Task, address};

/// Of the relative residual. Mirrors `TOLERANCE` in peers/solver.cu.
const TOLERANCE: f64 = 1e-8;
/// How far two solutions may differ: the tolerance, with room for the matrix's condition number.
const AGREEMENT: f64 = 1e-3;

pub fn time<I: SparseIndex>(grid: &Matrix<I>) -> Result<Measured> {
    let (bench, stream, [n, _, nnz]) = (grid.bench, &grid.bench.stream, grid.sizes());
    let mut val = stream.zeros(nnz)?;
    laplacian(stream, &grid.row_ind, &grid.col_ind, &mut val, BASE)?;
    let a = grid.csr(val)?;
    let b = bench.random::<f64>(n, 1)?;
    let mut x = stream.zeros(n)?;

    let options = Options::default().tolerance(TOLERANCE);
    let micros = bench.time_span(Span::Slow, &mut || {
        stream.clear(&mut x)?;
        let multigrid = Multigrid::new(stream, &a)?;
        let mut solver = Solver::new(stream, Method::Cg, &a, multigrid, &options)?;
        let report = solver.solve(stream, &b, &mut x)?;
        ensure!(report.status == Status::Converged, "the solve {report}");
        Ok(())
    })?;

    let inputs = [
        address(a.row_ptr()),
        address(a.col_ind()),
        address(a.values()),
        address(&b),
    ];
    let peer = grid
        .race::<f64>(Task::Poisson, &inputs)
        .over(Span::Slow)
        .fastest(&[Output::computed(&x).within(AGREEMENT)])?;
    Ok(Measured {
        micros,
        bytes: grid.product_bytes::<f64>(),
        peer,
    })
}
