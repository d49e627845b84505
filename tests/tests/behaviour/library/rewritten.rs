//! A matrix whose pattern a transpose writes over.

use crate::support::*;
use sparse_kernels::{CgOptions, CgSolver, CgStatus, csr_to_coo};

#[test]
fn a_product_follows_a_pattern_that_was_rewritten() -> Outcome {
    let s = &stream();
    let matrix =
        |col: &[i32]| CsrMatrix::from_host(s, (2, 2), &[0, 1, 2], col, &[1.0f32, 2.0], Zero);
    let (left, right) = (matrix(&[0, 0])?, matrix(&[1, 1])?);
    let row_sums = |a: &CsrMatrix<f32, i32>| {
        let mut y = s.zeros(2)?;
        a.multiply(
            s,
            Operation::None,
            1.0,
            &s.upload(&[1.0, 1.0])?,
            0.0,
            &mut y,
        )?;
        s.download(&y)
    };

    let mut out = left.transpose(s)?;
    assert_eq!(row_sums(&out)?, [3.0, 0.0]);
    right.transpose_into(s, &mut out)?;
    assert_eq!(row_sums(&out)?, [0.0, 3.0]);

    let graph = s.capture(|s| left.transpose_into(s, &mut out))?;
    for _ in 0..2 {
        assert_eq!(row_sums(&out)?, [0.0, 3.0]);
        graph.launch(s)?;
        assert_eq!(row_sums(&out)?, [3.0, 0.0]);
        right.transpose_into(s, &mut out)?;
    }
    assert_says(out.offsets(s), &["row_ptr()"]);
    Ok(())
}

const STALE: &[&str] = &["row offsets have changed", "make it anew"];

/// Symmetric and positive definite, with its pair of ones in rows `first` and `first + 1`.
fn coupled(s: &Stream, first: usize, diagonal: f64) -> Result<CsrMatrix<f64, i32>, Error> {
    let d = diagonal;
    let (ptr, col, val) = [
        ([0, 2, 4, 5], [0, 1, 0, 1, 2], [d, 1.0, 1.0, d, d]),
        ([0, 1, 3, 5], [0, 1, 2, 1, 2], [d, d, 1.0, 1.0, d]),
    ][first];
    CsrMatrix::from_host(s, (3, 3), &ptr, &col, &val, Zero)
}

#[test]
fn a_graph_faults_while_the_offsets_that_it_recorded_are_out_of_date() -> Outcome {
    let s = &stream();
    let mut a = coupled(s, 0, 2.0)?;
    let (x, mut y) = (s.upload(&[1.0, 10.0, 100.0])?, s.zeros(3)?);
    let product = s.capture(|s| a.multiply(s, Operation::None, 1.0, &x, 0.0, &mut y))?;
    let nested = s.capture(|s| product.launch(s))?;
    let offsets = a.offsets(s)?;
    let mut rows = s.zeros(5)?;
    let by_hand = s.capture(|s| csr_to_coo(s, offsets, &mut rows, Zero))?;

    for diagonal in [3.0, 4.0] {
        coupled(s, 0, diagonal)?.transpose_into(s, &mut a)?;
        product.launch(s)?;
        let wanted = [diagonal + 10.0, 1.0 + 10.0 * diagonal, 100.0 * diagonal];
        assert_eq!(s.download(&y)?, wanted);

        coupled(s, 1, diagonal)?.adjoint_into(s, &mut a)?;
        s.synchronize()?;
        for graph in [&product, &nested, &by_hand] {
            assert_faults(s, graph.launch(s), STALE);
        }
    }
    drop(a);
    assert_faults(s, product.launch(s), STALE);
    Ok(())
}

#[test]
fn a_solver_faults_once_a_graph_has_changed_its_row_offsets() -> Outcome {
    let s = &stream();
    let (mut a, other) = (coupled(s, 0, 2.0)?, coupled(s, 1, 2.0)?);
    let (b, mut x) = (s.upload(&[3.0, 3.0, 2.0])?, s.zeros(3)?);
    let options = CgOptions::default();
    let before = CgSolver::new(s, &a, &b, &mut x, &options)?;
    let rewrite = s.capture(|s| other.transpose_into(s, &mut a))?;
    let after = CgSolver::new(s, &a, &b, &mut x, &options)?;
    assert_eq!(after.run(s, |_| {})?.status, CgStatus::Converged);
    assert!(s.download(&x)?.iter().all(|x| (x - 1.0).abs() < 1e-9));

    rewrite.launch(s)?;
    for mut solver in [before, after] {
        assert_says(
            solver.restart(s).and_then(|()| solver.run(s, |_| {})),
            STALE,
        );
    }
    Ok(())
}
