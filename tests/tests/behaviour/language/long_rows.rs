//! Rows with several loops that are too long for one block.

use crate::support::*;

#[sparse_kernel]
fn centre<I: SparseIndex>(ptr: &[I], col: &[I], x: &[i64], out: &mut [i64], sums: &mut [i64]) {
    for row in 0..sums.len() {
        let mut least = i64::MAX;
        for k in ptr[row]..ptr[row + 1] {
            least = least.min(x[col[k]]);
        }
        let mut sum = 0;
        for k in ptr[row]..ptr[row + 1] {
            out[k] = x[col[k]] - least;
            sum += x[col[k]] - least;
        }
        sums[row] = sum;
    }
}

#[test]
fn each_shape_gives_the_serial_result_also_after_a_fault() -> Outcome {
    let s = &stream();
    let many_long = Pattern::new("many long", 60, (0..40).map(|row| 2049 + 300 * (row % 9)));
    for a in Pattern::all().into_iter().chain([many_long]) {
        let x = Vec::from_iter((0..a.cols).map(|j| noise(j, 100) as i64));
        let least = a.per_row(|row| row.map(|k| x[a.col[k]]).min().unwrap_or(0));
        let rows = a.row_of_each_entry();
        let wanted = Vec::from_iter((0..a.nnz()).map(|k| x[a.col[k]] - least[rows[k]]));
        let (ptr, x) = (indices::<i32>(s, &a.ptr, One), s.upload(&x)?);
        let (mut out, mut sums) = (s.zeros(a.nnz())?, s.zeros(a.rows())?);

        if a.nnz() > 0 {
            let mut bad = a.col.clone();
            bad[a.nnz() / 2] = a.cols;
            let launch = centre(
                s,
                &ptr,
                &indices(s, &bad, One),
                &x,
                &mut out,
                &mut sums,
                One,
            );
            assert_faults(s, launch, &["out of range for `x`"]);
        }
        centre(
            s,
            &ptr,
            &indices(s, &a.col, One),
            &x,
            &mut out,
            &mut sums,
            One,
        )?;
        assert_holds(s, &out, &wanted, a.name);
        assert_holds(s, &sums, &a.per_row(|row| wanted[row].iter().sum()), a.name);
    }
    Ok(())
}

#[sparse_kernel]
fn sums_of_lines(n: usize, x: &mut [f32], sums: &mut [f32]) {
    for line in 0..sums.len() {
        let mut sum = 0.0;
        for j in 0..n {
            sum += x[line * n + j];
        }
        sums[line] = sum;
        for j in 1..n {
            x[line * n + j] += x[line * n + j - 1];
        }
    }
}

#[test]
fn a_dense_row_that_is_not_long_keeps_the_serial_rounding() -> Outcome {
    let (s, lines, n) = (&stream(), 70, 257);
    let mut wanted = Vec::from_iter((0..lines * n).map(|k| noise(k, 1000) as f32 / 7.0));
    let (mut x, mut sums) = (s.upload(&wanted)?, s.zeros(lines)?);
    sums_of_lines(s, n, &mut x, &mut sums)?;
    for k in (0..lines * n).filter(|k| k % n != 0) {
        wanted[k] += wanted[k - 1];
    }
    assert_holds(s, &x, &wanted, "running sums");
    let ends = Vec::from_iter(wanted.chunks(n).map(|line| line[n - 1]));
    assert_holds(s, &sums, &ends, "sums");
    Ok(())
}
