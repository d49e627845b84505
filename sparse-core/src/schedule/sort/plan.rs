//! From a sort to its launches and the layout of its scratch. Only sizes are known here, so grids
//! are sized for the usual case and tables for the worst.

use super::digits::{bits_for, even, highest_first};
use super::job::{Entries, Scratch, Sort};
use super::params::{Form, Pass, SEGMENT_BYTES, SLOT_BYTES, TILE_BYTES, WORK_BYTES};
use super::variant::{
    ALIGNMENT, COUNT_BLOCKS, Entry, GROUP, Kind, MAX_BITS, MAX_SLOTS, PLACE_BLOCKS, SCAN_COLUMNS,
    SCAN_THREADS, THREADS, Variant,
};

/// The most blocks that split segments: about what the largest devices run at once.
const MAX_SPLIT_BLOCKS: usize = 1024;
/// The tiles in an average last segment from which keys are better written from their offsets.
const MIN_EXPANDED_TILES: usize = 4;
/// Rows that one block surveys.
const SURVEY_ROWS: usize = 4096;
/// Keeps blocks times threads below HIP's limit of 2^32. Kernels loop over what is left.
const MAX_BLOCKS: usize = 1 << 21;

/// One launch.
pub(super) struct Step {
    pub entry: Entry,
    pub blocks: usize,
    pub threads: usize,
    pub shared_bytes: usize,
    pub params: Vec<u8>,
}

pub(super) struct Plan {
    pub steps: Vec<Step>,
    pub scratch: Scratch,
    variant: Variant,
    processors: usize,
    source_tiles: usize,
}

/// A pass's digit, and the most work that it can be given.
#[derive(Clone, Copy)]
struct Level {
    shift: u32,
    bits: u32,
    /// The segments, and those of them that have rows in the count table.
    segments: usize,
    counted: usize,
    /// The count table's size.
    rows: usize,
    width: usize,
    /// The length of the list of tiles.
    capacity: usize,
}

impl Plan {
    pub fn new(sort: &Sort, variant: Variant, processors: usize, scratch: Scratch) -> Plan {
        let source_tiles = sort.len.div_ceil(variant.tile()).max(1);
        let mut plan = Plan {
            steps: Vec::new(),
            scratch,
            variant,
            processors,
            source_tiles,
        };
        if sort.has_sparse_keys() {
            plan.lowest_first(sort);
        } else {
            plan.highest_first(sort);
        }
        plan
    }

    fn highest_first(&mut self, sort: &Sort) {
        let tile = self.variant.tile();
        let digits = highest_first(sort.key_bound, sort.len, tile);
        let segments = sort.key_bound.div_ceil(1 << digits[digits.len() - 1]);
        let offsets_fit = (sort.len + sort.base) >> (8 * sort.index_bytes - 1) == 0;
        if sort.to.keys.is_none() || sort.len < segments * MIN_EXPANDED_TILES * tile || !offsets_fit
        {
            return self.passes(sort, &digits, 0);
        }
        // The last pass will write short runs, which are slow. So it writes offsets, and the keys are expanded from those.
        let offsets = self.scratch.take((sort.key_bound + 1) * sort.index_bytes);
        let to = Entries {
            keys: None,
            offsets,
            ..sort.to
        };
        self.passes(&Sort { to, ..*sort }, &digits, 0);
        let from = Entries {
            offsets,
            ..Entries::default()
        };
        let pass = Pass {
            to: (sort.to, Form::Stored),
            ..self.source(&Sort {
                from,
                minor_bound: sort.key_bound,
                ..*sort
            })
        };
        self.push(
            Entry::Count,
            pass.survey_blocks as usize,
            self.variant.count_threads(),
            &pass,
        );
        self.push(
            Entry::Expand,
            self.unless_idle(self.source_tiles),
            THREADS,
            &pass,
        );
    }

    /// Sorts by each digit in turn, between the scratch and the output.
    fn lowest_first(&mut self, sort: &Sort) {
        let bits = bits_for(sort.key_bound);
        let digits = even(bits, bits.div_ceil(MAX_BITS));
        let indices = sort.len * sort.index_bytes;
        let values = sort.len * sort.value_bytes;
        let mut sides = [sort.to; 2];
        if digits.len() > 1 {
            sides[0].keys = sort.to.keys.or_else(|| self.scratch.take(indices));
            sides[1].keys = self.scratch.take(indices);
            sides[1].minors = sort.to.minors.and_then(|_| self.scratch.take(indices));
            sides[1].values = sort.to.values.and_then(|_| self.scratch.take(values));
        }
        let tables = self.scratch;
        let mut end = 0;
        let mut from = sort.from;
        let mut shift = 0;
        for (pass, &bits) in digits.iter().enumerate() {
            let left = digits.len() - 1 - pass;
            let (to, sign_flip) = if left == 0 {
                (sort.to, sort.sign_flip)
            } else {
                (sides[left % 2], 0)
            };
            self.scratch = tables;
            let step = Sort {
                from,
                to,
                sign_flip,
                ..*sort
            };
            self.passes(&step, &[bits], shift);
            end = end.max(self.scratch.bytes);
            (from, shift) = (to, shift + bits);
        }
        self.scratch.bytes = end;
    }

