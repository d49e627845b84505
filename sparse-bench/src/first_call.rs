//! What a kernel's first call costs a new process, with an empty disk cache and with a full one.

use std::time::Instant;

use anyhow::{Result, ensure};
use sparse_kernels::prelude::*;
use sparse_kernels::{csrmv, gthr};

use crate::bench::BASE;
use crate::child::{again, figures, medians};

#[derive(clap::Args)]
pub struct Options {
    /// Be the new process: print the milliseconds of each step
    #[arg(long, hide = true)]
    child: bool,
}

const STEPS: [&str; 4] = [
    "opening the device",
    "first `gthr`",
    "then the first `csrmv`",
    "then the first transpose",
];

pub fn run(options: &Options) -> Result<()> {
    if options.child {
        return first_calls();
    }
    let both = || {
        let cache = tempfile::tempdir()?;
        let mut child = again()?;
        // NVIDIA's driver keeps a cache of its own, which would hide the compiler's time.
        child
            .args(["first-call", "--child"])
            .env("SPARSE_CACHE_DIR", cache.path())
            .env("CUDA_CACHE_DISABLE", "1");
        let runs = [figures::<4>(&mut child)?, figures(&mut child)?];
        Ok(std::array::from_fn(|n| runs[n % 2][n / 2]))
    };
    let millis = medians::<8>(3, both)?;
    println!(
        "| {} | compiled, ms | from the disk cache, ms |\n|---|--:|--:|",
        Device::best()?
    );
    for (step, pair) in STEPS.iter().zip(millis.chunks(2)) {
        println!("| {step} | {:.1} | {:.1} |", pair[0], pair[1]);
    }
    Ok(())
}

fn first_calls() -> Result<()> {
    let mut last = Instant::now();
    let mut lap = |stream: &Stream| {
        stream.synchronize()?;
        println!("{}", last.elapsed().as_secs_f64() * 1e3);
        last = Instant::now();
        anyhow::Ok(())
    };
    let stream = Device::best()?.stream()?;
    let (y, ind, row_ptr) = (
        stream.upload(&[3f32, 5.0])?,
        stream.upload(&[1i32, 0])?,
        stream.upload(&[0i32, 2])?,
    );
    let (mut x, mut product) = (stream.zeros(2)?, stream.zeros(1)?);
    lap(&stream)?;
    gthr(&stream, &y, &mut x, &ind, BASE)?;
    lap(&stream)?;
    csrmv(
        &stream,
        Operation::None,
        1.0,
        &x,
        &row_ptr,
        &ind,
        &y,
        0.0,
        &mut product,
        BASE,
    )?;
    lap(&stream)?;
    let a = CsrMatrix::from_buffers(&stream, (1, 2), row_ptr, ind, x, BASE)?;
    let transposed = a.transpose(&stream)?;
    lap(&stream)?;
    ensure!(
        stream.download(&product)? == [34.0] && stream.download(transposed.values())? == [3.0, 5.0],
        "the first calls gave a wrong result"
    );
    Ok(())
}
