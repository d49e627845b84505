//! The sort of the CPU: this file gives a job's addresses their types, and the others sort.

mod comparing;
mod counting;
mod input;
mod output;

use std::ptr;
use std::sync::Arc;

use sparse_core::__private::{Job, Work};
use sparse_core::{Error, ErrorKind};

use super::job::{Place, Scratch, Sort};
use input::{Input, Minors, Number};
use output::{Column, Output};

/// The fewest entries, or keys, that are worth a thread.
const GRAIN: usize = 1 << 14;

/// The work that runs `sorts`, in order, with `scratch` between them.
///
/// # Safety
/// It may run only while each address in `sorts` is the host's, and nothing else writes any of the
/// arrays or reads the outputs.
pub(super) unsafe fn work(sorts: Vec<Sort>, scratch: Scratch) -> Work {
    let job: Job = Arc::new(move |_| {
        let mut memory = zeros::<u64>(scratch.bytes / 8)?;
        let scratch = memory.as_mut_ptr().cast();
        // SAFETY: this function's own promise, and `memory` holds all that `scratch` laid out.
        sorts.iter().try_for_each(|sort| unsafe {
            match sort.index_bytes {
                4 => with_index::<u32>(sort, scratch),
                _ => with_index::<u64>(sort, scratch),
            }
        })
    });
    Work::Cpu(job)
}

/// A temporary array, or an error if there is no memory for it.
fn zeros<T: Default + Clone>(len: usize) -> Result<Vec<T>, Error> {
    let mut array = Vec::new();
    array.try_reserve_exact(len).map_err(|_| {
        let bytes = len.saturating_mul(size_of::<T>());
        Error::new(
            ErrorKind::OutOfMemory,
            format!("cannot allocate {bytes} bytes for a sort"),
        )
    })?;
    array.resize(len, T::default());
    Ok(array)
}

/// # Safety
/// As for [`run`], whatever its `N`.
unsafe fn with_index<I: Number>(sort: &Sort, scratch: *mut u8) -> Result<(), Error> {
    // SAFETY: the caller's promise; these are the sizes of all the elements.
    unsafe {
        match sort.value_bytes {
            0 => run::<I, 0>(sort, scratch),
            1 => run::<I, 1>(sort, scratch),
            2 => run::<I, 2>(sort, scratch),
            4 => run::<I, 4>(sort, scratch),
            8 => run::<I, 8>(sort, scratch),
            16 => run::<I, 16>(sort, scratch),
            bytes => unreachable!("no element has {bytes} bytes"),
        }
    }
}

/// # Safety
/// As for [`work`], with the sort's scratch at `scratch`, indices of `I` and values of `N` bytes.
unsafe fn run<I: Number, const N: usize>(sort: &Sort, scratch: *mut u8) -> Result<(), Error> {
    let pointer = |place| match place {
        Place::Address(address) => ptr::with_exposed_provenance_mut::<u8>(address as usize),
        Place::Scratch(offset) => scratch.wrapping_add(offset),
    };
    let Sort { from, to, len, .. } = *sort;
    // SAFETY: the arrays have the lengths that `Sort` states, and outputs overlap nothing.
    let (input, output) = unsafe {
        let indices = |place, len| std::slice::from_raw_parts(pointer(place).cast::<I>(), len);
        let input = Input::<I, N> {
            sort,
            keys: from.keys.map_or(&[], |keys| indices(keys, len)),
            minors: match (from.minors, from.offsets) {
                (Some(minors), _) => Minors::Indices(indices(minors, len)),
                (_, Some(offsets)) => Minors::Offsets(indices(offsets, sort.minor_bound + 1)),
                _ => Minors::None,
            },
            values: from
                .values
                .map(|values| std::slice::from_raw_parts(pointer(values).cast(), len)),
        };
        let output = Output::<I, N> {
            keys: to.keys.map(|keys| Column::new(pointer(keys), len)),
            minors: to.minors.map(|minors| Column::new(pointer(minors), len)),
            values: to.values.map(|values| Column::new(pointer(values), len)),
            offsets: to
                .offsets
                .map(|offsets| Column::new(pointer(offsets), sort.key_bound + 1)),
        };
        (input, output)
    };
    input.check_minors()?;
    if sort.has_sparse_keys() {
        comparing::sort(&input, output)
    } else if len <= u32::MAX as usize {
        counting::sort::<I, u32, N>(&input, output)
    } else {
        counting::sort::<I, u64, N>(&input, output)
    }
}
