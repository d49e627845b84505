use crate::support::*;
use sparse_kernels::{coomv, csrmm, csrmv};

const OPERATIONS: [Operation; 3] = [
    Operation::None,
    Operation::Transpose,
    Operation::ConjugateTranspose,
];

/// `alpha * op(A) * x + beta * y`, serially.
fn product<T: Scalar>(
    a: &Pattern,
    val: &[T],
    op: Operation,
    alpha: T,
    x: &[T],
    beta: T,
    y: &[T],
) -> Vec<T> {
    let mut out: Vec<T> = y
        .iter()
        .map(|&y| if beta == T::ZERO { T::ZERO } else { beta * y })
        .collect();
    for (k, row) in a.row_of_each_entry().into_iter().enumerate() {
        match op {
            Operation::None => out[row] += alpha * val[k] * x[a.col[k]],
            Operation::Transpose => out[a.col[k]] += alpha * val[k] * x[row],
            _ => out[a.col[k]] += alpha * val[k].conj() * x[row],
        }
    }
    out
}

#[test]
fn each_operation_in_each_format_gives_the_serial_product() -> Outcome {
    fn check<T: Scalar, I: SparseIndex>(base: IndexBase) -> Outcome {
        let s = &stream();
        let alpha = number::<T>(2.0, 1.0);
        for (i, a) in Pattern::all().into_iter().enumerate() {
            let val = numbers::<T>(a.nnz(), 1);
            let csr = a.matrix::<T, I>(s, &val, base);
            let coo = csr.to_coo(s)?;
            for (j, op) in OPERATIONS.into_iter().enumerate() {
                let (m, n) = if op == Operation::None {
                    (a.rows(), a.cols)
                } else {
                    (a.cols, a.rows())
                };
                let (beta, before) = match (i + j) % 2 {
                    0 => (T::ZERO, vec![number(f64::NAN, f64::NAN); m]),
                    _ => (number(-3.0, 2.0), numbers(m, 2)),
                };
                let x = numbers::<T>(n, 3);
                let wanted = product(&a, &val, op, alpha, &x, beta, &before);
                let (x, case) = (s.upload(&x)?, format!("{}, {op:?}", a.name));

                let mut y = [s.upload(&before)?, s.upload(&before)?, s.upload(&before)?];
                csrmv(
                    s,
                    op,
                    alpha,
                    csr.values(),
                    csr.row_ptr(),
                    csr.col_ind(),
                    &x,
                    beta,
                    &mut y[0],
                    base,
                )?;
                csr.multiply(s, op, alpha, &x, beta, &mut y[1])?;
                coo.multiply(s, op, alpha, &x, beta, &mut y[2])?;
                for (y, how) in y.iter().zip(["plain offsets", "CSR", "COO"]) {
                    assert_holds(s, y, &wanted, &format!("{case}, {how}"));
                }
            }
        }
        Ok(())
    }
    in_each_precision!(check)
}

#[test]
fn csrmm_is_a_product_for_each_column() -> Outcome {
    let s = &stream();
    let alpha = Complex64::new(1.0, -2.0);
    for (a, n) in Pattern::all().into_iter().zip([2, 3, 1, 3, 33, 2, 0, 4]) {
        let val = numbers::<Complex64>(a.nnz(), 1);
        let (b, before) = (
            numbers::<Complex64>(a.cols * n, 2),
            numbers::<Complex64>(a.rows() * n, 3),
        );
        let matrix = a.matrix::<_, i32>(s, &val, One);
        for (beta, before) in [
            (alpha, before.clone()),
            (0.0.into(), vec![f64::NAN.into(); before.len()]),
        ] {
            let mut c = s.upload(&before)?;
            matrix.multiply_dense(s, n, alpha, &s.upload(&b)?, beta, &mut c)?;
            let c = s.download(&c)?;
            for j in 0..n {
                let column = |dense: &[Complex64]| {
                    dense.iter().copied().skip(j).step_by(n).collect::<Vec<_>>()
                };
                let wanted = product(
                    &a,
                    &val,
                    Operation::None,
                    alpha,
                    &column(&b),
                    beta,
                    &column(&before),
                );
                assert!(column(&c) == wanted, "{}, column {j}", a.name);
            }
        }
    }
    Ok(())
}

#[test]
fn csrmv_gives_the_same_bits_a_hundred_times() -> Outcome {
    let s = &stream();
    let a = Pattern::skewed();
    let inexact = |n| (0..n).map(|i| (i as f32).sin()).collect::<Vec<_>>();
    let matrix = a.matrix::<f32, i32>(s, &inexact(a.nnz()), Zero);
    let x = s.upload(&inexact(a.cols))?;
    with_both_offsets!(s, matrix, |row_ptr| {
        let bits = || -> Result<Vec<u32>, Error> {
            let mut y = s.zeros(a.rows())?;
            csrmv(
                s,
                Operation::None,
                1.0,
                matrix.values(),
                row_ptr,
                matrix.col_ind(),
                &x,
                0.0,
                &mut y,
                Zero,
            )?;
            Ok(s.download(&y)?.into_iter().map(f32::to_bits).collect())
        };
        let first = bits()?;
        for run in 1..100 {
            assert!(bits()? == first, "run {run}");
        }
    });
    Ok(())
}

