//! What the random kernels and the fuzzer have found, each made small.

use super::*;

#[test]
fn a_minimum_is_accumulated_when_its_operand_needs_statements() -> Outcome {
    #[sparse_kernel]
    fn least<I: SparseIndex>(at: &[I], x: &[i32], y: &mut [i32], most: &mut i32) {
        for i in 0..x.len() {
            *most = (*most).max({
                let mut twice = x[i];
                twice *= 2;
                twice
            });
            y[at[i]] = y[at[i]].min(if x[i] < 0 { continue } else { x[i] });
        }
    }
    let s = stream();
    let (x, mut y, mut most) = (s.upload(&[5, -1, 3])?, s.upload(&[9, 9])?, s.scalar(0)?);
    least(
        &s,
        &s.upload(&[0, 1, 0])?,
        &x,
        &mut y,
        &mut most,
        IndexBase::Zero,
    )?;
    assert_eq!((s.download(&y)?, s.read(&most)?), (vec![3, 9], 10));

    let skipped = least(
        &s,
        &s.upload(&[0, 2, 0])?,
        &x,
        &mut y,
        &mut most,
        IndexBase::Zero,
    );
    let error = skipped
        .and_then(|()| s.synchronize())
        .unwrap_err()
        .to_string();
    assert!(error.contains("index 2 is out of range for `y`"), "{error}");
    Ok(())
}

#[test]
fn a_load_that_runs_ahead_does_not_hide_an_earlier_fault() -> Outcome {
    #[sparse_kernel]
    fn twice<I: SparseIndex>(at: &[I], later: &[u32], first: &mut [u32], out: &mut [u32]) {
        for i in 0..at.len() {
            first[at[i]] += 1;
            if later[at[i]] > 0 {
                out[i] = 1;
            }
        }
    }
    let s = stream();
    let (at, later) = (s.upload(&[0, 9])?, s.upload(&[1, 1])?);
    let launch = twice(
        &s,
        &at,
        &later,
        &mut s.zeros(2)?,
        &mut s.zeros(2)?,
        IndexBase::Zero,
    );
    let error = launch.and_then(|()| s.synchronize()).unwrap_err();
    assert!(error.to_string().contains("`first`"), "{error}");
    Ok(())
}

#[test]
fn a_negated_byte_keeps_its_sign_in_a_spread_loop() -> Outcome {
    #[sparse_kernel]
    fn bytes<I: SparseIndex>(row_ptr: &[I], y: &mut [f64]) {
        for row in 0..y.len() {
            let mut sum = 0.0;
            for _ in row_ptr[row]..row_ptr[row + 1] {
                sum += ((1 << 60) - row) as i8 as f64;
            }
            y[row] = sum;
        }
    }
    let s = stream();
    let (row_ptr, mut y) = (
        s.upload(&Vec::from_iter((0..=300).map(|row| 9 * row)))?,
        s.zeros(300)?,
    );
    bytes(&s, &row_ptr, &mut y, IndexBase::Zero)?;
    let wanted = (0..300).map(|row: i32| 9.0 * f64::from(-row as i8));
    assert_eq!(s.download(&y)?, Vec::from_iter(wanted));
    Ok(())
}

#[test]
fn a_constant_may_be_read_and_never_used() -> Outcome {
    const SMALL: i8 = 3;
    const TABLE: [(u8, f32); 2] = [(1, 2.0), (3, 4.0)];
    #[sparse_fn]
    fn doubled(x: i32) -> i32 {
        let _unused = (SMALL >> 1, SMALL, TABLE[1].0);
        2 * x
    }
    #[sparse_kernel]
    fn unused(x: &mut [i32]) {
        for i in 0..x.len() {
            let _unused = (SMALL << 1, TABLE[0].1, TABLE[i % 2]);
            x[i] = doubled(x[i]);
        }
    }
    let s = stream();
    let mut x = s.upload(&[1, 2, 3])?;
    unused(&s, &mut x)?;
    assert_eq!(s.download(&x)?, [2, 4, 6]);
    assert_eq!(doubled(4), 8);
    Ok(())
}
