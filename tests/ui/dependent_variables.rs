use sparse_core::prelude::*;

#[sparse_kernel]
fn horner(x: &[f32], at: f32) -> f32 {
    let mut value = 0.0;
    for i in 0..x.len() {
        value = value * at + x[i];
    }
    value
}

#[sparse_kernel]
fn two_operators(x: &[f32], s: &mut f32) {
    for i in 0..x.len() {
        *s += x[i];
        *s = (*s).max(x[i]);
    }
}

#[sparse_kernel]
fn capped(x: &[f32], y: &mut [f32]) {
    let mut n = 0;
    for i in 0..x.len() {
        if n < y.len() {
            y[n] = x[i];
            n += 1;
        }
    }
}

fn main() {}
