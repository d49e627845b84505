use sparse_core::prelude::*;

use sparse_core::Complex32;

#[sparse_kernel]
fn mismatches<T: Element>(x: &[f32], y: &mut [T], z: &mut [f64]) {
    for i in 0..y.len() {
        y[i] = 0.0;
        z[i] = 2;
        z[i] = x[i];
        if i {}
    }
}

#[sparse_kernel]
fn operands<T: Scalar, E: Element>(t: T, e: E, x: f32, n: u32, b: bool) {
    let _ = t < t;
    let _ = t.sqrt();
    let _ = e + e;
    let _ = -n;
    let _ = !x;
    let _ = n << x;
    let _ = n.re();
    let _ = b.is_nan();
    let _ = n as bool;
    let _ = [n, n] < [n, n];
    let _ = x.wrapping_add(x);
}

#[sparse_kernel]
fn values(z: Complex32) {
    let _ = 256u8;
    let _ = 1e39f32;
    let _ = z as f32;
}

#[sparse_kernel]
fn unknown() {
    let never_given;
}

fn main() {}
