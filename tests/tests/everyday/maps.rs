//! Maps and sets. `tests/loops/cases/maps.rs` has the kinds of loops that hold them.

use crate::{Outcome, stream};
use sparse_core::ErrorKind;
use sparse_core::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// Sums each chunk's values by key, and appends the sums in the order of the keys.
#[sparse_kernel]
fn sums_by_key<T: Scalar>(chunk: usize, keys: &[i16], values: &[T], sums: &mut [T]) -> usize {
    let mut count = 0;
    for i in 0..keys.len() / chunk {
        let mut row = BTreeMap::new();
        for k in i * chunk..(i + 1) * chunk {
            *row.entry(keys[k]).or_insert(T::ZERO) += values[k];
        }
        for sum in row.into_values() {
            sums[count] = sum;
            count += 1;
        }
    }
    count
}

#[test]
fn generic_sums_keep_their_serial_order() -> Outcome {
    let keys = Vec::from_iter((0..30_000).map(|k: i32| (k * k % 41 - 20) as i16));
    let values = Vec::from_iter((0..30_000).map(|k| 1.7f32.powi(k % 61 - 30)));
    let mut expected = Vec::new();
    for (keys, values) in keys.chunks(100).zip(values.chunks(100)) {
        let mut row = BTreeMap::new();
        for (key, value) in keys.iter().zip(values) {
            *row.entry(key).or_insert(0.0) += value;
        }
        expected.extend(row.into_values());
    }
    let stream = stream();
    let (keys, values) = (stream.upload(&keys)?, stream.upload(&values)?);
    let mut sums = stream.zeros(expected.len())?;
    assert_eq!(
        sums_by_key(&stream, 100, &keys, &values, &mut sums)?,
        expected.len()
    );
    assert_eq!(stream.download(&sums)?, expected);
    Ok(())
}

#[test]
fn an_output_that_is_too_short_is_a_fault() -> Outcome {
    let stream = stream();
    let (keys, values) = (stream.upload(&[3, 1, 2, 1])?, stream.upload(&[1.0f32; 4])?);
    let error = sums_by_key(&stream, 4, &keys, &values, &mut stream.zeros(2)?).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Fault);
    assert!(
        error
            .to_string()
            .contains("index 2 is out of range for `sums`"),
        "{error}"
    );
    Ok(())
}

const FIRST: u8 = 1;
const WEIGHT: f32 = 0.5;

#[sparse_kernel]
fn weights(keys: &[u8], y: &mut [f32]) {
    for i in 0..y.len() {
        let mut known = BTreeMap::new();
        known.insert(FIRST, WEIGHT);
        let table = known;
        let sum: f32 = table.values().sum();
        y[i] = table[&keys[i]] + sum;
    }
}

#[test]
fn a_missing_key_is_a_fault() -> Outcome {
    let stream = stream();
    let mut y = stream.zeros(2)?;
    weights(&stream, &stream.upload(&[1, 1])?, &mut y)?;
    assert_eq!(stream.download(&y)?, [1.0, 1.0]);
    let launch = weights(&stream, &stream.upload(&[1, 2])?, &mut y);
    let error = launch.and_then(|()| stream.synchronize()).unwrap_err();
    assert!(error.to_string().contains("the map has the key"), "{error}");
    Ok(())
}

/// Each row fills a map with `keys` values of 512 bytes.
#[sparse_kernel]
fn heavy_rows(rows: usize, keys: usize) -> usize {
    let mut total = 0;
    for i in 0..rows {
        let mut row = BTreeMap::new();
        for k in 0..keys {
            row.insert(k * 7 + i, [k; 64]);
        }
        total += row[&(i + 7)][i % 64] + row.len();
    }
    total
}

#[test]
fn iterations_reuse_their_memory() -> Outcome {
    // Together they would take twice what a small device's arena has.
    assert_eq!(heavy_rows(&stream(), 100_000, 9)?, 100_000 * 10);
    Ok(())
}

#[test]
fn a_full_arena_is_an_error_that_the_stream_outlives() -> Outcome {
    let stream = stream();
    let outcome = heavy_rows(&stream, 1, 600_000);
    if stream.device().gpu().is_some() {
        let error = outcome.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{error}");
    } else {
        assert_eq!(outcome?, 600_001);
    }
    assert_eq!(heavy_rows(&stream, 3, 1000)?, 3003);
    Ok(())
}

#[sparse_kernel]
fn spread_keys(count: u64, digests: &mut [u64]) {
    for (i, digest) in digests.iter_mut().enumerate() {
        let keys: BTreeSet<u64> = (0..count * i as u64)
            .map(|k| k.wrapping_mul(k << 40 | 12_345))
            .collect();
        *digest = keys
            .iter()
            .fold(1, |sum: u64, key| sum.rotate_left(1) ^ key);
    }
}

#[test]
fn a_set_has_no_keys_or_over_a_million() -> Outcome {
    const COUNT: u64 = 1_100_000;
    let keys = BTreeSet::from_iter((0..COUNT).map(|k| k.wrapping_mul(k << 40 | 12_345)));
    let expected = keys
        .iter()
        .fold(1, |sum: u64, key| sum.rotate_left(1) ^ key);
    let stream = stream();
    let mut digests = stream.zeros(2)?;
    spread_keys(&stream, COUNT, &mut digests)?;
    assert_eq!(stream.download(&digests)?, [1, expected]);
    Ok(())
}

#[test]
fn a_graph_replays_a_kernel_with_maps() -> Outcome {
    let stream = stream();
    let (mut direct, mut replayed) = (stream.zeros(40)?, stream.zeros(40)?);
    spread_keys(&stream, 3, &mut direct)?;
    let graph = stream.capture(|stream| spread_keys(stream, 3, &mut replayed))?;
    graph.launch(&stream)?;
    graph.launch(&stream)?;
    assert_eq!(stream.download(&replayed)?, stream.download(&direct)?);
    Ok(())
}
