//! The tuning numbers, and the HIP text for each set of types.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use sparse_core::__private::{GpuInfo, PLATFORM, Program};

use crate::sort::job::{Place, Sort};

/// The widest digit: a wave's 16-bit counts of it take 2 KiB.
pub(super) const MAX_BITS: u32 = 10;
/// The most first digits that a tile may hold if the first two passes are to be one.
pub(super) const MAX_SLOTS: usize = 8;
/// The tiles of a counting block: the most whose running counts fit 16 bits.
pub(super) const GROUP: usize = 8;
/// Threads in a block that scans.
pub(super) const SCAN_THREADS: usize = 512;
/// Table columns for each such block: few, so that a narrow table still makes many blocks.
pub(super) const SCAN_COLUMNS: usize = 4;
/// The threads of a placing block and the entries of each, best first. Long tiles write long runs.
const TILES: [(usize, usize); 3] = [(256, 16), (256, 8), (256, 4)];
/// The placing threads that a processor should hold at once, to hide each other's waits.
const PLACE_THREADS: usize = 512;
/// The counting blocks that a processor should hold. More would leave each too few registers.
const COUNT_BLOCKS: usize = 4;
/// Indices to a sector, the part of a cache line that memory takes in one piece.
const SECTOR: usize = 8;
/// Entries to a cache line, on which tiles start where they can.
pub(super) const ALIGNMENT: usize = 32;

const FILES: [&str; 9] = [
    include_str!("pass.hip"),
    include_str!("load.hip"),
    include_str!("rank.hip"),
    include_str!("rows.hip"),
    include_str!("count.hip"),
    include_str!("scan.hip"),
    include_str!("split.hip"),
    include_str!("place.hip"),
    include_str!("expand.hip"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entry {
    Count,
    Scan,
    Split,
    Place,
    Expand,
}

/// In the order of [`Entry`].
const ENTRIES: [&str; 5] = [
    "sort_count",
    "sort_scan",
    "sort_split",
    "sort_place",
    "sort_expand",
];

/// All that is fixed when the kernels are compiled. pass.hip says what each type is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub index_bytes: usize,
    pub word_bytes: usize,
    pub position_bytes: usize,
    pub value_bytes: usize,
    pub value_alignment: usize,
    pub has_minors: bool,
    pub lanes: usize,
    /// The threads of a placing block, and the entries that each has of a tile.
    pub threads: usize,
    pub items: usize,
    /// The placing blocks that fit one processor.
    pub place_blocks: usize,
}

impl Variant {
    /// The narrowest types that hold the sort's numbers, whatever the caller's index type.
    pub fn new(sort: &Sort, gpu: &GpuInfo) -> Variant {
        let bytes_for = |bound: usize| if bound > 1 << 31 { 8 } else { 4 };
        // A complex array need only be aligned as its parts are.
        let aligned = [sort.from.values, sort.to.values]
            .iter()
            .all(|place| match place {
                Some(Place::Address(address)) => address % sort.value_bytes as u64 == 0,
                _ => true,
            });
        let word_bytes = bytes_for(sort.key_bound.max(sort.minor_bound));
        let mut variant = Variant {
            index_bytes: sort.index_bytes,
            word_bytes,
            position_bytes: bytes_for(sort.len),
            value_bytes: sort.value_bytes,
            value_alignment: if aligned {
                sort.value_bytes.max(1)
            } else {
                sort.value_bytes / 2
            },
            has_minors: sort.to.minors.is_some(),
            lanes: gpu.lanes as usize,
            threads: 0,
            items: 0,
            place_blocks: 0,
        };
        for tile in TILES {
            (variant.threads, variant.items) = tile;
            let fit = gpu.max_shared_bytes as usize / variant.place_shared_bytes();
            variant.place_blocks = fit.clamp(1, PLACE_THREADS / variant.threads);
            if fit > 0 && 2 * variant.items * variant.lanes <= 1 << MAX_BITS {
                break;
            }
        }
        variant
    }

    pub fn tile(&self) -> usize {
        self.threads * self.items
    }

    pub fn count_threads(&self) -> usize {
        GROUP * self.lanes
    }

    /// The size of `Placing` in place.hip, with room for its small fields.
    pub fn place_shared_bytes(&self) -> usize {
        let for_bin = 2 * self.threads / self.lanes + self.position_bytes;
        self.tile() * (2 * self.word_bytes + self.value_bytes) + (for_bin << MAX_BITS) + 768
    }

    pub fn source(&self) -> String {
        let Variant {
            value_bytes,
            value_alignment,
            has_minors,
            threads,
            items,
            place_blocks,
            ..
        } = *self;
        let [index, word, position] =
            [self.index_bytes, self.word_bytes, self.position_bytes].map(|bytes| 8 * bytes);
        let (part, parts) = (8 * value_bytes.clamp(1, 4), value_bytes.div_ceil(4).max(1));
        let (has_values, shared_bytes) = (value_bytes > 0, self.place_shared_bytes());
        let prelude = format!(
            "typedef unsigned short u16;\n\
             typedef u{index} Index;\n\
             typedef u{word} Word;\n\
             typedef u{position} Position;\n\
             struct alignas({value_alignment}) Value {{ u{part} parts[{parts}]; }};\n\
             constexpr bool HAS_VALUES = {has_values}, HAS_MINORS = {has_minors};\n\
             constexpr u32 THREADS = {threads}, ITEMS = {items};\n\
             constexpr u32 MAX_BITS = {MAX_BITS}, MAX_SLOTS = {MAX_SLOTS}, GROUP = {GROUP};\n\
             constexpr u32 SCAN_THREADS = {SCAN_THREADS}, SCAN_COLUMNS = {SCAN_COLUMNS};\n\
             constexpr u32 PLACE_SHARED_BYTES = {shared_bytes}, ALIGNMENT = {ALIGNMENT}, SECTOR = {SECTOR};\n\
             constexpr u32 PLACE_BLOCKS = {place_blocks}, COUNT_BLOCKS = {COUNT_BLOCKS};\n"
        );
        [PLATFORM, &prelude, &FILES.join("\n")].join("\n")
    }

    pub fn program(self) -> Arc<Program> {
        static PROGRAMS: LazyLock<Mutex<HashMap<Variant, Arc<Program>>>> =
            LazyLock::new(Mutex::default);
        let mut programs = PROGRAMS.lock().unwrap_or_else(PoisonError::into_inner);
        let new = || {
            Arc::new(Program::new(
                "sort",
                self.source(),
                ENTRIES.map(String::from).into(),
            ))
        };
        programs.entry(self).or_insert_with(new).clone()
    }
}
