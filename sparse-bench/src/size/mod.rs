//! Sizes past 32 bits, and a million launches. The data is made and checked on the device.

mod kernels;

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use sparse_kernels::prelude::*;
use sparse_kernels::{Backend, csrmv, doti_into, gthr, sctr};

use crate::bench::{BASE, Bench};
use crate::child::memory;
use kernels::*;

const PAST_U32: usize = (1 << 32) + 12_345;
const PAST_I32: usize = (1 << 31) + 12_345;
const I32_MAX: usize = i32::MAX as usize;

/// Runs one test at a time, since each takes most of the card.
fn on_gpu(test: impl FnOnce(&Bench) -> Result<()>) -> Result<()> {
    static CARD: Mutex<()> = Mutex::new(());
    let _alone = CARD.lock().unwrap_or_else(PoisonError::into_inner);
    let device = Device::best()?;
    assert_ne!(device.backend(), Backend::Cpu, "this test needs a GPU");
    device.trim()?;
    test(&Bench::new(&device, 1, false)?)
}

/// The stream, once what was dropped has gone back to the driver.
fn emptied(stream: &Stream) -> Result<&Stream> {
    stream.synchronize()?;
    stream.device().trim()?;
    Ok(stream)
}

fn gather_scatter_and_reduce<I: SparseIndex>(
    stream: &Stream,
    n: usize,
    base: IndexBase,
) -> Result<()> {
    let (mut ind, mut from, mut to) = (
        emptied(stream)?.zeros::<I>(n)?,
        stream.zeros(n)?,
        stream.zeros(n)?,
    );
    reversal(stream, &mut ind, base)?;
    tags(stream, &mut from)?;
    let check = |to: &Buffer<u8>, op: &str| {
        assert_eq!(count_reversed_tags(stream, to)?, n, "{op}");
        assert_eq!(
            stream.download(&to.slice(..2)?)?,
            [tag(n - 1), tag(n - 2)],
            "{op}"
        );
        assert_eq!(stream.download(&to.slice(n - 2..)?)?, [1, 0], "{op}");
        anyhow::Ok(())
    };
    gthr(stream, &from, &mut to, &ind, base)?;
    check(&to, "gather")?;
    stream.clear(&mut to)?;
    sctr(stream, &from, &ind, &mut to, base)?;
    check(&to, "scatter")?;
    assert_eq!(
        sum_and_greatest(stream, &ind, base)?,
        ((n as u128 * (n as u128 - 1) / 2) as usize, n - 1)
    );
    Ok(())
}

/// The offsets, the columns and the stride of a square matrix whose rows reach across it.
fn spread<I: SparseIndex>(
    stream: &Stream,
    nnz: usize,
    base: IndexBase,
) -> Result<(Buffer<I>, Buffer<I>, usize)> {
    let n = nnz.div_ceil(ROW);
    let (mut row_ptr, mut col_ind) = (emptied(stream)?.zeros(n + 1)?, stream.zeros(nnz)?);
    pattern(stream, &mut row_ptr, &mut col_ind, n / ROW, base)?;
    stream.synchronize()?;
    Ok((row_ptr, col_ind, n / ROW))
}

fn multiply<I: SparseIndex>(stream: &Stream, nnz: usize, base: IndexBase) -> Result<()> {
    let (row_ptr, col_ind, stride) = spread::<I>(stream, nnz, base)?;
    let n = row_ptr.len() - 1;
    let (mut val, mut x, mut y) = (stream.zeros(nnz)?, stream.zeros(n)?, stream.zeros(n)?);
    weights(stream, &mut val)?;
    weights(stream, &mut x)?;
    csrmv(
        stream,
        Operation::None,
        1.0,
        &val,
        &row_ptr,
        &col_ind,
        &x,
        0.0,
        &mut y,
        base,
    )?;
    assert_eq!(
        count_products(stream, &y, nnz, stride)?,
        n,
        "with plain offsets"
    );
    stream.clear(&mut y)?;
    csrmv(
        stream,
        Operation::None,
        1.0,
        &val,
        &stream.offsets(&row_ptr, base)?,
        &col_ind,
        &x,
        0.0,
        &mut y,
        base,
    )?;
    assert_eq!(count_products(stream, &y, nnz, stride)?, n, "with Offsets");
    let last: f32 = ((n - 1) * ROW..nnz)
        .map(|k| weight(k) * weight(column(k, n, stride)))
        .sum();
    assert_eq!(stream.download(&y.slice(n - 1..)?)?, [last]);
    Ok(())
}

