//! Slices, iterators, structs and the rest of everyday Rust, on the device that `SPARSE_DEVICE` names.
//!
//! The compiler's own tests hold each construct to rustc. These hold what only a whole launch shows.

mod elements;
mod imports;
mod iterators;
mod maps;
mod numbers;

use sparse_core::prelude::*;

type Outcome = Result<(), sparse_core::Error>;

fn stream() -> Stream {
    Device::best().and_then(|device| device.stream()).unwrap()
}

/// Numbers from -8 to 8 with no pattern.
fn scattered(len: usize) -> Vec<i32> {
    Vec::from_iter((0..len).map(|i| (i * i * 7 + i / 3) as i32 % 17 - 8))
}
