//! Rows that tiles cut, under plain offsets: with few tiles, which one grid finds, runs and ends, and with many.

use crate::support::*;

/// The host counts the tiles by the length of `x`. With this many, no device runs them all at once.
const MANY_ENTRIES: usize = 1_200_000;

/// Composes two maps `t -> factor * t + term`, which does not commute.
#[sparse_fn(associative)]
fn then(earlier: (u64, u64), later: (u64, u64)) -> (u64, u64) {
    let term = later.0.wrapping_mul(earlier.1).wrapping_add(later.1);
    (earlier.0.wrapping_mul(later.0), term)
}

#[sparse_kernel]
fn hash_rows<I: SparseIndex>(ptr: &[I], x: &[u64], visits: &mut [u32], hash: &mut [u64]) {
    for row in 0..hash.len() {
        visits[row] += 1;
        let own = &x[ptr[row]..ptr[row + 1]];
        if row % 5 == 4 {
            continue;
        }
        let mut map = (1, row as u64);
        for &term in own {
            map = then(map, (3, term));
        }
        hash[row] = map.1;
    }
}

#[sparse_kernel]
fn sum_rows<I: SparseIndex>(ptr: &[I], col: &[I], x: &[u64], sums: &mut [u64]) {
    for row in 0..sums.len() {
        let mut sum = sums[row];
        for k in ptr[row]..ptr[row + 1] {
            sum += x[col[k]];
        }
        sums[row] = sum;
    }
}

/// Long rows side by side, at both ends, and about as long as a tile.
fn pattern() -> Pattern {
    let around_a_tile = 250..270;
    let lengths = [700, 0, 3000, 600, 900, 1].into_iter().chain(around_a_tile);
    Pattern::new("cut", 50, lengths.chain([2; 100]).chain([9000]))
}

#[test]
fn a_cut_row_runs_its_own_statements_once_and_its_entries_in_order() -> Outcome {
    let (s, a) = (&stream(), pattern());
    for len in [a.nnz(), MANY_ENTRIES] {
        let x = Vec::from_iter((0..len).map(|k| noise(k, 1000) as u64));
        let step = |hash: u64, k: usize| hash.wrapping_mul(3).wrapping_add(x[k]);
        let wanted = Vec::from_iter((0..a.rows()).map(|row| match row % 5 {
            4 => 0,
            _ => (a.ptr[row]..a.ptr[row + 1]).fold(row as u64, step),
        }));
        let (ptr, x) = (indices::<i64>(s, &a.ptr, One), s.upload(&x)?);
        let (mut visits, mut hash) = (s.zeros(a.rows())?, s.zeros(a.rows())?);
        hash_rows(s, &ptr, &x, &mut visits, &mut hash, One)?;
        let how = s.explain(|s| hash_rows(s, &ptr, &x, &mut visits, &mut hash, One))?;
        let is_one_grid = len == a.nnz() && how.contains("Grids");
        assert_eq!(how.contains("few tiles"), is_one_grid, "{how}");
        assert_holds(s, &hash, &wanted, "hashes");
        assert_holds(s, &visits, &vec![2; a.rows()], "visits");
    }
    Ok(())
}

#[test]
fn a_fault_in_one_piece_leaves_nothing_behind() -> Outcome {
    let (s, a) = (&stream(), pattern());
    let x = Vec::from_iter((0..a.cols as u64).map(|j| j * j));
    let wanted = a.per_row(|row| 2 * row.map(|k| x[a.col[k]]).sum::<u64>());
    let x = s.upload(&x)?;
    for len in [a.nnz(), MANY_ENTRIES] {
        let mut col = a.col.clone();
        col.resize(len, 0);
        let (mut bad_ptr, mut bad_col) = (a.ptr.clone(), col.clone());
        bad_ptr[3] = 10;
        bad_col[a.nnz() - 4000] = a.cols;
        let [ptr, col, bad_ptr, bad_col] =
            [&a.ptr, &col, &bad_ptr, &bad_col].map(|all| indices::<i32>(s, all, Zero));

        for (broken_ptr, broken_col, cause) in [(&bad_ptr, &col, "fall"), (&ptr, &bad_col, "`x`")] {
            let mut spoiled = s.zeros(a.rows())?;
            let launch = sum_rows(s, broken_ptr, broken_col, &x, &mut spoiled, Zero);
            assert_faults(s, launch, &[cause]);

            let mut sums = s.zeros(a.rows())?;
            sum_rows(s, &ptr, &col, &x, &mut sums, Zero)?;
            let how = s.explain(|s| sum_rows(s, &ptr, &col, &x, &mut sums, Zero))?;
            assert_holds(s, &sums, &wanted, cause);
            let is_one_grid = len == a.nnz() && how.contains("Grids");
            assert_eq!(how.contains("few tiles"), is_one_grid, "{how}");
        }
    }
    Ok(())
}
