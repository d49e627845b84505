//! Heat in a square plate whose conductivity rises with its temperature, by linear finite elements.
//!
//! Each time step assembles `(M + Δt K(u)) u' = M u` from the triangles, renews the multigrid
//! preconditioner and solves. The mesh goes to the device once, and only single numbers come back.
//! The edges are insulated, so the heat must stay the same while its peak falls.

use sparse_kernels::prelude::*;
use sparse_kernels::solver::{Method, Multigrid, Options, Solver, Status};
use sparse_kernels::{Error, dot, nrm_inf};

/// The nodes along an edge.
const SIDE: i32 = 33;
const TIME_STEP: f64 = 1e-3;
const STEPS: usize = 5;
const BASE: IndexBase = IndexBase::Zero;

/// The edge of a triangle that lies opposite its corner `a`.
#[sparse_fn]
fn edge(corners: [[f64; 2]; 3], a: usize) -> [f64; 2] {
    let (from, to) = (corners[(a + 1) % 3], corners[(a + 2) % 3]);
    [to[0] - from[0], to[1] - from[1]]
}

#[sparse_fn]
fn area(corners: [[f64; 2]; 3]) -> f64 {
    let (first, second) = (edge(corners, 0), edge(corners, 1));
    (first[0] * second[1] - first[1] * second[0]).abs() / 2.0
}

/// The position in the matrix of each of a triangle's nine entries.
#[sparse_kernel]
fn positions<I: SparseIndex>(triangles: &[[I; 3]], rows: &mut [I], cols: &mut [I]) {
    for t in 0..triangles.len() {
        for entry in 0..9 {
            rows[9 * t + entry] = triangles[t][entry / 3];
            cols[9 * t + entry] = triangles[t][entry % 3];
        }
    }
}

/// The lumped mass matrix `M`: each corner gets a third of its triangle.
#[sparse_kernel]
fn lump_mass<I: SparseIndex>(triangles: &[[I; 3]], points: &[[f64; 2]], mass: &mut [f64]) {
    for t in 0..triangles.len() {
        let nodes = triangles[t];
        let third = area([points[nodes[0]], points[nodes[1]], points[nodes[2]]]) / 3.0;
        for a in 0..3 {
            mass[nodes[a]] += third;
        }
    }
}

/// Each triangle's entries of `M + Δt K(u)`, and the right-hand side `M u`.
#[sparse_kernel]
fn time_step<I: SparseIndex>(
    triangles: &[[I; 3]],
    points: &[[f64; 2]],
    mass: &[f64],
    u: &[f64],
    entries: &mut [f64],
    b: &mut [f64],
) {
    for t in 0..triangles.len() {
        let nodes = triangles[t];
        let corners = [points[nodes[0]], points[nodes[1]], points[nodes[2]]];
        let conductivity = 1.0 + (u[nodes[0]] + u[nodes[1]] + u[nodes[2]]) / 3.0;
        let size = area(corners);
        for entry in 0..9 {
            let (i, j) = (entry / 3, entry % 3);
            let (first, second) = (edge(corners, i), edge(corners, j));
            let stiffness = (first[0] * second[0] + first[1] * second[1]) / (4.0 * size);
            let lumped = if i == j { size / 3.0 } else { 0.0 };
            entries[9 * t + entry] = lumped + TIME_STEP * conductivity * stiffness;
        }
    }
    for i in 0..b.len() {
        b[i] = mass[i] * u[i];
    }
}

/// A hot spot in the middle.
#[sparse_kernel]
fn first_temperature(points: &[[f64; 2]], u: &mut [f64]) {
    for i in 0..u.len() {
        let [x, y] = points[i];
        u[i] = 10.0 * (-50.0 * ((x - 0.5) * (x - 0.5) + (y - 0.5) * (y - 0.5))).exp();
    }
}

/// The unit square, with each cell of a grid cut into two triangles.
fn mesh() -> (Vec<[f64; 2]>, Vec<[i32; 3]>) {
    let mut points = Vec::new();
    let mut triangles = Vec::new();
    for node in 0..SIDE * SIDE {
        let (i, j) = (node / SIDE, node % SIDE);
        points.push([i, j].map(|k| f64::from(k) / f64::from(SIDE - 1)));
        if i > 0 && j > 0 {
            triangles.push([node, node - 1, node - SIDE - 1]);
            triangles.push([node, node - SIDE - 1, node - SIDE]);
        }
    }
    (points, triangles)
}

fn main() -> Result<(), Error> {
    let stream = &Device::best()?.stream()?;
    let (points, triangles) = mesh();
    let points = stream.upload(&points)?;
    let triangles = stream.upload(&triangles)?;
    let (n, count) = (points.len(), 9 * triangles.len());

    let mut mass = stream.zeros(n)?;
    let mut u = stream.zeros(n)?;
    let mut b = stream.zeros(n)?;
    let mut entries = stream.zeros(count)?;
    lump_mass(stream, &triangles, &points, &mut mass, BASE)?;
    first_temperature(stream, &points, &mut u)?;
    time_step(
        stream,
        &triangles,
        &points,
        &mass,
        &u,
        &mut entries,
        &mut b,
        BASE,
    )?;

    // The pattern is sorted once. The plan then adds each step's entries into their slots.
    let mut rows = stream.zeros(count)?;
    let mut cols = stream.zeros(count)?;
    positions(stream, &triangles, &mut rows, &mut cols, BASE)?;
    let coo =
        CooMatrix::from_buffers(stream, (n, n), rows, cols, entries.try_clone(stream)?, BASE)?;
    let (a, plan) = coo.assembly_plan(stream)?;
    let multigrid = Multigrid::new(stream, &a)?;
    let options = Options::default().tolerance(1e-10);
    let mut solver = Solver::new(stream, Method::Cg, a, multigrid, &options)?;

    let heat = dot(stream, &mass, &u)?;
    let mut peak = nrm_inf(stream, &u)?;
    for step in 1..=STEPS {
        if step > 1 {
            time_step(
                stream,
                &triangles,
                &points,
                &mass,
                &u,
                &mut entries,
                &mut b,
                BASE,
            )?;
            plan.assemble(stream, &entries, &mut solver.operator_mut().values_mut())?;
            solver.refresh(stream)?;
        }
        // The last temperature is the first guess.
        let report = solver.solve(stream, &b, &mut u)?;
        let new_heat = dot(stream, &mass, &u)?;
        let new_peak = nrm_inf(stream, &u)?;
        println!("time step {step}: heat {new_heat:.8}, peak {new_peak:.4}; {report}");
        assert_eq!(report.status, Status::Converged);
        assert!((new_heat / heat - 1.0).abs() < 1e-8 && new_peak < peak);
        peak = new_peak;
    }
    Ok(())
}
