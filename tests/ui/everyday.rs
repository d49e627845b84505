use sparse_core::prelude::*;

#[sparse_kernel]
fn iterators(x: &[f32], y: &mut [f32]) {
    let all = x.iter().collect();
    let both = x.iter().chain(y.iter());
    let items = x.iter();
    let first = items.next();
    let pairs = x.iter().zip(y.iter().filter(|v| **v > 0.0));
    let backwards = x.iter().take_while(|v| **v > 0.0).rev();
    let sum = x.iter().fold(0.0, |sum| sum);
    let zeros = vec![0.0; 3];
    let ones = std::array::from_fn(|_| 1.0);
}

#[sparse_kernel]
fn references(x: &[f32], y: &mut [f32], left: bool) {
    let chosen = if left { x } else { &*y };
    x.fill(0.0);
    for v in y.iter() {
        *v = 1.0;
    }
    let Some(first) = x.first();
}

#[sparse_kernel]
fn escapes(x: &[f32], n: usize) -> usize {
    let rest = (n > 0).then(|| x.iter().skip(n / 2));
    rest.unwrap().count()
}

#[sparse_kernel]
fn conversions(wide: u64) -> u32 {
    u32::from(wide)
}

#[sparse_fn]
fn applied(f: impl Fn(f32) -> f32, all: Vec<f32>) {}

fn main() {}
