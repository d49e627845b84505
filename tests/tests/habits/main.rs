//! Kernels as people write them and the generator of random kernels does not, on the device that `SPARSE_DEVICE` names.

mod chains;
mod finds;
mod foreign;
mod forms;
mod jumps;
mod layouts;
mod macros;
mod names;

use sparse_core::prelude::*;

type Outcome = Result<(), sparse_core::Error>;

fn stream() -> Stream {
    Device::best().and_then(|device| device.stream()).unwrap()
}
