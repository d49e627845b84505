//! A whole solve by conjugate gradients as one kernel, beside the library's graph of one step.

use anyhow::{Result, ensure};
use sparse_kernels::prelude::*;
use sparse_kernels::{CgOptions, CgSolver, CgStatus};

use super::matrix::Matrix;
use super::measured::Measured;
use super::solver::{VECTOR_PASSES, laplacian};
use crate::bench::BASE;
use crate::clock::Span;
use crate::peers::{Timing, close};
use crate::report::OWN_STEP;

/// Both sides stop after this many steps, and the times are for one.
const STEPS: usize = 200;

/// The solutions are compared after this many, before their roundings have drifted apart.
const COMPARED_STEPS: usize = 10;

/// Solves `A x = b` from `x = 0`, and gives the number of steps.
#[sparse_kernel]
fn solve<I: SparseIndex>(
    row_ptr: &[I],
    col_ind: &[I],
    val: &[f64],
    b: &[f64],
    x: &mut [f64],
    r: &mut [f64],
    p: &mut [f64],
    q: &mut [f64],
    tolerance: f64,
    max_steps: usize,
) -> usize {
    let n = b.len();
    let mut rr = 0.0;
    for i in 0..n {
        x[i] = 0.0;
        r[i] = b[i];
        p[i] = b[i];
        rr += b[i] * b[i];
    }
    let goal = tolerance * tolerance * rr;
    let mut steps = 0;
    while rr > goal && steps < max_steps {
        let mut pq = 0.0;
        for row in 0..n {
            let mut sum = 0.0;
            for k in row_ptr[row]..row_ptr[row + 1] {
                sum += val[k] * p[col_ind[k]];
            }
            q[row] = sum;
            pq += p[row] * sum;
        }
        let alpha = rr / pq;
        let mut rr_next = 0.0;
        for i in 0..n {
            r[i] -= alpha * q[i];
            rr_next += r[i] * r[i];
        }
        let beta = rr_next / rr;
        for i in 0..n {
            x[i] += alpha * p[i];
            p[i] = r[i] + beta * p[i];
        }
        rr = rr_next;
        steps += 1;
    }
    steps
}

pub fn time<I: SparseIndex>(grid: &Matrix<I>) -> Result<Measured> {
    let bench = grid.bench;
    let stream = &bench.stream;
    let [n, _, nnz] = grid.sizes();
    let mut val = stream.zeros(nnz)?;
    laplacian(stream, &grid.row_ind, &grid.col_ind, &mut val, BASE)?;
    let a = grid.csr(val)?;
    let b = bench.random::<f64>(n, 1)?;

    let mut ours = stream.zeros(n)?;
    let (mut r, mut p, mut q) = (stream.zeros(n)?, stream.zeros(n)?, stream.zeros(n)?);
    let (row_ptr, col_ind, val) = (a.offsets(stream)?, a.col_ind(), a.values());
    let mut run_ours = |limit: usize| {
        let (x, r, p, q) = (&mut ours, &mut r, &mut p, &mut q);
        let steps = solve(
            stream, row_ptr, col_ind, val, &b, x, r, p, q, 0.0, limit, BASE,
        )?;
        ensure!(steps == limit, "the solve ended after {steps} steps");
        Ok(())
    };
    let micros = bench.time_span(Span::Device(1), &mut || run_ours(STEPS))?;
    run_ours(COMPARED_STEPS)?;

    let endless = CgOptions::default().tolerance(0.0).max_steps(usize::MAX);
    let zeros = stream.zeros(n)?;
    let mut theirs = stream.zeros(n)?;
    let mut solver = CgSolver::new(stream, &a, &b, &mut theirs, &endless)?;
    (0..COMPARED_STEPS).try_for_each(|_| solver.step(stream))?;
    for (ours, theirs) in stream
        .download(&ours)?
        .into_iter()
        .zip(stream.download(&theirs)?)
    {
        let message = "the solution differs from the library's";
        ensure!(close(ours, theirs, 1e-9), "{message}: {ours} and {theirs}");
    }
    let peer_micros = bench.time_span(Span::Device(1), &mut || {
        stream.copy(&mut theirs, &zeros)?;
        solver.restart(stream)?;
        Ok((0..STEPS).try_for_each(|_| solver.step(stream))?)
    })?;
    // Once a solve has ended, a step does less work.
    let report = solver.report(stream)?;
    let is_running = report.status == CgStatus::Running && report.steps == STEPS;
    ensure!(is_running, "the library's solve ended early: {report:?}");
    Ok(Measured {
        micros: micros / STEPS as f64,
        bytes: grid.csr_bytes::<f64>() + VECTOR_PASSES * n * size_of::<f64>(),
        peer: Some(Timing {
            name: OWN_STEP,
            micros: peer_micros / STEPS as f64,
        }),
    })
}
