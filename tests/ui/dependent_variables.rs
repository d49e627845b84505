use sparse_core::prelude::*;

#[sparse_kernel]
fn last(x: &[f32]) -> f32 {
    let mut last = 0.0;
    for i in 0..x.len() {
        last = x[i];
    }
    last
}

#[sparse_kernel]
fn two_operators(x: &[f32], s: &mut f32) {
    for i in 0..x.len() {
        *s += x[i];
        *s = (*s).max(x[i]);
    }
}

#[sparse_kernel]
fn float_total(x: &[f32], y: &mut [f32]) {
    let mut sum = 0.0;
    for i in 0..x.len() {
        sum += x[i];
        y[i] = sum;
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

#[sparse_kernel]
fn reduces_a_member(x: &[f32]) -> f32 {
    let mut sums = [0.0; 2];
    for i in 0..x.len() {
        sums[i % 2] += x[i];
    }
    sums[0]
}

fn main() {}
