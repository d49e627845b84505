//! Seeing what a kernel does, on the device that `SPARSE_DEVICE` names: prints, assertions, the serial device, times and
//! explanations.

mod assertions;
mod child;
mod explain;
mod formats;
mod once;
mod serial;
mod streams;
mod timing;

use sparse_core::prelude::*;

type Outcome = Result<(), sparse_core::Error>;

fn stream() -> Stream {
    Device::best().and_then(|device| device.stream()).unwrap()
}

/// Numbers from -8 to 8 with no pattern.
fn scattered(len: usize) -> Vec<i32> {
    Vec::from_iter((0..len).map(|i| (i * i * 7 + i / 3) as i32 % 17 - 8))
}

/// Defines kernels, and the same text as plain Rust in a module `plain`.
macro_rules! with_plain {
    ($($item:item)*) => {
        $(#[sparse_kernel] $item)*
        #[allow(unused_imports, clippy::needless_range_loop, clippy::print_literal)]
        mod plain {
            use super::*;
            $($item)*
        }
    };
}
use with_plain;
