use sparse_core::prelude::*;

#[sparse_kernel]
fn previous(y: &mut [f32]) {
    for i in 1..y.len() {
        y[i] = y[i - 1];
    }
}

#[sparse_kernel]
fn not_distinct<I: SparseIndex>(ind: &[I], y: &mut [f32]) {
    for i in 0..ind.len() {
        y[ind[i]] = y[i].sqrt();
    }
}

#[sparse_fn]
fn first(x: &[f32]) -> f32 {
    x[0]
}

#[sparse_kernel]
fn lent(y: &mut [f32]) {
    for i in 0..y.len() {
        y[i] = first(y);
    }
}

fn main() {}
