//! Scans that are long enough for tiles to wait for each other.

use crate::support::*;

/// More than 64 tiles of 4,096, so that both wave sizes need a second level of links.
const LONG: usize = 70 * 4096 + 123;

#[sparse_kernel]
fn cumulative(x: &[f32], sums: &mut [f32]) -> f32 {
    let mut sum = 0.0;
    for i in 0..x.len() {
        sum += x[i];
        sums[i] = sum;
    }
    sum
}

#[test]
fn a_scan_of_floats_has_the_same_bits_each_time_and_ends_on_its_last_step() -> Outcome {
    let s = &stream();
    let x = Vec::from_iter((0..LONG).map(|i| noise(i, 1000) as f32 / 7.0));
    let (on_device, mut sums) = (s.upload(&x)?, s.zeros(LONG)?);
    let total = cumulative(s, &on_device, &mut sums)?;
    let first = s.download(&sums)?;
    let mut exact = 0.0;
    for (value, sum) in x.iter().zip(&first) {
        exact += f64::from(*value);
        assert!(
            (f64::from(*sum) - exact).abs() <= 1e-4 * exact,
            "{sum} for {exact}"
        );
    }
    assert_eq!(total, first[LONG - 1]);
    cumulative(s, &on_device, &mut sums)?;
    assert_holds(s, &sums, &first, "again");
    Ok(())
}

#[sparse_kernel]
fn look_up(at: &[u32], table: &[u64], sums: &mut [u64]) {
    let mut sum = 0;
    for i in 0..at.len() {
        sum += table[at[i] as usize];
        sums[i] = sum;
    }
}

#[test]
fn no_tile_waits_for_one_that_has_faulted() -> Outcome {
    let s = &stream();
    let (table, mut sums) = (s.upload(&[1, 2])?, s.zeros(LONG)?);
    for bad in [0, 5000, LONG - 1] {
        let at = Vec::from_iter((0..LONG).map(|i| if i == bad { 9 } else { 1 }));
        let launch = look_up(s, &s.upload(&at)?, &table, &mut sums);
        assert_faults(s, launch, &["index 9 is out of range for `table`"]);
    }
    Ok(())
}

/// The host expects about as many iterations as the longest array has elements, so these tiles take several batches.
#[sparse_kernel]
fn sample_squares(count: &usize, samples: &mut [u64]) {
    let mut sum = 0;
    for i in 0..*count {
        sum += 2 * i as u64 + 1;
        assert!(sum == (i as u64 + 1) * (i as u64 + 1));
    }
    samples[0] = sum;
}

#[test]
fn a_range_far_longer_than_the_host_expects_is_scanned() -> Outcome {
    let s = &stream();
    let (count, mut samples) = (1_100_000, s.zeros(1)?);
    sample_squares(s, &s.scalar(count)?, &mut samples)?;
    assert_holds(s, &samples, &[(count * count) as u64], "square");
    Ok(())
}
