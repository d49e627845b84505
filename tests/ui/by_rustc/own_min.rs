use sparse_core::prelude::*;

fn min(a: u32, _: u32) -> u32 {
    a
}

#[sparse_kernel]
fn not_the_standard_one(n: u32) -> u32 {
    min(n, 3)
}

fn main() {}
