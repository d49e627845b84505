//! What a call's arguments let the GPU's compiler assume. A variant is compiled once for each shape that it meets.

use std::fmt;
use std::ops::Range;

use super::{Schedule, Stage};
use crate::kernel::Argument;

/// `SHORT_ROW` of `spread.hip`.
const SHORT_ROW: u8 = 8;

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    /// Whether each element can be moved whole.
    aligned: bool,
    /// Whether all lengths and loop bounds are below 2^31, which halves the work of a check.
    narrow: bool,
    rows: Rows,
}

/// What holds for the rows of all ragged loops that are spread.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rows {
    /// Even, and no longer than this, which is at most [`SHORT_ROW`].
    Short(u8),
    Even,
    Any,
}

impl Shape {
    pub const COUNT: usize = 4 * (SHORT_ROW as usize + 3);
    /// That of most calls with plain offsets.
    pub const COMMON: Self = Self {
        aligned: true,
        narrow: true,
        rows: Rows::Any,
    };

    pub fn of(stages: &[Stage], arguments: &[Argument<'_>], ranges: &[Range<usize>]) -> Self {
        let rows = stages.iter().filter_map(|stage| {
            let Schedule::Rows { offsets, alone, .. } = stage.schedule else {
                return None;
            };
            let lengths = offsets
                .filter(|_| alone)
                .and_then(|offsets| arguments[offsets].analysis())
                .map(|known| known.lengths);
            Some(match lengths.filter(|lengths| lengths.are_even()) {
                Some(lengths) if lengths.longest <= SHORT_ROW.into() => {
                    Rows::Short(lengths.longest.max(1) as u8)
                }
                Some(_) => Rows::Even,
                None => Rows::Any,
            })
        });
        let mut sizes = arguments
            .iter()
            .map(Argument::len)
            .chain(ranges.iter().map(|range| range.end));
        Self {
            aligned: arguments.iter().all(Argument::is_aligned),
            narrow: sizes.all(|size| size < 1 << 31),
            rows: rows.max().unwrap_or(Rows::Any),
        }
    }

    /// Below [`Self::COUNT`].
    pub fn number(self) -> usize {
        let rows = match self.rows {
            Rows::Short(longest) => longest,
            Rows::Even => SHORT_ROW + 1,
            Rows::Any => SHORT_ROW + 2,
        };
        4 * usize::from(rows) + 2 * usize::from(self.narrow) + usize::from(self.aligned)
    }
}

/// As the first lines of the HIP text.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (even, short) = (
            self.rows != Rows::Any,
            if let Rows::Short(longest) = self.rows {
                longest
            } else {
                0
            },
        );
        writeln!(f, "// ---- What the arguments allow ----\n")?;
        writeln!(
            f,
            "constexpr bool ALIGNED = {};  // Each element can be moved whole.",
            self.aligned
        )?;
        writeln!(
            f,
            "constexpr bool NARROW = {};  // Lengths and loop bounds are below 2^31.",
            self.narrow
        )?;
        writeln!(
            f,
            "constexpr bool EVEN_ROWS = {even};  // Ragged loops have checked offsets, and need no plan."
        )?;
        writeln!(
            f,
            "constexpr unsigned SHORT_ROWS = {short};  // If not zero, no row is longer than this.\n"
        )
    }
}
