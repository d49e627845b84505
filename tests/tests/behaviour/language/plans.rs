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
    let distances = [near, 0];
    let rule = (scale, true);
    #[ordered]
    for i in first..first + 600 {
        let mut sum = y[i].wrapping_mul(3);
        for distance in distances {
            let distance = if distance == 0 {
                *far as usize
            } else {
                distance
            };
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
        for i in first..first + 600 {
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

#[sparse_type]
#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    value: u64,
}

#[sparse_kernel]
fn inherit_in_place(nodes: &mut [Node]) {
    #[ordered]
    for i in 0..nodes.len() {
        let inherited = nodes[nodes[i].parent as usize].value;
        nodes[i].value = nodes[i].value.wrapping_mul(3).wrapping_add(inherited);
    }
}

#[test]
fn only_the_fields_that_decide_are_compared() -> Outcome {
    assert!(
        inherit_in_place::KERNEL
            .explain()
            .contains("copy of a field of `nodes`")
    );
    let stream = stream();
    let mut nodes = stream.upload(
        &[Node {
            parent: 0,
            value: 0,
        }; N],
    )?;
    for pattern in patterns() {
        let given = pattern.iter().zip(start());
        let given = Vec::from_iter(given.map(|(&parent, value)| Node { parent, value }));
        stream.write(&mut nodes, &given)?;
        inherit_in_place(&stream, &mut nodes)?;
        let values = stream.download(&nodes)?.into_iter().map(|node| node.value);
        assert_eq!(Vec::from_iter(values), wanted(&pattern));
    }
    Ok(())
}

#[sparse_kernel]
fn pick_field(pick: &[u8], sources: &[[u32; 3]], y: &mut [u64]) {
    #[ordered]
    for i in 1..y.len() {
        y[i] = y[i] * 3 + y[sources[0][(pick[i] * 3 + 1) as usize] as usize];
    }
}

#[test]
fn an_index_that_wraps_to_another_field_is_right_or_a_fault() -> Outcome {
    assert!(
        pick_field::KERNEL
            .explain()
            .contains("`pick`, `sources`, or")
    );
    let stream = stream();
    let (pick, mut sources) = (stream.upload(&[85; N])?, stream.zeros(1)?);
    for source in [0, 150] {
        stream.write(&mut sources, &[[source as u32, 1, 1]])?;
        let mut y = stream.upload(&start())?;
        let launch = pick_field(&stream, &pick, &sources, &mut y);
        let mut wanted = start();
        (1..N).for_each(|i| wanted[i] = wanted[i] * 3 + wanted[source]);
        match launch.and_then(|()| stream.download(&y)) {
            Ok(got) => assert_eq!(got, wanted),
            Err(error) => assert!(error.to_string().contains("overflows"), "{error}"),
        }
    }
    Ok(())
}
