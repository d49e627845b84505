//! The kernels' argument. pass.hip has the same fields in the same order, and says what they mean.

use super::job::{Entries, Place};

/// How entries are held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Form {
    #[default]
    Stored,
    LongKeys,
    ShortKeys,
    Packed,
}

// The sizes of the structs of the same names.
pub(super) const SEGMENT_BYTES: usize = 24;
pub(super) const TILE_BYTES: usize = 16;
pub(super) const WORK_BYTES: usize = 24;
pub(super) const SLOT_BYTES: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pass {
    pub source: Entries,
    pub from: (Entries, Form),
    pub to: (Entries, Form),
    pub chunk_rows: Option<Place>,
    pub tile_counts: Option<Place>,
    pub group_counts: Option<Place>,
    pub bases: Option<Place>,
    pub work: Option<Place>,
    pub segments: Option<Place>,
    pub next_segments: Option<Place>,
    pub tiles: Option<Place>,
    pub next_tiles: Option<Place>,
    pub slots: Option<Place>,
    pub slot_counts: Option<Place>,
    pub crowded: Option<Place>,
    pub count: u64,
    pub skipped: u64,
    pub index_bound: u64,
    pub len: u64,
    pub key_bound: u64,
    pub minor_bound: u64,
    pub base: u32,
    pub site: u32,
    pub sign_flip: u32,
    pub minor_bits: u32,
    pub level: u32,
    pub levels: u32,
    pub shift: u32,
    pub bits: u32,
    pub next_bits: u32,
    pub max_slots: u32,
    pub table_width: u32,
    pub source_tiles: u32,
    pub survey_blocks: u32,
    pub capacity: u32,
    pub next_capacity: u32,
}

fn array(place: Option<Place>) -> [u64; 2] {
    match place {
        Some(Place::Address(address)) => [address, 0],
        Some(Place::Scratch(offset)) => [0, offset as u64],
        None => [0, u64::MAX],
    }
}

impl Pass {
    #[rustfmt::skip]
    pub fn to_bytes(self) -> Vec<u8> {
        let mut words = Vec::with_capacity(64);
        for (side, form) in [(self.source, Form::Stored), self.from, self.to] {
            words.extend([side.keys, side.minors, side.values, side.offsets].map(array).as_flattened());
            words.push(form as u64);
        }
        let offset = |table| array(table)[1];
        words.extend([
            self.chunk_rows, self.tile_counts, self.group_counts, self.bases, self.work,
            self.segments, self.next_segments, self.tiles, self.next_tiles,
            self.slots, self.slot_counts, self.crowded,
        ].map(offset));
        words.extend([self.count, self.skipped, self.index_bound]);
        words.extend([self.len, self.key_bound, self.minor_bound]);
        let numbers = [
            self.base, self.site, self.sign_flip, self.minor_bits,
            self.level, self.levels, self.shift, self.bits,
            self.next_bits, self.max_slots, self.table_width,
            self.source_tiles, self.survey_blocks, self.capacity, self.next_capacity, 0,
        ];
        let words: Vec<[u8; 8]> = words.into_iter().map(u64::to_le_bytes).collect();
        [words.as_flattened(), numbers.map(u32::to_le_bytes).as_flattened()].concat()
    }
}
