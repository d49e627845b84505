//! The kernels that the tests launch.

use std::panic::Location;
use std::sync::{Arc, LazyLock};

use sparse_core::__private::{
    FaultRecord, Job, Launch, Mode, Origin, PLATFORM, Program, Region, Step, Use, Work,
};
use sparse_core::{Array, ArrayMut, DeviceScalar, Error, ErrorKind, Stream};

use crate::Outcome;

pub fn program(prefix: &str) -> Program {
    let source = format!("{prefix}\n{PLATFORM}{}", include_str!("kernels.hip"));
    let entries = ["gather", "add", "parts", "whole"].map(String::from);
    Program::new("tests", source, entries.into())
}

static PROGRAM: LazyLock<Program> =
    LazyLock::new(|| program(&std::env::var("TEST_PREFIX").unwrap_or_default()));
static ORIGIN: LazyLock<Origin> = LazyLock::new(|| Origin::register(describe));

fn describe(FaultRecord { index, len, .. }: FaultRecord) -> Error {
    let text = format!("kernel `gather`: index {index} is out of range for `from` (length {len})");
    Error::new(ErrorKind::Fault, text)
}

fn used<'a>(name: &'a str, region: Region<'a>, mode: Mode) -> Use<'a> {
    Use { name, region, mode }
}

fn work(
    stream: &Stream,
    uses: &[Use<'_>],
    grids: &[(usize, u32, u32)],
    by: i64,
    job: fn([&mut [i32]; 3], i32) -> Result<i32, Error>,
) -> Result<Work, Error> {
    let mut arrays = [(16, 0); 3];
    for (array, used) in arrays.iter_mut().zip(uses) {
        *array = (used.region.address(), used.region.bytes() as u64 / 4);
    }
    if stream.device().gpu().is_none() {
        let job: Job = Arc::new(move |outcome| {
            // SAFETY: the runtime holds the arrays' locks, and only those in `uses` are written.
            let arrays = arrays.map(|(address, len)| unsafe {
                let pointer = std::ptr::with_exposed_provenance_mut(address as usize);
                std::slice::from_raw_parts_mut(pointer, len as usize)
            });
            outcome[..4].copy_from_slice(&job(arrays, by as i32)?.to_le_bytes());
            Ok(())
        });
        return Ok(Work::Cpu(job));
    }
    let words = arrays.iter().flat_map(|&(address, len)| [address, len]);
    let params: Vec<u8> = words
        .chain([by as u64])
        .flat_map(u64::to_le_bytes)
        .collect();
    let launch = |&(entry, blocks, threads): &(usize, u32, u32)| {
        let function = PROGRAM.function(stream.device(), entry)?;
        let params = params.as_slice().into();
        Ok(Step::Launch(Launch {
            function,
            blocks,
            threads,
            shared_bytes: 0,
            params,
        }))
    };
    Ok(Work::Gpu {
        steps: grids.iter().map(launch).collect::<Result<_, Error>>()?,
        scratch_bytes: (grids.len() - 1) * 4 * by as usize,
        origin: *ORIGIN,
    })
}

pub fn gather(
    stream: &Stream,
    from: &impl Array<i32>,
    picks: &impl Array<i32>,
    to: &mut impl ArrayMut<i32>,
) -> Outcome {
    assert_eq!(picks.len(), to.len());
    let uses = [
        used("from", from.region(), Mode::Read),
        used("picks", picks.region(), Mode::Read),
        used("to", to.region(), Mode::Overwrite),
    ];
    let work = work(stream, &uses, &[(0, 2, 64)], 0, |[from, picks, to], _| {
        for (to, &pick) in to.iter_mut().zip(&*picks) {
            let (site, index, len) = (0, pick as u64, from.len() as u64);
            *to = *from
                .get(pick as usize)
                .ok_or_else(|| describe(FaultRecord { site, index, len }))?;
        }
        Ok(0)
    })?;
    // SAFETY: the kernel touches only `uses`.
    unsafe { stream.submit("gather", Location::caller(), &uses, work) }
}

pub fn add(stream: &Stream, x: &mut impl ArrayMut<i32>, by: i32) -> Outcome {
    let uses = [used("x", x.region(), Mode::Update)];
    let work = work(stream, &uses, &[(1, 2, 64)], by.into(), |[x, ..], by| {
        x.iter_mut().for_each(|x| *x += by);
        Ok(0)
    })?;
    // SAFETY: the kernel touches only `uses`.
    unsafe { stream.submit("add", Location::caller(), &uses, work) }
}

fn summing(stream: &Stream, uses: &[Use<'_>]) -> Result<Work, Error> {
    work(
        stream,
        uses,
        &[(2, 2, 64), (3, 1, 1)],
        128,
        |[x, total, _], _| {
            total.fill(x.iter().sum());
            Ok(x.iter().sum())
        },
    )
}

pub fn sum(stream: &Stream, x: &impl Array<i32>) -> Result<i32, Error> {
    let uses = [used("x", x.region(), Mode::Read)];
    // SAFETY: the kernel touches only `uses` and its scratch.
    let outcome = unsafe {
        stream.submit_and_wait("sum", Location::caller(), &uses, summing(stream, &uses)?)?
    };
    Ok(i32::from_le_bytes(*outcome.first_chunk().unwrap()))
}

pub fn sum_into(stream: &Stream, x: &impl Array<i32>, total: &mut DeviceScalar<i32>) -> Outcome {
    let uses = [
        used("x", x.region(), Mode::Read),
        used("total", total.region(), Mode::Overwrite),
    ];
    // SAFETY: the kernel touches only `uses` and its scratch.
    unsafe {
        stream.submit(
            "sum_into",
            Location::caller(),
            &uses,
            summing(stream, &uses)?,
        )
    }
}
