//! The peers on the CPU, for real values and 32-bit indices. They use the CPU device's arrays in place.

use std::ptr;

use anyhow::Result;
use rayon::prelude::*;
use sparse_kernels::prelude::*;

use super::Task;
#[cfg(feature = "cpu-peers")]
use super::crates;
use super::problem::{Difference, Output, Peer, Problem, read, write};
use crate::types::ValueType;

/// # Safety
/// The problem holds the valid host arrays of the peer's task, and nothing else is using its outputs.
pub type Run = unsafe fn(&Problem);

#[derive(Clone, Copy)]
pub struct Routine {
    pub name: &'static str,
    run: Run,
    /// Fills the outputs, if `run` does not.
    deliver: Option<Run>,
}

pub fn routines(task: Task, problem: &Problem) -> Vec<Routine> {
    macro_rules! of {
        ($t:ty) => {{
            let routine = |name, run: Run| Routine {
                name,
                run,
                deliver: None,
            };
            match task {
                Task::Gather => vec![routine("unchecked rayon loop", gather::<$t>)],
                #[cfg(feature = "cpu-peers")]
                Task::Product => vec![
                    routine("sprs", crates::sprs_product::<$t>),
                    routine("faer", crates::faer_product::<$t>),
                ],
                #[cfg(feature = "cpu-peers")]
                Task::CsrTranspose => vec![
                    routine("faer", crates::faer_transpose::<$t>),
                    Routine {
                        deliver: Some(crates::deliver_sprs_transpose::<$t>),
                        ..routine("sprs", crates::sprs_transpose::<$t>)
                    },
                ],
                _ => Vec::new(),
            }
        }};
    }
    match (problem.value, problem.index_bytes) {
        (ValueType::F32, 4) => of!(f32),
        (ValueType::F64, 4) => of!(f64),
        _ => Vec::new(),
    }
}

pub struct Host(Routine, Problem);

impl Host {
    /// # Safety
    /// What a [`Run`] asks of `problem` holds for as long as the result lives.
    pub unsafe fn new(routine: Routine, problem: Problem) -> Self {
        Self(routine, problem)
    }
}

impl Peer for Host {
    fn run(&self) -> Result<()> {
        // SAFETY: promised to `new`.
        unsafe { (self.0.run)(&self.1) };
        Ok(())
    }

    fn deliver(&self) {
        if let Some(deliver) = self.0.deliver {
            // SAFETY: promised to `new`.
            unsafe { deliver(&self.1) }
        }
    }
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

/// # Safety
/// Both addresses are of `ours.bytes` bytes of the stream's device that nothing is writing.
pub unsafe fn compare_copies(stream: &Stream, ours: Output, theirs: u64) -> Result<Difference> {
    let copy = |address: u64| {
        let pointer = ptr::with_exposed_provenance_mut::<u32>(address as usize);
        // SAFETY: the caller's promise. The buffer is only read.
        let words = unsafe { Buffer::from_raw_parts(stream.device(), pointer, ours.bytes / 4) }?;
        // Pairs of words, so that doubles are aligned.
        let pair = |words: &[u32]| u64::from(words[0]) | u64::from(words[words.len() - 1]) << 32;
        anyhow::Ok(Vec::from_iter(stream.download(&words)?.chunks(2).map(pair)))
    };
    let copies = [copy(ours.address)?, copy(theirs)?];
    let [address, theirs] = copies
        .each_ref()
        .map(|copy| copy.as_ptr().expose_provenance() as u64);
    // SAFETY: both copies have that many bytes.
    Ok(unsafe { compare(Output { address, ..ours }, theirs) })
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
