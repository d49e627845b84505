//! A rewritten loop still has each fault of the serial one.

use crate::support::*;

#[sparse_kernel]
fn greatest_but_one(x: &[f32], at: &[usize], left_out: usize) -> usize {
    let (mut best, mut place) = (0.0, 0);
    for i in 0..at.len() {
        if x[at[i]] > best && i != left_out {
            best = x[at[i]];
            place = i;
        }
    }
    place
}

#[test]
fn a_comparison_faults_before_a_later_condition() -> Outcome {
    let stream = stream();
    let (x, at) = (stream.upload(&[1.0f32])?, stream.upload(&[0usize, 7])?);
    let error = greatest_but_one(&stream, &x, &at, 1).unwrap_err();
    assert!(error.to_string().contains("index 7"), "{error}");
    Ok(())
}

#[sparse_kernel]
fn greatest_with_a_weight(x: &[f32], weight: &[i32]) -> usize {
    let (mut best, mut place) = (0.0, 0);
    for i in 0..x.len() {
        if x[i] > best {
            let _weight = weight[i];
            best = x[i];
            place = i;
        }
    }
    place
}

#[test]
fn an_unused_load_of_a_new_best_faults() -> Outcome {
    let stream = stream();
    let (x, weight) = (stream.upload(&[1.0f32, 2.0])?, stream.upload(&[3])?);
    let error = greatest_with_a_weight(&stream, &x, &weight).unwrap_err();
    assert!(error.to_string().contains("index 1"), "{error}");
    Ok(())
}
