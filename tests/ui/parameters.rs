use sparse_core::prelude::*;

#[sparse_kernel]
fn patterns((a, b): (f32, f32), n: usize, n: usize) {}

#[sparse_kernel]
fn types<I: SparseIndex>(pair: (f32, f32), rows: &[[f32; 3]], flags: &[bool], position: I, short: u16) {}

#[sparse_fn]
fn writes(y: &mut [f32]) {}

#[sparse_kernel]
fn promises(#[distinct] a: &[f32], #[independent] b: &[f32], #[restrict] c: &[f32]) {}

#[sparse_kernel]
fn returns_an_array() -> [f32; 2] {
    [1.0, 2.0]
}

fn main() {}
