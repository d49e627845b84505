//! The hand-written steps between a kernel's stages.

use std::collections::BTreeMap;

use sparse_core::prelude::*;
use sparse_kernels::{Variant, sctr};

use crate::code_object::CodeObject;

#[sparse_kernel]
fn largest_sum<T: Scalar>(key: &[i16], x: &[T], last: &mut [T]) {
    for i in 0..last.len() {
        let mut row = BTreeMap::new();
        for k in 0..i {
            *row.entry(key[k]).or_insert(T::ZERO) += x[k];
        }
        for sum in row.into_values() {
            last[i] = sum;
        }
    }
}

/// A sort has a program for each of its kernels.
const SORT_PROGRAMS: usize = 7;

/// Of the sorts for a target's waves, the first is for the least shared memory.
fn assert_compile_cleanly(variant: &Variant, target: &'static str, lanes: u32) {
    let programs = variant.primitive_programs();
    let sorts = programs
        .iter()
        .filter(|program| program.lanes() == Some(lanes));
    let others = Vec::from_iter(programs.iter().filter(|program| program.lanes().is_none()));
    assert!(!others.is_empty());
    for program in others.into_iter().chain(sorts.take(SORT_PROGRAMS)) {
        let code = CodeObject::compile(variant, program, target);
        assert_eq!(code.misused_resources(), [""; 0]);
    }
}

#[test]
#[ignore = "needs hiprtc and LLVM's tools"]
fn a_large_scatter_takes_no_scratch() {
    assert_compile_cleanly(
        sctr::KERNEL.variant("sctr_f64_i32_base0").unwrap(),
        "gfx942",
        64,
    );
}

#[test]
#[ignore = "needs hiprtc and LLVM's tools"]
fn a_reduction_by_key_takes_no_scratch() {
    let variant = |name| largest_sum::KERNEL.variant(name).unwrap();
    assert_compile_cleanly(variant("largest_sum_f32"), "gfx1100", 32);
    assert_compile_cleanly(variant("largest_sum_c64"), "gfx942", 64);
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_a_reduction_by_key() {
    let variant = largest_sum::KERNEL.variant("largest_sum_f64").unwrap();
    assert_compile_cleanly(variant, "sm_90", 32);
}
