//! What a kernel's first call costs a new process, with an empty disk cache and with a full one.

use std::cell::Cell;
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

const STEPS: [&str; 6] = [
    "opening the device",
    "first `gthr`",
    "then the first `csrmv`",
    "then the first transpose",
    "then a `csrmv` of 2²⁰ rows, which is another shape",
    "then the first ILU(0)",
];

const MANY_ROWS: usize = 1 << 20;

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
        let runs = [figures::<6>(&mut child)?, figures(&mut child)?];
        Ok(std::array::from_fn(|n| runs[n % 2][n / 2]))
    };
    let millis = medians::<12>(3, both)?;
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
    let last = Cell::new(Instant::now());
    let lap = |stream: &Stream| {
        stream.synchronize()?;
        println!("{}", last.get().elapsed().as_secs_f64() * 1e3);
        last.set(Instant::now());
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

    // Twice the identity.
    let offsets = Vec::from_iter(0..=MANY_ROWS as i32);
    let (row_ptr, ind) = (
        stream.upload(&offsets)?,
        stream.upload(&offsets[..MANY_ROWS])?,
    );
    let twos = stream.upload(&vec![2f32; MANY_ROWS])?;
    let mut product = stream.zeros(MANY_ROWS)?;
    stream.synchronize()?;
    last.set(Instant::now());
    csrmv(
        &stream,
        Operation::None,
        1.0,
        &twos,
        &row_ptr,
        &ind,
        &twos,
        0.0,
        &mut product,
        BASE,
    )?;
    lap(&stream)?;
    let a = CsrMatrix::from_buffers(&stream, (MANY_ROWS, MANY_ROWS), row_ptr, ind, twos, BASE)?;
    let factorised = a.ilu0(&stream)?;
    lap(&stream)?;
    ensure!(
        stream.download(&product)? == vec![4.0; MANY_ROWS]
            && stream.download(factorised.factors().values())? == vec![2.0; MANY_ROWS],
        "the later calls gave a wrong result"
    );
    Ok(())
}
