use crate::support::*;

type Value = Complex64;
type Entries = Vec<(usize, usize, Value)>;
type Coo = CooMatrix<Value, i32>;
type Csr = CsrMatrix<Value, i32>;

fn entries_of(s: &Stream, a: &Coo) -> Entries {
    let (rows, cols, values) = a.download(s).unwrap();
    let position = |stored: i32| stored.to_position(a.base()).unwrap();
    (0..a.nnz())
        .map(|k| (position(rows[k]), position(cols[k]), values[k]))
        .collect()
}

#[track_caller]
fn assert_coo(s: &Stream, a: &Coo, wanted: &Entries) {
    assert!(entries_of(s, a) == *wanted);
}

#[track_caller]
fn assert_csr(s: &Stream, a: &Csr, wanted: &Entries) {
    assert_eq!(a.row_ptr().len(), a.rows() + 1);
    assert_coo(s, &a.to_coo(s).unwrap(), wanted);
}

fn sorted<K: Ord>(entries: &Entries, key: fn(&(usize, usize, Value)) -> K) -> Entries {
    let mut entries = entries.clone();
    entries.sort_by_key(key);
    entries
}

fn transposed(entries: &Entries, of: fn(Value) -> Value) -> Entries {
    sorted(
        &entries.iter().map(|&(r, c, v)| (c, r, of(v))).collect(),
        |e| e.0,
    )
}

/// Unsorted entries, many at the same position, each with its own value.
fn random(s: &Stream, (rows, cols): (usize, usize), nnz: usize) -> (Coo, Entries) {
    let row: Vec<usize> = (0..nnz).map(|k| noise(2 * k, rows)).collect();
    let col: Vec<usize> = (0..nnz).map(|k| noise(2 * k + 1, cols)).collect();
    let val: Vec<Value> = (0..nnz).map(|k| Value::new(k as f64, 1.0)).collect();
    let a = Coo::from_host(
        s,
        (rows, cols),
        &stored(&row, One),
        &stored(&col, One),
        &val,
        One,
    )
    .unwrap();
    (a, (0..nnz).map(|k| (row[k], col[k], val[k])).collect())
}

const CASES: [((usize, usize), usize); 5] = [
    ((0, 0), 0),
    ((3, 0), 0),
    ((1, 1), 300),
    ((900, 7), 40),
    ((70, 300), 5000),
];

#[test]
fn sorts_and_conversions_are_stable() -> Outcome {
    let s = &stream();
    for (shape, nnz) in CASES {
        let (coo, entries) = random(s, shape, nnz);
        let (by_row, by_both) = (sorted(&entries, |e| e.0), sorted(&entries, |e| (e.0, e.1)));
        let csr = coo.to_csr(s)?;
        assert_eq!((csr.shape(), csr.nnz(), csr.base()), (shape, nnz, One));
        assert_coo(s, &coo, &entries);
        assert_csr(s, &csr, &by_row);
        assert_coo(s, &coo.sort_by_row(s)?, &by_row);
        assert_coo(s, &coo.sort_within_rows(s)?, &by_both);
        assert_csr(s, &csr.sort_within_rows(s)?, &by_both);

        let runs = by_both.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        let summed = runs
            .map(|run| (run[0].0, run[0].1, run.iter().map(|e| e.2).sum()))
            .collect();
        assert_coo(s, &coo.sum_duplicates(s)?, &summed);
        assert_csr(s, &csr.sum_duplicates(s)?, &summed);
    }
    Ok(())
}

#[test]
fn transposes_keep_ties_in_order_with_or_without_a_plan() -> Outcome {
    let s = &stream();
    macro_rules! check {
        ($a:expr, $entries:expr, $assert:ident) => {
            let (plain, conjugated) = (
                transposed(&$entries, |v| v),
                transposed(&$entries, Element::conj),
            );
            let mut out = $a.transpose(s)?;
            assert_eq!(out.shape(), ($a.cols(), $a.rows()));
            $assert(s, &out, &plain);
            $a.adjoint_into(s, &mut out)?;
            $assert(s, &out, &conjugated);
            $assert(s, &$a.adjoint(s)?, &conjugated);

            let (mut out, plan) = $a.transpose_plan(s)?;
            $assert(s, &out, &plain);
            plan.adjoint(s, $a.values(), &mut out.values_mut())?;
            $assert(s, &out, &conjugated);
        };
    }
    for (shape, nnz) in CASES {
        let (coo, entries) = random(s, shape, nnz);
        let csr = coo.to_csr(s)?;
        check!(coo, entries, assert_coo);
        check!(csr, sorted(&entries, |e| e.0), assert_csr);
    }
    Ok(())
}

