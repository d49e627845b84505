//! Kernels whose iterations do collide: duplicate scatters and broken promises. Under ThreadSanitizer none is a data race.

use num_complex::Complex64;
use sparse_core::ErrorKind::Fault;
use sparse_core::prelude::*;

use crate::{Outcome, assert_refused, stream};

/// Enough for the CPU to share out among its threads.
const LEN: usize = 1 << 17;
const TARGETS: usize = 5;

fn colliding(stream: &Stream) -> Result<Buffer<i32>, sparse_core::Error> {
    stream.upload(&Vec::from_iter((0..LEN).map(|i| (i % TARGETS) as i32)))
}

#[sparse_kernel]
fn scatter<I: SparseIndex>(
    ind: &[I],
    bytes: &mut [u8],
    pairs: &mut [Complex64],
    values: &[Complex64],
) {
    for i in 0..ind.len() {
        bytes[ind[i]] = (i % 250) as u8;
        pairs[ind[i]] = values[i];
    }
}

#[test]
fn a_duplicate_scatter_keeps_the_last_value() -> Outcome {
    let stream = stream()?;
    let values = Vec::from_iter((0..LEN).map(|i| Complex64::new(i as f64, -(i as f64))));
    let (mut bytes, mut pairs) = (stream.zeros(TARGETS)?, stream.zeros(TARGETS)?);
    let (ind, values) = (colliding(&stream)?, stream.upload(&values)?);
    scatter(
        &stream,
        &ind,
        &mut bytes,
        &mut pairs,
        &values,
        IndexBase::Zero,
    )?;
    let (bytes, pairs) = (stream.download(&bytes)?, stream.download(&pairs)?);
    for (target, (byte, pair)) in bytes.into_iter().zip(pairs).enumerate() {
        let last = (0..LEN).rfind(|i| i % TARGETS == target).unwrap();
        let writers = [byte.into(), pair.re as usize, -pair.im as usize];
        assert_eq!(writers, [last % 250, last, last]);
    }
    Ok(())
}

#[sparse_kernel]
fn count<I: SparseIndex>(ind: &[I], sums: &mut [f64], largest: &mut [i64]) {
    for i in 0..ind.len() {
        // A slow function makes the loop worth its atomics on any number of threads.
        sums[ind[i]] += 0.0f64.cos();
        largest[ind[i]] = largest[ind[i]].max(i as i64);
    }
}

#[test]
fn duplicate_accumulations_are_all_kept() -> Outcome {
    let stream = stream()?;
    let (mut sums, mut largest) = (stream.zeros(TARGETS)?, stream.zeros(TARGETS)?);
    count(
        &stream,
        &colliding(&stream)?,
        &mut sums,
        &mut largest,
        IndexBase::Zero,
    )?;
    let writers = |target| (target..LEN).step_by(TARGETS);
    let expected =
        (0..TARGETS).map(|t| (writers(t).len() as f64, writers(t).max().unwrap() as i64));
    assert_eq!(
        (stream.download(&sums)?, stream.download(&largest)?),
        expected.unzip()
    );
    Ok(())
}

#[sparse_kernel]
fn step_distinct<I: SparseIndex>(#[distinct] ind: &[I], y: &mut [u32]) {
    for i in 0..ind.len() {
        let old = y[ind[i]];
        y[ind[i]] = old + 1;
    }
}

#[sparse_kernel]
fn step_independent<I: SparseIndex>(ind: &[I], #[independent] y: &mut [u32]) {
    for i in 0..ind.len() {
        y[ind[i]] = y[(ind[i] + 1) % y.len()] + 1;
    }
}

#[test]
fn a_broken_promise_is_a_fault_or_loses_updates_and_nothing_else() -> Outcome {
    let stream = stream()?;
    let ind = colliding(&stream)?;
    for independent in [false, true] {
        let mut y = stream.zeros(TARGETS + 2)?;
        let mut inner = y.slice_mut(1..=TARGETS)?;
        let launch = match independent {
            false => step_distinct(&stream, &ind, &mut inner, IndexBase::Zero),
            true => step_independent(&stream, &ind, &mut inner, IndexBase::Zero),
        };
        let outcome = launch.and_then(|()| stream.synchronize());
        let least = if cfg!(debug_assertions) {
            assert_refused(outcome, Fault, &["is marked"]);
            0
        } else {
            outcome.map(|()| 1)?
        };
        let y = stream.download(&y)?;
        assert_eq!((y[0], y[TARGETS + 1]), (0, 0));
        assert!(
            y[1..=TARGETS]
                .iter()
                .all(|n| (least..=LEN as u32).contains(n)),
            "{y:?}"
        );
    }
    Ok(())
}

#[sparse_kernel]
fn step_rows<I: SparseIndex>(p: &[I], y: &mut [u32]) {
    for row in 0..p.len() - 1 {
        for k in p[row]..p[row + 1] {
            y[k] = y[k] * 2 + 1;
        }
    }
}

/// Each even row looks right by itself, and all of them own the same elements.
#[test]
fn offsets_that_fall_never_give_two_rows_one_element() -> Outcome {
    let stream = stream()?;
    let p = stream.upload(&[0, 40].repeat(LEN / 8))?;
    let launched = step_rows(&stream, &p, &mut stream.zeros(40)?, IndexBase::Zero);
    assert_refused(
        launched.and_then(|()| stream.synchronize()),
        Fault,
        &["`step_rows`", "`p`"],
    );
    Ok(())
}
