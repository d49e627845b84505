//! Ragged loops with bodies that no library ships, on every shape of rows.

use crate::support::*;

#[sparse_kernel]
fn min_plus<T: Real, I: SparseIndex>(
    row_ptr: &[I],
    col: &[I],
    val: &[T],
    x: &[T],
    y: &mut [T],
    visits: &mut [u32],
) -> T {
    let mut total = T::ZERO;
    for row in 0..y.len() {
        visits[row] += 1;
        let mut best = y[row];
        for k in row_ptr[row]..row_ptr[row + 1] {
            best = best.min(val[k] + x[col[k]]);
        }
        y[row] = best;
        total += best;
    }
    total
}

#[test]
fn min_plus_with_a_fused_sum_runs_each_rows_statements_once() -> Outcome {
    let s = &stream();
    for a in Pattern::all() {
        let val: Vec<f32> = (0..a.nnz()).map(|k| noise(k, 900) as f32).collect();
        let x = numbers::<f32>(a.cols, 2);
        let wanted = a.per_row(|row| row.map(|k| val[k] + x[a.col[k]]).fold(700.0, f32::min));
        let m = a.matrix::<f32, i32>(s, &val, Zero);
        with_both_offsets!(s, m, |row_ptr| {
            let (mut y, mut visits) = (s.upload(&vec![700.0; a.rows()])?, s.zeros(a.rows())?);
            let total = min_plus(
                s,
                row_ptr,
                m.col_ind(),
                m.values(),
                &s.upload(&x)?,
                &mut y,
                &mut visits,
                Zero,
            )?;
            assert_holds(s, &y, &wanted, a.name);
            assert_holds(s, &visits, &vec![1; a.rows()], a.name);
            assert_eq!(total, wanted.iter().sum(), "{}", a.name);
        });
    }
    Ok(())
}

#[sparse_kernel]
fn softmax<T: Real, I: SparseIndex>(row_ptr: &[I], val: &mut [T]) {
    for row in 0..row_ptr.len() - 1 {
        let mut top = -T::INFINITY;
        for k in row_ptr[row]..row_ptr[row + 1] {
            top = top.max(val[k]);
        }
        let mut sum = T::ZERO;
        for k in row_ptr[row]..row_ptr[row + 1] {
            val[k] = (val[k] - top).exp();
            sum += val[k];
        }
        for k in row_ptr[row]..row_ptr[row + 1] {
            val[k] /= sum;
        }
    }
}

#[test]
fn softmax_takes_three_passes_over_each_row() -> Outcome {
    let s = &stream();
    for a in Pattern::all() {
        let val = numbers::<f64>(a.nnz(), 1);
        let sums = a.per_row(|row| row.map(|k| val[k].exp()).sum::<f64>());
        let m = a.matrix::<f64, i64>(s, &val, One);
        with_both_offsets!(s, m, |row_ptr| {
            let mut out = s.upload(&val)?;
            softmax(s, row_ptr, &mut out, One)?;
            for (k, (got, row)) in s
                .download(&out)?
                .into_iter()
                .zip(a.row_of_each_entry())
                .enumerate()
            {
                assert!(
                    (got * sums[row] / val[k].exp() - 1.0).abs() < 1e-11,
                    "{}, entry {k}",
                    a.name
                );
            }
        });
    }
    Ok(())
}

/// Scales each entry by the dot product of its row of `u` and its column's row of `v`.
#[sparse_kernel]
fn sddmm<T: Scalar, I: SparseIndex>(
    row_ptr: &[I],
    col: &[I],
    n: usize,
    u: &[T],
    v: &[T],
    val: &mut [T],
) {
    for row in 0..row_ptr.len() - 1 {
        for k in row_ptr[row]..row_ptr[row + 1] {
            let mut dot = T::ZERO;
            for j in 0..n {
                dot += u[row * n + j] * v[col[k] * n + j];
            }
            val[k] *= dot;
        }
    }
}

#[test]
fn sddmm_updates_a_matrix_in_place() -> Outcome {
    let s = &stream();
    for a in Pattern::all() {
        let [val, u, v] = [a.nnz(), a.rows() * 2, a.cols * 2].map(|n| numbers::<Complex32>(n, n));
        let dots = a
            .row_of_each_entry()
            .into_iter()
            .zip(&a.col)
            .map(|(r, c)| u[2 * r] * v[2 * c] + u[2 * r + 1] * v[2 * c + 1]);
        let wanted: Vec<_> = val.iter().zip(dots).map(|(val, dot)| val * dot).collect();
        let mut m = a.matrix::<_, i32>(s, &val, One);
        let (row_ptr, col, mut values) = m.parts_mut();
        sddmm(
            s,
            row_ptr,
            col,
            2,
            &s.upload(&u)?,
            &s.upload(&v)?,
            &mut values,
            One,
        )?;
        assert_holds(s, m.values(), &wanted, a.name);
    }
    Ok(())
}

