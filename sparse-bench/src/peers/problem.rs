//! What passes between the benchmark and a peer: its arrays, its outputs, and how those differ from ours.

use std::{ptr, slice};

use anyhow::Result;
use sparse_kernels::prelude::*;

use crate::events::Handle;
use crate::types::{Number, ValueType};

/// Mirrors `Problem` in peers/peer.cuh.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Problem {
    pub(super) stream: Handle,
    pub(super) value: ValueType,
    pub(super) index_bytes: i32,
    /// Rows, columns and entries.
    pub(super) sizes: [usize; 3],
    pub(super) dense_columns: usize,
    pub(super) inputs: [u64; 4],
    pub(super) outputs: [u64; 3],
}

/// Mirrors `Difference` in peers/plain.cu.
#[derive(Default)]
#[repr(C)]
pub struct Difference {
    pub(super) count: u64,
    pub(super) first: u64,
    pub(super) ours: f64,
    pub(super) theirs: f64,
}

/// An array of our results, and how a peer's is held against it.
#[derive(Clone, Copy)]
pub struct Output {
    pub(super) address: u64,
    pub(super) bytes: usize,
    /// The width of an integer, a real number or half a complex one.
    pub(super) part_bytes: i32,
    pub(super) floats: bool,
    pub(super) tolerance: f64,
}

pub fn address<T: Element>(array: &impl Array<T>) -> u64 {
    array.as_ptr().expose_provenance() as u64
}

impl Output {
    pub fn indices<I: SparseIndex>(array: &Buffer<I>) -> Self {
        let (bytes, part_bytes) = (array.len() * size_of::<I>(), size_of::<I>() as i32);
        Self {
            address: address(array),
            bytes,
            part_bytes,
            floats: false,
            tolerance: 0.0,
        }
    }

    /// Values that were only moved, and must be equal.
    pub fn moved<T: Number>(array: &Buffer<T>) -> Self {
        Self {
            tolerance: 0.0,
            ..Self::computed(array)
        }
    }

    /// For values that agree less closely than rounding alone would have them.
    pub fn within(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    pub fn computed<T: Number>(array: &Buffer<T>) -> Self {
        let (bytes, part_bytes) = (array.len() * size_of::<T>(), size_of::<T::Real>() as i32);
        Self {
            address: address(array),
            bytes,
            part_bytes,
            floats: true,
            tolerance: T::KIND.tolerance(),
        }
    }
}

pub trait Peer {
    /// Restores what `run` overwrites. It is never timed.
    fn reset(&self) -> Result<()> {
        Ok(())
    }

    fn run(&self) -> Result<()>;

    /// Fills the outputs, if `run` leaves its results elsewhere. It is never timed.
    fn deliver(&self) {}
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
