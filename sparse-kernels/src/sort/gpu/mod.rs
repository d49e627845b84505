//! The radix sort of the GPUs.
//!
//! A pass orders entries by one digit with four kernels, none of which waits on another block:
//! `sort_count` counts each tile's digits, `sort_scan` sums the counts down the tiles, `sort_split`
//! turns the sums into places, and `sort_place` sorts each tile in shared memory and writes it out.
//!
//! Passes run from the highest digit down, so each has only to sort within the segments that the one
//! before made. That lets entries shed key bits as they go, gives the offsets as a by-product, and
//! lets the last pass skip the counting for a segment that fits one tile. Where no tile holds more
//! than a few first digits, as in a banded matrix, the device makes the first two passes one.
//!
//! Short runs are the slowest thing to write. So a last pass that makes them writes offsets in place
//! of the keys, and `sort_expand` fills the keys in from those.
//!
//! Keys much sparser than the entries would give mostly empty segments. Those are sorted from the
//! lowest digit up, by a row of one-pass sorts.

mod digits;
mod params;
mod plan;
#[cfg(test)]
mod tests;
mod variant;

use std::sync::LazyLock;

use sparse_core::__private::{GpuInfo, Launch, Origin, Step, Work};
use sparse_core::{Bundle, Device, Error};

use super::fault;
use super::job::{Scratch, Sort};
use plan::Plan;
use variant::Variant;

/// The launches for `sorts`, in order, which share the scratch that `reserved` leaves.
pub(super) fn work(
    device: &Device,
    info: &GpuInfo,
    sorts: &[Sort],
    reserved: Scratch,
) -> Result<Work, Error> {
    static ORIGIN: LazyLock<Origin> = LazyLock::new(|| Origin::register(fault::describe));
    let mut launches = Vec::new();
    let mut scratch_bytes = 0;
    for sort in sorts {
        if Bundle::being_recorded().is_some() {
            // The bundle may be compiled for other GPUs than the one that records it.
            for variant in Variant::on_all_gpus(sort, info) {
                variant.program().record()?;
            }
        }
        let variant = Variant::new(sort, info);
        let program = variant.program();
        let plan = Plan::new(sort, variant, info.processors as usize, reserved);
        scratch_bytes = scratch_bytes.max(plan.scratch.bytes);
        for step in plan.steps {
            launches.push(Launch {
                function: program.function(device, step.entry as usize)?,
                blocks: step.blocks as u32,
                threads: step.threads as u32,
                shared_bytes: step.shared_bytes as u32,
                params: step.params,
            });
        }
    }
    Ok(Work::Gpu {
        steps: launches.into_iter().map(Step::Launch).collect(),
        scratch_bytes,
        origin: *ORIGIN,
    })
}
