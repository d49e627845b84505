//! Positions that go up and down, and stay above zero only in the serial order.

use crate::support::*;

const STEPS: usize = 30_000;
const BINS: usize = 16;

#[sparse_kernel]
fn moved<I: SparseIndex>(bin: &[I], count: &mut [I]) {
    for k in 1..bin.len() {
        count[bin[k - 1]] -= 1;
        count[bin[k]] += 1;
    }
}

#[sparse_kernel]
fn moved_by_signed_steps<I: SparseIndex>(bin: &[I], count: &mut [I]) {
    for k in 0..2 * bin.len() - 2 {
        let step = (2 * (k % 2) as i32 - 1) as usize;
        count[bin[k.div_ceil(2)]] += step;
    }
}

#[sparse_kernel]
fn moved_by_differences<I: SparseIndex>(bin: &[I], count: &mut [I]) {
    for k in 0..2 * bin.len() - 2 {
        let at = bin[k.div_ceil(2)];
        count[at] = count[at] + 2 * (k % 2) - 1;
    }
}

#[sparse_kernel]
fn moved_in_each_row<I: SparseIndex>(bin: &[I], count: &mut [I]) {
    for row in 0..count.len() / BINS {
        let own = &mut count[row * BINS..(row + 1) * BINS];
        for k in 1..bin.len() {
            own[bin[k - 1]] = own[bin[k - 1]].wrapping_sub(1);
            own[bin[k]] = own[bin[k]].wrapping_add(1);
        }
    }
}

#[sparse_kernel]
fn moved_in_a_wavefront<I: SparseIndex>(bin: &[I], count: &mut [I], depth: &mut [u32]) {
    #[ordered]
    for k in 1..bin.len() {
        depth[k] = depth[k / 2] + 1;
        count[bin[k - 1]] -= 1;
        count[bin[k]] += 1;
    }
}

/// One item in this bin.
fn only_in(bin: usize) -> Vec<usize> {
    Vec::from_iter((0..BINS).map(|own| usize::from(own == bin)))
}

#[test]
fn an_item_that_moves_between_bins_is_never_missing() -> Outcome {
    let s = &stream();
    let path = Vec::from_iter((0..STEPS).map(|k| noise(k, BINS)));
    let bin = indices::<i32>(s, &path, One);
    let mut counts = [(); 5].map(|()| indices::<i32>(s, &only_in(path[0]), One));
    moved(s, &bin, &mut counts[0], One)?;
    moved_by_signed_steps(s, &bin, &mut counts[1], One)?;
    moved_in_each_row(s, &bin, &mut counts[2], One)?;
    moved_in_a_wavefront(s, &bin, &mut counts[3], &mut s.zeros(STEPS)?, One)?;
    moved_by_differences(s, &bin, &mut counts[4], One)?;
    for count in &counts {
        assert_holds(s, count, &stored(&only_in(path[STEPS - 1]), One), "counts");
    }
    Ok(())
}

#[test]
fn a_position_that_ends_below_zero_is_a_fault() -> Outcome {
    let s = &stream();
    let mut count = s.zeros::<i32>(BINS)?;
    let launch = moved(s, &s.upload(&[3, 4, 5])?, &mut count, Zero);
    assert_faults(s, launch, &["`moved`", "`count`"]);
    let mut count = indices::<i32>(s, &only_in(3), Zero);
    let launch = moved(s, &s.upload(&[3, 99])?, &mut count, Zero);
    assert_faults(s, launch, &["index 99", "`count`"]);
    Ok(())
}
