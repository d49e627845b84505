//! A solver's status and residual are true, whatever the units and the boundary conditions.

use crate::support::*;
use sparse_kernels::{CgOptions, CgReport, CgSolver, CgStatus, conjugate_gradient};

/// The rows of a matrix, each as its columns and values.
type Rows = Vec<Vec<(usize, f64)>>;

fn dense<const N: usize>(rows: [[f64; N]; N]) -> Rows {
    let entries = |row: [f64; N]| row.into_iter().enumerate().collect();
    rows.into_iter().map(entries).collect()
}

/// The same three values below, on and above the diagonal of each row.
fn chain(n: usize, stencil: [f64; 3]) -> Rows {
    let cols = |row: usize| row.saturating_sub(1)..n.min(row + 2);
    let entries = |row| cols(row).map(|col| (col, stencil[col + 1 - row])).collect();
    (0..n).map(entries).collect()
}

fn matrix<T: Scalar>(s: &Stream, rows: &Rows) -> Result<CsrMatrix<T, i32>, Error> {
    let (mut ptr, mut col, mut val) = (vec![0], vec![], vec![]);
    for row in rows {
        col.extend(row.iter().map(|&(col, _)| col as i32));
        val.extend(row.iter().map(|&(_, value)| number::<T>(value, 0.0)));
        ptr.push(col.len() as i32);
    }
    CsrMatrix::from_host(s, (rows.len(), rows.len()), &ptr, &col, &val, Zero)
}

fn vector<T: Real>(s: &Stream, values: &[f64]) -> Result<Buffer<T>, Error> {
    s.upload(&Vec::from_iter(values.iter().map(|&v| T::from_f64(v))))
}

fn widened<T: Real>(s: &Stream, values: &Buffer<T>) -> Result<Vec<f64>, Error> {
    Ok(s.download(values)?.into_iter().map(Into::into).collect())
}

fn solve<T: Real>(
    a: &Rows,
    b: &[f64],
    guess: f64,
    options: &CgOptions,
) -> Result<(CgReport, Vec<f64>), Error> {
    let s = &stream();
    let mut x = vector::<T>(s, &vec![guess; b.len()])?;
    let report = conjugate_gradient(s, &matrix(s, a)?, &vector(s, b)?, &mut x, options)?;
    Ok((report, widened(s, &x)?))
}

fn jacobi(jacobi: bool) -> CgOptions {
    CgOptions::default().jacobi(jacobi)
}

/// Precise enough for a solve in `f32`.
fn relative_residual(a: &Rows, b: &[f64], x: &[f64]) -> f64 {
    let product = |row: &Vec<(usize, f64)>| row.iter().map(|&(j, v)| v * x[j]).sum::<f64>();
    let residuals = a.iter().zip(b).map(|(row, b)| b - product(row));
    residuals.fold(0.0, f64::hypot) / b.iter().copied().fold(0.0, f64::hypot)
}

#[track_caller]
fn assert_solved((report, x): (CgReport, Vec<f64>), wanted: &[f64], error: f64, case: &str) {
    assert_eq!(report.status, CgStatus::Converged, "{case}: {report}");
    for (got, wanted) in x.iter().zip(wanted) {
        assert!((got / wanted - 1.0).abs() < error, "{case}: {x:?}");
    }
}

#[test]
fn a_penalty_row_does_not_hide_the_others() -> Outcome {
    for penalty in [1e8, 1e16, 1e30] {
        let a = dense([[penalty, -1.0, 0.0], [-1.0, 2.0, -1.0], [0.0, -1.0, 2.0]]);
        for edge in [1.0, 0.3] {
            let b = [penalty * edge, 1.0, 1.0];
            let wanted = [edge, 1.0 + 2.0 * edge / 3.0, 1.0 + edge / 3.0];
            let case = format!("{penalty:e}, {edge}");
            assert_solved(
                solve::<f64>(&a, &b, 0.0, &jacobi(true))?,
                &wanted,
                1e-6,
                &case,
            );
            assert_solved(
                solve::<f32>(&a, &b, 0.0, &jacobi(true))?,
                &wanted,
                3e-3,
                &case,
            );
            assert_solved(
                solve::<f64>(&a, &b, 0.0, &jacobi(false))?,
                &wanted,
                1e-6,
                &case,
            );
        }
    }

    // A pause for the row-scaled residual does not cost the search its direction.
    let mut a = chain(40, [-1.0, 2.0, -1.0]);
    let mut b = [0.0; 40];
    (a[0][0].1, b[0]) = (1e20, 0.3e20);
    let wanted = Vec::from_iter((0..40).map(|i| 0.3 * f64::from(40 - i) / 40.0));
    let solved = solve::<f64>(&a, &b, 0.0, &jacobi(true).max_steps(50))?;
    assert_solved(solved, &wanted, 1e-6, "a chain");
    let (report, _) = solve::<f64>(&a, &b, 0.0, &jacobi(true).max_steps(1))?;
    assert!(
        report.to_string().ends_with("(5.00e-1 scaled by rows)"),
        "{report}"
    );
    Ok(())
}

