//! How the rows of a ragged loop are shared out among waves: the host's side of `tiles.hip` and `planner.hip`.

use std::panic::Location;
use std::sync::LazyLock;

use super::{BLOCK, PLATFORM, Rows, TILES, push_words};
use crate::kernel::Argument;
use crate::runtime::{Array, Buffer, ErrorKind, Stream};
use crate::runtime::{
    Device, Error, GpuInfo, Launch, MOST_FEW_TILES, Mode, Origin, Program, Step, Use, Work,
};
use crate::{IndexBase, SparseIndex};

/// A row costs as much as this many entries, as in `tiles.hip`.
const ROW_WEIGHT: u64 = 4;
/// Weighted rows plus entries in a large matrix's tile: eight rounds of a 32-lane wave.
pub(crate) const TILE_SIZE: u64 = 1024;
/// Tiles shrink to this size where there would be fewer than [`ENOUGH_TILES`], since then the time is that of one tile.
const LEAST_TILE_SIZE: u64 = 256;
/// Where each wave finds its own tile, no plan has to stay small, and tiles shrink to this size.
const LEAST_OF_FEW_TILES: u64 = 128;
/// About the waves that a large device runs at once.
const ENOUGH_TILES: u64 = 8192;
/// About the waves that one processor runs at once.
const RESIDENT_WAVES: u64 = 32;
/// Rows plus entries for each word of a plan, at least. That keeps it below 1% of its matrix.
const INDICES_PER_TILE: u64 = 208;
/// Beyond this many, tiles grow instead.
const MAX_TILES: u64 = 1 << 22;
/// `BLOCK_ROW` of `spread.hip`.
const BLOCK_ROW: u64 = 2048;

static PLANNER: LazyLock<Program> = LazyLock::new(|| {
    let source = [PLATFORM, TILES, include_str!("planner.hip")].join("\n");
    Program::new("planner", source, vec!["plan".into()])
});

pub(crate) fn planner_program() -> &'static Program {
    &PLANNER
}

/// What the choice of a schedule for some rows rests on. Timings have no part in it, so results repeat.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RowLengths {
    pub rows: u64,
    pub entries: u64,
    pub longest: u64,
    /// The longest of those that fit in [`TILE_SIZE`].
    pub longest_whole: u64,
}

