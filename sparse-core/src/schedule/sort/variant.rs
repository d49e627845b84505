//! The tuning numbers, and the HIP text for each set of types.

use super::job::{Place, Sort};
use crate::runtime::{GpuInfo, Program, Programs};
use crate::schedule::{PEERS, PLATFORM};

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
/// Threads in a block that places.
pub(super) const THREADS: usize = 256;
/// The entries that each may have of a tile, best first: long tiles write long runs.
const ITEMS: [usize; 3] = [16, 8, 4];
/// The placing blocks for each processor, which hide each other's waits. A third would spill registers.
pub(super) const PLACE_BLOCKS: usize = 2;
/// The counting blocks that a processor should hold. More would leave each too few registers.
pub(super) const COUNT_BLOCKS: usize = 4;
/// Four-byte indices to a sector, the part of a cache line that memory takes in one piece.
const SECTOR: usize = 8;
/// Entries to a cache line, on which tiles start where they can.
pub(super) const ALIGNMENT: usize = 32;

/// A scatter settles its target in windows of this many bits. A window's claims fill the shared memory of the smallest GPUs.
pub const WINDOW_BITS: u32 = 14;

/// The lanes of a wave, and the KiB of shared memory for a block, of each kind of GPU. A variant depends on both.
const KNOWN_GPUS: [(u32, u32); 7] = [
    (64, 64),  // gfx9
    (64, 160), // gfx950
    (32, 64),  // gfx10 to gfx12, and sm_75
    (32, 96),  // sm_70
    (32, 99),  // sm_86, sm_89 and sm_120
    (32, 163), // sm_80
    (32, 227), // sm_90 and sm_100
];

/// Each is a program of its own, so that they can be compiled side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Entry {
    Count,
    Scan,
    Split,
    Place(Kind),
    Expand,
}

/// `Kind` of turn.hip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    SourceTiles,
    PartsOfSegments,
    WholeSegments,
}

impl Entry {
    pub const ALL: [Entry; 7] = [
        Entry::Count,
        Entry::Scan,
        Entry::Split,
        Entry::Place(Kind::SourceTiles),
        Entry::Place(Kind::PartsOfSegments),
        Entry::Place(Kind::WholeSegments),
        Entry::Expand,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Entry::Count => "sort_count",
            Entry::Scan => "sort_scan",
            Entry::Split => "sort_split",
            Entry::Place(_) => "sort_place",
            Entry::Expand => "sort_expand",
        }
    }

    /// What follows the files that all entries share.
    fn text(self) -> String {
        let placed = match self {
            Entry::Count => return include_str!("count.hip").to_owned(),
            Entry::Scan => return include_str!("scan.hip").to_owned(),
            Entry::Split => return include_str!("split.hip").to_owned(),
            Entry::Expand => return include_str!("expand.hip").to_owned(),
            Entry::Place(Kind::SourceTiles) => "SOURCE_TILES",
            Entry::Place(Kind::PartsOfSegments) => "PARTS_OF_SEGMENTS",
            Entry::Place(Kind::WholeSegments) => "WHOLE_SEGMENTS",
        };
        let files = [
            include_str!("turn.hip"),
            &format!("constexpr Kind PLACED = {placed};\n"),
            include_str!("items.hip"),
            include_str!("write.hip"),
            include_str!("place.hip"),
        ];
        files.join("\n")
    }
}

const SHARED_FILES: [&str; 4] = [
    include_str!("pass.hip"),
    include_str!("load.hip"),
    include_str!("rank.hip"),
    include_str!("rows.hip"),
];

