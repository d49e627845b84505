use sparse_core::prelude::*;

#[sparse_kernel]
fn formats(x: &[f32]) {
    println!("{} {}", x[0]);
    println!("{}", x[0], x[1]);
    println!("{x[0]}");
    println!("{:p}", x[0]);
    println!("{x:?}");
    println!(x[0]);
    assert_eq!(x[0]);
}

#[sparse_kernel]
fn no_display(x: &[f32]) {
    println!("{}", (x[0], x[1]));
}

#[sparse_kernel]
fn no_hex(x: &[f32]) {
    println!("{:x}", x[0]);
}

#[sparse_type]
#[derive(Clone, Copy)]
struct Point(f32, f32);

#[sparse_kernel]
fn no_debug(points: &[Point]) {
    dbg!(points[0]);
}

#[sparse_fn(associative)]
fn noisy_sum(a: f32, b: f32) -> f32 {
    println!("{a} + {b}");
    a + b
}

#[sparse_kernel]
fn regrouped(x: &[f32]) -> f32 {
    x.iter().copied().fold(0.0, noisy_sum)
}

fn main() {}
