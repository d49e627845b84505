//! A sort as both back ends take it: checked lengths and bare addresses.

use super::fault::Site;

/// Where an array lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// At this address of the device.
    Address(u64),
    /// This many bytes into the call's scratch.
    Scratch(usize),
}

/// The arrays on one side of a sort. An entry has a key, which it is sorted by, and may have a
/// minor index, which is its other coordinate, and a value.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entries {
    pub keys: Option<Place>,
    pub minors: Option<Place>,
    /// If only the output has values, they are the entries' positions in the input.
    pub values: Option<Place>,
    /// The input's offsets replace its minor indices, and the output's replace its keys.
    pub offsets: Option<Place>,
}

/// One stable sort by key. Each array has the length that the numbers here imply, no output overlaps
/// another array, and every index and offset of the output fits the index type.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sort {
    pub from: Entries,
    pub to: Entries,
    pub len: usize,
    pub key_bound: usize,
    pub minor_bound: usize,
    pub index_bytes: usize,
    /// Zero if there are no values.
    pub value_bytes: usize,
    pub sign_flip: u32,
    pub site: Site,
}

impl Sort {
    pub fn base(&self) -> usize {
        self.site.base.first()
    }

    /// Whether most keys cannot occur and none needs an offset, so that a table with a place for
    /// each would outgrow the job.
    pub fn has_sparse_keys(&self) -> bool {
        self.to.offsets.is_none() && self.key_bound / 2 > self.len
    }
}

/// Lays out temporary arrays.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scratch {
    pub bytes: usize,
}

impl Scratch {
    /// A cache line of a GPU.
    const ALIGNMENT: usize = 128;

    pub fn take(&mut self, bytes: usize) -> Option<Place> {
        let place = Place::Scratch(self.bytes);
        self.bytes += bytes.next_multiple_of(Self::ALIGNMENT);
        Some(place)
    }
}
