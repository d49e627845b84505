//! From a kernel's stages and the bounds of its loops to the grids of one call.

use std::ops::Range;

use super::tiles::PlanAt;
use super::{BLOCK, RowLengths, Schedule, Shape, Stage, push_words};
use crate::IndexBase;
use crate::kernel::Argument;
use crate::runtime::{Array, Device, Error, GpuInfo, Launch, Program};

/// Bytes that scratch sets aside for one number.
const SLOT: u64 = 16;
/// Blocks for each processor. Past that, a block takes several tiles.
const MAX_BLOCKS: u64 = 1024;
/// The same where each block leaves a total: enough to even out the load, and few enough for one block to add up.
const REDUCING_BLOCKS: u64 = 16;
/// The same where each block adds up the counts of all those before it.
const SCANNING_BLOCKS: u64 = 8;

/// One call of a kernel on a GPU.
pub(crate) struct Staging<'a> {
    pub device: &'a Device,
    pub gpu: GpuInfo,
    pub program: &'a Program,
    /// What the program was compiled for.
    pub shape: Shape,
    pub arguments: &'a [Argument<'a>],
    pub base: IndexBase,
    /// Numbers in the variables that pass between stages.
    pub state: u64,
}

/// `Grid` of `stage.hip`.
#[derive(Clone, Copy, Default)]
struct Grid {
    start: u64,
    count: u64,
    span: u64,
    tiles: u64,
    plan: u64,
    offsets: u64,
    width: u64,
    planned: bool,
    cooperates: bool,
    earlier_partials: u64,
    closes: bool,
    state_in: u64,
    state_out: u64,
    partials: u64,
    carries: u64,
    scratch_plan: u64,
}

struct Builder<'a> {
    call: Staging<'a>,
    launches: Vec<Launch>,
    /// The number of the current stage's first entry.
    entry: usize,
    /// The end of what the current stage takes of scratch.
    taken: u64,
}

/// The grids of a call, and the bytes of scratch that they share. `ranges` has one for each parallel loop.
pub(crate) fn grids(
    call: Staging<'_>,
    stages: &[Stage],
    ranges: &[Range<usize>],
) -> Result<(Vec<Launch>, usize), Error> {
    // Stages take turns at two places for the variables, since one block may write them while another has yet to read.
    let state = call.state * SLOT;
    let mut builder = Builder {
        call,
        launches: Vec::with_capacity(stages.len()),
        entry: 0,
        taken: 0,
    };
    let (mut ranges, mut scratch) = (ranges.iter(), 0);
    for (number, stage) in (0..).zip(stages) {
        let mut grid = Grid {
            state_in: number % 2 * state,
            state_out: (number + 1) % 2 * state,
            closes: true,
            ..Grid::default()
        };
        if !matches!(stage.schedule, Schedule::Once) {
            // After a fault in a bound there is no range, and the device meets the same fault.
            let range = ranges.next().cloned().unwrap_or_default();
            (grid.start, grid.count) = (range.start as u64, range.len() as u64);
        }
        builder.taken = 2 * state;
        match stage.schedule {
            Schedule::Once => builder.launch(0, 1, 1, grid)?,
            Schedule::Map => builder.map(stage, grid)?,
            Schedule::Scan => builder.scan(stage, grid)?,
            Schedule::Rows {
                offsets,
                alone,
                per_entry,
                splits,
            } => builder.rows(stage, grid, (offsets, alone), per_entry, splits)?,
        }
        builder.entry += stage.entries.len();
        scratch = builder.taken.max(scratch);
    }
    Ok((builder.launches, scratch as usize))
}

