//! Nests of three loops, with sizes on both sides of each choice of the schedule.

use crate::support::*;

#[sparse_kernel]
fn spmm<T: Real, I: SparseIndex>(d: usize, ptr: &[I], col: &[I], val: &[T], x: &[T], y: &mut [T]) {
    for i in 0..ptr.len() - 1 {
        for j in 0..d {
            y[i * d + j] = T::ZERO;
        }
        for k in ptr[i]..ptr[i + 1] {
            for j in 0..d {
                y[i * d + j] += val[k] * x[col[k] * d + j];
            }
        }
    }
}

/// Rows of all kinds beside each other: short ones, ones that stand out from their wave, and ones that are deferred.
fn mixed() -> Pattern {
    let lengths = [3, 0, 17, 90, 5, 513, 1, 1025, 40, 2600, 2, 8];
    Pattern::new("mixed", 50, lengths.into_iter().cycle().take(30))
}

#[test]
fn a_sparse_product_with_any_width_and_alignment() -> Outcome {
    let s = &stream();
    let a = mixed();
    let (ptr, col) = (indices::<i32>(s, &a.ptr, One), indices(s, &a.col, One));
    let val = numbers::<f32>(a.nnz(), 1);
    for (d, skipped) in [(0, 0), (1, 0), (4, 0), (20, 0), (20, 1), (33, 0), (132, 0)] {
        let x = numbers::<f32>(skipped + a.cols * d, 2);
        let term = |k: usize, j: usize| val[k] * x[skipped + a.col[k] * d + j];
        let wanted =
            a.per_row(|row| Vec::from_iter((0..d).map(|j| row.clone().map(|k| term(k, j)).sum())));
        let (val, x) = (s.upload(&val)?, s.upload(&x)?);
        let x = x.slice(skipped..x.len())?;
        let mut y = s.upload(&vec![9.0; a.rows() * d])?;
        if d > 0 {
            let short = x.slice(0..x.len() - 1)?;
            let launch = spmm(s, d, &ptr, &col, &val, &short, &mut y, One);
            assert_faults(
                s,
                launch,
                &["out of range for `x`", &format!("index {}", short.len())],
            );
        }
        spmm(s, d, &ptr, &col, &val, &x, &mut y, One)?;
        assert_holds(
            s,
            &y,
            &wanted.concat(),
            &format!("{d} wide, from {skipped}"),
        );
    }
    Ok(())
}

#[test]
fn long_rows_round_alike_whether_or_not_the_list_has_room() -> Outcome {
    let s = &stream();
    let (rows, length, d) = (180, 1100, 128);
    let inexact = |len: usize| Vec::from_iter((0..len).map(|n| 1.0 / (1 + noise(n, 999)) as f64));
    let ptr = indices::<i32>(s, &Vec::from_iter((0..=rows).map(|row| row * length)), Zero);
    let col = indices(
        s,
        &Vec::from_iter((0..length).map(|k| k % 7)).repeat(rows),
        Zero,
    );
    let (val, x) = (inexact(length), inexact(7 * d));
    let mut y = s.zeros(rows * d)?;
    spmm(
        s,
        d,
        &ptr,
        &col,
        &s.upload(&val.repeat(rows))?,
        &s.upload(&x)?,
        &mut y,
        Zero,
    )?;
    let y = s.download(&y)?;
    let serial: f64 = (0..length).map(|k| val[k] * x[k % 7 * d]).sum();
    assert!((y[0] / serial - 1.0).abs() < 1e-12);
    assert!(y.chunks(d).all(|row| row == &y[..d]));
    Ok(())
}

#[sparse_kernel]
fn centre_by_heads<I: SparseIndex>(heads: usize, ptr: &[I], score: &mut [i64]) {
    for i in 0..ptr.len() - 1 {
        for h in 0..heads {
            let mut least = i64::MAX;
            for k in ptr[i]..ptr[i + 1] {
                least = least.min(score[k * heads + h]);
            }
            let mut sum = 0;
            for k in ptr[i]..ptr[i + 1] {
                sum += score[k * heads + h] - least;
            }
            for k in ptr[i]..ptr[i + 1] {
                score[k * heads + h] += sum;
            }
        }
    }
}

#[test]
fn panels_go_through_several_loops() -> Outcome {
    let s = &stream();
    let a = mixed();
    for heads in [3, 8] {
        let mut wanted = Vec::from_iter((0..a.nnz() * heads).map(|n| noise(n, 100) as i64));
        let mut score = s.upload(&wanted)?;
        for (row, h) in a
            .ptr
            .windows(2)
            .flat_map(|row| (0..heads).map(move |h| (row, h)))
        {
            let places = || (row[0]..row[1]).map(|k| k * heads + h);
            let least = places().map(|at| wanted[at]).min().unwrap_or(0);
            let sum: i64 = places().map(|at| wanted[at] - least).sum();
            places().for_each(|at| wanted[at] += sum);
        }
        centre_by_heads(s, heads, &indices::<i64>(s, &a.ptr, Zero), &mut score, Zero)?;
        assert_holds(s, &score, &wanted, &format!("{heads} heads"));
    }
    Ok(())
}