    /// Sorts by `digits`, highest first, which lie above a key's `low_bits`.
    fn passes(&mut self, sort: &Sort, digits: &[u32], low_bits: u32) {
        let max_slots = match digits {
            [first, second, ..] if *second < MAX_BITS => {
                MAX_SLOTS.min(1 << first).min(1 << (MAX_BITS - second))
            }
            _ => 0,
        };
        let levels = self.levels(sort, digits, low_bits, max_slots);
        // The slots' counts are done with before any entry is placed, so they share the entries' room.
        let mut overlay = self.scratch;
        let slots = self.source_tiles * max_slots;
        let slot_counts = digits
            .get(1)
            .and_then(|second| overlay.take((2 * slots) << second));
        let sides = self.sides(sort, &levels);
        self.scratch.bytes = self.scratch.bytes.max(overlay.bytes);
        let mut pass = Pass {
            slot_counts,
            ..self.first_pass(sort, &levels, max_slots)
        };
        for (number, level) in levels.iter().enumerate() {
            let next = levels.get(number + 1);
            pass = Pass {
                from: pass.to,
                to: sides[number],
                segments: pass.next_segments,
                tiles: pass.next_tiles,
                next_segments: next
                    .and_then(|next| self.scratch.take(next.counted * SEGMENT_BYTES)),
                next_tiles: next.and_then(|next| self.scratch.take(next.capacity * TILE_BYTES)),
                sign_flip: if next.is_none() { sort.sign_flip } else { 0 },
                level: number as u32,
                shift: level.shift,
                bits: level.bits,
                next_bits: next.map_or(0, |next| next.bits),
                table_width: level.width as u32,
                survey_blocks: if number == 0 { pass.survey_blocks } else { 0 },
                capacity: level.capacity as u32,
                next_capacity: next.map_or(0, |next| next.capacity as u32),
                ..pass
            };
            self.launch(&pass, level);
        }
    }

    fn levels(&self, sort: &Sort, digits: &[u32], low_bits: u32, max_slots: usize) -> Vec<Level> {
        // A segment's tiles, but for its last, hold at least this much on average.
        let full_tiles = sort.len / (self.variant.tile() - ALIGNMENT);
        let mut shift = low_bits + digits.iter().sum::<u32>();
        let level = |(number, &bits): (usize, &u32)| {
            let segments = if number == 0 {
                1
            } else {
                sort.key_bound.div_ceil(1 << shift)
            };
            shift -= bits;
            let merged = number == 1 && max_slots > 0;
            let last = number > 0 && number + 1 == digits.len();
            let counted = if last && !merged {
                segments.min(full_tiles)
            } else {
                segments
            };
            let occupied = if last { full_tiles } else { sort.len };
            let rows = (full_tiles + counted.min(occupied))
                .max(self.source_tiles * if merged { max_slots } else { 1 });
            let width = if number == 0 && max_slots > 0 {
                2 << bits
            } else {
                1 << bits
            };
            let capacity = rows.max(full_tiles + segments);
            Level {
                shift,
                bits,
                segments,
                counted,
                rows,
                width,
                capacity,
            }
        };
        digits.iter().enumerate().map(level).collect()
    }

    /// Where each pass puts the entries: by turns in the scratch and in the output's own arrays.
    fn sides(&mut self, sort: &Sort, levels: &[Level]) -> Vec<(Entries, Form)> {
        let len = sort.len;
        let word_bytes = self.variant.word_bytes;
        let mut sides = vec![(sort.to, Form::Stored); levels.len()];
        if levels.len() == 1 {
            return sides;
        }
        let spare = Entries {
            minors: sort
                .to
                .minors
                .and_then(|_| self.scratch.take(len * word_bytes)),
            values: sort
                .to
                .values
                .and_then(|_| self.scratch.take(len * sort.value_bytes)),
            ..Entries::default()
        };
        let mut homes = [
            Entries {
                offsets: None,
                ..sort.to
            },
            spare,
        ];
        for (number, level) in levels[..levels.len() - 1].iter().enumerate() {
            let left = levels.len() - 1 - number;
            let packs = sort.to.minors.is_some()
                && level.shift + bits_for(sort.minor_bound) <= 8 * word_bytes as u32;
            let (form, key_bytes) = match level.shift {
                _ if left == 1 && packs => (Form::Packed, 0),
                ..=16 => (Form::ShortKeys, 2),
                // More than 32 bits would be left only of more keys than any device has bytes.
                _ => (Form::LongKeys, 4),
            };
            // Keys only get shorter, so the first pass that writes to a place needs the most room there.
            let home = &mut homes[left % 2];
            home.keys = home.keys.or_else(|| self.scratch.take(len * key_bytes));
            sides[number] = (*home, form);
        }
        sides
    }

