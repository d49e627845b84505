use crate::support::*;
use sparse_kernels::{coo_permute, coo_to_csr, csr_to_coo};
use std::iter::repeat_n;

/// `coo_to_csr` has other loops from here on.
const MANY_ROWS: usize = 1 << 17;

#[test]
fn offsets_and_row_indices_convert_both_ways() -> Outcome {
    fn check<I: SparseIndex>(base: IndexBase) -> Outcome {
        let s = &stream();
        let sizes = [255, 256, 257, 512]
            .map(|rows| Pattern::new("whole spans", 9, (0..rows).map(|row| noise(row, 9))));
        for a in Pattern::all().into_iter().chain(sizes) {
            let matrix = a.matrix::<u8, I>(s, &vec![0; a.nnz()], base);
            let rows = stored::<I>(&a.row_of_each_entry(), base);
            with_both_offsets!(s, matrix, |row_ptr| {
                let mut row_ind = s.zeros::<I>(a.nnz())?;
                csr_to_coo(s, row_ptr, &mut row_ind, base)?;
                assert_holds(s, &row_ind, &rows, a.name);
            });
            let mut row_ptr = indices::<I>(s, &vec![77; a.rows() + 1], base);
            coo_to_csr(s, &s.upload(&rows)?, &mut row_ptr, base)?;
            assert_holds(s, &row_ptr, &stored(&a.ptr, base), a.name);
        }
        Ok(())
    }
    check::<i32>(Zero)?;
    check::<i64>(One)
}

#[test]
fn coo_to_csr_fills_one_run_of_empty_rows_anywhere() -> Outcome {
    let s = &stream();
    for empty in [
        0..0,
        0..1,
        0..200,
        63..64,
        63..65,
        64..65,
        70..260,
        299..300,
        100..300,
    ] {
        for (before, after) in [(0, 0), (MANY_ROWS, 0), (0, MANY_ROWS)] {
            let lengths = (0..300).map(|row| if empty.contains(&row) { 0 } else { 2 });
            let lengths = repeat_n(1, before).chain(lengths).chain(repeat_n(1, after));
            let a = Pattern::new("one run", 1, lengths);
            let row_ind = indices::<i32>(s, &a.row_of_each_entry(), One);
            let mut row_ptr = s.upload(&vec![77; a.rows() + 1])?;
            coo_to_csr(s, &row_ind, &mut row_ptr, One)?;
            assert_holds(s, &row_ptr, &stored(&a.ptr, One), &format!("{empty:?}"));
        }
    }
    Ok(())
}

#[test]
fn coo_to_csr_finds_one_entry_out_of_order_anywhere() -> Outcome {
    let s = &stream();
    for at in [0, 1, 3, 4, 7, 8, 255, 256, 1023, 1024, 1197, 1198] {
        let mut rows: Vec<i32> = (0..1200).map(|k| k / 2).collect();
        rows[at] = rows[at + 1] + 1;
        for offsets in [602, MANY_ROWS + 1] {
            let launch = coo_to_csr(s, &s.upload(&rows)?, &mut s.zeros(offsets)?, Zero);
            assert_faults(s, launch, &["`coo_to_csr`", "previous_row <= next_row"]);
        }
    }
    Ok(())
}

#[test]
fn coo_permute_renumbers_rows_and_columns() -> Outcome {
    let s = &stream();
    let perm = shuffled(500);
    let [rows, cols] = [0, 1].map(|seed| {
        (0..3000)
            .map(|k| noise(2 * k + seed, 500))
            .collect::<Vec<_>>()
    });
    let [on_perm, in_row, in_col] = [&perm, &rows, &cols].map(|ind| indices::<i32>(s, ind, One));
    let (mut out_row, mut out_col) = (s.zeros(3000)?, s.zeros(3000)?);
    coo_permute(
        s,
        &on_perm,
        &in_row,
        &in_col,
        &mut out_row,
        &mut out_col,
        One,
    )?;
    for (out, ind) in [(out_row, rows), (out_col, cols)] {
        let wanted: Vec<usize> = ind.iter().map(|&i| perm[i]).collect();
        assert_holds(s, &out, &stored(&wanted, One), "coo_permute");
    }
    Ok(())
}

#[test]
fn conversions_refuse_what_does_not_fit() -> Outcome {
    let s = &stream();
    let mut out = s.zeros::<i32>(4)?;
    assert_faults(
        s,
        csr_to_coo(s, &s.upload(&[0, 4, 0, 4])?, &mut out, Zero),
        &["`row_ptr`"],
    );
    assert_faults(
        s,
        csr_to_coo(s, &s.upload(&[0, 5])?, &mut out, Zero),
        &["`row_ind`"],
    );
    assert_faults(
        s,
        csr_to_coo(s, &s.zeros(0)?, &mut out, Zero),
        &["`csr_to_coo`"],
    );
    assert_faults(
        s,
        coo_to_csr(s, &s.upload(&[0, 3])?, &mut out, Zero),
        &["`coo_to_csr`"],
    );
    assert_faults(
        s,
        coo_to_csr(s, &s.upload(&[-1, 2])?, &mut out, Zero),
        &["`row_ind`"],
    );
    assert_faults(
        s,
        coo_to_csr(s, &out, &mut s.zeros(0)?, Zero),
        &["`coo_to_csr`"],
    );
    Ok(())
}
