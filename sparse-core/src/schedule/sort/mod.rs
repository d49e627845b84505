//! The stable radix sort of the GPUs, beneath the library's transposes and the kernels' primitives.
//!
//! A pass orders entries by one digit with four kernels, none of which waits on another block:
//! `sort_count` counts each tile's digits, `sort_scan` sums the counts down the tiles, `sort_split`
//! turns the sums into places, and `sort_place` sorts each tile in shared memory and writes it out.
//! `sort_place` is compiled and launched apart for each kind of tile that a pass can meet.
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
mod job;
mod params;
mod plan;
#[cfg(test)]
mod tests;
mod variant;

use crate::runtime::{Bundle, Device, Error, GpuInfo, Launch, Program, Step};
pub use job::{Count, Entries, Place, Scratch, Sort};
use plan::Plan;
pub(super) use variant::WINDOW_BITS;
use variant::{Entry, Variant};

impl Sort {
    /// Appends its launches, which use the scratch that `reserved` leaves. Gives the bytes of scratch that they need.
    ///
    /// # Errors
    /// If its kernels cannot be compiled or loaded.
    pub fn launches(
        &self,
        device: &Device,
        gpu: &GpuInfo,
        reserved: Scratch,
        steps: &mut Vec<Step>,
    ) -> Result<usize, Error> {
        if Bundle::being_recorded().is_some() {
            // The bundle may be compiled for other GPUs than the one that records it.
            for program in self.programs(None) {
                program.record()?;
            }
        }
        let variant = Variant::new(self, gpu);
        let plan = Plan::new(self, variant, gpu.processors as usize, reserved);
        let programs = Vec::from_iter(plan.steps.iter().map(|step| variant.program(step.entry)));
        Program::compile_together(&programs, device)?;
        for (step, program) in plan.steps.into_iter().zip(programs) {
            steps.push(Step::Launch(Launch {
                function: program.function(device, 0)?,
                blocks: step.blocks as u32,
                threads: step.threads as u32,
                shared_bytes: step.shared_bytes as u32,
                params: step.params,
            }));
        }
        Ok(plan.scratch.bytes)
    }

    /// What it may launch on this GPU, or with `None` on any.
    pub(super) fn programs(&self, gpu: Option<&GpuInfo>) -> Vec<&'static Program> {
        let variants = match gpu {
            Some(gpu) => vec![Variant::new(self, gpu)],
            None => Variant::on_all_gpus(self).into(),
        };
        let of_variant = |variant: Variant| Entry::ALL.map(|entry| variant.program(entry));
        variants.into_iter().flat_map(of_variant).collect()
    }
}
