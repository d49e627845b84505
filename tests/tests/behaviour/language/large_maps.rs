//! Maps that all threads make together: rows on both sides of a tile's length, and more events than one batch holds.

use crate::support::*;
use std::collections::{BTreeMap, BTreeSet};

#[sparse_kernel]
fn sums<T: Scalar, I: SparseIndex>(
    ptr: &[I],
    key: &[i64],
    x: &[T],
    keys: &mut [i64],
    out: &mut [T],
) -> usize {
    let mut n = 0;
    for i in 0..ptr.len() - 1 {
        let mut row = BTreeMap::new();
        for k in ptr[i]..ptr[i + 1] {
            *row.entry(key[k]).or_insert(T::ZERO) -= x[k];
        }
        for (key, sum) in row {
            keys[n] = key;
            out[n] = sum;
            n += 1;
        }
    }
    n
}

fn lengths() -> impl Iterator<Item = usize> {
    let short = (0..600).map(|row| row % 5 * (row % 3));
    short.chain([1023, 1024, 1025, 0, 2047, 2048, 2049, 1, 5000, 0])
}

fn check_sums<T: Scalar>(key_of: fn(usize) -> i64, x_of: fn(usize) -> T) -> Outcome {
    let stream = stream();
    let rows = Pattern::new("any length", 1, lengths());
    let key = Vec::from_iter((0..rows.nnz()).map(key_of));
    let x = Vec::from_iter((0..rows.nnz()).map(x_of));
    let maps = rows.per_row(|entries| {
        let mut row = BTreeMap::new();
        entries.for_each(|k| *row.entry(key[k]).or_insert(T::ZERO) -= x[k]);
        row
    });
    let wanted: (Vec<i64>, Vec<T>) = maps.into_iter().flatten().unzip();

    let ptr = indices::<i32>(&stream, &rows.ptr, One);
    let (mut keys, mut out) = (stream.zeros(wanted.0.len())?, stream.zeros(wanted.0.len())?);
    let (key, x) = (stream.upload(&key)?, stream.upload(&x)?);
    assert_eq!(
        sums(&stream, &ptr, &key, &x, &mut keys, &mut out, One)?,
        wanted.0.len()
    );
    assert_holds(&stream, &keys, &wanted.0, "keys");
    assert_holds(&stream, &out, &wanted.1, "sums");
    Ok(())
}

#[test]
fn a_keys_values_add_up_in_the_serial_order() -> Outcome {
    let rounding = |k| 1.0 / (1 + noise(k, 1000)) as f32;
    check_sums(|_| -7, rounding)?;
    check_sums(|k| noise(k, 9) as i64 - 4, rounding)?;
    check_sums(|k| (noise(k, 700) as i64 - 350) << 37, rounding)?;
    check_sums(|k| noise(k, usize::MAX) as i64, rounding)
}

#[test]
fn values_may_be_complex() -> Outcome {
    check_sums::<Complex64>(|k| noise(k, 3000) as i64, |k| number(k as f64, 1.0))
}

#[sparse_kernel]
fn first_and_last<I: SparseIndex>(ptr: &[I], key: &[u8], first: &mut [u64], last: &mut [u64]) {
    for i in 0..first.len() {
        let mut row = BTreeMap::new();
        for k in ptr[i]..ptr[i + 1] {
            row.entry(key[k]).or_insert(k as u32);
        }
        first[i] = row.values().map(|&k| u64::from(k)).sum();
    }
    for i in 0..last.len() {
        if i % 7 == 0 {
            continue;
        }
        let mut row = BTreeMap::new();
        for k in ptr[i]..ptr[i + 1] {
            row.insert(key[k], k as u32);
        }
        last[i] = row.values().map(|&k| u64::from(k)).sum();
    }
}

#[test]
fn the_first_or_the_last_value_stays() -> Outcome {
    let stream = stream();
    let rows = Pattern::new("any length", 200, lengths());
    let key = Vec::from_iter(rows.col.iter().map(|&col| col as u8));
    let total = |entries: &mut dyn Iterator<Item = usize>| {
        let row = BTreeMap::from_iter(entries.map(|k| (key[k], k as u64)));
        row.values().sum::<u64>()
    };
    let wanted_first = rows.per_row(|entries| total(&mut entries.rev()));
    let mut wanted_last = rows.per_row(|mut entries| total(&mut entries));
    wanted_last
        .iter_mut()
        .step_by(7)
        .for_each(|skipped| *skipped = 0);

    let ptr = indices::<i64>(&stream, &rows.ptr, Zero);
    let (mut first, mut last) = (stream.zeros(rows.rows())?, stream.zeros(rows.rows())?);
    first_and_last(
        &stream,
        &ptr,
        &stream.upload(&key)?,
        &mut first,
        &mut last,
        Zero,
    )?;
    assert_holds(&stream, &first, &wanted_first, "first");
    assert_holds(&stream, &last, &wanted_last, "last");
    assert_eq!(
        first_and_last::KERNEL
            .explain()
            .matches("reduced by key")
            .count(),
        2
    );
    Ok(())
}

