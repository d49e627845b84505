use sparse_core::prelude::*;

const WIDTH: usize = 2;

#[sparse_kernel]
fn overlapping(y: &mut [f32], n: usize) {
    for i in 0..n {
        y[i * WIDTH] = y[i * WIDTH + 2];
    }
}

fn main() {}
