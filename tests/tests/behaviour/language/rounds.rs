//! Serial loops around parallel ones.

use crate::support::*;

#[sparse_kernel]
fn count_down(left: &mut u32, y: &mut [u32]) {
    while *left > 0 {
        for i in 0..y.len() {
            y[i] += *left;
        }
        *left -= 1;
    }
}

#[test]
fn a_graph_takes_as_many_rounds_as_each_launch_finds() -> Outcome {
    let s = &stream();
    let (mut left, mut y) = (s.scalar(0)?, s.zeros::<u32>(700)?);
    let graph = s.capture(|s| count_down(s, &mut left, &mut y))?;
    let mut sum = 0;
    for rounds in [3, 0, 4, 5, 41] {
        s.set(&mut left, rounds)?;
        graph.launch(s)?;
        sum += rounds * (rounds + 1) / 2;
        assert_holds(s, &y, &[sum; 700], "sums");
    }
    Ok(())
}

#[sparse_kernel]
fn walk_off(y: &mut [u32]) {
    let mut shift = 0;
    loop {
        for i in 0..10 * shift {
            y[i] += 1;
        }
        shift += 1;
    }
}

#[sparse_kernel]
fn walk_off_counted(rounds: usize, y: &mut [u32]) {
    #[serial]
    for round in 0..rounds {
        for i in 0..y.len() {
            y[i] += 1;
        }
        y[round] = 0;
    }
}

#[test]
fn a_fault_ends_the_rounds() -> Outcome {
    let s = &stream();
    assert_faults(
        s,
        walk_off(s, &mut s.zeros(95)?),
        &["index 95 is out of range for `y`"],
    );
    let endless = walk_off_counted(s, usize::MAX, &mut s.zeros(7)?);
    assert_faults(s, endless, &["index 7 is out of range for `y`"]);
    Ok(())
}

#[sparse_kernel]
fn nested(outer: usize, y: &mut [u32]) -> u32 {
    let mut steps = 0;
    #[serial]
    for goal in 1..=outer {
        while (y[0] as usize) < 3 * goal {
            for i in 0..y.len() {
                y[i] += 1;
            }
            steps += 1;
            if steps == 20 {
                return 99;
            }
        }
    }
    steps
}

#[test]
fn rounds_nest_and_return() -> Outcome {
    let s = &stream();
    for (outer, result, steps) in [(0, 0, 0), (5, 15, 15), (9, 99, 20)] {
        let mut y = s.zeros(300)?;
        assert_eq!(nested(s, outer, &mut y)?, result);
        assert_holds(s, &y, &[steps; 300], "steps");
    }
    Ok(())
}