#[sparse_kernel]
fn best_score<I: SparseIndex>(
    d: usize,
    ptr: &[I],
    col: &[I],
    q: &[f32],
    x: &[f32],
    best: &mut [f32],
) -> f32 {
    let mut all = 0.0;
    for i in 0..best.len() {
        let mut top = f32::NEG_INFINITY;
        for k in ptr[i]..ptr[i + 1] {
            let mut dot = 0.0;
            for j in 0..d {
                dot += q[i * d + j] * x[col[k] * d + j];
            }
            top = top.max(dot);
            all += dot;
        }
        best[i] = top;
    }
    all
}

#[test]
fn entries_with_dense_loops_reduce_into_their_row_and_the_kernel() -> Outcome {
    let s = &stream();
    let a = mixed();
    let (ptr, col) = (indices::<i32>(s, &a.ptr, Zero), indices(s, &a.col, Zero));
    let rows = a.row_of_each_entry();
    for d in [0, 3, 16, 70, 260] {
        let (q, x) = (
            numbers::<f32>(a.rows() * d, 1),
            numbers::<f32>(a.cols * d, 2),
        );
        let dot = |k: usize| {
            (0..d)
                .map(|j| q[rows[k] * d + j] * x[a.col[k] * d + j])
                .sum::<f32>()
        };
        let dots = Vec::from_iter((0..a.nnz()).map(dot));
        let (q, x) = (s.upload(&q)?, s.upload(&x)?);
        let mut best = s.zeros(a.rows())?;
        let all = best_score(s, d, &ptr, &col, &q, &x, &mut best, Zero)?;
        assert_eq!(all, dots.iter().sum::<f32>());
        let wanted = a.per_row(|row| row.map(|k| dots[k]).fold(f32::NEG_INFINITY, f32::max));
        assert_holds(s, &best, &wanted, &format!("{d} wide"));

        let mut val = s.upload(&vec![1.0; a.nnz()])?;
        sparse_kernels::sddmm(s, d, 2.0, &q, &x, &ptr, &col, 3.0, &mut val, Zero)?;
        let wanted = Vec::from_iter(dots.iter().map(|dot| 2.0 * dot + 3.0));
        assert_holds(s, &val, &wanted, &format!("sddmm, {d} wide"));
    }
    Ok(())
}

#[sparse_kernel]
fn count_keys<I: SparseIndex>(key: &[I], count: &mut [I], weight: &mut [f64]) {
    for k in 0..key.len() {
        count[key[k]] += 1;
        weight[key[k]] += (k % 5) as f64;
    }
}

#[sparse_kernel]
fn count_keys_by_rows<I: SparseIndex>(ptr: &[I], key: &[I], count: &mut [I], weight: &mut [f64]) {
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            count[key[k]] += 1;
            weight[key[k]] += (k % 5) as f64;
        }
    }
}

#[test]
fn updates_that_are_combined_all_arrive() -> Outcome {
    let s = &stream();
    let n = 70_001;
    let ptr = indices::<i32>(s, &Vec::from_iter((0..n).step_by(6).chain([n])), One);
    type KeyAt = fn(usize) -> usize;
    let kinds: [(&str, usize, KeyAt); 5] = [
        ("few", 3, |k| noise(k, 3)),
        ("sorted", 20_000, |k| k / 7),
        ("one", 20_000, |_| 5),
        ("hot", 20_000, |k| {
            if noise(k, 3) == 0 {
                9
            } else {
                noise(k + 1, 20_000)
            }
        }),
        ("hot by turns", 20_000, |k| {
            if k % 2 == 0 {
                k / 3000
            } else {
                noise(k, 20_000)
            }
        }),
    ];
    for (kind, bins, key_at) in kinds {
        let key = Vec::from_iter((0..n).map(key_at));
        let (mut counts, mut weights) = (vec![0; bins], vec![0.0; bins]);
        for (k, &key) in key.iter().enumerate() {
            counts[key] += 2;
            weights[key] += 2.0 * (k % 5) as f64;
        }
        let key = indices(s, &key, One);
        let (mut count, mut weight) = (indices(s, &vec![0; bins], One), s.zeros(bins)?);
        count_keys(s, &key, &mut count, &mut weight, One)?;
        count_keys_by_rows(s, &ptr, &key, &mut count, &mut weight, One)?;
        assert_holds(s, &count, &stored(&counts, One), kind);
        assert_holds(s, &weight, &weights, kind);

        let mut nearly_full = s.upload(&vec![i32::MAX - 3; bins])?;
        let launch = count_keys(s, &key, &mut nearly_full, &mut weight, One);
        assert_faults(s, launch, &["`count`"]);
    }
    Ok(())
}
