//! Types, expressions, control flow and helpers.

use crate::support::*;
use sparse_tests::helpers::{self, row_sum};

#[sparse_kernel]
fn inspect<T: Element>(x: &[T], mirrored: &mut [T], flags: &mut [u8]) {
    for i in 0..x.len() {
        mirrored[i] = if x[i].is_nan() { T::ONE } else { x[i].conj() };
        flags[i] =
            x[i].is_nan() as u8 | (x[i].is_inf() as u8) << 1 | ((x[i] == T::ZERO) as u8) << 2;
    }
}

#[test]
fn every_element_type_answers_the_same_questions() -> Outcome {
    fn check<T: Element>(x: &[T], mirrored: &[T], flags: &[u8]) -> Outcome {
        let s = &stream();
        let (mut out, mut out_flags) = (s.zeros(x.len())?, s.zeros(x.len())?);
        inspect(s, &s.upload(x)?, &mut out, &mut out_flags)?;
        assert_holds(s, &out, mirrored, std::any::type_name::<T>());
        assert_holds(s, &out_flags, flags, std::any::type_name::<T>());
        Ok(())
    }
    macro_rules! integers {
        ($($t:ty)*) => {$(check::<$t>(&[0, <$t>::MAX], &[0, <$t>::MAX], &[4, 0])?;)*};
    }
    macro_rules! floats {
        ($($t:ident $complex:ident)*) => {$(
            let (nan, inf, z) = ($t::NAN, $t::INFINITY, $complex::new);
            check(&[-0.0, nan, -inf], &[0.0, 1.0, -inf], &[4, 1, 2])?;
            check(&[z(0.0, 2.0), z(inf, nan), z(1.0, inf)], &[z(0.0, -2.0), z(1.0, 0.0), z(1.0, -inf)], &[0, 3, 2])?;
        )*};
    }
    integers!(i8 u8 i32 u32 i64 u64);
    floats!(f32 Complex32 f64 Complex64);
    Ok(())
}

#[sparse_kernel]
fn unfused<T: Scalar>(a: &[T], b: &[T], out: &mut [T]) {
    for i in 0..out.len() {
        out[i] = -(a[i] * b[i] - 0.5) + T::from_parts(a[i].norm_sqr().sqrt(), b[i].im() / 3.0);
    }
}

#[test]
fn arithmetic_gives_the_bits_that_the_host_gives() -> Outcome {
    fn check<T: Scalar>() -> Outcome {
        let s = &stream();
        let [a, b] = [1.0, 0.3].map(|w| {
            (0..300)
                .map(|i| number((w * i as f64).sin(), (w * i as f64).cos()))
                .collect::<Vec<T>>()
        });
        let (half, three) = (number::<T>(0.5, 0.0), T::Real::from_f64(3.0));
        let host = |i: usize| {
            -(a[i] * b[i] - half) + T::from_parts(a[i].norm_sqr().sqrt(), b[i].im() / three)
        };
        let mut out = s.zeros(300)?;
        unfused(s, &s.upload(&a)?, &s.upload(&b)?, &mut out)?;
        assert_holds(
            s,
            &out,
            &(0..300).map(host).collect::<Vec<_>>(),
            std::any::type_name::<T>(),
        );
        Ok(())
    }
    check::<f32>()?;
    check::<f64>()?;
    check::<Complex32>()?;
    check::<Complex64>()
}

#[sparse_kernel]
fn convert<A: Element, B: Element>(from: &[A], to: &mut [B]) {
    for i in 0..from.len() {
        to[i] = from[i] as B;
    }
}

#[test]
fn casts_saturate_and_wrap_as_in_rust() -> Outcome {
    fn check<A: Element, B: Element>(from: &[A], wanted: &[B]) -> Outcome {
        let s = &stream();
        let mut to = s.zeros(from.len())?;
        convert(s, &s.upload(from)?, &mut to)?;
        assert_holds(s, &to, wanted, std::any::type_name::<(A, B)>());
        Ok(())
    }
    check(&[f32::NAN, -1e30, 1e30, -2.9], &[0, i32::MIN, i32::MAX, -2])?;
    check(&[-1.0f64, 255.9, 256.0], &[0u8, 255, 255])?;
    check(&[-1i8, 127], &[u64::MAX, 127])?;
    check(&[0.1f32], &[Complex64::new(0.1f32.into(), 0.0)])?;
    assert_says(check(&[Complex32::ONE], &[1.0f32]), &["`convert`"]);
    Ok(())
}

const DIGITS: usize = 4;

macro_rules! on_both_sides {
    ($kernel:ident, $host:ident, |$n:ident| $body:block) => {
        #[sparse_kernel]
        fn $kernel(x: &[u32], out: &mut [u32]) {
            for i in 0..x.len() {
                let $n = x[i];
                out[i] = $body;
            }
        }

        fn $host($n: u32) -> u32 $body
    };
}

on_both_sides!(wander, wander_on_the_host, |start| {
    let (mut n, mut new) = (start, 0);
    while n > 1 {
        n = match n % 4 {
            0 | 2 => n >> 1,
            _ => 3 * n + 1,
        };
        if n % 5 == 2 {
            continue;
        }
        new += 1;
        if new > 40 && 100 / (n | 1) < 1 {
            break;
        }
    }
    let mut digits = [0; DIGITS];
    for j in (1..=DIGITS).rev() {
        digits[j - 1] = new % 3;
        new /= 3;
    }
    let mut größe = start ^ 5;
    for j in (0..DIGITS).step_by(3) {
        größe = größe * 10 + digits[j];
    }
    größe
});

#[test]
fn control_flow_means_what_it_means_on_the_host() -> Outcome {
    let s = &stream();
    let x: Vec<u32> = (0..300).collect();
    let mut out = s.zeros(x.len())?;
    wander(s, &s.upload(&x)?, &mut out)?;
    assert_holds(
        s,
        &out,
        &x.into_iter().map(wander_on_the_host).collect::<Vec<_>>(),
        "wander",
    );
    Ok(())
}

#[sparse_kernel]
fn clamped_row_sums<T: Real, I: SparseIndex>(
    row_ptr: &[I],
    val: &[T],
    limit: T,
    out: &mut [T],
) -> u32 {
    let mut clamped = 0;
    for row in 0..out.len() {
        let (sum, changed) = helpers::clamp(row_sum(row_ptr, val, row), limit);
        out[row] = sum;
        clamped += changed as u32;
    }
    clamped
}

#[test]
fn helpers_of_another_crate_run_under_the_callers_base() -> Outcome {
    let s = &stream();
    let (val, mut out) = (s.upload(&[1.0f32, 2.0, -9.0, 1.0])?, s.zeros(3)?);
    assert_eq!(
        clamped_row_sums(s, &s.upload(&[1i64, 3, 3, 5])?, &val, 4.0, &mut out, One)?,
        1
    );
    assert_holds(s, &out, &[3.0, 0.0, -4.0], "sums");
    assert_eq!(helpers::clamp(7.0, 4.0), (4.0, true));

    let past = clamped_row_sums(s, &s.upload(&[1i64, 3, 3, 6])?, &val, 4.0, &mut out, One);
    assert_says(past, &["`clamped_row_sums`", "length 4", "helpers.rs"]);
    Ok(())
}
