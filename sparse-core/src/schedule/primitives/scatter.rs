//! The host's side of `settle.hip`: a scatter in which the last store stays.

use super::{Bounds, Types};
use crate::runtime::{Error, GpuInfo, Launch, Program, Programs, Step};
use crate::schedule::sort::{Count, Entries, Place, Scratch, Sort, WINDOW_BITS};
use crate::schedule::{PLATFORM, Staging, push_words};

/// The stores of one sort, which bounds the scratch.
const BATCH: usize = 1 << 26;
const THREADS: u32 = 512;
/// The blocks that share the slots of a cut window.
const SLICES: u32 = 8;
const TABLE_BYTES: usize = size_of::<u32>() << WINDOW_BITS;
/// More would not run at once, for their threads.
const MOST_BLOCKS_FOR_A_PROCESSOR: usize = 3;

/// `target[keys[n]] = values[n]` for each `n` below `count`, in that order.
///
/// A key that is past the target but within its bound is skipped. Any other bad key sets `count` to zero.
pub struct Scatter {
    /// Their bound is below 2^31.
    pub keys: usize,
    /// Of the target's type.
    pub values: usize,
    /// A parameter.
    pub target: usize,
    /// An array of one `usize`.
    pub count: usize,
}

impl Scatter {
    pub(super) fn grids(
        &self,
        call: &Staging<'_>,
        types: &Types,
        bounds: Bounds,
        mut scratch: Scratch,
        steps: &mut Vec<Step>,
    ) -> Result<usize, Error> {
        let windows = bounds.keys.div_ceil(1 << WINDOW_BITS);
        let resident = call.gpu.max_shared_bytes as usize / TABLE_BYTES;
        let blocks = call.gpu.processors as usize * resident.clamp(1, MOST_BLOCKS_FOR_A_PROCESSOR);
        let room = bounds.entries.min(BATCH);
        let sorted = Entries {
            keys: None,
            minors: scratch.take(room * types.key_bytes),
            values: scratch.take(room * types.value_bytes),
            offsets: scratch.take((windows + 1) * types.key_bytes),
        };
        let tables = scratch.take(2 * blocks * TABLE_BYTES);
        let cuts = scratch.take(blocks * size_of::<u32>());
        let target = &call.arguments[self.target];
        let program = Self::program(types, target.is_aligned());

        let mut end = scratch.bytes;
        for skipped in (0..bounds.entries).step_by(BATCH) {
            let from = |position, bytes| {
                let address = call.address(position) + (skipped * bytes) as u64;
                Some(Place::Address(address))
            };
            let count = call.address(self.count);
            let sort = Sort {
                from: Entries {
                    keys: from(self.keys, types.key_bytes),
                    values: from(self.values, types.value_bytes),
                    ..Entries::default()
                },
                to: sorted,
                len: room.min(bounds.entries - skipped),
                key_bound: windows,
                minor_bound: 1 << WINDOW_BITS,
                base: call.base_of(types),
                count: Some(Count {
                    address: count,
                    skipped,
                }),
                window_of: Some(bounds.keys),
                ..types.sort()
            };
            end = end.max(sort.launches(call.device, &call.gpu, scratch, steps)?);

            // `Settling` of `settle.hip`.
            let mut params = Vec::new();
            push_words(&mut params, &[call.address(self.target), count]);
            let sizes = [target.len(), skipped, windows, sort.base, blocks];
            push_words(&mut params, &sizes.map(|size| size as u64));
            let places = [sorted.offsets, sorted.minors, sorted.values, tables, cuts];
            push_words(&mut params, &places.map(offset_in_scratch));
            let shapes = [(blocks as u32, TABLE_BYTES), (blocks as u32 * SLICES, 0)];
            for (entry, (blocks, shared_bytes)) in shapes.into_iter().enumerate() {
                steps.push(Step::Launch(Launch {
                    function: program.function(call.device, entry)?,
                    blocks,
                    threads: THREADS,
                    shared_bytes: shared_bytes as u32,
                    params: params.clone(),
                }));
            }
        }
        Ok(end)
    }

    pub(super) fn programs(types: &Types, gpu: Option<&GpuInfo>) -> Vec<&'static Program> {
        let sort = Sort {
            to: Entries {
                minors: Some(Place::Scratch(0)),
                ..Entries::default()
            },
            window_of: Some(1),
            ..types.sort()
        };
        let mut programs = sort.programs(gpu);
        programs.push(Self::program(types, true));
        programs
    }

    /// A complex target need only be aligned as its parts are.
    fn program(types: &Types, is_aligned: bool) -> &'static Program {
        static PROGRAMS: Programs<(usize, usize, bool)> = Programs::new();
        PROGRAMS.get((types.key_bytes, types.value_bytes, is_aligned), || {
            let (index, bytes) = (8 * types.key_bytes, types.value_bytes);
            let alignment = if is_aligned { bytes } else { bytes / 2 };
            let part = 8 * alignment.min(8);
            let parts = 8 * bytes / part;
            let prelude = format!(
                "typedef u{index} Index;\n\
                 struct alignas({alignment}) Value {{ u{part} parts[{parts}]; }};\n\
                 constexpr u32 WINDOW_BITS = {WINDOW_BITS}, THREADS = {THREADS}, SLICES = {SLICES};\n"
            );
            let source = [PLATFORM, &prelude, include_str!("settle.hip")].join("\n");
            let entries = ["settle_stretches", "settle_cut_windows"].map(String::from);
            Program::new("scatter", source, entries.into())
        })
    }
}

fn offset_in_scratch(place: Option<Place>) -> u64 {
    match place {
        Some(Place::Scratch(offset)) => offset as u64,
        _ => unreachable!("`Scratch::take` made it"),
    }
}
