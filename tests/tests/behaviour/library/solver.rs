use crate::support::*;
use sparse_kernels::{CgOptions, CgReport, CgSolver, CgStatus, conjugate_gradient};

const N: usize = 40;

/// Hermitian, with `above` next to the diagonal.
fn tridiagonal<T: Scalar, I: SparseIndex>(
    s: &Stream,
    diagonal: &[f64],
    above: T,
    base: IndexBase,
) -> CsrMatrix<T, I> {
    let n = diagonal.len();
    let (mut ptr, mut col, mut val) = (vec![0], vec![], vec![]);
    for (i, &d) in diagonal.iter().enumerate() {
        for (j, v) in [
            (i.wrapping_sub(1), above.conj()),
            (i, number(d, 0.0)),
            (i + 1, above),
        ] {
            if j < n {
                col.push(j);
                val.push(v);
            }
        }
        ptr.push(col.len());
    }
    CsrMatrix::from_host(
        s,
        (n, n),
        &stored(&ptr, base),
        &stored(&col, base),
        &val,
        base,
    )
    .unwrap()
}

fn solve(
    diagonal: &[f64],
    above: f32,
    b: &[f32],
    guess: f32,
    options: CgOptions,
) -> Result<(CgReport, Vec<f32>), Error> {
    let s = &stream();
    let a = tridiagonal::<f32, i32>(s, diagonal, above, Zero);
    let mut x = s.upload(&vec![guess; diagonal.len()])?;
    let report = conjugate_gradient(s, &a, &s.upload(b)?, &mut x, &options)?;
    Ok((report, s.download(&x)?))
}

#[test]
fn finds_a_known_solution_of_real_and_hermitian_systems() -> Outcome {
    fn check<T: Scalar, I: SparseIndex>(base: IndexBase) -> Outcome {
        let s = &stream();
        let diagonal: Vec<f64> = (0..N).map(|i| 4.0 + (i % 3) as f64).collect();
        let a = tridiagonal::<T, I>(s, &diagonal, number(-1.0, 1.0), base);
        let (wanted, mut b) = (numbers::<T>(N, 1), s.zeros(N)?);
        a.multiply(
            s,
            Operation::None,
            T::ONE,
            &s.upload(&wanted)?,
            T::ZERO,
            &mut b,
        )?;
        let tolerance = T::Real::EPSILON.into().sqrt();
        for jacobi in [false, true] {
            let mut x = s.upload(&numbers::<T>(N, 2))?;
            let report =
                conjugate_gradient(s, &a, &b, &mut x, &CgOptions::default().jacobi(jacobi))?;
            assert_eq!(report.status, CgStatus::Converged, "{report}");
            assert!(
                report.residual <= tolerance && (1..N).contains(&report.steps),
                "{report}"
            );
            for (&got, &wanted) in s.download(&x)?.iter().zip(&wanted) {
                assert!(
                    (got - wanted).abs().into() < 100.0 * tolerance,
                    "{got:?} for {wanted:?}"
                );
            }
        }
        Ok(())
    }
    in_each_precision!(check)
}

#[test]
fn jacobi_solves_a_diagonal_system_in_one_step() -> Outcome {
    let diagonal = [1.0, 16.0, 256.0];
    let steps = |jacobi| {
        solve(
            &diagonal,
            0.0,
            &[1.0; 3],
            0.0,
            CgOptions::default().jacobi(jacobi),
        )
        .map(|r| r.0.steps)
    };
    assert_eq!(steps(true)?, 1);
    assert!(steps(false)? >= 3);
    Ok(())
}

#[test]
fn the_size_of_b_does_not_matter() -> Outcome {
    for b in [1e-30, 1e30] {
        let (report, x) = solve(&[3.0; 2], 1.0, &[b; 2], 0.0, CgOptions::default())?;
        assert_eq!(report.status, CgStatus::Converged);
        assert!((4.0 * x[0] / b - 1.0).abs() < 1e-5, "{x:?}");
    }
    for n in [0, 3] {
        let (report, x) = solve(&vec![3.0; n], 1.0, &vec![0.0; n], 5.0, CgOptions::default())?;
        assert_eq!(
            (report.status, report.steps, x),
            (CgStatus::Converged, 0, vec![0.0; n])
        );
    }
    Ok(())
}

#[test]
fn says_why_it_did_not_converge() -> Outcome {
    let options = CgOptions::default;
    let b: Vec<f32> = (0..N).map(|i| (i as f32).sin()).collect();
    let (report, _) = solve(&[2.0; N], -1.0, &b, 0.0, options().max_steps(3))?;
    assert_eq!((report.status, report.steps), (CgStatus::StepLimit, 3));
    let (report, _) = solve(&[4.0; N], -1.0, &b, 0.0, options().tolerance(1e-12))?;
    assert!(
        report.status == CgStatus::Stagnated && report.residual > 1e-12,
        "{report}"
    );

    for (diagonal, b) in [
        ([1.0, -1.0], [1.0, 1.0]),
        ([0.0; 2], [1.0; 2]),
        ([1.0; 2], [f32::NAN, 0.0]),
        ([1.0; 2], [f32::INFINITY, 1.0]),
    ] {
        let (report, x) = solve(&diagonal, 0.0, &b, 0.0, options())?;
        assert_eq!(
            (report.status, x),
            (CgStatus::Breakdown, vec![0.0; 2]),
            "{diagonal:?}, {b:?}"
        );
    }
    Ok(())
}

#[test]
fn steps_past_the_end_change_nothing_and_a_restart_sees_the_new_b() -> Outcome {
    let s = &stream();
    let a = tridiagonal::<f32, i32>(s, &[4.0], 0.0, Zero);
    let (mut b, mut x) = (s.upload(&[3.0])?, s.zeros(1)?);
    let mut solver = CgSolver::new(s, &a, &b, &mut x, &CgOptions::default())?;
    assert_eq!(solver.report(s)?.status, CgStatus::Running);
    (0..3).try_for_each(|_| solver.step(s))?;
    assert_eq!((solver.report(s)?.steps, s.download(&x)?), (1, vec![0.75]));

    s.write(&mut b, &[8.0])?;
    solver.restart(s)?;
    let mut seen = vec![];
    let report = solver.run(s, |report| seen.push(report.steps))?;
    assert_eq!(
        (report.status, seen, s.download(&x)?),
        (CgStatus::Converged, vec![0, 1], vec![2.0])
    );
    Ok(())
}

#[test]
fn refuses_a_problem_that_makes_no_sense() -> Outcome {
    let options = CgOptions::default;
    assert_says(
        solve(&[1.0; 2], 0.0, &[1.0; 3], 0.0, options()),
        &["`b` has length 3"],
    );
    assert_says(
        solve(&[1.0], 0.0, &[1.0], 0.0, options().tolerance(f64::NAN)),
        &["tolerance is NaN"],
    );
    assert_says(
        solve(&[1.0, -1.0], 1.0, &[1.0; 2], 0.0, options().jacobi(true)),
        &["diagonal", "row 1"],
    );
    let s = &stream();
    let wide = Pattern::new("wide", 3, [1, 1]).matrix::<f32, i32>(s, &[1.0; 2], Zero);
    assert_says(
        conjugate_gradient(s, &wide, &s.zeros(2)?, &mut s.zeros(3)?, &options()),
        &["2 x 3", "square"],
    );
    Ok(())
}
