//! `Stream::explain` says what a launch's arguments chose.

use sparse_core::Backend;

use crate::*;

#[sparse_kernel]
fn spread<T: Real>(stride: usize, x: &[T], y: &mut [T]) {
    for i in 0..x.len() {
        y[i * stride] = x[i] + y[i * stride];
    }
}

#[sparse_kernel]
fn either(is_sum: bool, x: &[i32]) -> i32 {
    let mut total = 0;
    if is_sum {
        for i in 0..x.len() {
            total += x[i];
        }
    } else {
        for k in 0..x.len() {
            total ^= x[k];
        }
    }
    total
}

#[sparse_kernel]
fn row_sums<I: SparseIndex>(ptr: &[I], x: &[i32], y: &mut [i32]) {
    for row in 0..y.len() {
        y[row] = x[ptr[row]..ptr[row + 1]].iter().sum();
    }
}

#[test]
fn only_the_branch_that_ran_is_named() -> Outcome {
    let stream = stream();
    let x = stream.upload(&[1, 2, 3])?;
    for (is_sum, taken, other) in [
        (true, "for i in", "for k in"),
        (false, "for k in", "for i in"),
    ] {
        let text = stream.explain(|stream| either(stream, is_sum, &x).map(drop))?;
        assert!(text.starts_with(&format!("`either` on {}:\n", stream.device())));
        if stream.device().is_serial() {
            assert!(text.contains("serial order"), "{text}");
            continue;
        }
        assert!(text.contains(&format!("`is_sum` is {is_sum}.")), "{text}");
        assert!(text.contains(taken) && !text.contains(other), "{text}");
    }
    Ok(())
}

#[test]
fn a_stride_chooses_between_versions() -> Outcome {
    let stream = stream();
    let (x, mut y) = (stream.upload(&[1.0f32; 100])?, stream.zeros(300)?);
    let apart = stream.explain(|stream| spread(stream, 3, &x, &mut y))?;
    let together = stream.explain(|stream| spread(stream, 0, &x, &mut y))?;
    println!("{apart}{together}");
    assert!(apart.starts_with("`spread_f32` on "), "{apart}");
    assert_eq!(stream.download(&y)?[..4], [101.0, 0.0, 0.0, 1.0]);
    if !stream.device().is_serial() {
        assert!(
            apart.contains("stride") && apart.contains("is true."),
            "{apart}"
        );
        assert!(together.contains("is false."), "{together}");
    }
    Ok(())
}

#[test]
fn a_gpu_says_what_the_offsets_chose() -> Outcome {
    let stream = stream();
    let ptr = stream.upload(&[0, 2, 4])?;
    let offsets = stream.offsets(&ptr, IndexBase::Zero)?;
    let (x, mut y) = (stream.zeros(4)?, stream.zeros(2)?);
    let text = stream.explain(|stream| {
        row_sums(stream, &ptr, &x, &mut y, IndexBase::Zero)?;
        row_sums(stream, &offsets, &x, &mut y, IndexBase::Zero)
    })?;
    println!("{text}");
    assert_eq!(text.matches("`row_sums_i32_base0` on").count(), 2);
    if stream.device().backend() != Backend::Cpu {
        for part in ["Rows: 2.", "is no `Offsets`", "rows are even", "1 x 256"] {
            assert!(text.contains(part), "{text}");
        }
    }
    Ok(())
}
