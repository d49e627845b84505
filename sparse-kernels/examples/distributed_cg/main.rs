//! Conjugate gradients with the rows split among MPI ranks, each on a device of its own.
//!
//! ```text
//! cargo build --release -p sparse-kernels --features mpi --example distributed_cg
//! mpirun -n 4 target/release/examples/distributed_cg [A.mtx]
//! ```
//!
//! It solves `A x = 1` for a symmetric positive definite `A`, by default a Poisson problem. The
//! first rank then solves it alone, and the run fails unless the two solutions agree.

mod halo;
mod problem;

use std::error::Error;

use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::datatype::PartitionMut;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Root};
use sparse_kernels::prelude::*;
use sparse_kernels::{CgOptions, CgStatus, conjugate_gradient};

use halo::{Halo, Split};
use problem::Problem;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Of `|r| / |b|`.
const TOLERANCE: f64 = 1e-10;
/// Of `|x - x_alone| / |x_alone|`: the tolerance, with room for the matrix's condition number.
const AGREEMENT: f64 = 1e-7;

/// `p` may go on past `q`, into the halo.
#[sparse_kernel]
fn dot(p: &[f64], q: &[f64]) -> f64 {
    let mut sum = 0.0;
    for i in 0..q.len() {
        sum += p[i] * q[i];
    }
    sum
}

/// Steps along `p`, and gives this rank's share of the new `r · r`.
#[sparse_kernel]
fn advance(alpha: f64, p: &[f64], q: &[f64], x: &mut [f64], r: &mut [f64]) -> f64 {
    let mut sum = 0.0;
    for i in 0..r.len() {
        x[i] += alpha * p[i];
        r[i] -= alpha * q[i];
        sum += r[i] * r[i];
    }
    sum
}

#[sparse_kernel]
fn redirect(beta: f64, r: &[f64], p: &mut [f64]) {
    for i in 0..r.len() {
        p[i] = r[i] + beta * p[i];
    }
}

fn main() {
    // The runtime and the GPU's driver start threads, though only this one calls MPI.
    let (universe, threading) =
        mpi::initialize_with_threading(Threading::Funneled).expect("MPI is started only here");
    let world = universe.world();
    if threading < Threading::Funneled {
        eprintln!("this MPI does not allow threads: it has to support MPI_THREAD_FUNNELED");
        world.abort(1);
    }
    if let Err(error) = run(&world) {
        eprintln!("rank {}: {error}", world.rank());
        // The other ranks would wait for this one for ever.
        world.abort(1);
    }
}

fn run(world: &SimpleCommunicator) -> Result<()> {
    let problem = Problem::new(std::env::args_os().nth(1))?;
    let split = Split::new(problem.size(), world.size());
    let stream = own_device(world)?.stream()?;
    let rows = split.rows(world.rank());
    println!(
        "rank {}: rows {rows:?} on {}",
        world.rank(),
        stream.device()
    );

    let mut entries = problem.entries(rows.clone());
    let mut halo = Halo::new(world, &stream, &split, &mut entries.col_ind)?;
    let a = entries.upload(&stream, (rows.len(), rows.len() + halo.len()))?;
    let (x, steps) = solve(world, &stream, &a, &mut halo, problem.size())?;

    let root = world.process_at_rank(0);
    if world.rank() != 0 {
        root.gather_varcount_into(&x[..]);
        return Ok(());
    }
    let mut whole = vec![0.0; problem.size()];
    let mut parts = PartitionMut::new(&mut whole[..], split.counts(), split.starts());
    root.gather_varcount_into_root(&x[..], &mut parts);
    println!("ranks: {}; converged in {steps} steps", world.size());
    compare(&stream, &problem, &whole)
}

/// The ranks of one machine take its GPUs in turn, unless `SPARSE_DEVICE` gives a number.
fn own_device(world: &SimpleCommunicator) -> Result<Device> {
    let turn = world.split_shared(world.rank()).rank() as usize;
    let best = Device::best()?;
    if std::env::var("SPARSE_DEVICE").is_ok_and(|name| name.contains(':')) {
        return Ok(best);
    }
    let usable = Device::survey()
        .into_iter()
        .filter_map(|found| found.device.ok());
    let alike: Vec<Device> = usable
        .filter(|device| device.backend() == best.backend())
        .collect();
    Ok(alike[turn % alike.len()].clone())
}

/// This rank's part of `x`, and the number of steps.
fn solve(
    world: &SimpleCommunicator,
    stream: &Stream,
    a: &CsrMatrix<f64, i32>,
    halo: &mut Halo,
    size: usize,
) -> Result<(Vec<f64>, usize)> {
    let total = |share: f64| {
        let mut sum = 0.0;
        world.all_reduce_into(&share, &mut sum, SystemOperation::sum());
        sum
    };
    let mut x = stream.zeros(a.rows())?;
    let mut q = stream.zeros(a.rows())?;
    let mut r = stream.upload(&vec![1.0; a.rows()])?;
    let mut p = stream.upload(&vec![1.0; a.cols()])?;
    let mut rho = size as f64;
    let goal = TOLERANCE * TOLERANCE * rho;

    for step in 0..=10 * size {
        if rho <= goal {
            return Ok((stream.download(&x)?, step));
        }
        halo.exchange(world, stream, &mut p)?;
        a.multiply(stream, Operation::None, 1.0, &p, 0.0, &mut q)?;
        let curvature = total(dot(stream, &p, &q)?);
        if curvature <= 0.0 || curvature.is_nan() {
            return Err("the matrix is not positive definite".into());
        }
        let next = total(advance(stream, rho / curvature, &p, &q, &mut x, &mut r)?);
        redirect(stream, next / rho, &r, &mut p)?;
        rho = next;
    }
    Err(format!("no convergence in {} steps", 10 * size).into())
}

fn compare(stream: &Stream, problem: &Problem, distributed: &[f64]) -> Result<()> {
    let size = problem.size();
    let a = problem.entries(0..size).upload(stream, (size, size))?;
    let (b, mut x) = (stream.upload(&vec![1.0; size])?, stream.zeros(size)?);
    let options = CgOptions::default().tolerance(TOLERANCE);
    let report = conjugate_gradient(stream, &a, &b, &mut x, &options)?;
    if report.status != CgStatus::Converged {
        return Err(format!("the one-process solver: {}", report.status).into());
    }

    let alone = stream.download(&x)?;
    let norm = alone.iter().fold(0.0, |norm: f64, x| norm.hypot(*x));
    let gap = alone
        .iter()
        .zip(distributed)
        .fold(0.0, |gap: f64, (x, y)| gap.hypot(x - y));
    println!(
        "one process: {} steps; |x| = {norm:.6e}, and the solutions are {gap:.1e} apart",
        report.steps
    );
    if gap <= AGREEMENT * norm {
        Ok(())
    } else {
        Err("the solutions disagree".into())
    }
}