#[sparse_kernel]
fn squares(events: &[u32], modulus: &[u32], ends: &mut [usize]) {
    let mut n = 0;
    for i in 0..events.len() {
        let mut seen = BTreeSet::new();
        for k in 0..events[i] as usize {
            seen.insert((k * k % modulus[i] as usize) as u32);
        }
        n += seen.len();
        ends[i] = n;
    }
}

fn check_squares(events: &[u32]) -> Outcome {
    let stream = stream();
    let modulus = Vec::from_iter((0..events.len()).map(|i| 5 + 3 * i as u32));
    let mut n = 0;
    let wanted = Vec::from_iter(events.iter().zip(&modulus).map(|(&events, &modulus)| {
        n += BTreeSet::from_iter((0..u64::from(events)).map(|k| k * k % u64::from(modulus))).len();
        n
    }));
    let mut ends = stream.zeros(events.len())?;
    squares(
        &stream,
        &stream.upload(events)?,
        &stream.upload(&modulus)?,
        &mut ends,
    )?;
    assert_eq!(stream.download(&ends)?, wanted);
    Ok(())
}

/// With such short arrays, a batch has room for 2^20 events.
#[test]
fn a_running_total_passes_from_batch_to_batch() -> Outcome {
    check_squares(&[3, 600_000, 0, 450_000, 9])
}

#[test]
fn a_row_may_have_more_events_than_a_batch() -> Outcome {
    check_squares(&[3, 70, 1_100_000, 9])
}

#[test]
fn a_launch_does_not_wait() {
    assert!(!squares::KERNEL.explain().contains("waits"));
}

#[sparse_kernel]
fn asserts_on_its_own_store(key: &[u32], y: &mut [u32], sizes: &mut [usize]) {
    for i in 0..y.len() {
        let mut seen = BTreeSet::new();
        y[i] += 1;
        let limit = y[i];
        for k in 0..key.len() {
            assert!(key[k] < limit);
            seen.insert(key[k]);
        }
        sizes[i] = seen.len();
    }
}

#[sparse_kernel]
fn divides_by_the_old_value(key: &[u32], sizes: &mut [usize]) {
    for i in 0..sizes.len() {
        let mut counts = BTreeMap::new();
        for k in 0..key.len() {
            let count = counts.entry(key[k]).or_insert(0u32);
            let _share = 100 / *count;
            *count += 1;
        }
        sizes[i] = counts.len();
    }
}

#[test]
fn a_filling_loop_keeps_its_faults() -> Outcome {
    let stream = stream();
    let key = stream.upload(&[0u32, 5])?;
    asserts_on_its_own_store(&stream, &key, &mut stream.zeros(3)?, &mut stream.zeros(3)?)?;
    let error = stream.synchronize().unwrap_err().to_string();
    assert!(error.contains("key[k] < limit"), "{error}");
    divides_by_the_old_value(&stream, &key, &mut stream.zeros(3)?)?;
    let error = stream.synchronize().unwrap_err().to_string();
    assert!(error.contains("zero"), "{error}");
    Ok(())
}

#[sparse_kernel]
fn count_new_keys(ptr: &[usize], key: &[u32], distinct: &mut [u32]) {
    for i in 0..ptr.len() - 1 {
        let mut seen = BTreeSet::new();
        for k in ptr[i]..ptr[i + 1] {
            if seen.insert(key[k]) {
                distinct[i] += 3;
            }
        }
    }
}

#[test]
fn a_count_of_new_keys_is_the_length_and_checks_its_index_only_if_it_counts() -> Outcome {
    assert!(count_new_keys::KERNEL.explain().contains("reduced by key"));
    let s = &stream();
    let (ptr, key) = (s.upload(&[0, 3, 4, 4])?, s.upload(&[7, 2, 7, 7])?);
    let mut distinct = s.upload(&[1, 1])?;
    count_new_keys(s, &ptr, &key, &mut distinct)?;
    assert_holds(s, &distinct, &[7, 4], "counts");
    let launch = count_new_keys(s, &ptr, &key, &mut s.zeros(1)?);
    assert_faults(s, launch, &["`distinct`"]);
    Ok(())
}
