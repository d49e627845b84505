//! The sizes of one launch.

use crate::pick;
use fastrand::Rng;

/// A size that each set of inputs chooses anew.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    Rows,
    /// The last offset.
    Entries,
    /// Never zero, so that any number can be reduced to an index.
    Dense,
    /// The length of a dense inner loop, which may be long if the rows are few. At most `Entries`.
    Columns,
    /// At most 3.
    Width,
    /// One more than `Width` or the same, and never zero.
    Labels,
    /// A little more or less than `Width`, so that rows may overlap.
    RowPitch,
    /// A little more or less than `Rows`, so that columns may overlap.
    ColumnPitch,
    /// Just enough for `Rows` by `Width` elements with `RowPitch`.
    RowMajor,
    /// The same with `ColumnPitch`.
    ColumnMajor,
    /// Near zero or near `Rows`, and at most `Rows + 1`.
    Distance,
    /// From 1 to 3.
    Step,
    /// More than any index that a near miss computes.
    Ample,
    Fixed(usize),
}

/// The product of two extents, and some more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Length(pub Extent, pub Extent, pub usize);

impl Extent {
    pub(crate) const fn plus(self, extra: usize) -> Length {
        Length(self, Extent::Fixed(1), extra)
    }

    pub(crate) const fn times(self, factor: usize, extra: usize) -> Length {
        Length(self, Extent::Fixed(factor), extra)
    }
}

pub struct Sizes {
    pub offsets: Vec<usize>,
    dense: usize,
    columns: usize,
    width: usize,
    labels: usize,
    row_pitch: usize,
    column_pitch: usize,
    distance: usize,
    step: usize,
}

impl Sizes {
    pub fn new(random: &mut Rng, rows: usize) -> Sizes {
        let offsets = offsets(random, rows);
        let width = pick(random, &[0, 1, 2, 2, 3, 3]);
        let around = |size: usize| [size.saturating_sub(1), size, size, size + 1];
        let room_for_all = rows.max(offsets[rows]) + 1;
        let most_columns = offsets[rows].min(20_000 / rows.max(1) + 1);
        Sizes {
            columns: pick(random, &[0, 2, 33, 70, 300, 5000]).min(most_columns),
            dense: pick(random, &[1, 2, 7, 40, 300, room_for_all, room_for_all]),
            labels: (width + random.usize(..2)).max(1),
            row_pitch: pick(random, &around(width)),
            column_pitch: pick(random, &around(rows)),
            distance: match random.u8(..4) {
                0 => random.usize(..2),
                _ => pick(random, &around(rows)),
            },
            step: random.usize(1..=3),
            offsets,
            width,
        }
    }

    pub fn of(&self, extent: Extent) -> usize {
        let rows = self.offsets.len() - 1;
        match extent {
            Extent::Rows => rows,
            Extent::Entries => self.offsets[rows],
            Extent::Dense => self.dense,
            Extent::Columns => self.columns,
            Extent::Width => self.width,
            Extent::Labels => self.labels,
            Extent::RowPitch => self.row_pitch,
            Extent::ColumnPitch => self.column_pitch,
            Extent::RowMajor | Extent::ColumnMajor if rows * self.width == 0 => 0,
            Extent::RowMajor => (rows - 1) * self.row_pitch + self.width,
            Extent::ColumnMajor => (self.width - 1) * self.column_pitch + rows,
            Extent::Distance => self.distance,
            Extent::Step => self.step,
            Extent::Ample => 4 * rows + self.offsets[rows] + 16,
            Extent::Fixed(n) => n,
        }
    }

    pub fn length(&self, Length(first, second, extra): Length) -> usize {
        self.of(first) * self.of(second) + extra
    }
}

/// Rows that are short, never empty, mostly empty, about a wave long, or short but for one that spans tiles.
fn offsets(random: &mut Rng, rows: usize) -> Vec<usize> {
    let long_row = random.usize(..=rows);
    let shape = if rows > 200 && random.bool() {
        2
    } else {
        random.u8(..5)
    };
    let shortest = usize::from(shape == 3 || random.u8(..4) == 0);
    let mut offsets = vec![pick(random, &[0, 0, 3])];
    for row in 0..rows {
        let length = match shape {
            0 if random.u8(..8) != 0 => 0,
            1 if rows < 100 => random.usize(shortest..70),
            2 if row == long_row && rows > 20_000 => 33_000,
            2 if row == long_row && rows > 200 => pick(random, &[1100, 4500, 4500, 18_000]),
            2 if row == long_row => pick(random, &[130, 300, 1100, 4500]),
            _ => random.usize(shortest..4),
        };
        offsets.push(offsets[row] + length);
    }
    offsets
}
