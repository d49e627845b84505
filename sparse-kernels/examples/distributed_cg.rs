//! Conjugate gradients with the rows split among MPI ranks, each on a device of its own.
//!
//! ```text
//! cargo build --release -p sparse-kernels --features mpi --example distributed_cg
//! mpirun -n 4 target/release/examples/distributed_cg [A.mtx]
//! ```
//!
//! It solves `A x = 1` for a symmetric positive definite `A`, by default a Poisson problem. Each rank
//! preconditions its own block with multigrid. The run fails unless BiCGStab and GMRES, and a solve
//! that each rank makes alone, give the same solution.

use std::error::Error;
use std::ops::Range;

use sparse_kernels::market::{self, Triplets};
use sparse_kernels::mpi::topology::SimpleCommunicator;
use sparse_kernels::mpi::traits::Communicator;
use sparse_kernels::mpi::{self, Threading};
use sparse_kernels::prelude::*;
use sparse_kernels::solver::{Method, Multigrid, Operator, Options, Report, Solver, Status};
use sparse_kernels::{DistributedMatrix, axpy, nrm_inf};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The side of the Poisson problem's grid.
const SIDE: i32 = 40;
/// Of `|r| / |b|`.
const TOLERANCE: f64 = 1e-10;
/// Of `|x - x_alone| / |x_alone|`: the tolerance, with room for the matrix's condition number.
const AGREEMENT: f64 = 1e-7;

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
    let whole = match std::env::args_os().nth(1) {
        Some(path) => market::read(path)?,
        None => laplacian(),
    };
    let stream = &own_device(world)?.stream()?;
    let (rank, ranks) = (world.rank() as usize, world.size() as usize);
    let own = whole.rows * rank / ranks..whole.rows * (rank + 1) / ranks;
    println!("rank {rank}: rows {own:?} on {}", stream.device());

    let mut a = DistributedMatrix::new(stream, world, &upload(stream, &whole, own.clone())?)?;
    let mut multigrid = a.agree(Multigrid::new(stream, a.block()))?;
    let mut solutions = Vec::new();
    for method in [Method::Cg, Method::BiCgStab, Method::Gmres { restart: 30 }] {
        let (x, report) = solve(stream, method, &mut a, &mut multigrid)?;
        if rank == 0 {
            println!("ranks: {ranks}; {report}, by {method:?}");
        }
        solutions.push(x);
    }

    let a = upload(stream, &whole, 0..whole.rows)?;
    let (alone, _) = solve(stream, Method::Cg, &a, Multigrid::new(stream, &a)?)?;
    for mut x in solutions {
        axpy(stream, -1.0, &alone.slice(own.clone())?, &mut x)?;
        if nrm_inf(stream, &x)? > AGREEMENT * nrm_inf(stream, &alone)? {
            return Err("the solutions disagree".into());
        }
    }
    Ok(())
}

/// Solves `A x = 1`. It is the same code for one rank's share of a matrix and for a whole one.
fn solve(
    stream: &Stream,
    method: Method,
    a: impl Operator<f64>,
    preconditioner: impl Operator<f64>,
) -> Result<(Buffer<f64>, Report)> {
    let (rows, _) = a.shape();
    let options = Options::default().tolerance(TOLERANCE);
    let mut solver = Solver::new(stream, method, a, preconditioner, &options)?;
    let mut x = stream.zeros(rows)?;
    let report = solver.solve(stream, &stream.upload(&vec![1.0; rows])?, &mut x)?;
    if report.status != Status::Converged {
        return Err(format!("{method:?} {report}").into());
    }
    Ok((x, report))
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

fn laplacian() -> Triplets<f64, i32> {
    let n = (SIDE * SIDE) as usize;
    let mut a = Triplets {
        rows: n,
        cols: n,
        ..Triplets::default()
    };
    for point in 0..SIDE * SIDE {
        let (i, j) = (point / SIDE, point % SIDE);
        for (i, j) in [(i - 1, j), (i, j - 1), (i, j), (i, j + 1), (i + 1, j)] {
            if (0..SIDE).contains(&i) && (0..SIDE).contains(&j) {
                let other = i * SIDE + j;
                a.row_ind.push(point);
                a.col_ind.push(other);
                a.values.push(if other == point { 4.0 } else { -1.0 });
            }
        }
    }
    a
}

/// Some rows of `whole`, with all its columns.
fn upload(
    stream: &Stream,
    whole: &Triplets<f64, i32>,
    rows: Range<usize>,
) -> Result<CsrMatrix<f64, i32>> {
    let mut part = Triplets {
        rows: rows.len(),
        cols: whole.cols,
        ..Triplets::default()
    };
    for (k, &row) in whole.row_ind.iter().enumerate() {
        if rows.contains(&(row as usize)) {
            part.row_ind.push(row - rows.start as i32);
            part.col_ind.push(whole.col_ind[k]);
            part.values.push(whole.values[k]);
        }
    }
    Ok(part.upload(stream)?.to_csr(stream)?)
}
