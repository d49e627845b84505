//! The operations that AMD's compiler gets wrong unless `numbers.hip` prevents it.

use sparse_kernels::Kernel;
use sparse_tests::arithmetic::*;

use crate::code_object::{AMD_TARGETS, CodeObject};

/// AMD has no integer division. The compiler refines a reciprocal in `f32`, which it scales by just under 2^64 or 2^32.
const DIVISION_IN_64_BITS: &str = "0x5f7ffffc";
const DIVISION_IN_32_BITS: &str = "0x4f7ffffe";

/// Fails with every code object that does not pass `test`, which is given the instructions as one text.
#[track_caller]
fn assert_all(kernels: &[&'static Kernel], test: impl Fn(&str) -> bool) {
    let mut failures = Vec::new();
    for kernel in kernels {
        for target in AMD_TARGETS {
            let code = CodeObject::of(&kernel.variants()[0], target);
            if !test(&code.instructions().join("\n")) {
                failures.push(code.to_string());
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
#[ignore = "needs hiprtc and LLVM's tools"]
fn numbers_widened_to_64_bits_are_divided_in_64() {
    let kernels = [
        look_up::KERNEL,
        widened_dividend::KERNEL,
        widened_signed::KERNEL,
    ];
    assert_all(&kernels, |code| code.contains(DIVISION_IN_64_BITS));
    // A dividend of 32 bits may be divided in 32, after a comparison with the whole divisor.
    assert_all(&[widened_divisor::KERNEL], |code| {
        code.lines()
            .any(|line| line.starts_with("v_cmp") && line.contains("_u64"))
    });
}

#[test]
#[ignore = "needs hiprtc and LLVM's tools"]
fn narrower_numbers_are_divided_in_32_bits() {
    let kernels = [widened_bytes::KERNEL, three_bytes::KERNEL];
    assert_all(&kernels, |code| code.contains(DIVISION_IN_32_BITS));
}

#[test]
#[ignore = "needs hiprtc and LLVM's tools"]
fn division_by_a_constant_is_not_narrowed() {
    // 2^64 / 7 is 0x24924924_92492492. A division in 32 bits needs only its upper half.
    assert_all(&[widened_by_constant::KERNEL], |code| {
        code.contains("0x924")
    });
}

#[test]
#[ignore = "needs hiprtc and LLVM's tools"]
fn indices_are_still_divided_in_32_bits() {
    assert_all(&[outer_product::KERNEL], |code| {
        code.contains(DIVISION_IN_32_BITS) && !code.contains(DIVISION_IN_64_BITS)
    });
}

#[test]
#[ignore = "needs hiprtc and LLVM's tools"]
fn a_difference_from_zero_is_not_a_negation() {
    let kernels = [
        zero_minus::KERNEL,
        zero_plus_negated::KERNEL,
        zero_fused::KERNEL,
        zero_folded::KERNEL,
        zero_converted::KERNEL,
        zero_imaginary::KERNEL,
        zero_minus_f64::KERNEL,
    ];
    let sums = ["add_f", "sub_f", "subrev_f", "fma_f", "fmac_f"];
    assert_all(&kernels, |code| sums.iter().any(|sum| code.contains(sum)));
}
