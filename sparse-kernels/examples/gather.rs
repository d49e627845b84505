//! Runs the library's gather on the best device, and prints the HIP that its loop became.

use sparse_kernels::prelude::*;
use sparse_kernels::{Error, gthr};

const DENSE: usize = 1 << 20;
const PICKED: usize = 1 << 18;

fn main() -> Result<(), Error> {
    let device = Device::best()?;
    println!("device: {device}\n");
    println!("{}", gthr::KERNEL.hip());

    let y: Vec<f32> = (0..DENSE).map(|j| j as f32 / 2.0).collect();
    let x_ind: Vec<i32> = (0..PICKED).map(|i| (i * 7919 % DENSE) as i32).collect();

    let stream = device.stream()?;
    let mut x_val = stream.zeros::<f32>(PICKED)?;
    gthr(
        &stream,
        &stream.upload(&y)?,
        &mut x_val,
        &stream.upload(&x_ind)?,
        IndexBase::Zero,
    )?;
    let gathered = stream.download(&x_val)?;

    let expected = x_ind.iter().map(|&j| y[j as usize]);
    assert!(
        expected.eq(gathered.iter().copied()),
        "the device disagrees with a serial loop"
    );
    println!(
        "gathered {PICKED} of {DENSE} values, starting {:?}",
        &gathered[..4]
    );
    println!("all equal those of a serial loop");
    Ok(())
}
