use sparse_core::prelude::*;

#[sparse_kernel]
fn total(x: &[f32]) -> f32 {
    x.iter().sum()
}

fn main() {
    let stream = Device::best().unwrap().stream().unwrap();
    total(&stream, &vec![1.0f32]).unwrap();
}
