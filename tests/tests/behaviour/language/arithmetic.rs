//! Arithmetic that a GPU or its compiler would get wrong if left to itself.

use crate::support::*;
use sparse_tests::arithmetic::*;

/// What an element-wise kernel gives for these operands.
macro_rules! computed {
    ($kernel:ident($x:expr, $y:expr)) => {{
        let s = &stream();
        let mut out = s.zeros($x.len())?;
        $kernel(s, &s.upload(&$x)?, &s.upload(&$y)?, &mut out)?;
        s.download(&out)?
    }};
}

#[test]
fn widened_numbers_are_divided_at_their_new_width() -> Outcome {
    let keys = [9, -1, -2, i32::MIN];
    assert_eq!(computed!(widened_dividend(keys, [7; 4])), [2, 1, 0, 0]);
    assert_eq!(computed!(widened_by_constant(keys, [0; 4])), [2, 1, 0, 0]);
    assert_eq!(computed!(widened_divisor([u32::MAX, 9], [-1, 2])), [0, 4]);
    assert_eq!(
        computed!(widened_signed(keys, [2, 1, -1, -1])),
        [4, -1, 2, 1 << 31]
    );
    assert_eq!(computed!(widened_bytes([-1, 9], [7, 2])), [u32::MAX / 7, 4]);

    let s = &stream();
    let (table, mut out) = (s.upload(&[0, 1, 2, 3, 4, 5, 6])?, s.zeros(4)?);
    look_up(s, &s.upload(&keys)?, &table, &mut out)?;
    assert_holds(s, &out, &[2, 1, 0, 0], "look-up");
    Ok(())
}

#[test]
fn quotients_of_24_bits_round_down() -> Outcome {
    assert_eq!(
        computed!(three_bytes([16_777_214_u32 << 8], [3])),
        [5_592_404]
    );
    Ok(())
}

#[test]
fn zero_minus_zero_is_positive() -> Outcome {
    let (a, b) = ([0.0f32, -0.0, 2.0], [3.0f32; 3]);
    let results = [
        computed!(zero_minus(a, b)),
        computed!(zero_plus_negated(a, b)),
        computed!(zero_fused(a, b)),
        computed!(zero_folded(a, b)),
        computed!(zero_converted(a, b)),
        computed!(zero_imaginary(a, b)),
    ];
    // As text, which shows the sign of a zero.
    assert_eq!(
        results.map(|out| format!("{out:?}")),
        ["[0.0, 0.0, -6.0]"; 6]
    );
    assert_eq!(computed!(zero_minus_f64([0.0], [3.0]))[0].to_bits(), 0);
    Ok(())
}

#[sparse_kernel]
fn accumulate<T: Scalar>(bin: &[u32], x: &[T], sums: &mut [T]) {
    for i in 0..x.len() {
        sums[bin[i] as usize] += x[i];
    }
}

#[test]
fn accumulation_keeps_subnormals_and_the_sign_of_zero() -> Outcome {
    let least = f32::from_bits(1);
    let largest_subnormal = f32::MIN_POSITIVE - least;
    let mut elements = vec![0.0, least, largest_subnormal, f32::MIN_POSITIVE, 1.0];
    // Powers of two on both sides of where the native instruction takes over, and their neighbours.
    for exponent in [-125, -104, -103, -102, -101, -100, -99] {
        let power = f32::from_bits(((exponent + 127) as u32) << 23);
        elements.extend([power.next_down(), power, power.next_up()]);
    }
    let signed: Vec<f32> = elements.iter().flat_map(|&x| [x, -x]).collect();
    let pairs = signed
        .iter()
        .flat_map(|&old| signed.iter().map(move |&x| (old, x)));
    let (old, x): (Vec<f32>, Vec<f32>) = pairs.unzip();

    let s = &stream();
    let own_bin: Vec<u32> = (0..x.len() as u32).collect();
    let mut sums = s.upload(&old)?;
    accumulate(s, &s.upload(&own_bin)?, &s.upload(&x)?, &mut sums)?;
    for ((sum, old), x) in s.download(&sums)?.into_iter().zip(old).zip(x) {
        assert_eq!(sum.to_bits(), (old + x).to_bits(), "{old:e} + {x:e}");
    }

    // Many threads meet at each element.
    let bins: Vec<u32> = (0..3000).map(|i| i % 3).collect();
    let terms = vec![Complex32::new(least, -least); bins.len()];
    let mut sums = s.zeros(3)?;
    accumulate(s, &s.upload(&bins)?, &s.upload(&terms)?, &mut sums)?;
    assert_holds(s, &sums, &[terms[0] * 1000.0; 3], "complex sums");
    Ok(())
}
