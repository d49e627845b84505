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

/// Its reads depend on a local array, a tuple, a float, a device scalar and its range.
#[sparse_kernel]
fn look_back(near: usize, scale: f32, far: &u32, first: usize, y: &mut [u64]) {
    let distances = [near, *far as usize];
    let rule = (scale, true);
    #[ordered]
    for i in first..y.len() {
        let mut sum = y[i].wrapping_mul(3);
        for distance in distances {
            if rule.1 && distance <= i {
                sum = sum.wrapping_add(y[((i - distance) as f32 * rule.0) as usize]);
            }
        }
        y[i] = sum;
    }
}

#[test]
fn any_value_may_change_between_launches() -> Outcome {
    let stream = stream();
    let mut y = stream.zeros(N)?;
    // Each differs from the one before it in one value, and reads from iterations that were independent there.
    let launches = [
        (N, 1.0, N, 0),
        (90, 1.0, N, 0),
        (90, 1.0, 7, 0),
        (90, 0.5, 7, 0),
        (90, 0.5, 7, 30),
    ];
    for (near, scale, far, first) in launches {
        let mut wanted = start();
        for i in first..N {
            let sources = [near, far].into_iter().filter(|&distance| distance <= i);
            let terms = sources.map(|distance| wanted[((i - distance) as f32 * scale) as usize]);
            wanted[i] = terms.fold(wanted[i].wrapping_mul(3), u64::wrapping_add);
        }
        stream.write(&mut y, &start())?;
        look_back(
            &stream,
            near,
            scale,
            &stream.scalar(far as u32)?,
            first,
            &mut y,
        )?;
        assert_eq!(stream.download(&y)?, wanted);
    }
    Ok(())
}

#[sparse_kernel]
fn follow_if(follows: &[u8], weight: &[u64], y: &mut [u64]) {
    #[ordered]
    for i in 2..y.len() {
        assert!(weight[i] > 0);
        if follows[i] != 0 {
            y[i] += weight[i] * y[i - 2];
        }
    }
}

#[test]
fn one_changed_byte_of_an_unaligned_array_is_seen() -> Outcome {
    let stream = stream();
    let weight = stream.upload(&[1; N - 1])?;
    for skipped in [0, 1, 4] {
        let mut bytes = vec![0; skipped + N - 1];
        let mut follows = stream.upload(&bytes)?;
        let mut wanted = start()[1..].to_vec();
        // The second read is of what the first one's iteration writes.
        for changed in [N - 4, N - 2] {
            bytes[skipped + changed] = 1;
            wanted[changed] += wanted[changed - 2];
            stream.write(&mut follows, &bytes)?;
            let mut y = stream.upload(&start()[1..])?;
            follow_if(&stream, &follows.slice(skipped..)?, &weight, &mut y)?;
            assert_eq!(stream.download(&y)?, wanted);
        }
    }
    Ok(())
}

#[test]
fn a_plan_does_not_depend_on_what_is_only_computed_with_or_asserted() {
    let explanation = follow_if::KERNEL.explain();
    assert!(
        explanation.contains("has changed: `follows`, or a"),
        "{explanation}"
    );
}
