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