/// All that is fixed when the kernels are compiled. pass.hip says what each type is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Variant {
    pub index_bytes: usize,
    pub word_bytes: usize,
    pub position_bytes: usize,
    pub value_bytes: usize,
    pub value_alignment: usize,
    pub has_minors: bool,
    pub has_count: bool,
    pub has_windows: bool,
    pub lanes: usize,
    /// The entries that a placing thread has of a tile.
    pub items: usize,
    /// The placing blocks that share a processor's registers.
    pub resident_blocks: usize,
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
        let longest = Variant {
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
            has_count: sort.count.is_some(),
            has_windows: sort.window_of.is_some(),
            lanes: gpu.lanes as usize,
            items: ITEMS[0],
            resident_blocks: 1,
        };
        let room = gpu.max_shared_bytes as usize;
        // A wave marks its entries' rows in the place of its counts, at twice the width.
        let fits = |variant: &Variant| {
            variant.place_shared_bytes() <= room
                && 2 * variant.items * variant.lanes <= 1 << MAX_BITS
        };
        let choices = ITEMS.map(|items| Variant { items, ..longest });
        let mut variant = choices
            .into_iter()
            .find(fits)
            .unwrap_or(choices[ITEMS.len() - 1]);
        if word_bytes.max(variant.position_bytes) == 4 {
            variant.resident_blocks = (room / variant.place_shared_bytes()).clamp(1, PLACE_BLOCKS);
        }
        variant
    }

    /// The variants that `sort` gets on every kind of GPU.
    pub fn on_all_gpus(sort: &Sort) -> [Variant; KNOWN_GPUS.len()] {
        KNOWN_GPUS.map(|(lanes, shared_kib)| {
            let other = GpuInfo {
                lanes,
                max_shared_bytes: shared_kib << 10,
                processors: 1,
                spare: 0,
            };
            Variant::new(sort, &other)
        })
    }

    pub fn tile(&self) -> usize {
        THREADS * self.items
    }

    pub fn count_threads(&self) -> usize {
        GROUP * self.lanes
    }

    /// The size of `Placing` in turn.hip, with room for its small fields.
    pub fn place_shared_bytes(&self) -> usize {
        let for_bin = 2 * THREADS / self.lanes + self.position_bytes;
        self.tile() * (2 * self.word_bytes + self.value_bytes) + (for_bin << MAX_BITS) + 768
    }

    fn source(&self, entry: Entry) -> String {
        let Variant {
            value_bytes,
            value_alignment,
            has_minors,
            has_count,
            items,
            resident_blocks,
            ..
        } = *self;
        let [index, word, position] =
            [self.index_bytes, self.word_bytes, self.position_bytes].map(|bytes| 8 * bytes);
        let part = 8 * value_bytes.clamp(1, 4);
        let parts = value_bytes.div_ceil(4).max(1);
        let has_values = value_bytes > 0;
        let shared_bytes = self.place_shared_bytes();
        let window_bits = if self.has_windows { WINDOW_BITS } else { 0 };
        let prelude = format!(
            "typedef u{index} Index;\n\
             typedef u{word} Word;\n\
             typedef u{position} Position;\n\
             struct alignas({value_alignment}) Value {{ u{part} parts[{parts}]; }};\n\
             constexpr bool HAS_VALUES = {has_values}, HAS_MINORS = {has_minors}, HAS_COUNT = {has_count};\n\
             constexpr u32 WINDOW_BITS = {window_bits};\n\
             constexpr u32 THREADS = {THREADS}, ITEMS = {items};\n\
             constexpr u32 MAX_BITS = {MAX_BITS}, MAX_SLOTS = {MAX_SLOTS}, GROUP = {GROUP};\n\
             constexpr u32 SCAN_THREADS = {SCAN_THREADS}, SCAN_COLUMNS = {SCAN_COLUMNS};\n\
             constexpr u32 PLACE_SHARED_BYTES = {shared_bytes}, ALIGNMENT = {ALIGNMENT}, SECTOR = {SECTOR};\n\
             constexpr u32 RESIDENT_BLOCKS = {resident_blocks}, COUNT_BLOCKS = {COUNT_BLOCKS};\n"
        );
        let shared = SHARED_FILES.join("\n");
        [PLATFORM, PEERS, &prelude, &shared, &entry.text()].join("\n")
    }

    pub fn program(self, entry: Entry) -> &'static Program {
        static PROGRAMS: Programs<(Variant, Entry)> = Programs::new();
        PROGRAMS.get((self, entry), || {
            let entries = vec![entry.name().to_owned()];
            Program::new(entry.name(), self.source(entry), entries).for_lanes(self.lanes as u32)
        })
    }
}
