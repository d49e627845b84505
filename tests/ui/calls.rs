use sparse_core::prelude::*;

#[sparse_kernel]
fn methods(x: &[f32], y: &mut [f32]) {
    for i in 0..y.len() {
        y[i] = x[i].gamma();
        y[i] = x[i].max();
        y[i] = x[i].len() as f32;
        y[i] = x(i);
        y[i] = twice::<3>(x[i]);
    }
}

#[sparse_fn]
fn factorial(n: u64) -> u64 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

fn plain(x: f32) -> f32 {
    x
}

#[sparse_fn]
fn twice<T: Real>(x: T) -> T {
    x + x
}

#[sparse_kernel]
fn helpers(x: &[f32], n: u32) {
    plain(x[0]);
    twice(x[0], x[1]);
    twice(n);
}

#[sparse_fn(associative)]
fn uneven(a: u32, b: f32) -> u32 {
    a
}

fn main() {}
