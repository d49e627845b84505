//! From the plan of one call to its grids.

use std::ops::RangeInclusive;

use super::plan::{self, Plan, Planned};
use super::tiles::PlanAt;
use super::{Arena, BLOCK, RowLengths, Rows, Shape, Skeleton, Stage, push_words};
use crate::IndexBase;
use crate::kernel::{Argument, Variant};
use crate::runtime::{Array, Device, Error, Function, GpuInfo, Launch, Step};

/// Bytes that scratch sets aside for one number.
const SLOT: u64 = 16;
/// Blocks for each processor. Past that, a block takes several tiles.
const MAX_BLOCKS: u64 = 1024;
/// The same where the last block ends the stage: enough to even out the load, and few enough for it to add up.
const CLOSING_BLOCKS: u64 = 16;
/// The most tiles for each wave of a block that has a stretch of them: of panels, and of rows whose entries have loops. More
/// would even out the waves better, but the rows that the device is working on would no longer fit in its cache.
const PANEL_STRETCH: u64 = 4;
const NESTED_STRETCH: u64 = 2;
/// Stretches are shorter where a processor would have fewer than this, since the last ones leave the device partly idle.
const LEAST_STRETCHES: u64 = 48;
/// Keeps blocks times threads below HIP's limit of 2^32.
const MOST_STRETCHES: u64 = 1 << 23;
/// A tile of rows whose entries have loops of their own reads about this much.
const NESTED_TILE_BYTES: u64 = 64 << 10;
/// A map that accumulates has blocks for this many turns of the device. With one, the slowest processor would hold up the rest.
const ACCUMULATING_TURNS: u64 = 8;
/// Blocks that store many tiles each drift apart, which costs the memory up to 7%. Where a map has few blocks, it gets further
/// turns of the device for each time this many tiles in a block.
const STORING_TILES: u64 = 8;
const MOST_STORING_TURNS: u64 = 8;
/// The tiles of a scan hold about this many numbers in all. Past that, a tile has several batches.
const MAX_LINKED_NUMBERS: u64 = 1 << 17;
/// `MAX_TASKS` of `deferred.hip`, and the bytes of one.
const MAX_TASKS: u64 = 1 << 17;
const TASK_BYTES: u64 = 8;
/// The room for jobs in a list of long rows. Within this range it is a quarter of the largest argument.
const LIST_BYTES: RangeInclusive<u64> = 2 << 20..=64 << 20;
/// Rows longer than this are deferred: in general, if entries are much work for a wave, and if most processors have no rows.
const LONG_ROW: u64 = 2048;
const LONG_HEAVY_ROW: u64 = 1024;
const LONG_LONE_ROW: u64 = 512;
/// Rounds whose number is known are written out if that makes no more grids than this, so that a graph can hold them.
const MAX_UNROLLED: usize = 256;

/// One call of a kernel on a GPU.
pub(crate) struct Staging<'a> {
    pub device: &'a Device,
    pub gpu: GpuInfo,
    pub variant: &'a Variant,
    pub shape: Shape,
    pub stages: &'a [Stage],
    pub arguments: &'a [Argument<'a>],
    pub base: IndexBase,
    pub arena: Option<Arena>,
}

/// `Grid` of `stage.hip`, which explains the members.
#[derive(Clone, Copy, Default)]
struct Grid {
    start: u64,
    count: u64,
    span: u64,
    tiles: u64,
    stretch: u64,
    plan: u64,
    offsets: u64,
    width: u64,
    planned: bool,
    base: u64,
    least_tile_size: u64,
    cooperates: bool,
    earlier_partials: u64,
    is_last: bool,
    long_row: u64,
    list_bytes: u64,
    list: u64,
    partials: u64,
    carries: u64,
    scratch_plan: u64,
    deferred: u64,
    last_totals: u64,
}

