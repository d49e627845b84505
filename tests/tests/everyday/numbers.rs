//! The methods of numbers that are operations of their own on each device.

use super::*;

/// Defines a kernel that maps `x` to an array for each element, and checks it against the same text as plain Rust.
macro_rules! check {
    ($inputs:expr, |$v:ident: $from:ident| -> [$to:ident; $len:literal] $body:block, $is_alike:expr) => {{
        #[sparse_kernel]
        fn kernel(x: &[$from], y: &mut [[$to; $len]]) {
            for (out, &$v) in y.iter_mut().zip(x) {
                *out = $body;
            }
        }
        let s = stream();
        let inputs: &[$from] = &$inputs;
        let mut y = s.zeros(inputs.len())?;
        kernel(&s, &s.upload(inputs)?, &mut y)?;
        for (&$v, got) in inputs.iter().zip(s.download(&y)?) {
            let wanted: [$to; $len] = $body;
            let is_alike: fn($to, $to) -> bool = $is_alike;
            assert!(
                got.iter().zip(&wanted).all(|(a, b)| is_alike(*a, *b)),
                "of {:?}: {got:?}, not {wanted:?}",
                $v
            );
        }
    }};
}

#[test]
fn functions_of_floats_are_close_to_the_hosts() -> Outcome {
    macro_rules! functions {
        ($($float:ident)*) => {$(
            check!([-0.75, 0.0, 0.3, 0.9], |v: $float| -> [$float; 17] {
                [
                    v.tan(), v.asin(), v.acos(), v.atan(), v.atan2(-2.0), v.sinh(), v.cosh(), v.asinh(), (v + 2.0).acosh(),
                    v.atanh(), v.cbrt(), v.hypot(3.0), v.exp2(), v.exp_m1(), v.ln_1p(), (v + 1.0).log2(), (v + 1.0).log10(),
                ]
            }, |a, b| (a - b).abs() <= 8.0 * $float::EPSILON * b.abs());
        )*};
    }
    functions!(f32 f64);
    Ok(())
}

#[test]
fn rounding_and_bits_of_floats_are_exact() -> Outcome {
    macro_rules! exact {
        ($($float:ident)*) => {$(
            check!([-2.5, -0.25, -0.0, 0.5, 1.5, 7.75, $float::MAX], |v: $float| -> [$float; 8] {
                [
                    v.round(), v.round_ties_even(), v.trunc(), v.fract(), v.signum(), (3.0 as $float).copysign(v),
                    $float::from_bits(v.to_bits() >> 1), v.total_cmp(&0.0).is_lt() as u8 as $float,
                ]
            }, |a, b| a.to_bits() == b.to_bits());
        )*};
    }
    exact!(f32 f64);
    Ok(())
}

#[test]
fn integers_of_each_width_have_rusts_bits() -> Outcome {
    macro_rules! widths {
        ($($int:ident)*) => {$(
            check!([0, 1, 90, !0, !77, $int::MIN, $int::MAX, $int::MAX / 3], |v: $int| -> [i64; 12] {
                [
                    v.count_ones() as i64, v.leading_zeros() as i64, v.trailing_zeros() as i64, v.rotate_left(3) as i64,
                    v.wrapping_mul(v) as i64, v.wrapping_shl(5) as i64, (v >> 2) as i64, (v / 7) as i64,
                    v.saturating_add(v) as i64, v.checked_mul(3).map_or(-1, |product| product as i64), v.abs_diff(9) as i64,
                    (v as f32 * 1.5) as $int as i64,
                ]
            }, |a, b| a == b);
        )*};
    }
    widths!(i8 i16 u16 u32 isize u64);
    Ok(())
}