fn transpose<I: SparseIndex>(stream: &Stream, nnz: usize, base: IndexBase) -> Result<()> {
    let (row_ptr, col_ind, stride) = spread::<I>(stream, nnz, base)?;
    let (n, mut values) = (row_ptr.len() - 1, stream.zeros(nnz)?);
    tags(stream, &mut values)?;
    let t = CsrMatrix::from_buffers(stream, (n, n), row_ptr, col_ind, values, base)?
        .transpose(stream)?;
    assert_eq!(
        count_transposed(stream, t.row_ptr(), t.col_ind(), t.values(), stride, base)?,
        nnz
    );
    Ok(())
}

#[test]
fn the_size_checks_hold_at_a_small_size() -> Result<()> {
    let stream = Device::cpu()?.stream()?;
    gather_scatter_and_reduce::<i64>(&stream, 1000, IndexBase::One)?;
    multiply::<i64>(&stream, ROW * ROW + 345, IndexBase::One)?;
    transpose::<i64>(&stream, ROW * ROW + 345, IndexBase::One)
}

#[test]
#[ignore = "needs a GPU with 80 GB"]
fn gather_scatter_and_reduction_pass_2_to_the_32() -> Result<()> {
    on_gpu(|bench| gather_scatter_and_reduce::<i64>(&bench.stream, PAST_U32, IndexBase::One))
}

#[test]
#[ignore = "needs a GPU with 80 GB"]
fn spmv_passes_2_to_the_32() -> Result<()> {
    on_gpu(|bench| multiply::<i64>(&bench.stream, PAST_U32, IndexBase::One))
}

#[test]
#[ignore = "needs a GPU with 80 GB"]
fn transpose_passes_2_to_the_31() -> Result<()> {
    on_gpu(|bench| transpose::<i64>(&bench.stream, PAST_I32, IndexBase::One))
}

#[test]
#[ignore = "needs a GPU with 80 GB"]
fn i32_is_right_up_to_its_limit_and_refused_past_it() -> Result<()> {
    on_gpu(|Bench { stream, .. }| {
        for base in [IndexBase::Zero, IndexBase::One] {
            gather_scatter_and_reduce::<i32>(stream, I32_MAX, base)?;
            // The last offset is the number of entries plus the base.
            let most = I32_MAX - base.first();
            multiply::<i32>(stream, most, base)?;
            transpose::<i32>(stream, most, base)?;
            let refusal = spread::<i32>(stream, most + 1, base)
                .unwrap_err()
                .to_string();
            assert!(refusal.contains("row_ptr"), "{refusal}");
        }
        Ok(())
    })
}

#[test]
#[ignore = "needs a GPU that no other process allocates on"]
fn a_million_launches_leave_memory_flat() -> Result<()> {
    on_gpu(|bench| {
        let (stream, events) = (&bench.stream, bench.clock.events.as_ref().unwrap());
        let (ind, row_ptr) = (
            bench.indices::<i32>(&[2, 0, 1])?,
            bench.indices::<i32>(&[0, 1, 3])?,
        );
        let (y, mut product, mut dot) = (
            stream.upload(&[1f32, 2.0, 3.0])?,
            stream.zeros(2)?,
            stream.scalar(0.0)?,
        );
        let (mut x, mut replayed) = (stream.zeros(3)?, stream.zeros(3)?);
        let graph = stream.capture(|stream| gthr(stream, &y, &mut replayed, &ind, BASE))?;
        let mut launch = |launches: usize| {
            for _ in 0..launches / 4 {
                gthr(stream, &y, &mut x, &ind, BASE)?;
                doti_into(stream, &x, &ind, &y, &mut dot, BASE)?;
                csrmv(
                    stream,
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
                graph.launch(stream)?;
            }
            // Before the wait, which could free what launches had piled up.
            let resident = memory("VmRSS")?;
            stream.synchronize()?;
            anyhow::Ok((resident, events.free_memory()?))
        };
        let (before, after) = (launch(50_000)?, launch(1_000_000)?);
        println!("resident and free bytes: {before:?}, then {after:?}");
        assert!(after.0 < before.0 + (2 << 20), "the host's memory grew");
        assert!(after.1 >= before.1, "the device's free memory shrank");
        assert_eq!(
            (stream.read(&dot)?, stream.download(&product)?),
            (14.0, vec![9.0, 5.0])
        );
        assert_eq!(stream.download(&replayed)?, [3.0, 1.0, 2.0]);
        Ok(())
    })
}