impl Grid {
    fn words(&self) -> [u64; 22] {
        [
            self.start,
            self.count,
            self.span,
            self.tiles,
            self.stretch,
            self.plan,
            self.offsets,
            self.width,
            self.planned.into(),
            self.base,
            self.least_tile_size,
            self.cooperates.into(),
            self.earlier_partials,
            self.is_last.into(),
            self.long_row,
            self.list_bytes,
            self.list,
            self.partials,
            self.carries,
            self.scratch_plan,
            self.deferred,
            self.last_totals,
        ]
    }
}

/// The steps of a call, and the bytes of scratch that they share.
pub(crate) fn grids(call: &Staging<'_>, plan: &Plan) -> Result<(Vec<Step>, usize), Error> {
    call.variant.compile_for(call.device, call.shape, plan)?;
    let state = plan.state * SLOT;
    let mut scratch = state;
    let mut steps = Vec::with_capacity(plan.steps.len());
    let mut enclosing = Vec::new();
    for step in &plan.steps {
        match step {
            plan::Step::Launch(planned) => {
                let mut builder = Builder {
                    call,
                    planned,
                    stage: &call.stages[planned.stage],
                    steps: &mut steps,
                    taken: state,
                };
                builder.build()?;
                scratch = scratch.max(builder.taken);
            }
            plan::Step::Primitive(number, bounds) => {
                let (primitive, types) = call.variant.primitive(*number);
                scratch = scratch.max(primitive.grids(call, types, *bounds, state, &mut steps)?);
            }
            plan::Step::BeginRounds(count) => enclosing.push((*count, std::mem::take(&mut steps))),
            plan::Step::EndRounds => {
                let (count, outer) = enclosing.pop().expect("rounds end after they begin");
                let body = std::mem::replace(&mut steps, outer);
                append_rounds(&mut steps, count, body);
            }
        }
    }
    Ok((steps, scratch as usize))
}

fn append_rounds(steps: &mut Vec<Step>, count: Option<usize>, body: Vec<Step>) {
    match count {
        Some(count) if count.saturating_mul(body.len()) <= MAX_UNROLLED => {
            steps.extend(body.iter().cycle().take(count * body.len()).cloned());
        }
        _ => steps.push(Step::Rounds { count, body }),
    }
}

/// Makes the grids of one stage.
struct Builder<'a> {
    call: &'a Staging<'a>,
    planned: &'a Planned,
    stage: &'a Stage,
    steps: &'a mut Vec<Step>,
    /// The end of what the stage takes of scratch.
    taken: u64,
}

