use sparse_core::prelude::*;

#[sparse_kernel]
struct NotAFunction;

#[sparse_kernel(fast)]
fn with_an_argument(_n: usize) {}

#[sparse_kernel]
const fn not_plain() {}

#[sparse_kernel]
fn constant_parameter<const N: (u8, u8)>() {}

#[sparse_kernel]
fn other_clause<T: Scalar>(x: T) where T::Real: Copy {}

#[sparse_kernel]
fn other_bound<T: std::ops::Add>(x: T) {}

#[sparse_kernel]
fn no_bound<T>(x: T) {}

#[sparse_kernel]
fn two_bounds<T: Real + SparseIndex>(x: &[T]) {}

struct Matrix;

impl Matrix {
    #[sparse_kernel]
    fn method(&self) {}
}

fn main() {}
