use sparse_core::prelude::*;

#[sparse_kernel]
fn methods(x: &[f32], y: &mut [f32]) {
    for i in 0..y.len() {
        y[i] = x.iter().sum();
        y[i] = x[i].acos();
        y[i] = x[i].max();
        y[i] = x[i].len() as f32;
        y[i] = x(i);
        y[i] = f32::from(1u8);
        y[i] = twice::<3>(x[i]);
    }
}

#[sparse_fn]
fn factorial(n: u64) -> u64 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

fn main() {}
