//! Reductions, and kernels of several loops.

use crate::support::*;

#[sparse_kernel]
fn statistics(x: &[f32], total: &mut f32) -> (f32, f32, i64, u32, bool) {
    let (mut low, mut high) = (f32::INFINITY, -f32::INFINITY);
    let mut countdown: i64 = 100;
    let mut seen: u32 = 0;
    let mut all_small = true;
    for i in 0..x.len() {
        *total += x[i];
        low = low.min(x[i]);
        high = high.max(x[i]);
        countdown -= 1;
        seen |= 1 << (x[i] + 3.0) as u32;
        all_small &= x[i] < 3.0;
    }
    (low, high, countdown, seen, all_small)
}

#[test]
fn several_reductions_share_a_loop_and_start_from_what_is_there() -> Outcome {
    let s = &stream();
    for n in [0, 1, 63, 65, 1025, 20_011] {
        let x = numbers::<f32>(n, n);
        let mut total = s.scalar(1000.0)?;
        let wanted = (
            x.iter().copied().fold(f32::INFINITY, f32::min),
            x.iter().copied().fold(-f32::INFINITY, f32::max),
            100 - n as i64,
            x.iter().fold(0, |seen, x| seen | 1 << (x + 3.0) as u32),
            x.iter().all(|&x| x < 3.0),
        );
        assert_eq!(
            statistics(s, &s.upload(&x)?, &mut total)?,
            wanted,
            "{n} values"
        );
        assert_eq!(s.read(&total)?, 1000.0 + x.iter().sum::<f32>());
    }
    Ok(())
}

#[test]
fn no_padding_shows_and_extremes_pass_over_nan() -> Outcome {
    let s = &stream();
    let mut total = s.scalar(-0.0)?;
    statistics(s, &s.upload(&[-0.0; 77])?, &mut total)?;
    assert_eq!(s.read(&total)?.to_bits(), (-0.0f32).to_bits());
    let (low, high, ..) = statistics(s, &s.upload(&[f32::NAN, -2.0, f32::NAN, -1.0])?, &mut total)?;
    assert_eq!((low, high), (-2.0, -1.0));
    Ok(())
}

/// Takes from `x` its part along `v`, and leaves it reversed in `out` after the coefficient.
#[sparse_kernel]
fn project<T: Scalar>(v: &[T], x: &mut [T], out: &mut [T], calls: &mut u32) -> T::Real {
    let mut along = T::ZERO;
    let mut squares = T::Real::ZERO;
    for i in 0..v.len() {
        along += v[i].conj() * x[i];
        squares += v[i].norm_sqr();
    }
    let coefficient = along / squares as T;
    out[0] = coefficient;
    *calls += 1;
    for i in 0..x.len() {
        x[i] -= coefficient * v[i];
    }
    let last = x.len() - 1;
    for i in 0..x.len() {
        out[i + 1] = x[last - i];
    }
    squares
}

#[test]
fn each_loop_sees_what_came_before_and_scalar_statements_run_once() -> Outcome {
    let s = &stream();
    let (n, unit) = (4096, Complex64::I);
    let x = numbers::<Complex64>(n, 1);
    let mean = x.iter().sum::<Complex64>() / n as f64;
    let wanted: Vec<_> = [mean / unit]
        .into_iter()
        .chain(x.iter().rev().map(|x| x - mean))
        .collect();
    let (mut out, mut calls) = (s.zeros(n + 1)?, s.scalar(5)?);
    assert_eq!(
        project(
            s,
            &s.upload(&vec![unit; n])?,
            &mut s.upload(&x)?,
            &mut out,
            &mut calls
        )?,
        n as f64
    );
    assert_holds(s, &out, &wanted, "out");
    assert_eq!(s.read(&calls)?, 6);
    Ok(())
}
