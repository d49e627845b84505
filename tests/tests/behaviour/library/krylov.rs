//! The methods and preconditioners behind `Solver`.

use crate::support::*;
use sparse_kernels::solver::{Identity, Jacobi, Multigrid, SymmetricGaussSeidel};
use sparse_kernels::solver::{Method, Operator, Options, Refresh, Report, Solver, Status};
use sparse_kernels::{Slice, SliceMut, scal};
use std::ops::ControlFlow;

const GMRES: Method = Method::Gmres { restart: 10 };
const METHODS: [Method; 3] = [Method::Cg, Method::BiCgStab, GMRES];

/// The rows of a matrix, each as its columns and values.
type Rows = Vec<Vec<(usize, Complex64)>>;

/// Five points on a grid, with `before` towards the lower numbers and `after` towards the higher.
/// The columns are not sorted, and the diagonal comes in two halves.
fn grid(width: usize, height: usize, [before, centre, after]: [Complex64; 3]) -> Rows {
    let row = |at: usize| {
        let (i, j) = (at / width, at % width);
        let entries = [
            (true, at, centre / 2.0),
            (j + 1 < width, at + 1, after),
            (j > 0, at.wrapping_sub(1), before),
            (i + 1 < height, at + width, after),
            (i > 0, at.wrapping_sub(width), before),
            (true, at, centre / 2.0),
        ];
        let inside = entries.into_iter().filter(|&(is_inside, ..)| is_inside);
        inside.map(|(_, col, value)| (col, value)).collect()
    };
    (0..width * height).map(row).collect()
}

fn real_grid(width: usize, height: usize, stencil: [f64; 3]) -> Rows {
    grid(width, height, stencil.map(Complex64::from))
}

fn matrix<T: Scalar, I: SparseIndex>(s: &Stream, rows: &Rows, base: IndexBase) -> CsrMatrix<T, I> {
    let mut pattern = Pattern::new("rows", rows.len(), rows.iter().map(Vec::len));
    pattern.col = rows.iter().flatten().map(|&(col, _)| col).collect();
    let values = rows.iter().flatten().map(|(_, v)| number(v.re, v.im));
    pattern.matrix(s, &Vec::from_iter(values), base)
}

/// The preconditioners from the weakest, by the names of the command line.
const PRECONDITIONERS: [&str; 6] = ["none", "jacobi", "sgs", "ilu0", "ic0", "amg"];

fn preconditioner<T: Scalar, I: SparseIndex>(
    s: &Stream,
    a: &CsrMatrix<T, I>,
    name: &str,
) -> Result<Box<dyn Refresh<T, I>>, Error> {
    Ok(match name {
        "none" => Box::new(Identity::new(s, a.rows())?),
        "jacobi" => Box::new(Jacobi::new(s, a)?),
        "sgs" => Box::new(SymmetricGaussSeidel::new(s, a)?),
        "ilu0" => Box::new(a.ilu0(s)?),
        "ic0" => Box::new(a.ic0(s)?),
        _ => Box::new(Multigrid::new(s, a)?),
    })
}

/// Solves from zero, and checks the history against the report.
fn solve<T: Scalar, I: SparseIndex>(
    a: &CsrMatrix<T, I>,
    b: &[T],
    method: Method,
    name: &str,
    options: &Options,
) -> Result<(Report, Vec<T>), Error> {
    let s = &stream();
    let mut solver = Solver::new(s, method, a, preconditioner(s, a, name)?, options)?;
    let mut x = s.zeros(b.len())?;
    let report = solver.solve(s, &s.upload(b)?, &mut x)?;
    let history = solver.history();
    assert_eq!(history.len(), report.steps + 1);
    assert_eq!(history[report.steps].to_bits(), report.residual.to_bits());
    Ok((report, s.download(&x)?))
}

