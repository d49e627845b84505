//! What a call's arguments let the GPU's compiler assume. A variant is compiled once for each shape that it meets.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use super::plan::Planned;
use super::{Plan, RowLengths, Skeleton, Stage};
use crate::kernel::Argument;

/// `SHORT_ROW` of `spread.hip`.
const SHORT_ROW: u64 = 8;
/// An array of this many bytes stays in a large GPU's cache only if what streams past it makes way. Elsewhere, asking for
/// that costs up to 5%.
const NEARLY_CACHED: RangeInclusive<usize> = 16 << 20..=32 << 20;

/// `MAP_COPIES` of `map.hip`, and `ROW_COPIES` of `rows.hip`.
const MAP_COPIES: usize = 32 << 10;
const ROW_COPIES: usize = 12 << 10;
/// With fewer, the blocks' copies would cost more atomics than they spare.
const UPDATES_FOR_EACH_KEY: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shape {
    aligned: bool,
    narrow: bool,
    streams: bool,
    few_keys: bool,
    even_rows: bool,
    few_tiles: bool,
    short_rows: Option<u64>,
}

impl Shape {
    /// That of most calls with plain offsets.
    pub const COMMON: Self = Self {
        aligned: true,
        narrow: true,
        streams: false,
        few_keys: false,
        even_rows: false,
        few_tiles: false,
        short_rows: None,
    };
    /// The numbers that the flags make up.
    const FLAGS: usize = 1 << 6;
    pub const COUNT: usize = Self::FLAGS * (SHORT_ROW as usize + 1);

    /// For the stages that `plan` launches.
    pub fn of(stages: &[Stage], arguments: &[Argument<'_>], plan: &Plan) -> Self {
        let launched = plan.launches().map(|planned| &stages[planned.stage]);
        let mut has_rows = false;
        let mut even_rows = true;
        // Of the rows that tiles do not cut.
        let mut longest = 0;
        for rows in launched.clone().filter_map(Stage::rows) {
            let offsets = rows.offsets.filter(|_| rows.is_alone);
            let known = offsets.and_then(|offsets| arguments[offsets].analysis());
            has_rows = true;
            even_rows &= known.is_some_and(|known| known.lengths.are_even());
            longest = longest.max(match known {
                Some(known) if rows.splits => known.lengths.longest_whole,
                Some(known) => known.lengths.longest,
                None => u64::MAX,
            });
        }
        let ends = plan
            .launches()
            .filter_map(|planned| Some(planned.range.as_ref()?.end));
        let mut sizes = arguments.iter().map(Argument::len).chain(ends);
        let bytes = || {
            arguments
                .iter()
                .map(|argument| argument.len().saturating_mul(argument.width()))
        };
        let has_map = launched
            .clone()
            .any(|stage| matches!(stage.skeleton, Skeleton::Map));
        Self {
            aligned: arguments.iter().all(Argument::is_aligned),
            narrow: sizes.all(|size| size < 1 << 31),
            streams: has_map
                && bytes().any(|bytes| NEARLY_CACHED.contains(&bytes))
                && bytes().any(|bytes| bytes > 2 * NEARLY_CACHED.end()),
            few_keys: plan
                .launches()
                .any(|planned| has_few_keys(&stages[planned.stage], planned, arguments)),
            even_rows: has_rows && even_rows,
            few_tiles: has_few_tiles(stages, arguments, plan),
            short_rows: (has_rows && longest <= SHORT_ROW).then_some(longest.max(1)),
        }
    }

    /// The shapes that can make a difference to these stages.
    pub fn all<'a>(stages: impl Iterator<Item = &'a Stage>) -> Vec<Self> {
        let mut has_map = false;
        let mut accumulates = false;
        let mut has_offsets = false;
        let mut analysed_rows = None;
        for stage in stages {
            accumulates |= !stage.accumulated.is_empty();
            has_map |= matches!(stage.skeleton, Skeleton::Map);
            if let Some(rows) = stage.rows() {
                has_offsets |= rows.offsets.is_some();
                *analysed_rows.get_or_insert(true) &= rows.offsets.is_some() && rows.is_alone;
            }
        }
        let knows_rows = analysed_rows == Some(true);
        let is_possible = |shape: &Self| {
            let is_analysed = shape.even_rows || shape.short_rows.is_some();
            (has_map || !shape.streams)
                && (accumulates || !shape.few_keys)
                && (knows_rows || !is_analysed)
                && (!shape.few_tiles || (has_offsets && !is_analysed))
        };
        let numbered = (0..Self::COUNT).map(Self::numbered);
        numbered.filter(is_possible).collect()
    }