#[test]
fn a_plan_takes_at_most_a_hundredth_of_the_matrix() -> Outcome {
    let s = &stream();
    let arrow = Pattern::new(
        "arrow",
        9,
        (0..20_000).map(|row| if row == 0 { 20_000 } else { 2 }),
    );
    let sparse = Pattern::new(
        "mostly empty",
        9,
        (0..50_000).map(|row| usize::from(row == 9) * 3000),
    );
    let one_row = (0..200_000).map(|row| usize::from(row == 9) * 100);
    let one_row = Pattern::new("nearly empty", 9, one_row);
    for a in [arrow, sparse, one_row, Pattern::new("band", 9, [200; 200])] {
        let offsets = s.offsets(&indices::<i32>(s, &a.ptr, Zero), Zero)?;
        let matrix_bytes = 4 * a.ptr.len() + 8 * a.nnz();
        assert!(
            100 * offsets.plan_bytes() <= matrix_bytes,
            "{}: {}",
            a.name,
            offsets.plan_bytes()
        );
    }
    Ok(())
}

#[test]
fn products_name_a_bad_matrix_or_length() -> Outcome {
    let s = &stream();
    let (val, x, mut y) = (s.zeros::<f32>(4)?, s.zeros::<f32>(3)?, s.zeros::<f32>(3)?);
    for op in OPERATIONS {
        let mut csr = |ptr: &[i32], col: &[i32]| {
            csrmv(
                s,
                op,
                1.0,
                &val,
                &s.upload(ptr)?,
                &s.upload(col)?,
                &x,
                0.0,
                &mut y,
                Zero,
            )
        };
        assert_faults(s, csr(&[0, 4, 0, 4], &[0; 4]), &["`row_ptr`"]);
        assert_faults(s, csr(&[0, 1, 2, i32::MAX], &[0; 4]), &["length 4"]);
        assert_faults(
            s,
            csr(&[0, 1, 2, 4], &[0, 0, 0, 9]),
            &["index 9", "length 3"],
        );
        assert_faults(
            s,
            csr(&[0, 1, 2, 3, 4], &[0; 4]),
            &["`row_ptr` has length 5, but needs 4"],
        );

        let mut coo = |row: &[i32], col: &[i32]| {
            coomv(
                s,
                op,
                1.0,
                &val,
                &s.upload(row)?,
                &s.upload(col)?,
                &x,
                0.0,
                &mut y,
                Zero,
            )
        };
        assert_faults(s, coo(&[0, 9, 1, 2], &[0; 4]), &["index 9", "length 3"]);
        assert_faults(s, coo(&[0; 5], &[0; 4]), &["`row_ind` has length 5"]);
    }

    let (val, ptr) = (s.zeros::<Complex64>(1)?, s.upload(&[0i64, 1])?);
    let one = Complex64::ONE;
    let dense = |col: i64, b: usize, c: usize| {
        csrmm(
            s,
            4,
            one,
            &val,
            &ptr,
            &s.upload(&[col])?,
            &s.zeros(b)?,
            one,
            &mut s.zeros(c)?,
            Zero,
        )
    };
    assert_faults(s, dense(0, 8, 5), &["`c` has length 5, but needs 4"]);
    assert_faults(s, dense(0, 7, 4), &["`b` has length 7"]);
    assert_faults(s, dense(2, 8, 4), &["`b`", "length 8"]);
    assert_faults(s, dense(1 << 62, 8, 4), &["`csrmm`"]);
    Ok(())
}

#[test]
fn a_zero_alpha_reads_neither_x_nor_the_matrix() -> Outcome {
    let s = &stream();
    let nan = Complex32::new(f32::NAN, 0.0);
    let nans = s.upload(&[nan; 2])?;
    // No index is a position, and the offsets fall.
    let (ptr, ind) = (s.upload(&[9, 5, -1])?, s.upload(&[-1, 7])?);
    let (zero, infinite) = (Complex32::ZERO, Complex32::new(f32::INFINITY, 1.0));
    for (beta, before, wanted) in [
        (0.0, nan, zero),
        (1.0, infinite, infinite),
        (2.0, Complex32::I, 2.0 * Complex32::I),
    ] {
        let beta = Complex32::from(beta);
        for op in OPERATIONS {
            let mut y = s.upload(&[before; 2])?;
            csrmv(s, op, zero, &nans, &ptr, &ind, &nans, beta, &mut y, Zero)?;
            assert_holds(s, &y, &[wanted; 2], "csrmv");
            let mut y = s.upload(&[before; 2])?;
            coomv(s, op, zero, &nans, &ind, &ind, &nans, beta, &mut y, Zero)?;
            assert_holds(s, &y, &[wanted; 2], "coomv");
        }
        let mut c = s.upload(&[before; 2])?;
        csrmm(s, 1, zero, &nans, &ptr, &ind, &nans, beta, &mut c, Zero)?;
        sparse_kernels::axpyi(s, zero, &nans, &ind, &mut c, Zero)?;
        assert_holds(s, &c, &[wanted; 2], "csrmm and axpyi");
    }
    Ok(())
}