#[test]
fn a_system_with_no_solution_does_not_converge() -> Outcome {
    let a = dense([[9.0, 12.0], [12.0, 16.0]]);
    for options in [jacobi(false), jacobi(true)] {
        for solve in [solve::<f32>, solve::<f64>] {
            let (report, _) = solve(&a, &[1.0, 1.0], 0.0, &options)?;
            // No `x` leaves less than the part of `b` along (4, -3).
            assert!(
                report.status != CgStatus::Converged && report.residual > 0.1414,
                "{report}"
            );
        }
    }
    let empty_row = dense([[1.0, 0.0], [0.0, 0.0]]);
    let (report, _) = solve::<f64>(&empty_row, &[1.0, 1e-12], 0.0, &jacobi(false))?;
    assert_ne!(report.status, CgStatus::Converged);
    Ok(())
}

#[test]
fn the_residual_has_more_digits_than_the_solve() -> Outcome {
    // The `f64` nearest to a third is 2⁻⁵⁴ / 3 below it, so in `f64` three of them are exactly one.
    let s = &stream();
    let options = CgOptions::default().tolerance(0.0).max_steps(0);
    let (report, _) = solve::<f64>(&dense([[3.0]]), &[1.0], 1.0 / 3.0, &options)?;
    assert_eq!(
        (report.status, report.residual),
        (CgStatus::StepLimit, 0.5f64.powi(54))
    );

    // A row that is long enough to be split, of terms that cancel but for the same remainder.
    let big = (0..5000).map(|k| Complex64::new(noise(k, 1000) as f64 / 7.0, k as f64 / 3.0));
    let mut val = Vec::from_iter(big.clone().chain(big.map(|value| -value)));
    val.push(Complex64::new(0.0, 3.0));
    let ptr = [0, val.len() as i32];
    let a = CsrMatrix::from_host(s, (1, 1), &ptr, &vec![0; val.len()], &val, Zero)?;
    let b = s.upload(&[Complex64::new(-1.0, 1.0)])?;
    let mut x = s.upload(&[Complex64::new(1.0 / 3.0, 1.0 / 3.0)])?;
    let report = conjugate_gradient(s, &a, &b, &mut x, &options)?;
    assert!(
        (report.residual * 2.0f64.powi(54) - 1.0).abs() < 1e-3,
        "{report}"
    );
    Ok(())
}

#[test]
fn stepping_by_hand_gives_the_true_residual_too() -> Outcome {
    let s = &stream();
    let rows = chain(100, [-1.0, 2.0, -1.0]);
    let b = Vec::from_iter((0..100).map(|i| 1.0 + noise(i, 64) as f64 / 64.0));
    let mut x = s.zeros::<f32>(100)?;
    // The recurrence reaches this, but no `x` in `f32` does.
    let options = CgOptions::default().tolerance(1e-6);
    let solver = CgSolver::new(s, &matrix(s, &rows)?, &vector(s, &b)?, &mut x, &options)?;
    let mut report = solver.report(s)?;
    while report.status == CgStatus::Running {
        (0..50).try_for_each(|_| solver.step(s))?;
        report = solver.report(s)?;
    }
    let truly = relative_residual(&rows, &b, &widened(s, &x)?);
    assert_eq!(report.status, CgStatus::Stagnated, "{report}");
    assert!(
        (report.residual / truly - 1.0).abs() < 1e-9,
        "{report}, truly {truly}"
    );
    Ok(())
}

#[test]
fn steps_past_convergence_are_no_breakdown() -> Outcome {
    let a = chain(30, [-1e-3, 4e-3, -1e-3]);
    for jacobi in [jacobi(false), jacobi(true)] {
        let options = jacobi.tolerance(0.0).max_steps(100);
        let (report, x) = solve::<f32>(&a, &[1.0; 30], 0.0, &options)?;
        assert_eq!((report.status, report.steps), (CgStatus::StepLimit, 100));
        assert!(
            (x[15] - 500.0).abs() < 1e-3 && report.residual > 1e-9,
            "{report}"
        );
    }
    Ok(())
}