    /// The inverse of [`Self::number`].
    fn numbered(number: usize) -> Self {
        Self {
            few_tiles: number & 32 != 0,
            aligned: number & 16 != 0,
            narrow: number & 8 != 0,
            streams: number & 4 != 0,
            few_keys: number & 2 != 0,
            even_rows: number & 1 != 0,
            short_rows: Some((number / Self::FLAGS) as u64).filter(|&longest| longest != 0),
        }
    }

    /// Whether the arrays are aligned and below 2^31 elements, as nearly all are.
    pub fn is_usual(self) -> bool {
        self.aligned && self.narrow
    }

    pub fn streams(self) -> bool {
        self.streams
    }

    pub fn has_few_keys(self) -> bool {
        self.few_keys
    }

    pub fn has_few_tiles(self) -> bool {
        self.few_tiles
    }

    /// In words.
    pub fn explain(self) -> String {
        let traits = [
            (self.narrow, "32-bit counting"),
            (!self.narrow, "64-bit counting"),
            (!self.aligned, "unaligned elements"),
            (self.streams, "streaming past the cache"),
            (self.few_keys, "private copies of few keys"),
            (self.even_rows, "even rows"),
            (self.few_tiles, "few tiles"),
            (self.short_rows.is_some(), "short rows"),
        ];
        let words = traits
            .iter()
            .filter_map(|&(has, words)| has.then_some(words));
        Vec::from_iter(words).join(", ")
    }

    /// Below [`Self::COUNT`].
    pub fn number(self) -> usize {
        [
            self.few_tiles,
            self.aligned,
            self.narrow,
            self.streams,
            self.few_keys,
            self.even_rows,
        ]
        .into_iter()
        .fold(self.short_rows.unwrap_or(0) as usize, |number, flag| {
            2 * number + usize::from(flag)
        })
    }
}

/// Whether some stages would need a plan of their tiles, and all of those can do without.
fn has_few_tiles(stages: &[Stage], arguments: &[Argument<'_>], plan: &Plan) -> bool {
    let can_do_without = |planned: &Planned| {
        let rows = stages[planned.stage].rows()?;
        let is_plain = arguments[rows.offsets?].analysis().is_none();
        if is_plain && rows.skips_checks {
            return Some(false);
        }
        let count = planned.range.as_ref().map_or(usize::MAX, Range::len);
        // Any wave may end a cut row, which would show in a reduction over the rows.
        let keeps_order = !rows.splits || planned.folds == 0;
        let lengths = RowLengths::of(rows, arguments, count as u64);
        Some(is_plain && keeps_order && lengths.few_tiles().is_some())
    };
    let mut verdicts = plan.launches().filter_map(can_do_without).peekable();
    verdicts.peek().is_some() && verdicts.all(|can| can)
}

fn has_few_keys(stage: &Stage, planned: &Planned, arguments: &[Argument<'_>]) -> bool {
    let iterations = planned.range.as_ref().map_or(usize::MAX, Range::len);
    let (room, updates) = match stage.skeleton {
        Skeleton::Map => (MAP_COPIES, iterations),
        // The longest argument is the guess at the number of entries.
        Skeleton::Rows(_) => (
            ROW_COPIES,
            arguments
                .iter()
                .map(Argument::len)
                .fold(iterations, usize::max),
        ),
        Skeleton::Once | Skeleton::Scan | Skeleton::Wavefront(_) => return false,
    };
    stage.accumulated.iter().any(|&position| {
        let array = &arguments[position];
        let fits = array.len().saturating_mul(array.width()) <= room / stage.accumulated.len();
        fits && updates / UPDATES_FOR_EACH_KEY >= array.len()
    })
}

/// As the first lines of the HIP text.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            aligned,
            narrow,
            streams,
            few_keys,
            even_rows,
            few_tiles,
            ..
        } = self;
        let short_rows = self.short_rows.unwrap_or(0);
        writeln!(
            f,
            "// ---- What the arguments allow ----

constexpr bool ALIGNED = {aligned};  // Each element can be moved whole.
constexpr bool NARROW = {narrow};  // Lengths and loop bounds are below 2^31, which halves the work of a check.
constexpr bool STREAMS = {streams};  // What a map touches once should make way in the cache.
constexpr bool FEW_KEYS = {few_keys};  // A long loop accumulates into an array that each block has room for.
constexpr bool EVEN_ROWS = {even_rows};  // Ragged loops have checked offsets, and need no plan.
constexpr bool FEW_TILES = {few_tiles};  // They have plain offsets, and so few tiles that each wave finds its own.
constexpr unsigned SHORT_ROWS = {short_rows};  // If not zero, no row is longer than this, unless tiles cut it.
"
        )
    }
}
