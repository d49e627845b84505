//! Solves Poisson's equation on a square grid. Each step is one kernel, replayed from a graph.

use sparse_kernels::prelude::*;
use sparse_kernels::{CgOptions, CgStatus, Error, conjugate_gradient};

const SIDE: i32 = 200;
const UNKNOWNS: usize = (SIDE * SIDE) as usize;

/// Assembles the five-point Laplacian edge by edge, as a finite-element code would.
fn laplacian(stream: &Stream) -> Result<CsrMatrix<f64, i32>, Error> {
    let (mut rows, mut cols, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let mut add = |row: i32, col: i32, value: f64| {
        rows.push(row);
        cols.push(col);
        values.push(value);
    };
    for point in 0..SIDE * SIDE {
        let (i, j) = (point / SIDE, point % SIDE);
        for (i, j) in [(i - 1, j), (i, j - 1), (i, j + 1), (i + 1, j)] {
            add(point, point, 1.0);
            if (0..SIDE).contains(&i) && (0..SIDE).contains(&j) {
                add(point, i * SIDE + j, -1.0);
            }
        }
    }
    CooMatrix::from_host(
        stream,
        (UNKNOWNS, UNKNOWNS),
        &rows,
        &cols,
        &values,
        IndexBase::Zero,
    )?
    .sum_duplicates(stream)?
    .to_csr(stream)
}

fn main() -> Result<(), Error> {
    let device = Device::best()?;
    let stream = device.stream()?;
    let a = laplacian(&stream)?;
    println!("{UNKNOWNS} unknowns and {} entries on {device}", a.nnz());

    let solution: Vec<f64> = (0..UNKNOWNS).map(|i| (i as f64).sin()).collect();
    let mut b = stream.zeros(UNKNOWNS)?;
    a.multiply(
        &stream,
        Operation::None,
        1.0,
        &stream.upload(&solution)?,
        0.0,
        &mut b,
    )?;

    let mut x = stream.zeros(UNKNOWNS)?;
    let options = CgOptions::default().tolerance(1e-10).jacobi(true);
    let report = conjugate_gradient(&stream, &a, &b, &mut x, &options)?;
    println!("{report}");

    let x = stream.download(&x)?;
    let error = x
        .iter()
        .zip(&solution)
        .map(|(x, s)| (x - s).abs())
        .fold(0.0, f64::max);
    println!("largest error {error:.2e}");
    assert!(report.status == CgStatus::Converged && error < 1e-6);
    Ok(())
}
