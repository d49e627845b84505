//! What the MPI example leaves out: complex values, base one, new values, and a failure on one rank.
//! It runs under `mpirun`, with any number of ranks.

use sparse_kernels::mpi::traits::Communicator;
use sparse_kernels::mpi::{self, Threading};
use sparse_kernels::prelude::*;
use sparse_kernels::solver::{Method, Options, Solver, Status};
use sparse_kernels::{Complex32, DistributedMatrix, Error};
use std::ops::Range;

const N: usize = 23;

/// A ring, so that the first and the last rank are neighbours too.
fn entries(row: usize, shift: f32) -> [(usize, Complex32); 3] {
    [
        ((row + 1) % N, Complex32::new(-1.0, 0.5)),
        (row, Complex32::new(shift, 1.0)),
        ((row + N - 1) % N, Complex32::new(-0.5, 0.0)),
    ]
}

fn solution(row: usize) -> Complex32 {
    Complex32::new(row as f32, 1.0)
}

fn rows(
    stream: &Stream,
    own: Range<usize>,
    cols: usize,
    shift: f32,
) -> Result<CsrMatrix<Complex32, i64>, Error> {
    let row_ptr = Vec::from_iter((0..=own.len() as i64).map(|row| 3 * row + 1));
    let shape = (own.len(), cols);
    let all = own.flat_map(|row| entries(row, shift));
    let (col_ind, values): (Vec<_>, Vec<_>) = all.map(|(col, v)| (col as i64 + 1, v)).unzip();
    CsrMatrix::from_host(stream, shape, &row_ptr, &col_ind, &values, IndexBase::One)
}

fn main() -> Result<(), Error> {
    let (universe, _) = mpi::initialize_with_threading(Threading::Funneled).unwrap();
    let world = universe.world();
    let (rank, ranks) = (world.rank() as usize, world.size() as usize);
    let own = N * rank / ranks..N * (rank + 1) / ranks;
    let stream = &Device::best()?.stream()?;

    let a = DistributedMatrix::new(stream, &world, &rows(stream, own.clone(), N, 3.0)?)?;
    assert_eq!(a.own_rows(), own);
    let ilu = a.agree(a.block().ilu0(stream))?;
    let options = Options::default().tolerance(1e-6);
    let mut solver = Solver::new(stream, Method::Gmres { restart: 4 }, a, ilu, &options)?;
    let mut x = stream.zeros(own.len())?;
    for shift in [3.0, 5.0] {
        let changed = rows(stream, own.clone(), N, shift)?;
        solver.operator_mut().set_values(stream, changed.values())?;
        solver.refresh(stream)?;
        let terms = |row| entries(row, shift).map(|(col, value)| value * solution(col));
        let b = Vec::from_iter(own.clone().map(|row| terms(row).into_iter().sum()));
        let report = solver.solve(stream, &stream.upload(&b)?, &mut x)?;
        assert_eq!(report.status, Status::Converged, "{report}");
        for (row, got) in own.clone().zip(stream.download(&x)?) {
            assert!((got - solution(row)).norm() < 1e-3, "row {row}: {got}");
        }
    }

    // Only the first rank makes these mistakes.
    let extra = usize::from(rank == 0);
    let says = |error: Error, cause: &str| {
        let wanted = if rank == 0 { cause } else { "has failed" };
        assert!(error.to_string().contains(wanted), "{error}");
    };
    let b = stream.zeros(own.len() + extra)?;
    says(
        solver.solve(stream, &b, &mut x).unwrap_err(),
        "`b` has length",
    );
    let wide = rows(stream, own, N + extra, 3.0)?;
    says(
        DistributedMatrix::new(stream, &world, &wide).unwrap_err(),
        "24 columns",
    );
    Ok(())
}
