//! What a call's arguments let the GPU's compiler assume. A variant is compiled once for each shape that it meets.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use super::{Schedule, Stage};
use crate::kernel::Argument;

/// `SHORT_ROW` of `spread.hip`.
const SHORT_ROW: u64 = 8;
/// An array of this many bytes stays in a large GPU's cache only if what streams past it makes way. Elsewhere, asking for
/// that costs up to 5%.
const NEARLY_CACHED: RangeInclusive<usize> = 16 << 20..=32 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shape {
    aligned: bool,
    narrow: bool,
    streams: bool,
    even_rows: bool,
    short_rows: Option<u64>,
}

impl Shape {
    /// That of most calls with plain offsets.
    pub const COMMON: Self = Self {
        aligned: true,
        narrow: true,
        streams: false,
        even_rows: false,
        short_rows: None,
    };
    pub const COUNT: usize = 16 * (SHORT_ROW as usize + 1);

    pub fn of(stages: &[Stage], arguments: &[Argument<'_>], ranges: &[Range<usize>]) -> Self {
        // For each loop over rows: whether they are even, and the longest that tiles do not cut.
        let rows = stages.iter().filter_map(|stage| {
            let Schedule::Rows {
                offsets,
                alone,
                splits,
                ..
            } = stage.schedule
            else {
                return None;
            };
            let known = offsets
                .filter(|_| alone)
                .and_then(|offsets| arguments[offsets].analysis());
            Some(known.map_or((false, u64::MAX), |known| {
                (
                    known.lengths.are_even(),
                    if splits.is_some() {
                        known.lengths.longest_whole
                    } else {
                        known.lengths.longest
                    },
                )
            }))
        });
        let (even_rows, longest) = rows
            .reduce(|a, b| (a.0 && b.0, a.1.max(b.1)))
            .unwrap_or((false, u64::MAX));
        let mut sizes = arguments
            .iter()
            .map(Argument::len)
            .chain(ranges.iter().map(|range| range.end));
        let bytes = || {
            arguments
                .iter()
                .map(|argument| argument.len().saturating_mul(argument.width()))
        };
        let has_map = stages
            .iter()
            .any(|stage| matches!(stage.schedule, Schedule::Map));
        Self {
            aligned: arguments.iter().all(Argument::is_aligned),
            narrow: sizes.all(|size| size < 1 << 31),
            streams: has_map
                && bytes().any(|bytes| NEARLY_CACHED.contains(&bytes))
                && bytes().any(|bytes| bytes > 2 * NEARLY_CACHED.end()),
            even_rows,
            short_rows: (longest <= SHORT_ROW).then_some(longest.max(1)),
        }
    }

    /// Every shape that [`Self::of`] can give for these stages.
    pub fn all(stages: &[Stage]) -> Vec<Self> {
        let mut has_map = false;
        let mut analysed_rows = None;
        for stage in stages {
            match stage.schedule {
                Schedule::Map => has_map = true,
                Schedule::Rows { offsets, alone, .. } => {
                    *analysed_rows.get_or_insert(true) &= offsets.is_some() && alone;
                }
                Schedule::Once | Schedule::Scan => {}
            }
        }
        let knows_rows = analysed_rows == Some(true);
        let is_possible = |shape: &Self| {
            (has_map || !shape.streams)
                && (knows_rows || (!shape.even_rows && shape.short_rows.is_none()))
        };
        let numbered = (0..Self::COUNT).map(Self::numbered);
        numbered.filter(is_possible).collect()
    }

    /// The inverse of [`Self::number`].
    fn numbered(number: usize) -> Self {
        Self {
            aligned: number & 8 != 0,
            narrow: number & 4 != 0,
            streams: number & 2 != 0,
            even_rows: number & 1 != 0,
            short_rows: Some(number as u64 / 16).filter(|&longest| longest != 0),
        }
    }

    pub fn streams(self) -> bool {
        self.streams
    }

    /// Below [`Self::COUNT`].
    pub fn number(self) -> usize {
        [self.aligned, self.narrow, self.streams, self.even_rows]
            .into_iter()
            .fold(self.short_rows.unwrap_or(0) as usize, |number, flag| {
                2 * number + usize::from(flag)
            })
    }
}

/// As the first lines of the HIP text.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            aligned,
            narrow,
            streams,
            even_rows,
            ..
        } = self;
        let short_rows = self.short_rows.unwrap_or(0);
        writeln!(
            f,
            "// ---- What the arguments allow ----

constexpr bool ALIGNED = {aligned};  // Each element can be moved whole.
constexpr bool NARROW = {narrow};  // Lengths and loop bounds are below 2^31, which halves the work of a check.
constexpr bool STREAMS = {streams};  // What a map touches once should make way in the cache.
constexpr bool EVEN_ROWS = {even_rows};  // Ragged loops have checked offsets, and need no plan.
constexpr unsigned SHORT_ROWS = {short_rows};  // If not zero, no row is longer than this, unless tiles cut it.
"
        )
    }
}