    /// What a kernel must know of the entries that go in.
    fn source(&mut self, sort: &Sort) -> Pass {
        let Variant {
            lanes, word_bytes, ..
        } = self.variant;
        let chunks = self.source_tiles * THREADS / lanes + 1;
        let survey_blocks = (sort.minor_bound / SURVEY_ROWS + 1).min(MAX_BLOCKS / 2);
        let offsets = sort.from.offsets;
        Pass {
            source: sort.from,
            chunk_rows: offsets.and_then(|_| self.scratch.take(chunks * word_bytes)),
            survey_blocks: offsets.map_or(0, |_| survey_blocks as u32),
            count: sort.count.map_or(0, |count| count.address),
            skipped: sort.count.map_or(0, |count| count.skipped as u64),
            index_bound: sort.window_of.unwrap_or(sort.key_bound) as u64,
            len: sort.len as u64,
            key_bound: sort.key_bound as u64,
            minor_bound: sort.minor_bound as u64,
            minor_bits: bits_for(sort.minor_bound),
            base: sort.base as u32,
            site: sort.site,
            source_tiles: self.source_tiles as u32,
            ..Pass::default()
        }
    }

    /// What all the passes share, with the first pass's one segment as `next_segments`.
    fn first_pass(&mut self, sort: &Sort, levels: &[Level], max_slots: usize) -> Pass {
        let source = self.source(sort);
        let most = |cells: &dyn Fn(&Level) -> usize| levels.iter().map(cells).max().unwrap_or(0);
        let slots = self.source_tiles * max_slots;
        let position_bytes = self.variant.position_bytes;
        let groups = most(&|level| level.rows.div_ceil(GROUP) * level.width);
        let scratch = &mut self.scratch;
        Pass {
            tile_counts: scratch.take(2 * most(&|level| level.rows * level.width)),
            group_counts: scratch.take(position_bytes * groups),
            bases: scratch.take(position_bytes * most(&|level| level.counted << level.bits)),
            work: scratch.take(WORK_BYTES * levels.len()),
            next_segments: scratch.take(SEGMENT_BYTES),
            slots: scratch.take(SLOT_BYTES * slots),
            crowded: scratch.take(4 * self.source_tiles.div_ceil(GROUP)),
            levels: levels.len() as u32,
            max_slots: max_slots as u32,
            ..source
        }
    }

    fn launch(&mut self, pass: &Pass, level: &Level) {
        let variant = self.variant;
        let tiles = self.source_tiles + if pass.level == 0 { 0 } else { level.segments };
        let counters = tiles.min(level.rows).div_ceil(GROUP).max(1);
        let counters = self.unless_idle(counters) + pass.survey_blocks as usize;
        let splitters = level.counted.min(MAX_SPLIT_BLOCKS);
        let placers = tiles.min(self.processors * PLACE_BLOCKS);
        self.push(Entry::Count, counters, variant.count_threads(), pass);
        self.push(
            Entry::Scan,
            level.width.div_ceil(SCAN_COLUMNS),
            SCAN_THREADS,
            pass,
        );
        self.push(
            Entry::Split,
            splitters,
            variant.lanes.max(1 << level.bits),
            pass,
        );
        let is_first = pass.level == 0;
        let may_be_merged = pass.level == 1 && pass.max_slots > 0;
        let is_last = pass.level + 1 == pass.levels;
        for (kind, is_possible) in [
            (Kind::SourceTiles, is_first || may_be_merged),
            (Kind::PartsOfSegments, !is_first && level.counted > 0),
            (Kind::WholeSegments, !is_first && is_last),
        ] {
            if is_possible {
                self.push(Entry::Place(kind), placers, THREADS, pass);
            }
        }
    }

    /// A sort with a count may have nothing to do, and then each turn of idle blocks costs time.
    fn unless_idle(&self, blocks: usize) -> usize {
        if self.variant.has_count {
            blocks.min(self.processors * COUNT_BLOCKS)
        } else {
            blocks
        }
    }

    fn push(&mut self, entry: Entry, blocks: usize, threads: usize, pass: &Pass) {
        self.steps.push(Step {
            entry,
            blocks: blocks.clamp(1, MAX_BLOCKS),
            threads,
            shared_bytes: match entry {
                Entry::Place(_) => self.variant.place_shared_bytes(),
                _ => 0,
            },
            params: pass.to_bytes(),
        });
    }
}
