use super::*;
use Diagonal::{Stored, Unit};
use Triangle::{Lower, Upper};
use sparse_kernels::{Diagonal, Triangle};

const N: usize = 70;

/// Each diagonal entry is given in two parts, and outweighs the rest of its row.
fn dominant<T: Scalar>() -> Triplets<T> {
    let mut a = Triplets::random((N, N), 5 * N, 1).times(number(1.0 / 32.0, 0.0));
    for part in [number(3.0, 0.0), number(1.0, 2.0)] {
        a.entries.extend((0..N).map(|i| (i, i, part)));
    }
    a
}

fn solves<T: Scalar, I: SparseIndex>(base: IndexBase) -> Outcome {
    let stream = stream();
    let whole = dominant::<T>();
    let a = whole.csr::<I>(&stream, base);
    let kinds = [
        (Lower, Stored),
        (Upper, Stored),
        (Lower, Unit),
        (Upper, Unit),
    ];
    for (triangle, diagonal) in kinds {
        let mut part = whole.clone();
        part.entries.retain(|&(i, j, _)| match i == j {
            true => diagonal == Stored,
            false => (j > i) == (triangle == Upper),
        });
        if diagonal == Unit {
            part.entries.extend((0..N).map(|i| (i, i, T::ONE)));
        }
        for op in OPERATIONS {
            let t = a.triangular(&stream, triangle, diagonal, op)?;
            for n in [1, 3] {
                let wanted = numbers::<T>(N * n, 2);
                let b = stream.upload(&dense_product(&part.dense(op), &wanted, n))?;
                let mut x = stream.zeros(N * n)?;
                match n {
                    1 => t.solve(&stream, &b, &mut x)?,
                    _ => t.solve_dense(&stream, n, &b, &mut x)?,
                }
                assert_near(&stream.download(&x)?, &wanted);
            }
        }
    }
    Ok(())
}

#[test]
fn every_kind_of_solve() -> Outcome {
    solves::<f32, i32>(Zero)?;
    solves::<Complex64, i64>(One)
}

#[test]
fn a_bad_pivot_is_named() -> Outcome {
    let stream = stream();
    for (middle, base, says) in [
        (vec![], Zero, "row 1 (counted from 0) is zero or missing"),
        (vec![2.0, -2.0], One, "row 2 (counted from 1) is zero"),
        (vec![f64::NAN], Zero, "row 1 (counted from 0) is not finite"),
    ] {
        let mut entries = vec![(0, 0, 1.0), (1, 0, 1.0), (2, 2, 0.0)];
        entries.extend(middle.into_iter().map(|part| (1, 1, part)));
        let a = Triplets::<f32>::real(3, &entries).csr::<i32>(&stream, base);
        let lower = |diagonal| a.triangular(&stream, Lower, diagonal, Operation::None);
        assert_says(lower(Stored), &[says]);
        let mut x = stream.upload(&[1.0, 5.0, 7.0])?;
        lower(Unit)?.solve_in_place(&stream, &mut x)?;
        assert_holds(&stream, &x, &[1.0, 4.0, 7.0], says);
    }
    Ok(())
}

#[test]
fn sizes_are_checked_and_may_be_zero() -> Outcome {
    let stream = stream();
    let lower = |a: Triplets<f32>| {
        let a = a.csr::<i32>(&stream, Zero);
        a.triangular(&stream, Lower, Stored, Operation::Transpose)
    };
    assert_says(lower(Triplets::random((2, 3), 4, 1)), &["must be square"]);
    let mut none = stream.zeros(0)?;
    let refused = lower(dominant())?.solve_in_place(&stream, &mut none);
    assert_says(refused, &["`x` has length 0, but needs 70"]);
    lower(Triplets::real(0, &[]))?.solve_in_place(&stream, &mut none)?;
    stream.synchronize()
}

#[test]
fn a_graph_sees_refreshed_values() -> Outcome {
    let stream = stream();
    let csr = |entries: &[_]| Triplets::<f32>::real(2, entries).csr::<i32>(&stream, Zero);
    let a = csr(&[(0, 0, 1.0), (1, 0, 1.0), (1, 1, 1.0)]);
    let mut t = a.triangular(&stream, Lower, Stored, Operation::Transpose)?;
    let b = stream.upload(&[8.0, 4.0])?;
    let mut x = stream.zeros(2)?;
    let graph = stream.capture(|stream| t.solve(stream, &b, &mut x))?;

    t.refresh(&stream, &csr(&[(0, 0, 2.0), (1, 0, 2.0), (1, 1, 4.0)]))?;
    let other = csr(&[(0, 0, 9.0), (1, 1, 9.0)]);
    assert_says(t.refresh(&stream, &other), &["another pattern"]);
    graph.launch(&stream)?;
    assert_holds(&stream, &x, &[3.0, 1.0], "refreshed");
    Ok(())
}