/// Gives the steps of a solve that converges by the host's own reckoning.
#[track_caller]
fn steps<T: Scalar, I: SparseIndex>(
    rows: &Rows,
    base: IndexBase,
    method: Method,
    name: &str,
) -> Result<usize, Error> {
    let a = matrix::<T, I>(&stream(), rows, base);
    let b = numbers::<T>(rows.len(), 1);
    let (report, x) = solve(&a, &b, method, name, &Options::default())?;
    let case = format!("{method:?} with {name}: {report}");
    assert_eq!(report.status, Status::Converged, "{case}");

    let widen = |v: T| Complex64::new(v.re().into(), v.im().into());
    let term = |&(col, v): &(usize, Complex64)| widen(number(v.re, v.im)) * widen(x[col]);
    let left = |i: usize| (widen(b[i]) - rows[i].iter().map(term).sum::<Complex64>()).norm();
    let b_norm = b.iter().map(|&b| widen(b).norm()).fold(0.0, f64::hypot);
    let truly = (0..b.len()).map(left).fold(0.0, f64::hypot) / b_norm;
    assert!(
        truly <= T::Real::EPSILON.into().sqrt(),
        "{case}, truly {truly}"
    );
    assert!(
        (report.residual - truly).abs() < 1e-13,
        "{case}, truly {truly}"
    );
    Ok(report.steps)
}

#[test]
fn every_method_takes_every_preconditioner_and_gains_by_it() -> Outcome {
    let rows = real_grid(12, 11, [-1.0, 4.0, -1.0]);
    for method in METHODS {
        let count = |name| steps::<f64, i32>(&rows, Zero, method, name).unwrap();
        let [none, jacobi, sgs, ilu0, ic0, amg] = PRECONDITIONERS.map(count);
        let counts = format!("{method:?}: {none} {jacobi} {sgs} {ilu0} {ic0} {amg}");
        assert!(none == jacobi && sgs < none && ilu0 <= sgs, "{counts}");
        assert!(ilu0 == ic0 && amg < ilu0, "{counts}");
    }
    Ok(())
}

#[test]
fn hermitian_and_general_systems_are_solved_in_each_precision() -> Outcome {
    fn check<T: Scalar, I: SparseIndex>(base: IndexBase) -> Outcome {
        let after = Complex64::new(-0.75, 0.5);
        let hermitian = grid(11, 10, [after.conj(), 4.0.into(), after]);
        steps::<T, I>(&hermitian, base, Method::Cg, "amg")?;
        let general = grid(6, 5, [(-1.5).into(), Complex64::new(4.5, 1.0), after]);
        steps::<T, I>(&general, base, Method::BiCgStab, "jacobi")?;
        assert!(steps::<T, I>(&general, base, Method::Gmres { restart: 3 }, "none")? > 3);
        Ok(())
    }
    in_each_precision!(check)
}

#[test]
fn multigrid_takes_few_steps_on_a_larger_grid() -> Outcome {
    let s = &stream();
    let rows = real_grid(40, 40, [-1.0, 4.0, -1.0]);
    let levels = Multigrid::new(s, &matrix::<f64, i32>(s, &rows, Zero))?.level_rows();
    assert!(levels.len() == 3 && levels[1] < levels[0] / 5, "{levels:?}");
    assert!(steps::<f64, i32>(&rows, Zero, Method::Cg, "amg")? <= 12);

    let flow = real_grid(40, 40, [-3.0, 8.0, -1.0]);
    assert!(steps::<f64, i32>(&flow, Zero, Method::BiCgStab, "amg")? <= 8);

    // With no coupling there is nothing to coarsen.
    let diagonal = real_grid(150, 1, [0.0, 2.0, 0.0]);
    assert_eq!(steps::<f64, i32>(&diagonal, Zero, Method::Cg, "amg")?, 1);

    // With no boundary values the matrix is singular.
    let mut free = real_grid(150, 1, [-1.0, 2.0, -1.0]);
    (free[0][0].1, free[149][0].1) = (Complex64::ZERO, Complex64::ZERO);
    let mut b = [0.0; 150];
    (b[0], b[149]) = (1.0, -1.0);
    let a = matrix::<f64, i32>(s, &free, Zero);
    let (report, x) = solve(&a, &b, Method::Cg, "amg", &Options::default())?;
    assert!(
        report.steps < 15 && (x[0] - x[149] - 149.0).abs() < 1e-4,
        "{report}"
    );
    Ok(())
}

