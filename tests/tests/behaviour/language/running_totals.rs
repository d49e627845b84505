//! Integers that a loop both adds to and reads.

use crate::support::*;

#[sparse_kernel]
fn starts<I: SparseIndex>(lengths: &[u32], row_ptr: &mut [I]) {
    let mut n = 0;
    row_ptr[0] = 0;
    for row in 0..lengths.len() {
        n += lengths[row] as usize;
        row_ptr[row + 1] = n;
    }
}

#[test]
fn lengths_become_offsets() -> Outcome {
    let s = &stream();
    for a in Pattern::all() {
        let mut row_ptr = s.zeros::<i32>(a.rows() + 1)?;
        starts(
            s,
            &s.upload(&a.per_row(|row| row.len() as u32))?,
            &mut row_ptr,
            One,
        )?;
        assert_holds(s, &row_ptr, &stored(&a.ptr, One), a.name);
    }
    let too_many = starts(
        s,
        &s.upload(&[1 << 30, (1 << 30) - 1])?,
        &mut s.zeros::<i32>(3)?,
        One,
    );
    assert_faults(s, too_many, &["`row_ptr`"]);
    Ok(())
}

#[sparse_kernel]
fn partition(x: &[f32], positive: &mut [f32], negative_at: &mut [u64]) -> (usize, usize) {
    let (mut up, mut down) = (0, 0);
    for i in 0..x.len() {
        if x[i] > 0.0 {
            positive[up] = x[i];
            up += 1;
        } else if x[i] < 0.0 {
            negative_at[down] = i as u64;
            down += 1;
        }
    }
    (up, down)
}

#[test]
fn two_compactions_in_one_loop_keep_the_order() -> Outcome {
    let s = &stream();
    for n in [0, 1, 1025, 9001] {
        let x = numbers::<f32>(n, 1);
        let positive: Vec<f32> = x.iter().copied().filter(|&x| x > 0.0).collect();
        let negative_at: Vec<u64> = (0..n as u64).filter(|&i| x[i as usize] < 0.0).collect();
        let (mut up, mut down) = (s.zeros(positive.len())?, s.zeros(negative_at.len())?);
        assert_eq!(
            partition(s, &s.upload(&x)?, &mut up, &mut down)?,
            (up.len(), down.len())
        );
        assert_holds(s, &up, &positive, "positive");
        assert_holds(s, &down, &negative_at, "negative");
    }
    assert_says(
        partition(s, &s.upload(&[1.0; 3])?, &mut s.zeros(2)?, &mut s.zeros(0)?),
        &["`positive`", "length 2"],
    );
    Ok(())
}

#[sparse_kernel]
fn prune<T: Real, I: SparseIndex>(
    row_ptr: &[I],
    col: &[I],
    val: &[T],
    floor: T,
    new_ptr: &mut [I],
    new_col: &mut [I],
) -> usize {
    let mut n = 0;
    new_ptr[0] = 0;
    for row in 0..row_ptr.len() - 1 {
        for k in row_ptr[row]..row_ptr[row + 1] {
            if val[k].abs() >= floor {
                new_col[n] = col[k];
                n += 1;
            }
        }
        new_ptr[row + 1] = n;
    }
    n
}

#[test]
fn pruning_a_matrix_counts_across_its_rows() -> Outcome {
    let s = &stream();
    for a in Pattern::all() {
        let val = numbers::<f64>(a.nnz(), 1);
        let kept = a.per_row(|row| {
            row.filter(|&k| val[k].abs() >= 2.0)
                .map(|k| a.col[k])
                .collect::<Vec<_>>()
        });
        let wanted = Pattern::new("pruned", 1, kept.iter().map(Vec::len));
        let m = a.matrix::<f64, i64>(s, &val, One);
        with_both_offsets!(s, m, |row_ptr| {
            let (mut ptr, mut col) = (s.zeros(a.rows() + 1)?, s.zeros(a.nnz())?);
            let n = prune(
                s,
                row_ptr,
                m.col_ind(),
                m.values(),
                2.0,
                &mut ptr,
                &mut col,
                One,
            )?;
            assert_holds(s, &ptr, &stored(&wanted.ptr, One), a.name);
            assert_holds(s, &col.slice(..n)?, &stored(&kept.concat(), One), a.name);
        });
    }
    Ok(())
}
