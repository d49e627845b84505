//! Scatters and counting sorts that go through the sort.

use crate::support::*;

/// The least that are grouped by window, and a few more.
const STORES: usize = (1 << 20) + 77;
const WINDOW: usize = 1 << 14;

#[sparse_kernel]
fn scatter<T: Element, I: SparseIndex>(at: &[I], x: &[T], y: &mut [T]) {
    for k in 0..at.len() {
        y[at[k]] = x[k];
    }
}

/// Most fall in one window, some in the few after it, and the rest thinly over many, of which the last is not whole.
fn places(len: usize) -> Vec<usize> {
    let place = |k| match k % 64 {
        0 => noise(k, len),
        1..8 => WINDOW + noise(k, 5 * WINDOW),
        _ => noise(k, WINDOW),
    };
    (0..STORES).map(place).collect()
}

#[test]
fn the_last_store_stays_in_full_and_in_sparse_windows() -> Outcome {
    let stream = stream();
    let len = 1100 * WINDOW + 5;
    let (at, x) = (
        places(len),
        Vec::from_iter((0..STORES).map(|k| 1 + (k % 251) as u8)),
    );
    let mut wanted = vec![0; len];
    at.iter().zip(&x).for_each(|(&at, &x)| wanted[at] = x);
    let mut y = stream.zeros(len)?;
    scatter(
        &stream,
        &indices::<i64>(&stream, &at, One),
        &stream.upload(&x)?,
        &mut y,
        One,
    )?;
    assert!(stream.download(&y)? == wanted);
    Ok(())
}

#[test]
fn a_bad_index_faults_as_in_a_small_scatter() -> Outcome {
    let stream = stream();
    let len = 6 * WINDOW + 5;
    let mut at = places(len);
    at[900] = len;
    let (x, mut y) = (stream.zeros::<u8>(STORES)?, stream.zeros(len)?);
    let launch = scatter(&stream, &indices::<i64>(&stream, &at, One), &x, &mut y, One);
    assert_faults(&stream, launch, &["`y`", &len.to_string()]);
    Ok(())
}

#[sparse_kernel]
fn last_visit<I: SparseIndex>(at: &[u32], visit: &mut [I]) {
    for k in 0..at.len() {
        visit[at[k] as usize] = k;
    }
}

#[test]
fn keys_that_never_fall_need_no_sort_and_a_single_fall_does() -> Outcome {
    let stream = stream();
    let mut at = Vec::from_iter((0..STORES).map(|k| (k / 3 / 5 * 2) as u32));
    let len = at[STORES - 1] as usize + 2;
    for last in [at[STORES - 1], at[40]] {
        at[STORES - 1] = last;
        let mut wanted = vec![7; len];
        (1..).zip(&at).for_each(|(k, &at)| wanted[at as usize] = k);
        let mut visit = stream.upload(&vec![7; len])?;
        last_visit::<i32>(&stream, &stream.upload(&at)?, &mut visit, One)?;
        assert!(stream.download(&visit)? == wanted);
    }
    Ok(())
}

#[sparse_kernel]
fn last_odd_visit<I: SparseIndex>(is_wanted: &bool, at: &[u32], visit: &mut [I]) {
    if *is_wanted {
        for k in 0..at.len() {
            if k % 2 == 1 {
                visit[at[k] as usize] = k;
            }
        }
    }
}

#[test]
fn recorded_stores_are_made_only_under_their_guards() -> Outcome {
    let stream = stream();
    let len = 6 * WINDOW;
    let at = Vec::from_iter(places(len).into_iter().map(|at| at as u32));
    let mut wanted = vec![0; len];
    (1..STORES)
        .step_by(2)
        .for_each(|k| wanted[at[k] as usize] = k);
    let at = stream.upload(&at)?;
    // The second launch finds the temporary arrays as the first left them.
    for (is_wanted, wanted) in [(true, wanted), (false, vec![0; len])] {
        let mut visit = indices::<i32>(&stream, &vec![0; len], One);
        last_odd_visit(&stream, &stream.scalar(is_wanted)?, &at, &mut visit, One)?;
        assert_holds(&stream, &visit, &stored(&wanted, One), "visits");
    }
    Ok(())
}

#[sparse_kernel]
fn fill_columns<I: SparseIndex>(ptr: &[I], col: &[I], next: &mut [I], row: &mut [I]) {
    for i in 0..ptr.len() - 1 {
        for k in ptr[i]..ptr[i + 1] {
            row[next[col[k]]] = i;
            next[col[k]] += 1;
        }
    }
}

#[test]
fn a_counting_sort_faults_where_its_loop_does() -> Outcome {
    let stream = stream();
    let launch = |ptr: &[usize], col: &[usize], rows: usize| {
        let [ptr, col, mut next, mut row] =
            [ptr, col, &[0, 2], &vec![0; rows]].map(|own| indices::<i32>(&stream, own, Zero));
        fill_columns(&stream, &ptr, &col, &mut next, &mut row, Zero)
    };
    assert_faults(
        &stream,
        launch(&[0, 2, 4], &[0, 1, 2, 1], 4),
        &["`next`", "2"],
    );
    assert_faults(
        &stream,
        launch(&[0, 3, 2, 4], &[0, 1, 0, 1], 9),
        &["`ptr`", "fall"],
    );
    assert_faults(
        &stream,
        launch(&[0, 2, 5], &[0, 1, 0, 1], 9),
        &["`col`", "4"],
    );
    assert_faults(
        &stream,
        launch(&[0, 2, 4], &[0, 1, 0, 1], 3),
        &["`row`", "3"],
    );
    assert!(
        fill_columns::KERNEL
            .explain()
            .contains("in the order of the keys")
    );
    Ok(())
}
