//! A sort as both back ends take it: checked lengths and bare addresses.

/// Where an array lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// At this address of the device.
    Address(u64),
    /// This many bytes into the call's scratch.
    Scratch(usize),
}

/// The arrays on one side of a sort. An entry has a key, which it is sorted by, and may have a
/// minor index, which is its other coordinate, and a value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entries {
    /// One for each entry.
    pub keys: Option<Place>,
    /// The same.
    pub minors: Option<Place>,
    /// If only the output has values, they are the entries' positions in the input.
    pub values: Option<Place>,
    /// The input's offsets replace its minor indices, and the output's replace its keys.
    pub offsets: Option<Place>,
}

/// One stable sort by key. Each array has the length that the numbers here imply, no output overlaps
/// another array, and every index and offset of the output fits the index type.
#[derive(Clone, Copy, Debug)]
pub struct Sort {
    /// The input.
    pub from: Entries,
    /// The output.
    pub to: Entries,
    /// The number of entries, or with a `count` the most that there can be.
    pub len: usize,
    /// Keys are below this, without their base.
    pub key_bound: usize,
    /// The same for minor indices. Input offsets have this many rows.
    pub minor_bound: usize,
    /// Of each key, minor index and offset.
    pub index_bytes: usize,
    /// Zero if there are no values.
    pub value_bytes: usize,
    /// Flips these bits in the last word of each value, which conjugates a complex one.
    pub sign_flip: u32,
    /// Of each key, minor index and offset, in and out.
    pub base: usize,
    /// The site of its faults, to which a `Cause` of pass.hip is added.
    pub site: u32,
    /// Only a kernel's sorts have one.
    pub count: Option<Count>,
    /// If so, the input's keys are indices below this. A key is an index's window, and a minor index its place there.
    pub window_of: Option<usize>,
}

/// The number of entries, where only the device knows it. Bad input sets it to zero, and is no fault.
#[derive(Clone, Copy, Debug)]
pub struct Count {
    /// Of a `u64`.
    pub address: u64,
    /// So many of those entries belong to earlier sorts.
    pub skipped: usize,
}

impl Sort {
    /// Whether most keys cannot occur and none needs an offset, so that a table with a place for
    /// each would outgrow the job.
    pub fn has_sparse_keys(&self) -> bool {
        self.to.offsets.is_none() && self.key_bound / 2 > self.len
    }
}

/// Lays out temporary arrays.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scratch {
    /// What they take so far.
    pub bytes: usize,
}

impl Scratch {
    /// A cache line of a GPU.
    const ALIGNMENT: usize = 128;

    /// Adds one.
    pub fn take(&mut self, bytes: usize) -> Option<Place> {
        let start = self.bytes.next_multiple_of(Self::ALIGNMENT);
        self.bytes = start + bytes.next_multiple_of(Self::ALIGNMENT);
        Some(Place::Scratch(start))
    }
}
