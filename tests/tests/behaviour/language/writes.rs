//! Each form in which a parallel loop may write an array.

use crate::support::*;

#[sparse_kernel]
fn owned(n: usize, ld: usize, shifted: &mut [i32], by_row: &mut [i32], by_column: &mut [i32]) {
    for i in 0..shifted.len() - 2 {
        shifted[i + 2] += i as i32;
        for j in 0..n {
            by_row[i * n + j] += (10 * i + j) as i32;
            by_column[j * ld + i] += by_row[i * n + j];
        }
    }
}

#[test]
fn an_iteration_updates_the_elements_it_owns() -> Outcome {
    let s = &stream();
    let (rows, n, ld) = (700, 3, 705);
    let mut wanted = [vec![1; rows + 2], vec![1; rows * n], vec![1; ld * n]];
    let [mut shifted, mut by_row, mut by_column] =
        wanted.each_ref().map(|ones| s.upload(ones).unwrap());
    owned(s, n, ld, &mut shifted, &mut by_row, &mut by_column)?;
    for i in 0..rows {
        wanted[0][i + 2] += i as i32;
        for j in 0..n {
            wanted[1][i * n + j] += (10 * i + j) as i32;
            wanted[2][j * ld + i] += wanted[1][i * n + j];
        }
    }
    for (got, wanted) in [&shifted, &by_row, &by_column].into_iter().zip(&wanted) {
        assert_holds(s, got, wanted, "owned");
    }
    Ok(())
}

#[sparse_kernel]
fn summarise<I: SparseIndex>(
    bin: &[I],
    x: &[f64],
    count: &mut [u32],
    debt: &mut [f64],
    top: &mut [f64],
    first: &mut [i64],
    any: &mut [u64],
) {
    for i in 0..x.len() {
        let b = bin[i];
        count[b] += 1;
        debt[b] -= x[i];
        top[b] = top[b].max(x[i]);
        first[b] = first[b].min(i as i64);
        any[b] = i as u64;
    }
}

#[test]
fn accumulations_lose_nothing_and_a_scatter_keeps_the_last_value() -> Outcome {
    let s = &stream();
    let (bin, x): (Vec<usize>, _) = (
        (0..5000).map(|i| noise(i, 7)).collect(),
        numbers::<f64>(5000, 1),
    );
    let (mut count, mut debt, mut any) = (s.zeros(7)?, s.zeros(7)?, s.zeros(7)?);
    let (mut top, mut first) = (s.upload(&[f64::NAN; 7])?, s.upload(&[i64::MAX; 7])?);
    summarise(
        s,
        &indices::<i32>(s, &bin, One),
        &s.upload(&x)?,
        &mut count,
        &mut debt,
        &mut top,
        &mut first,
        &mut any,
        One,
    )?;
    for b in 0..7 {
        let members: Vec<usize> = (0..5000).filter(|&i| bin[i] == b).collect();
        assert_eq!(s.download(&count)?[b] as usize, members.len());
        assert_eq!(
            s.download(&debt)?[b],
            -members.iter().map(|&i| x[i]).sum::<f64>()
        );
        assert_eq!(s.download(&top)?[b], 3.0);
        assert_eq!(s.download(&first)?[b] as usize, members[0]);
        assert_eq!(s.download(&any)?[b] as usize, members[members.len() - 1]);
    }
    Ok(())
}

#[sparse_kernel]
fn square_at<I: SparseIndex>(#[distinct] ind: &[I], y: &mut [f32]) {
    for i in 0..ind.len() {
        let j = ind[i];
        y[j] = y[j] * y[j];
    }
}

/// One colour of Gauss-Seidel on a line.
#[sparse_kernel]
fn relax(colour: usize, #[independent] u: &mut [f32]) {
    for i in 1..u.len() - 1 {
        if i % 2 == colour {
            u[i] = (u[i - 1] + u[i + 1]) / 2.0;
        }
    }
}