#[test]
fn neither_units_nor_penalty_rows_mislead_a_method() -> Outcome {
    let s = &stream();
    let options = Options::default();
    for (method, name) in [
        (Method::Cg, "sgs"),
        (Method::BiCgStab, "none"),
        (GMRES, "none"),
    ] {
        for [a_unit, x_unit] in [
            [1e36, 1.0],
            [1e-36, 1.0],
            [1.0, 1e36],
            [1e-36, 1e36],
            [1.0, 1e-36],
        ] {
            let rows = real_grid(8, 1, [-a_unit, 4.0 * a_unit, -a_unit]);
            let b = [3.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0, 3.0].map(|b| (b * a_unit * x_unit) as f32);
            let (report, x) = solve(
                &matrix::<f32, i32>(s, &rows, Zero),
                &b,
                method,
                name,
                &options,
            )?;
            let is_right = x
                .iter()
                .all(|&x| (f64::from(x) / x_unit - 1.0).abs() < 2e-3);
            let case = format!("{method:?}, {a_unit:e}, {x_unit:e}: {report}");
            assert!(report.status == Status::Converged && is_right, "{case}");
        }

        let mut rows = real_grid(3, 1, [-1.0, 2.0, -1.0]);
        rows[0][0].1 = 1e30.into();
        let a = matrix::<f64, i32>(s, &rows, Zero);
        let (report, x) = solve(&a, &[0.3e30, 1.0, 1.0], method, "sgs", &options)?;
        assert!(
            report.status == Status::Converged && (x[2] - 1.1).abs() < 1e-7,
            "{x:?}"
        );
    }
    Ok(())
}

#[test]
fn every_method_says_why_it_did_not_converge() -> Outcome {
    let s = &stream();
    let options = Options::default;
    let a = matrix::<f32, i32>(s, &real_grid(6, 6, [-1.0, 4.0, -1.0]), Zero);
    let singular = matrix::<f32, i32>(s, &real_grid(2, 1, [3.0; 3]), Zero);
    let b = numbers::<f32>(36, 1);
    for method in METHODS {
        let (report, _) = solve(&a, &b, method, "sgs", &options().max_steps(2))?;
        assert_eq!((report.status, report.steps), (Status::StepLimit, 2));
        let (report, _) = solve(&a, &b, method, "sgs", &options().tolerance(1e-12))?;
        assert!(
            report.status == Status::Stagnated && report.residual < 1e-6,
            "{report}"
        );
        let (report, _) = solve(&singular, &[1.0, 2.0], method, "sgs", &options())?;
        assert!(
            report.status != Status::Converged && report.residual > 0.316,
            "{report}"
        );
        let (report, x) = solve(&singular, &[f32::NAN, 0.0], method, "sgs", &options())?;
        assert_eq!((report.status, x), (Status::Breakdown, vec![0.0; 2]));
        for n in [0, 3] {
            let a = matrix::<f32, i32>(s, &real_grid(n, 1, [-1.0, 4.0, -1.0]), Zero);
            let (report, _) = solve(&a, &vec![0.0; n], method, "amg", &options())?;
            assert_eq!((report.status, report.steps), (Status::Converged, 0));
        }
    }
    Ok(())
}

#[test]
fn gauss_seidel_keeps_its_values_when_a_refresh_fails() -> Outcome {
    let s = &stream();
    let entry = |col, value| (col, Complex64::new(value, 0.0));
    let diagonal = vec![vec![entry(0, 1.0)], vec![entry(1, 2.0)]];
    let upper = vec![vec![entry(0, 10.0), entry(1, 1.0)], vec![entry(1, 10.0)]];
    let mut m = SymmetricGaussSeidel::new(s, &matrix::<f64, i32>(s, &diagonal, Zero))?;
    assert!(m.refresh(s, &matrix(s, &upper, Zero)).is_err());
    let (x, mut y) = (s.upload(&[1.0, 1.0])?, s.zeros(2)?);
    m.apply(s, &x.slice(..)?, &mut y.slice_mut(..)?)?;
    assert_eq!(s.download(&y)?, [1.0, 0.5]);
    Ok(())
}