#[test]
fn permute_renumbers_and_refuses_what_is_no_permutation() -> Outcome {
    let s = &stream();
    let (coo, entries) = random(s, (60, 60), 500);
    let perm = shuffled(60);
    let moved: Entries = entries
        .iter()
        .map(|&(r, c, v)| (perm[r], perm[c], v))
        .collect();
    let perm = indices(s, &perm, One);
    assert_coo(s, &coo.permute(s, &perm)?, &moved);
    assert_csr(
        s,
        &coo.to_csr(s)?.permute(s, &perm)?,
        &sorted(&moved, |e| e.0),
    );

    let (small, _) = random(s, (3, 3), 1);
    let permute = |perm: &[i32]| small.permute(s, &s.upload(perm)?);
    assert_says(permute(&[1, 2]), &["not a permutation", "length 2"]);
    assert_says(
        permute(&[0, 1, 2]),
        &["not a permutation", "`perm[0]` is 0"],
    );
    assert_says(
        permute(&[1, 4, 2]),
        &["not a permutation", "`perm[1]` is 4"],
    );
    assert_says(
        permute(&[1, 3, 3]),
        &["not a permutation", "3 occurs more than once"],
    );
    assert_says(
        random(s, (60, 4), 1).0.permute(s, &perm),
        &["60 x 4", "square"],
    );
    Ok(())
}

#[test]
fn a_transpose_and_its_product_replay_on_new_values() -> Outcome {
    let s = &stream();
    let mut a = CsrMatrix::from_host(s, (2, 3), &[0, 2, 3], &[2, 0, 2], &[0.0f32; 3], Zero)?;
    let (x, mut y) = (s.upload(&[1.0, 10.0])?, s.zeros(3)?);
    let graph = s.capture(|s| {
        a.transpose(s)?
            .multiply(s, Operation::None, 1.0, &x, 0.0, &mut y)
    })?;
    s.write(&mut a.values_mut(), &[1.0, 2.0, 3.0])?;
    graph.launch(s)?;
    assert_holds(s, &y, &[2.0, 0.0, 31.0], "replay");
    Ok(())
}

#[test]
fn construction_names_what_is_wrong() {
    let s = &stream();
    let coo =
        |shape, row: &[i32], col: &[i32]| CooMatrix::from_host(s, shape, row, col, &[1u8, 2], One);
    assert_says(
        coo((2, 3), &[1], &[1, 1]),
        &["`row_ind` has length 1, but needs 2"],
    );
    assert_says(
        coo((2, 3), &[1, 3], &[1, 1]),
        &["`row_ind[1]` is 3", "1..3"],
    );
    assert_says(
        coo((2, 3), &[1, 2], &[0, 1]),
        &["`col_ind[0]` is 0", "1..4"],
    );
    assert_says(
        coo((2, 3), &[1, 2], &[1, i32::MIN]),
        &["`col_ind[1]` is -2147483648"],
    );
    let error = assert_says(coo((2, 1 << 31), &[1, 2], &[1, 1]), &["does not fit `i32`"]);
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    assert!(coo((2, (1 << 31) - 1), &[1, 2], &[1, i32::MAX]).is_ok());

    let csr = |ptr: &[i32], col: &[i32]| CsrMatrix::from_host(s, (3, 2), ptr, col, &[1u8, 2], Zero);
    assert_says(
        csr(&[0, 2], &[0, 0]),
        &["`row_ptr` has length 2, but needs 4"],
    );
    assert_says(
        csr(&[1, 1, 2, 2], &[0, 0]),
        &["`row_ptr[0]` is 1, but must be 0"],
    );
    assert_says(
        csr(&[0, 1, 2, 3], &[0, 0]),
        &["`row_ptr[3]` is 3, but must be 2"],
    );
    assert_says(csr(&[0, 2, 1, 2], &[0, 0]), &["fall"]);
    assert_says(csr(&[0, 1, 2, 2], &[0, 2]), &["`col_ind[1]` is 2", "0..2"]);
}

#[test]
fn methods_check_the_shapes_they_are_given() -> Outcome {
    let s = &stream();
    let (coo, _) = random(s, (2, 3), 4);
    let (csr, one) = (coo.to_csr(s)?, Value::ONE);
    let (two, mut three) = (s.zeros(2)?, s.zeros(3)?);
    assert_says(
        coo.multiply(s, Operation::None, one, &two, one, &mut three),
        &["`x` has length 2, but needs 3"],
    );
    assert_says(
        csr.multiply(s, Operation::Transpose, one, &two, one, &mut s.zeros(4)?),
        &["`y` has length 4"],
    );
    assert_says(
        csr.multiply_dense(s, 1, one, &two, one, &mut three),
        &["`b` has length 2"],
    );
    assert_says(
        coo.transpose_into(s, &mut coo.sort_by_row(s)?),
        &["`out` is 2 x 3", "must be 3 x 2"],
    );
    assert_says(
        csr.transpose_plan(s)?.1.transpose(s, &two, &mut three),
        &["`values` has length 2"],
    );
    Ok(())
}
