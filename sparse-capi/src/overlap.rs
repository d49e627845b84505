//! Refuses a call that would write what it also reads, or write one element through two arguments.

use std::ops::Range;

use sparse_kernels::prelude::*;

use crate::check::Raw;
use crate::handle::Handle;
use crate::kernels;
use crate::status::{Result, Status};

/// The bytes of one argument.
#[derive(Clone, PartialEq)]
pub struct Extent {
    name: &'static str,
    addresses: Range<usize>,
}

impl<T> Raw<T> {
    pub fn extent(&self) -> Extent {
        let start = self.pointer.addr();
        let end = start.saturating_add(self.len.saturating_mul(size_of::<T>()));
        Extent {
            name: self.name,
            addresses: start..end,
        }
    }

    /// The extent of a scalar such as `alpha`. In host pointer mode it is empty, since the scalar is
    /// read before the routine's work or written after it.
    pub fn scalar_extent(self, handle: &Handle) -> Extent {
        let len = if handle.scalars_on_device() { 1 } else { 0 };
        Raw { len, ..self }.extent()
    }
}

impl Extent {
    fn overlaps(&self, other: &Extent) -> bool {
        let start = self.addresses.start.max(other.addresses.start);
        let end = self.addresses.end.min(other.addresses.end);
        start < end
    }
}

/// No output may overlap another, or an input. Inputs may overlap each other.
pub fn refuse(outputs: &[Extent], inputs: &[Extent]) -> Result {
    for (at, output) in outputs.iter().enumerate() {
        let mut others = outputs[at + 1..].iter().chain(inputs);
        if let Some(other) = others.find(|other| other.overlaps(output)) {
            let cause = format!("the output `{}` overlaps `{}`", output.name, other.name);
            return Status::InvalidPointer.because(cause);
        }
    }
    Ok(())
}

/// The positions of the dense vector `y` that `other` lies on, if it starts among the first `nnz`.
///
/// The length of `y` is not given, and another array may lie inside it, as a halo does, while no index
/// leads there. Only the indices can tell. They are looked at when the arrays are this close, so that
/// a call on separate arrays pays nothing.
pub fn within_dense<T>(y: Raw<T>, nnz: usize, other: &Extent) -> Option<Range<usize>> {
    let front = Raw { len: nnz, ..y }.extent();
    front.overlaps(other).then(|| positions(y, other))
}

/// The positions of the dense vector `y` that `other` would lie on, however long `y` were.
pub fn positions<T>(y: Raw<T>, other: &Extent) -> Range<usize> {
    let [start, end] = [other.addresses.start, other.addresses.end]
        .map(|address| address.saturating_sub(y.pointer.addr()));
    start / size_of::<T>()..end.div_ceil(size_of::<T>())
}

/// Launches the check that no index is one of `positions`. One that is, is a fault.
pub fn check_indices(
    stream: &Stream,
    x_ind: &Buffer<i32>,
    positions: Range<usize>,
    base: IndexBase,
) -> std::result::Result<(), sparse_kernels::Error> {
    kernels::check_overlap(stream, x_ind, positions.start, positions.end, base)
}