#[test]
fn neither_the_units_nor_the_guess_matter() -> Outcome {
    fn check<T: Real>(cases: &[[f64; 3]], error: f64) -> Outcome {
        for &[a_unit, x_unit, guess] in cases {
            let a = chain(12, [-a_unit, 4.0 * a_unit, -a_unit]);
            let mut b = [2.0 * a_unit * x_unit; 12];
            (b[0], b[11]) = (1.5 * b[0], 1.5 * b[0]);
            for options in [jacobi(false), jacobi(true)] {
                let case = format!("{a_unit:e}, {x_unit:e}, {guess:e}, {options:?}");
                assert_solved(
                    solve::<T>(&a, &b, guess, &options)?,
                    &[x_unit; 12],
                    error,
                    &case,
                );
            }
        }
        Ok(())
    }
    let cases = |big: f64| {
        let small = 1.0 / big;
        let units = [
            [big, 1.0],
            [small, 1.0],
            [1.0, big],
            [1.0, small],
            [big, small],
            [small, big],
        ];
        let mut cases = Vec::from_iter(units.map(|[a, x]| [a, x, 0.0]));
        cases.extend([[1.0, 1e-20, 1.0], [1e20, 1.0, 1e25]]);
        cases
    };
    check::<f32>(&cases(1e37), 2e-3)?;
    check::<f64>(&cases(1e306), 1e-7)
}

#[test]
fn an_inner_product_that_underflows_in_one_step_is_no_breakdown() -> Outcome {
    let a = dense([[0.6666702, 0.0], [0.0, 1e30]]);
    let b = [0.14590347, -1.489704e29];
    let (report, _) = solve::<f32>(&a, &b, 0.0, &jacobi(false))?;
    // The rounding error of the second row is far larger than all of the first.
    assert_eq!(report.status, CgStatus::Stagnated, "{report}");
    Ok(())
}

#[test]
fn a_breakdown_leaves_the_last_good_step() -> Outcome {
    let options = jacobi(false);
    for (a, b, guess, wanted) in [
        // The second step finds the negative eigenvalue.
        (dense([[2.0, 0.0], [0.0, -1.0]]), [1.0, 1.0], 0.0, 2.0),
        (dense([[1.0, 0.0], [0.0, 1.0]]), [f64::NAN, 0.0], 5.0, 5.0),
        (
            dense([[1.0, f64::INFINITY], [0.0, 1.0]]),
            [1.0, 1.0],
            5.0,
            5.0,
        ),
        // The solution, 1e40, does not fit.
        (dense([[1e-30, 0.0], [0.0, 1e-30]]), [1e10, 1e10], 5.0, 5.0),
    ] {
        let (report, x) = solve::<f32>(&a, &b, guess, &options)?;
        assert_eq!(
            (report.status, x),
            (CgStatus::Breakdown, vec![wanted; 2]),
            "{a:?}"
        );
    }
    Ok(())
}

#[test]
fn a_diverging_solve_stops_but_a_rising_residual_need_not_be_one() -> Outcome {
    let convection = chain(200, [-1.3, 2.0, -0.7]);
    let (report, _) = solve::<f64>(&convection, &[1.0; 200], 0.0, &jacobi(true))?;
    assert!(
        report.status == CgStatus::Diverged && report.steps < 60,
        "{report}"
    );

    // `L D Lᵀ` with 1.2 below the diagonal of `L` has the residuals 1, 1.2, 1.2², ... and then zero.
    let mut rising = chain(50, [-1.2, 2.44, -1.2]);
    rising[0][0].1 = 1.0;
    let mut b = [0.0; 50];
    b[0] = 1.0;
    let (report, _) = solve::<f64>(&rising, &b, 0.0, &jacobi(false).max_steps(45))?;
    assert!(
        report.status == CgStatus::StepLimit && report.residual > 3000.0,
        "{report}"
    );
    let (report, _) = solve::<f64>(&rising, &b, 0.0, &jacobi(false).tolerance(1e-5))?;
    assert_eq!(report.status, CgStatus::Converged, "{report}");
    Ok(())
}

#[test]
fn jacobi_passes_over_a_zero_on_the_diagonal() -> Outcome {
    let a = dense([[2.0, 0.0, 1.0], [0.0; 3], [1.0, 0.0, 2.0]]);
    let (report, x) = solve::<f64>(&a, &[3.0, 0.0, 3.0], 0.0, &jacobi(true))?;
    assert_eq!(report.status, CgStatus::Converged);
    assert!((x[0] - 1.0).abs() < 1e-12 && x[1] == 0.0, "{x:?}");
    Ok(())
}