impl Builder<'_> {
    fn map(&mut self, stage: &Stage, mut grid: Grid) -> Result<(), Error> {
        // Groups pay only once there are threads enough to fill the device.
        let is_large = grid.count >= self.processors() * 4 * BLOCK;
        grid.span = if is_large { stage.group } else { 1 };
        // `MAP_BLOCK` of `map.hip`.
        let is_wide = self.call.shape.streams() && stage.group > 1 && stage.folds == 0;
        let threads = if is_wide { 2 * BLOCK } else { BLOCK };
        let mut blocks = self.blocks(stage, grid.count.div_ceil(threads * grid.span));
        if stage.folds != 0 {
            // Blocks with equal shares that all run at once also end together.
            let function = self.call.program.function(self.call.device, self.entry)?;
            blocks = blocks.min(self.processors() * function.resident_blocks());
        }
        grid.partials = self.take(blocks * stage.folds);
        self.launch(0, blocks, threads, grid)
    }

    fn scan(&mut self, stage: &Stage, mut grid: Grid) -> Result<(), Error> {
        let blocks = grid
            .count
            .div_ceil(BLOCK * stage.group)
            .clamp(1, self.processors() * SCANNING_BLOCKS);
        let (waves, step) = (
            blocks * self.waves(),
            u64::from(self.call.gpu.lanes) * stage.group,
        );
        grid.span = grid.count.div_ceil(waves * step) * step;
        grid.partials = self.take(blocks * stage.folds);
        grid.carries = self.take((blocks + waves) * stage.folds);
        self.launch(0, blocks, BLOCK, grid)?;
        self.launch(1, blocks, BLOCK, grid)
    }

    fn rows(
        &mut self,
        stage: &Stage,
        mut grid: Grid,
        (offsets, alone): (Option<usize>, bool),
        per_entry: &[usize],
        splits: Option<u64>,
    ) -> Result<(), Error> {
        let arguments = self.call.arguments;
        let offsets = offsets.map(|argument| &arguments[argument]);
        let known = offsets.and_then(Argument::analysis);
        let guess = per_entry
            .iter()
            .map(|&argument| arguments[argument].len() as u64)
            .max();
        let unknown = RowLengths {
            rows: grid.count,
            entries: guess.unwrap_or(grid.count.saturating_mul(16)),
            longest: u64::MAX,
            longest_whole: u64::MAX,
        };
        let lengths = known.map_or(unknown, |known| known.lengths);
        let mut shared = RowLengths {
            rows: grid.count,
            ..lengths
        };

        let kept = known
            .filter(|_| grid.start == 0 && grid.count == lengths.rows)
            .and_then(|known| known.plan.as_ref());
        // Offsets that are too few will fault, with no plan.
        let to_plan = offsets.filter(|offsets| {
            !lengths.are_even() && grid.count > 0 && grid.start + grid.count < offsets.len() as u64
        });
        if let Some(offsets) = to_plan {
            grid.width = offsets.width() as u64;
            grid.offsets =
                offsets.region().map_or(0, |region| region.address()) + grid.start * grid.width;
        }
        if let Some(plan) = kept {
            (grid.planned, grid.plan) = (true, plan.region().address());
        } else if to_plan.is_some() {
            (grid.planned, grid.scratch_plan) = (true, self.take(shared.plan_words().div_ceil(2)));
            self.launches.push(shared.planner(
                self.call.device,
                grid.offsets,
                grid.width as usize,
                self.call.base,
                PlanAt::Scratch(grid.scratch_plan),
            )?);
        }
        if grid.planned {
            grid.tiles = shared.tiles();
        } else {
            shared.entries = lengths.mean().saturating_mul(grid.count);
            grid.span = shared.rows_for_a_wave(self.call.gpu);
            grid.tiles = grid.count.div_ceil(grid.span);
        }
        grid.cooperates = !alone || lengths.may_need_a_block();

        let blocks = self.blocks(stage, grid.tiles.div_ceil(self.waves()));
        let Some(carried) = splits.filter(|_| grid.planned && shared.may_be_cut()) else {
            grid.partials = self.take(blocks * stage.folds);
            return self.launch(0, blocks, BLOCK, grid);
        };
        let ending = grid.tiles.div_ceil(BLOCK);
        grid.partials = self.take((blocks + ending) * stage.folds);
        grid.carries = self.take(grid.tiles * carried);
        self.launch(
            0,
            blocks,
            BLOCK,
            Grid {
                closes: false,
                ..grid
            },
        )?;
        self.launch(
            1,
            ending,
            BLOCK,
            Grid {
                earlier_partials: blocks,
                ..grid
            },
        )
    }

    fn processors(&self) -> u64 {
        self.call.gpu.processors.into()
    }

    fn waves(&self) -> u64 {
        BLOCK / u64::from(self.call.gpu.lanes)
    }

    /// At least one, for the scalar statements.
    fn blocks(&self, stage: &Stage, wanted: u64) -> u64 {
        wanted.clamp(
            1,
            self.processors()
                * if stage.folds == 0 {
                    MAX_BLOCKS
                } else {
                    REDUCING_BLOCKS
                },
        )
    }

    /// Gives the place of this many slots of scratch.
    fn take(&mut self, slots: u64) -> u64 {
        self.taken += slots * SLOT;
        self.taken - slots * SLOT
    }

    fn launch(&mut self, entry: usize, blocks: u64, threads: u64, grid: Grid) -> Result<(), Error> {
        let pair = |low: u64, high: bool| low | u64::from(high) << 32;
        let mut params = Vec::with_capacity(112 + 16 * self.call.arguments.len());
        push_words(
            &mut params,
            &[
                grid.start,
                grid.count,
                grid.span,
                grid.tiles,
                grid.plan,
                grid.offsets,
                grid.width,
            ],
        );
        push_words(
            &mut params,
            &[
                pair(grid.planned.into(), grid.cooperates),
                pair(grid.earlier_partials, grid.closes),
            ],
        );
        push_words(
            &mut params,
            &[
                grid.state_in,
                grid.state_out,
                grid.partials,
                grid.carries,
                grid.scratch_plan,
            ],
        );
        for argument in self.call.arguments {
            argument.append_to(&mut params, self.call.gpu.spare);
        }
        if self.call.arguments.is_empty() {
            // An empty struct still takes a byte in C++.
            push_words(&mut params, &[0]);
        }
        let function = self
            .call
            .program
            .function(self.call.device, self.entry + entry)?;
        self.launches.push(Launch {
            function,
            blocks: blocks as u32,
            threads: threads as u32,
            shared_bytes: 0,
            params,
        });
        Ok(())
    }
}
