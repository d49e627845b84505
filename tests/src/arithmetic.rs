//! Kernels that AMD's compiler gets wrong unless the prelude prevents it. The behaviour tests check their results, and the
//! tests of the compilers their machine code. Each holds one operation, so that no other can stand in for it there.

use sparse_kernels::prelude::*;

/// Defines kernels that compute `out[i]` from `a = x[i]` and `b = y[i]`.
macro_rules! elementwise {
    ($($name:ident($a:ident: $x:ty, $b:ident: $y:ty) -> $out:ty $value:block)*) => {$(
        #[sparse_kernel]
        pub fn $name(x: &[$x], y: &[$y], out: &mut [$out]) {
            for i in 0..out.len() {
                let $a = x[i];
                let $b = y[i];
                out[i] = $value;
            }
        }
    )*};
}

const THETA: f32 = 1.0;

elementwise! {
    widened_dividend(a: i32, b: u32) -> u64 { a as u64 % b as u64 }
    widened_divisor(a: u32, b: i32) -> u64 { a as u64 / b as u64 }
    widened_signed(a: i32, b: i32) -> i64 { a as i64 / b as i64 }
    widened_by_constant(a: i32, b: u64) -> u64 { a as u64 % 7 + b }
    widened_bytes(a: i8, b: u8) -> u32 { a as u32 / b as u32 }
    three_bytes(a: u32, b: u8) -> u32 { (a >> 8) / b as u32 }

    zero_minus(a: f32, b: f32) -> f32 { (0.0 - a) * b }
    zero_plus_negated(a: f32, b: f32) -> f32 { (0.0 + -a) * b }
    zero_fused(a: f32, b: f32) -> f32 { a.mul_add(-1.0, 0.0) * b }
    zero_folded(a: f32, b: f32) -> f32 { (1.0 - THETA - a) * b }
    zero_converted(a: f32, b: f32) -> f32 { (0usize as f32 - a) * b }
    zero_imaginary(a: f32, b: f32) -> f32 { (b.im() - a) * b }
    zero_minus_f64(a: f64, b: f64) -> f64 { (0.0 - a) * b }
}

#[sparse_kernel]
pub fn look_up(keys: &[i32], table: &[i32], out: &mut [i32]) {
    for i in 0..out.len() {
        out[i] = table[keys[i] as usize % table.len()];
    }
}

/// Index arithmetic that cannot be negative.
#[sparse_kernel]
pub fn outer_product<I: SparseIndex>(x: &[f32], y: &[f32], at: &[I], out: &mut [f32]) {
    for i in 0..out.len() {
        out[i] = x[at[i] / y.len()] * y[at[i] % y.len()];
    }
}
