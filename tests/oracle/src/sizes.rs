//! The sizes of one launch.

use crate::kernel::Kernel;
use crate::nest_sizes::{self, NestSizes};
use crate::parameter::Passing;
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
    /// The length of a dense loop of a nest.
    Features,
    /// A little more or less than `Features`.
    FeaturePitch,
    /// The greater of those two.
    FeatureRoom,
    /// The length of a nest's second dense loop, which is mostly short.
    Heads,
    /// What the keys of a nest stay below. Never zero.
    Targets,
    /// The last of the offsets that each entry has.
    Leaves,
    /// The last of the offsets that each target has.
    Hops,
    /// The most hops that one target has.
    LongestHop,
    Fixed(usize),
}

/// The product of three extents, and some more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Length {
    pub(crate) extents: [Extent; 3],
    pub(crate) extra: usize,
}

impl Extent {
    pub(crate) const fn plus(self, extra: usize) -> Length {
        self.times(1, extra)
    }

    pub(crate) const fn times(self, factor: usize, extra: usize) -> Length {
        self.by(Extent::Fixed(factor), extra)
    }

    pub(crate) const fn by(self, other: Extent, extra: usize) -> Length {
        Length {
            extents: [self, other, Extent::Fixed(1)],
            extra,
        }
    }
}

pub struct Sizes {
    pub offsets: Vec<usize>,
    pub nest: NestSizes,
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
        Sizes::around(random, offsets, 0)
    }

    /// Sizes with which no loop of the kernel's nests has more than `most` iterations, and no array more elements. Where
    /// it can, one comes near that.
    pub fn for_nests(random: &mut Rng, kernel: &Kernel, most: usize, most_rows: usize) -> Sizes {
        let mut limit = most;
        let mut attempt = 0;
        loop {
            attempt += 1;
            let rows = nest_sizes::rows(random, limit.min(most_rows));
            let offsets = nest_sizes::offsets(random, rows, limit);
            let sizes = Sizes::around(random, offsets, limit);
            let work = sizes.work(kernel);
            let is_wanted = work >= most / 16 || attempt > 20 || random.u8(..12) == 0;
            if is_wanted && (work <= most || limit == 0) {
                return sizes;
            }
            if attempt > 20 {
                limit = limit * 3 / 4;
            }
        }
    }

    /// The most iterations of a loop in the kernel's nests, or elements of an array.
    fn work(&self, kernel: &Kernel) -> usize {
        let lengths = kernel.parameters().iter().filter_map(|p| match p.passing {
            Passing::Slice(length) => Some(self.length(length)),
            _ => None,
        });
        let iterations = kernel.iterations.iter().map(|sizes| self.product(sizes));
        lengths.chain(iterations).max().unwrap_or(0)
    }

    fn around(random: &mut Rng, offsets: Vec<usize>, most_in_nests: usize) -> Sizes {
        let rows = offsets.len() - 1;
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
            nest: NestSizes::new(random, offsets[rows], most_in_nests),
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
            Extent::Features => self.nest.features,
            Extent::FeaturePitch => self.nest.feature_pitch,
            Extent::FeatureRoom => self.nest.features.max(self.nest.feature_pitch),
            Extent::Heads => self.nest.heads,
            Extent::Targets => self.nest.targets,
            Extent::Leaves => self.nest.leaf_offsets[self.offsets[rows]],
            Extent::Hops => self.nest.hop_offsets[self.nest.targets],
            Extent::LongestHop => {
                let rows = self.nest.hop_offsets.windows(2);
                rows.map(|ends| ends[1] - ends[0]).max().unwrap_or(0)
            }
            Extent::Fixed(n) => n,
        }
    }

    pub fn length(&self, length: Length) -> usize {
        self.product(&length.extents) + length.extra
    }

    fn product(&self, extents: &[Extent]) -> usize {
        extents.iter().map(|&extent| self.of(extent)).product()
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