impl RowLengths {
    /// For `count` of a loop's rows: those of its analysed `Offsets`, or else a guess that is ready for any.
    pub(super) fn of(rows: &Rows, arguments: &[Argument<'_>], count: u64) -> RowLengths {
        if let Some(known) = rows
            .offsets
            .and_then(|offsets| arguments[offsets].analysis())
        {
            return known.lengths;
        }
        let per_entry = rows
            .per_entry
            .iter()
            .map(|&array| arguments[array].len() as u64);
        RowLengths {
            rows: count,
            entries: per_entry.max().unwrap_or(count.saturating_mul(16)),
            longest: u64::MAX,
            longest_whole: u64::MAX,
        }
    }

    /// Whether equal numbers of rows are equal enough shares of the work, so that no plan is needed.
    pub fn are_even(&self) -> bool {
        self.longest <= TILE_SIZE && self.longest <= 8 * (self.mean() + ROW_WEIGHT)
    }

    pub fn mean(&self) -> u64 {
        self.entries.div_ceil(self.rows.max(1))
    }

    /// Whether a tile can cut a row.
    pub fn may_be_cut(&self) -> bool {
        self.longest > self.tile_size()
    }

    pub fn may_need_a_block(&self) -> bool {
        self.longest > BLOCK_ROW
    }

    /// Rows for each wave where there is no plan: a tile's worth, or fewer if the device would stand partly idle.
    pub fn rows_for_a_wave(&self, gpu: GpuInfo) -> u64 {
        let mean = self.mean().max(1);
        let to_fill = self.rows / (u64::from(gpu.processors) * RESIDENT_WAVES);
        let one_round = 4 * u64::from(gpu.lanes) / mean;
        (TILE_SIZE / mean)
            .min(to_fill.max(one_round))
            .clamp(1, gpu.lanes.into())
            .next_power_of_two()
    }

    /// The length of the merge path.
    fn path(&self) -> u64 {
        self.rows
            .saturating_mul(ROW_WEIGHT)
            .saturating_add(self.entries)
    }

    fn tile_size(&self) -> u64 {
        let most_tiles = self.rows.saturating_add(self.entries) / INDICES_PER_TILE;
        (self.path() / most_tiles.clamp(1, ENOUGH_TILES)).clamp(LEAST_TILE_SIZE, TILE_SIZE)
    }

    pub fn tiles(&self) -> u64 {
        (self.path() / self.tile_size() + 1).min(MAX_TILES)
    }

    /// `None` unless a large device runs all tiles at once though they are small. A grid to plan them would then take as long as
    /// their work. The device at hand has no part in this, so that a recorded bundle serves any other.
    pub(super) fn few_tiles(&self) -> Option<FewTiles> {
        let size = (self.path() / MOST_FEW_TILES as u64 + 1).max(LEAST_OF_FEW_TILES);
        (size <= LEAST_TILE_SIZE).then(|| FewTiles {
            count: self.path() / size + 1,
            size,
        })
    }

    /// Words in a plan: a header, and the boundaries of the tiles.
    pub fn plan_words(&self) -> u64 {
        2 + self.tiles() + 1
    }

    /// The grid that plans these rows, whose offsets of `width` bytes lie at `address`.
    pub(super) fn planner(
        &self,
        device: &Device,
        address: u64,
        width: usize,
        base: IndexBase,
        to: PlanAt,
    ) -> Result<Launch, Error> {
        let (plan, scratch_plan) = match to {
            PlanAt::Address(address) => (address, 0),
            PlanAt::Scratch(offset) => (0, offset),
        };
        let mut params = Vec::new();
        push_words(
            &mut params,
            &[
                address,
                width as u64,
                self.rows,
                base.first() as u64,
                self.tiles(),
                self.tile_size(),
                plan,
                scratch_plan,
            ],
        );
        Ok(Launch {
            function: PLANNER.function(device, 0)?,
            blocks: (self.tiles() + 1).div_ceil(BLOCK) as u32,
            threads: BLOCK as u32,
            shared_bytes: 0,
            params,
        })
    }

    /// Makes a plan to keep for `offsets`, which these lengths describe.
    pub fn plan<I: SparseIndex>(
        &self,
        stream: &Stream,
        offsets: &Buffer<I>,
        base: IndexBase,
    ) -> Result<Buffer<u64>, Error> {
        static ORIGIN: LazyLock<Origin> = LazyLock::new(|| {
            Origin::register(|_| Error::new(ErrorKind::Driver, "the planner of tiles failed"))
        });
        assert_eq!(offsets.len() as u64, self.rows + 1);
        let plan = stream.uninit::<u64>(self.plan_words() as usize)?;
        let to = PlanAt::Address(plan.region().address());
        let launch = self.planner(
            stream.device(),
            offsets.region().address(),
            size_of::<I>(),
            base,
            to,
        )?;
        let uses = [
            Use {
                name: "offsets",
                region: offsets.region(),
                mode: Mode::Read,
            },
            Use {
                name: "plan",
                region: plan.region(),
                mode: Mode::Overwrite,
            },
        ];
        let work = Work::Gpu {
            steps: vec![Step::Launch(launch)],
            scratch_bytes: 0,
            origin: *ORIGIN,
        };
        // SAFETY: the planner reads `rows + 1` offsets and writes `plan_words` words, which is what the two arrays hold.
        unsafe { stream.submit("planner", Location::caller(), &uses, work)? };
        Ok(plan)
    }
}

/// Tiles that need no plan.
#[derive(Clone, Copy)]
pub(super) struct FewTiles {
    pub count: u64,
    pub size: u64,
}

/// Where a plan goes.
pub(super) enum PlanAt {
    Address(u64),
    Scratch(u64),
}