#[test]
fn promises_allow_updates_in_place() -> Outcome {
    let s = &stream();
    let mut wanted = numbers::<f32>(3000, 1);
    let (mut u, at) = (s.upload(&wanted)?, &shuffled(3000)[..1500]);
    square_at(s, &indices::<i64>(s, at, Zero), &mut u, Zero)?;
    at.iter().for_each(|&j| wanted[j] *= wanted[j]);
    for colour in [0, 1] {
        relax(s, colour, &mut u)?;
        for i in (1..2999).filter(|i| i % 2 == colour) {
            wanted[i] = (wanted[i - 1] + wanted[i + 1]) / 2.0;
        }
    }
    assert_holds(s, &u, &wanted, "u");
    Ok(())
}

#[test]
fn a_slice_is_all_that_a_kernel_sees() -> Outcome {
    let s = &stream();
    let mut u = s.upload(&[2.0f32, 3.0, 4.0, 5.0])?;
    let ind = s.upload(&[9i64, 1, 2])?;
    square_at(s, &ind.slice(1..2)?, &mut u.slice_mut(1..3)?, Zero)?;
    assert_holds(s, &u, &[2.0, 3.0, 16.0, 5.0], "within");
    assert_faults(
        s,
        square_at(s, &ind.slice(2..)?, &mut u.slice_mut(1..3)?, Zero),
        &["length 2"],
    );
    assert_holds(s, &u.slice(3..)?, &[5.0], "beyond");
    Ok(())
}

#[sparse_kernel]
fn double_both(m: usize, n: usize, ld: usize, by_row: &mut [i32], by_column: &mut [i32]) {
    for i in 0..m {
        for j in 0..n {
            by_row[i * ld + j] = by_row[i * ld + j] * 2 + i as i32;
            by_column[j * ld + i] = by_column[j * ld + i] * 2 + i as i32;
        }
    }
}

#[test]
fn any_leading_dimension_gives_the_serial_result() -> Outcome {
    let s = &stream();
    for (m, n, ld) in [(2, 3, 2), (3, 2, 2), (2, 3, 3), (3, 3, 0)] {
        let mut wanted = [[1; 9]; 2];
        let (mut by_row, mut by_column) = (s.upload(&wanted[0])?, s.upload(&wanted[1])?);
        double_both(s, m, n, ld, &mut by_row, &mut by_column)?;
        for (i, j) in (0..m * n).map(|e| (e / n, e % n)) {
            wanted[0][i * ld + j] = wanted[0][i * ld + j] * 2 + i as i32;
            wanted[1][j * ld + i] = wanted[1][j * ld + i] * 2 + i as i32;
        }
        assert_holds(s, &by_row, &wanted[0], "by row");
        assert_holds(s, &by_column, &wanted[1], "by column");
    }
    Ok(())
}

#[sparse_kernel]
fn shift_pairs(#[independent] y: &mut [i32], gap: usize) {
    for i in 0..y.len() / 2 {
        y[2 * i] += y[(2 * i + gap) % y.len()];
    }
}

#[cfg(debug_assertions)]
#[test]
fn a_debug_build_names_two_iterations_that_break_a_promise() -> Outcome {
    let s = &stream();
    if s.device().is_serial() {
        // It makes no use of promises.
        return Ok(());
    }
    let mut at: Vec<usize> = (0..900).collect();
    at[700] = 13;
    let repeated = square_at(s, &indices::<i32>(s, &at, One), &mut s.zeros(900)?, One);
    assert_faults(
        s,
        repeated,
        &["`ind` is marked `#[distinct]`", "13 and 700"],
    );

    let mut y = s.upload(&[1, 2, 3, 4])?;
    shift_pairs(s, &mut y, 1)?;
    assert_holds(s, &y, &[3, 2, 7, 4], "kept");
    assert_faults(
        s,
        shift_pairs(s, &mut y, 2),
        &["`y` is marked `#[independent]`", "0 and 1"],
    );
    Ok(())
}
