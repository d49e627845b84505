use sparse_core::prelude::*;

struct Plain {
    x: f32,
}

#[sparse_type]
#[derive(Clone, Copy)]
struct Point {
    x: f32,
    y: f32,
}

#[sparse_kernel]
fn uses(p: Point) {
    let plain = Plain { x: 1.0 };
    let half = Point { x: 1.0 };
    let made = Point::new(1.0, 2.0);
    let length = p.norm();
    let z = p.z;
    let same = p == p;
    let moved = Point { x: 1.0, ..Default::default() };
}

#[sparse_type]
enum Side {
    Left,
}

#[sparse_type]
#[repr(packed)]
struct Packed(u8, u32);

#[sparse_type]
struct Growing {
    values: Vec<f32>,
}

#[sparse_type]
#[derive(Clone, Copy)]
struct Entry<T> {
    value: T,
    row: u32,
}

#[sparse_kernel]
fn mixed<T: Real>(entries: &[Entry<T>]) {}

fn main() {}
