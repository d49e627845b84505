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

fn main() {}