#[sparse_kernel]
fn visit<I: SparseIndex>(frontier: &[I], row_ptr: &[I], col: &[I], arrivals: &mut [u32]) {
    for i in 0..frontier.len() {
        let u = frontier[i];
        for k in row_ptr[u]..row_ptr[u + 1] {
            arrivals[col[k]] += 1;
        }
    }
}

#[test]
fn rows_may_be_reached_through_a_frontier() -> Outcome {
    let s = &stream();
    let a = Pattern::skewed();
    let frontier = [400, 3, 401, 17, 400];
    let mut wanted = vec![0; a.cols];
    frontier
        .iter()
        .flat_map(|&u| a.ptr[u]..a.ptr[u + 1])
        .for_each(|k| wanted[a.col[k]] += 1);
    let m = a.matrix::<u8, i32>(s, &vec![0; a.nnz()], Zero);
    with_both_offsets!(s, m, |row_ptr| {
        let mut arrivals = s.zeros(a.cols)?;
        visit(
            s,
            &indices(s, &frontier, Zero),
            row_ptr,
            m.col_ind(),
            &mut arrivals,
            Zero,
        )?;
        assert_holds(s, &arrivals, &wanted, a.name);
    });
    Ok(())
}

#[sparse_kernel]
fn before_a_zero<I: SparseIndex>(row_ptr: &[I], val: &[f32], count: &mut [u32]) {
    for row in 0..count.len() {
        for k in row_ptr[row]..row_ptr[row + 1] {
            if val[k] == 0.0 {
                break;
            }
            count[row] += 1;
        }
    }
}

#[test]
fn a_loop_that_breaks_stays_serial_and_says_so() -> Outcome {
    let s = &stream();
    let a = Pattern::skewed();
    let val = numbers::<f32>(a.nnz(), 1);
    let mut count = s.zeros(a.rows())?;
    before_a_zero(
        s,
        &indices::<i32>(s, &a.ptr, Zero),
        &s.upload(&val)?,
        &mut count,
        Zero,
    )?;
    assert_holds(
        s,
        &count,
        &a.per_row(|row| row.take_while(|&k| val[k] != 0.0).count() as u32),
        a.name,
    );
    let explanation = before_a_zero::KERNEL.explain().to_string();
    assert!(
        explanation.contains("serial") && explanation.contains("break"),
        "{explanation}"
    );
    Ok(())
}

#[test]
fn offsets_need_not_start_at_the_base() -> Outcome {
    let s = &stream();
    let mut val = s.upload(&[7.0f64, 5.0, 5.0, 7.0])?;
    softmax(s, &s.upload(&[2i64, 4])?, &mut val, One)?;
    assert_holds(s, &val, &[7.0, 0.5, 0.5, 7.0], "a window");
    Ok(())
}

#[test]
fn one_bad_offset_or_column_is_found_in_every_shape() -> Outcome {
    let s = &stream();
    for a in Pattern::all().into_iter().filter(|a| a.nnz() > 1) {
        let (val, x) = (s.zeros::<f32>(a.nnz())?, s.zeros::<f32>(a.cols)?);
        let run = |ptr: &[usize], col: &[usize]| {
            let (ptr, col) = (indices::<i32>(s, ptr, Zero), indices(s, col, Zero));
            min_plus(
                s,
                &ptr,
                &col,
                &val,
                &x,
                &mut s.zeros(a.rows())?,
                &mut s.zeros(a.rows())?,
                Zero,
            )
        };
        let changed =
            |ind: &[usize], at: usize, to: usize| [&ind[..at], &[to], &ind[at + 1..]].concat();
        let falling = changed(&a.ptr, a.rows() - 1, 0);
        assert_says(run(&falling, &a.col), &["`row_ptr`"]);
        assert_says(
            run(&changed(&a.ptr, a.rows(), i32::MAX as usize), &a.col),
            &["`min_plus`"],
        );
        assert_says(
            run(&a.ptr, &changed(&a.col, a.nnz() / 2, 99_999)),
            &["index 99999", "`x`"],
        );
        assert_eq!(run(&a.ptr, &a.col)?, 0.0);

        let mut val = s.zeros::<f64>(a.nnz())?;
        assert_faults(
            s,
            softmax(s, &indices::<i64>(s, &falling, One), &mut val, One),
            &["`row_ptr`"],
        );
        assert_says(
            s.offsets(&indices::<i32>(s, &falling, Zero), Zero),
            &["fall"],
        );
    }
    Ok(())
}

#[test]
fn offsets_belong_to_their_base() -> Outcome {
    let s = &stream();
    let offsets = s.offsets(&s.upload(&[1i64, 2])?, Zero)?;
    assert_says(
        softmax(s, &offsets, &mut s.zeros::<f64>(2)?, One),
        &["base"],
    );
    Ok(())
}
