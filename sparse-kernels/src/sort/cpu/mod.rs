//! The sort of the CPU: this file gives a job's addresses their types, and the others sort.

mod comparing;
mod counting;
mod input;
mod output;
mod temporary;
mod values;

use std::ptr;
use std::sync::Arc;

use sparse_core::__private::{Job, Work};
use sparse_core::Error;

use input::{Input, Minors, Number};
use output::{Column, Output};
use sparse_core::__private::sort::{Place, Scratch, Sort};
use temporary::zeros;
use values::Values;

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
                4 => run::<u32>(sort, scratch),
                _ => run::<u64>(sort, scratch),
            }
        })
    });
    Work::Cpu(job)
}

/// # Safety
/// As for [`work`], with the sort's scratch at `scratch` and indices of `I`.
unsafe fn run<I: Number>(sort: &Sort, scratch: *mut u8) -> Result<(), Error> {
    let pointer = |place| match place {
        Place::Address(address) => ptr::with_exposed_provenance_mut::<u8>(address as usize),
        Place::Scratch(offset) => scratch.wrapping_add(offset),
    };
    let or_null = |place: Option<Place>| place.map_or(ptr::null_mut(), pointer);
    let Sort { from, to, len, .. } = *sort;
    // SAFETY: the arrays have the lengths that `Sort` states, and outputs overlap nothing.
    let (input, output) = unsafe {
        let indices = |place, len| std::slice::from_raw_parts(pointer(place).cast::<I>(), len);
        let input = Input::<I> {
            sort,
            keys: from.keys.map_or(&[], |keys| indices(keys, len)),
            minors: match (from.minors, from.offsets) {
                (Some(minors), _) => Minors::Indices(indices(minors, len)),
                (_, Some(offsets)) => Minors::Offsets(indices(offsets, sort.minor_bound + 1)),
                _ => Minors::None,
            },
        };
        let output = Output::<I> {
            keys: to.keys.map(|keys| Column::new(pointer(keys), len)),
            minors: Column::new(or_null(to.minors), to.minors.map_or(0, |_| len)),
            offsets: to
                .offsets
                .map(|offsets| Column::new(pointer(offsets), sort.key_bound + 1)),
        };
        (input, output)
    };
    let values = Values::new(sort, or_null(from.values), or_null(to.values));
    input.check_minors()?;
    if sort.has_sparse_keys() {
        comparing::sort(&input, output, values)
    } else if len <= u32::MAX as usize {
        counting::sort::<I, u32>(&input, output, values)
    } else {
        counting::sort::<I, u64>(&input, output, values)
    }
}
