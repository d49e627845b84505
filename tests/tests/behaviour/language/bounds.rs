//! A top-level bound has one value, though the host and a GPU each have their own `powf`, `exp` and `ln`.

use crate::support::*;

/// The last bits of a number, in which two libraries' results differ.
#[sparse_fn]
fn last_bits(x: f64) -> usize {
    (x * 4503599627370496.0) as usize % 8
}

#[sparse_fn]
fn two_lengths(x: f64) -> (usize, usize) {
    assert!(x > 0.0);
    (last_bits(x.ln()), last_bits(x.exp()))
}

#[sparse_kernel]
fn fill(x: f64, out: &mut [u32]) -> (usize, usize) {
    let n = (x.powf(0.3) * 4503599627370496.0) as usize % 8;
    let mut iterations = 0;
    for i in 0..n {
        out[i] = n as u32;
        iterations += 1;
    }
    (n, iterations)
}

#[sparse_kernel]
fn count(x: f64, out: &mut [u32]) -> (usize, usize, usize, usize) {
    let (first, second) = two_lengths(x);
    let (mut in_first, mut in_second) = (0, 0);
    for _ in 0..first {
        in_first += 1;
    }
    for _ in 0..second {
        in_second += 1;
    }
    for i in 0..last_bits(x.tanh()) {
        out[i] = 1;
    }
    (first, in_first, second, in_second)
}

fn samples() -> impl Iterator<Item = f64> {
    (0..200).map(|i| 3.0 + f64::from(i) / 7.0)
}

#[test]
fn the_loop_its_body_and_its_checks_share_a_bound() -> Outcome {
    let s = &stream();
    for x in samples() {
        let mut out = s.zeros(8)?;
        let (n, iterations) = fill(s, x, &mut out)?;
        assert_eq!(n, iterations, "{x}");
        assert_holds(s, &out.slice(0..n)?, &vec![n as u32; n], "written");
        if n > 0 {
            let mut out = s.zeros(8)?;
            assert_says(fill(s, x, &mut out.slice_mut(0..n - 1)?), &["out of range"]);
            assert_holds(s, &out.slice(n - 1..n)?, &[0], "past the slice");
        }
    }
    Ok(())
}

#[test]
fn so_does_one_from_a_helper() -> Outcome {
    let s = &stream();
    let mut out = s.zeros(8)?;
    for x in samples() {
        let (first, in_first, second, in_second) = count(s, x, &mut out)?;
        assert_eq!((first, second), (in_first, in_second), "{x}");
    }
    assert_says(count(s, -1.0, &mut out), &["`count`", "x > 0.0"]);
    Ok(())
}

/// The simulated device shares the host's library, so only a GPU can fail the tests above.
#[test]
fn the_host_does_not_compute_such_a_bound() {
    for (kernel, loops) in [(fill::KERNEL, 1), (count::KERNEL, 3)] {
        assert_eq!(
            kernel
                .explain()
                .matches("the device finds its range")
                .count(),
            loops
        );
    }
}
