//! The plan of an `#[ordered]` loop is kept between launches, and must never show in a result.

use crate::support::*;

const N: usize = 700;

#[sparse_kernel]
fn inherit(from: &[u32], y: &mut [u64]) {
    #[ordered]
    for i in 0..y.len() {
        y[i] = y[i].wrapping_mul(3).wrapping_add(y[from[i] as usize]);
    }
}

fn start() -> Vec<u64> {
    (1..=N as u64).collect()
}

fn wanted(from: &[u32]) -> Vec<u64> {
    let mut y = start();
    for i in 0..N {
        y[i] = y[i].wrapping_mul(3).wrapping_add(y[from[i] as usize]);
    }
    y
}

/// No dependence, a tree, a chain, and reads of both old and new values. A plan for one does not fit the next.
fn patterns() -> [Vec<u32>; 4] {
    let rules: [fn(usize) -> usize; 4] =
        [|i| i, |i| i / 2, |i| i.saturating_sub(1), |i| noise(i, N)];
    rules.map(|rule| (0..N).map(|i| rule(i) as u32).collect())
}

#[test]
fn an_array_may_change_between_launches() -> Outcome {
    let stream = stream();
    let mut from = stream.zeros(N)?;
    for pattern in patterns() {
        stream.copy(&mut from, &stream.upload(&pattern)?)?;
        for _ in 0..2 {
            let mut y = stream.upload(&start())?;
            inherit(&stream, &from, &mut y)?;
            assert_eq!(stream.download(&y)?, wanted(&pattern));
        }
    }
    Ok(())
}

#[test]
fn an_array_may_change_between_launches_of_a_graph() -> Outcome {
    let stream = stream();
    let (mut from, mut y) = (stream.zeros(N)?, stream.zeros(N)?);
    let graph = stream.capture(|stream| inherit(stream, &from, &mut y))?;
    for pattern in patterns() {
        stream.copy(&mut from, &stream.upload(&pattern)?)?;
        stream.copy(&mut y, &stream.upload(&start())?)?;
        graph.launch(&stream)?;
        assert_eq!(stream.download(&y)?, wanted(&pattern));
    }
    Ok(())
}

#[test]
fn a_bad_index_ends_the_loop_and_leaves_no_bad_plan() -> Outcome {
    let stream = stream();
    let [.., chain, _] = patterns();
    let mut broken = chain.clone();
    broken[N / 2] = N as u32;
    let (mut from, mut y) = (stream.upload(&broken)?, stream.upload(&start())?);
    assert_faults(&stream, inherit(&stream, &from, &mut y), &["`y`", "700"]);

    stream.copy(&mut from, &stream.upload(&chain)?)?;
    let mut y = stream.upload(&start())?;
    inherit(&stream, &from, &mut y)?;
    assert_eq!(stream.download(&y)?, wanted(&chain));
    Ok(())
}