#[test]
fn a_solver_is_stopped_resumed_and_refreshed() -> Outcome {
    let s = &stream();
    let rows = real_grid(12, 11, [-1.0, 4.0, -1.0]);
    let b = s.upload(&numbers::<f64>(rows.len(), 1))?;
    for name in PRECONDITIONERS {
        let a = matrix::<f64, i32>(s, &rows, Zero);
        let m = preconditioner(s, &a, name)?;
        let mut solver = Solver::new(s, Method::Cg, a, m, &Options::default())?;
        let mut x = s.zeros(rows.len())?;
        let stopped = solver.solve_watched(s, &b, &mut x, |history| match history.len() {
            1 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        })?;
        assert!(
            stopped.status == Status::Running && stopped.steps > 0,
            "{stopped}"
        );
        assert!(solver.history().iter().all(|&residual| residual > 0.0));
        assert_eq!(solver.solve(s, &b, &mut x)?.status, Status::Converged);
        assert_eq!(solver.history()[0], stopped.residual);

        // The preconditioner follows a matrix that is four times as large.
        let applied = |m: &mut dyn Refresh<f64, i32>| {
            let mut z = s.zeros(rows.len())?;
            m.apply(s, &b.slice(..)?, &mut z.slice_mut(..)?)?;
            s.download(&z)
        };
        let (old_x, old_z) = (s.download(&x)?, applied(solver.parts_mut().1)?);
        scal(s, 4.0, &mut solver.operator_mut().values_mut())?;
        solver.refresh(s)?;
        let factor = if name == "none" { 1.0 } else { 4.0 };
        assert!(
            (factor * applied(solver.parts_mut().1)?[7] - old_z[7]).abs() < 1e-12,
            "{name}"
        );
        assert_eq!(solver.solve(s, &b, &mut x)?.status, Status::Converged);
        assert!((4.0 * s.download(&x)?[7] - old_x[7]).abs() < 1e-5, "{name}");
    }
    Ok(())
}

#[sparse_kernel]
fn second_difference(x: &[f64], y: &mut [f64]) {
    for i in 0..y.len() {
        let left = if i > 0 { x[i - 1] } else { 0.0 };
        let right = if i + 1 < x.len() { x[i + 1] } else { 0.0 };
        y[i] = 2.0 * x[i] - left - right;
    }
}

struct SecondDifference(usize);

impl Operator<f64> for SecondDifference {
    fn shape(&self) -> (usize, usize) {
        (self.0, self.0)
    }

    fn apply(&mut self, s: &Stream, x: &Slice<'_, f64>, y: &mut SliceMut<'_, f64>) -> Outcome {
        second_difference(s, x, y)
    }
}

#[test]
fn an_operator_needs_no_matrix_but_its_sizes_are_checked() -> Outcome {
    let s = &stream();
    let solver = |method, rows| {
        let none = Identity::new(s, rows)?;
        Solver::new(s, method, SecondDifference(9), none, &Options::default())
    };
    let b = s.upload(&[2.0; 9])?;
    for method in METHODS {
        let mut x = s.zeros(9)?;
        assert_eq!(
            solver(method, 9)?.solve(s, &b, &mut x)?.status,
            Status::Converged
        );
        assert!((s.download(&x)?[4] - 25.0).abs() < 1e-6);
    }
    assert_says(solver(GMRES, 8), &["preconditioner is 8 x 8"]);
    assert_says(solver(Method::Gmres { restart: 0 }, 9), &["`restart` is 0"]);
    assert_says(
        solver(GMRES, 9)?.solve(s, &b, &mut s.zeros(8)?),
        &["`x` has length 8"],
    );
    Ok(())
}
