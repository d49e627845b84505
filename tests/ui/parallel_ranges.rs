use sparse_core::prelude::*;

#[sparse_kernel]
fn ranges<I: SparseIndex>(p: &[I], y: &mut [f32]) {
    for i in 0..y.len() {
        if y[i] < 0.0 {
            break;
        }
    }
    for i in (0..y.len()).rev() {}
    for i in (0..y.len()).step_by(2) {}
    for k in 0..p[1] {}
}

fn main() {}
