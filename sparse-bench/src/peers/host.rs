//! The peers on the CPU, for real values and 32-bit indices. They use the CPU device's arrays in place.

use std::{ptr, slice};

use anyhow::Result;
use rayon::prelude::*;

use super::{Difference, Output, Peer, Problem, Task};
use crate::types::ValueType;

/// # Safety
/// The problem holds the valid host arrays of the peer's task, and nothing else is using its outputs.
pub type Run = unsafe fn(&Problem);

pub fn peers(task: Task, problem: &Problem) -> Vec<(&'static str, Run)> {
    if !problem.value.is_real() || problem.index_bytes != 4 {
        return Vec::new();
    }
    let pick = |single: Run, double: Run| {
        if problem.value == ValueType::F32 {
            single
        } else {
            double
        }
    };
    #[cfg(feature = "cpu-peers")]
    use super::crates::{faer_product, faer_transpose, sprs_product, sprs_transpose};
    match task {
        Task::Gather => vec![("unchecked rayon loop", pick(gather::<f32>, gather::<f64>))],
        #[cfg(feature = "cpu-peers")]
        Task::Product => vec![
            ("sprs", pick(sprs_product::<f32>, sprs_product::<f64>)),
            ("faer", pick(faer_product::<f32>, faer_product::<f64>)),
        ],
        #[cfg(feature = "cpu-peers")]
        Task::CsrTranspose => vec![
            ("sprs", pick(sprs_transpose::<f32>, sprs_transpose::<f64>)),
            ("faer", pick(faer_transpose::<f32>, faer_transpose::<f64>)),
        ],
        _ => Vec::new(),
    }
}

pub struct Host(Run, Problem);

impl Host {
    /// # Safety
    /// What `run` asks of `problem` holds for as long as the result lives.
    pub unsafe fn new(run: Run, problem: Problem) -> Self {
        Self(run, problem)
    }
}

impl Peer for Host {
    fn run(&self) -> Result<()> {
        // SAFETY: promised to `new`.
        unsafe { self.0(&self.1) };
        Ok(())
    }
}

/// # Safety
/// `len` values of `T` lie at `address`, and nothing writes them while the result lives.
pub unsafe fn read<'a, T>(address: u64, len: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(address as usize), len) }
}

/// # Safety
/// As for `read`, and nothing else reads them either.
pub unsafe fn write<'a, T>(address: u64, len: usize) -> &'a mut [T] {
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(address as usize), len) }
}

unsafe fn gather<T: Copy + Send + Sync>(problem: &Problem) {
    const CHUNK: usize = 1 << 14;
    let [_, dense_len, nnz] = problem.sizes;
    // SAFETY: these are the arrays of a gather, and its indices are in range.
    unsafe {
        let (indices, dense) = (
            read::<i32>(problem.inputs[0], nnz),
            read::<T>(problem.inputs[1], dense_len),
        );
        let chunks = write::<T>(problem.outputs[0], nnz)
            .par_chunks_mut(CHUNK)
            .zip(indices.par_chunks(CHUNK));
        chunks.for_each(|(packed, indices)| {
            for (value, &index) in packed.iter_mut().zip(indices) {
                *value = *dense.get_unchecked(index as usize);
            }
        });
    }
}

/// # Safety
/// Both addresses are of `ours.bytes` host bytes that nothing is writing.
pub unsafe fn compare(ours: Output, theirs: u64) -> Difference {
    unsafe fn of<T: Copy + Into<f64>>(ours: Output, theirs: u64) -> Difference {
        let len = ours.bytes / size_of::<T>();
        // SAFETY: the caller's promise; every bit pattern is a number.
        unsafe {
            difference(
                read::<T>(ours.address, len),
                read(theirs, len),
                ours.tolerance,
            )
        }
    }
    // SAFETY: the caller's promise. Integers of either width are equal if their 32-bit words are.
    unsafe {
        match (ours.floats, ours.part_bytes) {
            (true, 4) => of::<f32>(ours, theirs),
            (true, _) => of::<f64>(ours, theirs),
            (false, _) => of::<i32>(ours, theirs),
        }
    }
}

/// The tolerance is absolute below one and relative above. A NaN is close to nothing.
pub fn close(ours: f64, theirs: f64, tolerance: f64) -> bool {
    ours == theirs
        || theirs.is_finite() && (ours - theirs).abs() <= tolerance * theirs.abs().max(1.0)
}

fn difference<T: Copy + Into<f64>>(ours: &[T], theirs: &[T], tolerance: f64) -> Difference {
    let pairs = ours
        .iter()
        .zip(theirs)
        .map(|(&ours, &theirs)| (ours.into(), theirs.into()));
    let mut differing = (0..)
        .zip(pairs)
        .filter(|&(_, (ours, theirs))| !close(ours, theirs, tolerance));
    match differing.next() {
        Some((first, (ours, theirs))) => Difference {
            count: 1 + differing.count() as u64,
            first,
            ours,
            theirs,
        },
        None => Difference::default(),
    }
}
