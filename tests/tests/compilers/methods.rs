//! The vendors' compilers know every function that the methods of numbers call.

use sparse_core::prelude::*;

#[sparse_kernel]
fn every_function<T: Real>(
    x: &mut [T],
    short: &mut [i16],
    keys: &[u16],
    counts: &mut [u16],
    seen: &mut [bool],
) {
    for v in x {
        let angles =
            v.tan() + v.asin() + v.acos() + v.atan() + v.atan2(*v) + v.hypot(*v) + v.cbrt();
        let hyperbolic = v.sinh() + v.cosh() + v.asinh() + v.acosh() + v.atanh();
        let powers = v.exp2() + v.exp_m1() + v.ln_1p() + v.log2() + v.log10();
        let rounded = v.round() + v.round_ties_even() + v.trunc().copysign(*v);
        *v = angles
            + hyperbolic
            + powers
            + rounded
            + f32::from_bits((*v as f32).to_bits() >> 1) as T;
    }
    for v in short {
        *v = *v * 3 / (v.leading_zeros() + v.count_ones() + (*v as u64).leading_zeros()) as i16;
    }
    for &key in keys {
        counts[usize::from(key)] += key * key;
        seen[usize::from(key)] |= key > 9;
    }
}

#[test]
#[ignore = "needs hiprtc and NVRTC"]
fn each_compiles_for_both_vendors() {
    for variant in every_function::KERNEL.variants() {
        for target in ["gfx942", "sm_90"] {
            let code = variant.compile(target);
            assert!(code.is_ok(), "{} for {target}: {code:?}", variant.name());
        }
    }
}