impl Builder<'_> {
    fn build(&mut self) -> Result<(), Error> {
        // The longest argument is the guess at a range that only the device knows.
        let lengths = self.call.arguments.iter().map(Argument::len);
        let guess = || 0..lengths.max().unwrap_or(0).clamp(1 << 16, 1 << 40);
        let range = self.planned.range.clone().unwrap_or_else(guess);
        let grid = Grid {
            start: range.start as u64,
            count: range.len() as u64,
            is_last: true,
            long_row: u64::MAX,
            ..Grid::default()
        };
        match &self.stage.skeleton {
            Skeleton::Once => self.launch(0, 1, 1, grid),
            Skeleton::Map => self.map(grid),
            Skeleton::Scan => self.scan(grid),
            Skeleton::Wavefront(_) => self.wavefront(grid),
            Skeleton::Rows(rows) => self.rows(rows, grid),
        }
    }

    fn map(&mut self, mut grid: Grid) -> Result<(), Error> {
        let stage = self.stage;
        let accumulates = !stage.accumulated.is_empty();
        // Groups pay only once there are threads enough to fill the device, or if they can combine their updates.
        let is_large = grid.count >= self.processors() * 4 * BLOCK;
        grid.span = if is_large || accumulates {
            stage.group
        } else {
            1
        };
        // `MAP_BLOCK` of `map.hip`.
        let is_wide = self.call.shape.streams() && stage.group > 1 && !stage.closes && !accumulates;
        let threads = if is_wide { 2 * BLOCK } else { BLOCK };
        let tiles = grid.count.div_ceil(threads * grid.span);
        let mut blocks = self.blocks(tiles);
        if stage.closes || accumulates || self.may_be_idle() {
            // Blocks with equal shares that all run at once also end together.
            let resident = (self.resident_blocks()? * BLOCK).div_ceil(threads);
            let has_turns = !stage.closes && !self.may_be_idle() && !self.call.shape.has_few_keys();
            blocks = if accumulates && has_turns {
                blocks.min(ACCUMULATING_TURNS * resident)
            } else if stage.stores && !accumulates {
                let turns = (tiles / (resident * STORING_TILES)).clamp(1, MOST_STORING_TURNS);
                tiles.clamp(1, turns * resident)
            } else {
                blocks.min(resident)
            };
        }
        grid.partials = self.take(blocks * self.planned.folds);
        self.launch(0, blocks, threads, grid)
    }

    fn wavefront(&mut self, mut grid: Grid) -> Result<(), Error> {
        let resident = self.resident_blocks()?;
        // A task may have a single row.
        let blocks = grid.count.div_ceil(self.waves()).clamp(1, resident);
        grid.partials = self.take(blocks * self.planned.folds);
        grid.carries = self.take(1);
        let clearing = grid
            .count
            .div_ceil(BLOCK)
            .clamp(1, self.processors() * CLOSING_BLOCKS);
        self.launch(1, clearing, BLOCK, grid)?;
        self.launch(0, blocks, BLOCK, grid)
    }

    fn scan(&mut self, mut grid: Grid) -> Result<(), Error> {
        let Planned { folds, carried, .. } = *self.planned;
        let wanted = grid.count.div_ceil(BLOCK * self.stage.group);
        let blocks = wanted.clamp(1, self.resident_blocks()?);
        let is_linked = carried > 0 && blocks > 1;
        grid.tiles = if is_linked {
            let room = (MAX_LINKED_NUMBERS / (folds + carried)).max(blocks);
            room.min(grid.count.div_ceil(BLOCK))
        } else {
            blocks
        };
        grid.partials = self.take(grid.tiles * folds);
        grid.last_totals = self.take(carried);
        if is_linked {
            // The upper levels of `links.hip` add less than a sixteenth, and its flags double a number's bytes.
            let links = grid.tiles + grid.tiles / 16 + 16;
            grid.carries = self.take(2 * links * carried);
            self.launch(1, wanted.div_ceil(4 * BLOCK).min(blocks), BLOCK, grid)?;
        }
        self.launch(0, blocks, BLOCK, grid)
    }

    fn rows(&mut self, rows: &Rows, mut grid: Grid) -> Result<(), Error> {
        let lengths = RowLengths::of(rows, self.call.arguments, grid.count);
        let mut shared = RowLengths {
            rows: grid.count,
            ..lengths
        };
        if let Some(offsets) = rows.offsets {
            self.plan_tiles(rows, &self.call.arguments[offsets], lengths, &mut grid)?;
        }
        if !grid.planned {
            shared.entries = lengths.mean().saturating_mul(grid.count);
            grid.span = match rows.offsets {
                Some(_) if rows.is_nested => {
                    // An entry is taken to read a row's share of the largest argument.
                    let of_entry = self.largest_argument() / grid.count.max(1);
                    let of_row = of_entry.saturating_mul(shared.mean()).max(1);
                    NESTED_TILE_BYTES
                        .div_ceil(of_row)
                        .min(shared.rows_for_a_wave(self.call.gpu))
                }
                Some(_) => shared.rows_for_a_wave(self.call.gpu),
                None if rows.has_panels => self.call.gpu.lanes.into(),
                // Nothing is known of their lengths, so few rows get a wave each.
                None => (grid.count / (self.processors() * CLOSING_BLOCKS))
                    .clamp(1, self.call.gpu.lanes.into())
                    .next_power_of_two(),
            };
            grid.tiles = grid.count.div_ceil(grid.span);
        }
        let is_cut = rows.splits && grid.planned;
        grid.cooperates = !is_cut && (!rows.is_alone || lengths.may_need_a_block());

        let mut blocks = self.blocks(grid.tiles.div_ceil(self.waves()));
        if self.may_be_idle() {
            blocks = blocks.min(self.processors() * CLOSING_BLOCKS);
        }
        if self.stage.closes && rows.offsets.is_some() {
            // Its tiles are equal shares of the work, and each block adds to the time that closing takes.
            blocks = blocks.min(self.resident_blocks()?);
        }
        if rows.stretches {
            let most = if rows.is_nested {
                NESTED_STRETCH
            } else {
                PANEL_STRETCH
            };
            let enough = self.processors() * LEAST_STRETCHES * self.waves();
            let each = (grid.tiles / enough).clamp(1, most);
            grid.stretch = (each * self.waves()).max(grid.tiles.div_ceil(MOST_STRETCHES));
            blocks = grid.tiles.div_ceil(grid.stretch).max(1);
        }
        if !self.stage.accumulated.is_empty() {
            // The longer a block lives, the more of its updates it can join.
            blocks = blocks.min(self.resident_blocks()?);
        }
        let long_row = if grid.tiles < self.processors() * self.waves() {
            LONG_LONE_ROW
        } else if rows.has_panels || rows.is_nested {
            LONG_HEAVY_ROW
        } else {
            LONG_ROW
        };
        let are_short = rows.is_alone && (lengths.are_even() || lengths.longest <= long_row);
        if rows.deferred_loops > 0 && !are_short {
            grid.long_row = long_row;
            return self.rows_then_long_rows(rows.deferred_loops, blocks, grid);
        }
        if is_cut && self.call.shape.has_few_tiles() {
            grid.carries = self.take(grid.tiles * self.planned.carried);
            return self.launch(0, blocks, BLOCK, grid);
        }
        if !(is_cut && shared.may_be_cut()) {
            grid.partials = self.take(blocks * self.planned.folds);
            return self.launch(0, blocks, BLOCK, grid);
        }
        let ending = grid.tiles.div_ceil(BLOCK);
        grid.partials = self.take((blocks + ending) * self.planned.folds);
        grid.carries = self.take(grid.tiles * self.planned.carried);
        let of_pieces = Grid {
            is_last: false,
            ..grid
        };
        self.launch(0, blocks, BLOCK, of_pieces)?;
        grid.earlier_partials = blocks;
        self.launch(1, ending, BLOCK, grid)
    }

    fn rows_then_long_rows(
        &mut self,
        loops: u64,
        blocks: u64,
        mut grid: Grid,
    ) -> Result<(), Error> {
        let quarter = self.largest_argument() / 4;
        grid.list_bytes = quarter
            .clamp(*LIST_BYTES.start(), *LIST_BYTES.end())
            .next_multiple_of(SLOT);
        grid.deferred = self.take(loops.min(2) * (MAX_TASKS * TASK_BYTES + grid.list_bytes) / SLOT);
        grid.is_last = false;
        self.launch(0, blocks, BLOCK, grid)?;
        let resident = self.processors() * self.function(1)?.resident_blocks();
        for done in 1..=loops {
            grid.list = done % 2;
            grid.is_last = done == loops;
            self.launch(1, resident, BLOCK, grid)?;
        }
        Ok(())
    }

    /// Gives the grid the plan that `offsets` brought, or one that is made for this call, if the rows need one.
    fn plan_tiles(
        &mut self,
        rows: &Rows,
        offsets: &Argument<'_>,
        lengths: RowLengths,
        grid: &mut Grid,
    ) -> Result<(), Error> {
        let known = offsets.analysis();
        // Offsets that are too few will fault, with no plan.
        let has_all = grid.count > 0 && grid.start + grid.count < offsets.len() as u64;
        if lengths.are_even() || !has_all || (rows.skips_checks && known.is_none()) {
            return Ok(());
        }
        grid.planned = true;
        grid.width = offsets.width() as u64;
        grid.offsets =
            offsets.region().map_or(0, |region| region.address()) + grid.start * grid.width;
        let shared = RowLengths {
            rows: grid.count,
            ..lengths
        };
        if self.call.shape.has_few_tiles()
            && let Some(few) = shared.few_tiles()
        {
            grid.base = self.call.base.first() as u64;
            grid.tiles = few.count;
            grid.least_tile_size = few.size;
            return Ok(());
        }
        grid.tiles = shared.tiles();
        let is_whole = grid.start == 0 && grid.count == lengths.rows;
        if let Some(kept) = known
            .and_then(|known| known.plan.as_ref())
            .filter(|_| is_whole)
        {
            grid.plan = kept.region().address();
            return Ok(());
        }
        grid.scratch_plan = self.take(shared.plan_words().div_ceil(2));
        let to = PlanAt::Scratch(grid.scratch_plan);
        let planner = shared.planner(
            self.call.device,
            grid.offsets,
            offsets.width(),
            self.call.base,
            to,
        )?;
        self.steps.push(Step::Launch(planner));
        Ok(())
    }

    /// Whether the device may find far less to do than the host expects. Each idle block then costs time.
    fn may_be_idle(&self) -> bool {
        self.stage.is_guarded || self.planned.range.is_none()
    }

    /// In bytes.
    fn largest_argument(&self) -> u64 {
        let bytes = |argument: &Argument<'_>| argument.len().saturating_mul(argument.width());
        self.call.arguments.iter().map(bytes).max().unwrap_or(0) as u64
    }

    fn processors(&self) -> u64 {
        self.call.gpu.processors.into()
    }

    fn waves(&self) -> u64 {
        BLOCK / u64::from(self.call.gpu.lanes)
    }

    /// How many blocks of the stage's first entry the device runs at once.
    fn resident_blocks(&self) -> Result<u64, Error> {
        Ok(self.processors() * self.function(0)?.resident_blocks())
    }

    /// At least one, for the serial statements.
    fn blocks(&self, wanted: u64) -> u64 {
        let each = if self.stage.closes {
            CLOSING_BLOCKS
        } else {
            MAX_BLOCKS
        };
        wanted.clamp(1, self.processors() * each)
    }

    /// Gives the place of this many slots of scratch.
    fn take(&mut self, slots: u64) -> u64 {
        let place = self.taken;
        self.taken += slots * SLOT;
        place
    }

    fn function(&self, entry: usize) -> Result<Function, Error> {
        let call = self.call;
        call.variant
            .function(call.device, call.shape, self.planned.stage, entry)
    }

    /// A grid with maps has no more threads than the arena serves. Its blocks then take more tiles each.
    fn launch(&mut self, entry: usize, blocks: u64, threads: u64, grid: Grid) -> Result<(), Error> {
        let waits = matches!(self.stage.skeleton, Skeleton::Scan | Skeleton::Wavefront(_));
        let only_clears = waits && entry == 1;
        match self.call.arena {
            Some(arena) if self.stage.has_maps && !only_clears => {
                let blocks = blocks.min(arena.threads / threads);
                self.push(self.stage.entries.len() - 1, blocks, threads, grid)?;
                self.push(entry, blocks, threads, grid)
            }
            _ => self.push(entry, blocks, threads, grid),
        }
    }

    fn push(&mut self, entry: usize, blocks: u64, threads: u64, grid: Grid) -> Result<(), Error> {
        let (words, arguments) = (grid.words(), self.call.arguments);
        let mut params = Vec::with_capacity(size_of_val(&words) + 16 * arguments.len());
        push_words(&mut params, &words);
        for argument in arguments {
            argument.append_to(&mut params, self.call.gpu.spare);
        }
        if arguments.is_empty() {
            // An empty struct still takes a byte in C++.
            push_words(&mut params, &[0]);
        }
        let function = self.function(entry)?;
        self.steps.push(Step::Launch(Launch {
            function,
            blocks: blocks as u32,
            threads: threads as u32,
            shared_bytes: 0,
            params,
        }));
        Ok(())
    }
}
