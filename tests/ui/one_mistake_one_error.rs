use sparse_core::prelude::*;

#[sparse_kernel]
fn wrong(x: &[f32], y: &mut [f32]) {
    for i in 0..y.len() {
        let v = x[i].gamma();
        y[i] = v * v;
    }
}

pub fn caller(stream: &Stream, x: &Buffer<f32>, y: &mut Buffer<f32>) -> Result<(), sparse_core::Error> {
    println!("{}", wrong::KERNEL.explain());
    wrong(stream, x, y)
}

fn main() {}
