use sparse_core::prelude::*;

#[sparse_kernel]
fn reads<T: Scalar>(x: &[T], n: usize) {
    let d = n[0];
    let e = (n, n).2;
    let f = T::PI;
}

#[sparse_kernel]
fn writes(x: &[f32], n: usize) {
    x[0] = 1.0;
    n = 2;
    x.len() = 3;
    x[0].re = 1.0;
}

fn main() {}
