#![deny(deprecated)]

use sparse_core::prelude::*;

#[sparse_kernel]
fn under_a_branch(wanted: bool, y: &mut [f32]) {
    if wanted {
        for i in 1..y.len() {
            y[i] = y[i - 1].sqrt();
        }
    }
}

#[sparse_kernel]
fn relax_in_place(height: usize, width: usize, u: &mut [f64]) {
    for y in 1..height.saturating_sub(1) {
        for x in 1..width.saturating_sub(1) {
            let at = y * width + x;
            u[at] = 0.25 * (u[at - 1] + u[at + 1] + u[at - width] + u[at + width]);
        }
    }
}

fn main() {}
