use sparse_core::prelude::*;

#[sparse_kernel]
fn patterns((a, b): (f32, f32), n: usize, n: usize) {}

#[sparse_kernel]
fn types<I: SparseIndex>(pairs: &[(f32, f32)], position: I, wide: u128) {}

#[sparse_kernel]
fn by_value<const N: usize>(unknown: [f32; N], long: [f32; 200]) {}

#[sparse_kernel]
fn promises(#[distinct] a: &[f32], #[independent] b: &[f32], #[restrict] c: &[f32]) {}

#[sparse_kernel]
fn returns_an_array() -> [f32; 2] {
    [1.0, 2.0]
}

fn main() {}
