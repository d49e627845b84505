use sparse_core::prelude::*;

#[sparse_kernel]
fn times(by_value: f32, by_reference: &f32) -> f32 {
    by_value * *by_reference
}

fn main() {
    let stream = Device::cpu().unwrap().stream().unwrap();
    let on_device = stream.scalar(2.0f32).unwrap();
    times(&stream, &on_device, 3.0).unwrap();
    times(&stream, 3.0, on_device).unwrap();
}
