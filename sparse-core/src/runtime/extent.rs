//! Which bytes some work touches, and what it does with them.

/// What some work does with a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It writes nothing.
    Read,
    /// It may read and write any of it.
    Update,
    /// Unless it faults, it writes all of it, and what was there before affects no result. This
    /// makes data that a fault has spoiled good again. When in doubt, `Update` is always right.
    Overwrite,
}

impl Mode {
    /// Whether any byte may be written.
    pub fn writes(self) -> bool {
        self != Mode::Read
    }
}

/// The addresses from `start` to before `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Extent {
    pub start: u64,
    pub end: u64,
}

impl Extent {
    pub const NOTHING: Extent = Extent { start: 0, end: 0 };
    pub const EVERYTHING: Extent = Extent {
        start: 0,
        end: u64::MAX,
    };

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn overlaps(self, other: Extent) -> bool {
        self.start.max(other.start) < self.end.min(other.end)
    }

    pub fn covers(self, other: Extent) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// The smallest extent that covers both.
    pub fn hull(self, other: Extent) -> Extent {
        Extent {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
        }
    }
}
