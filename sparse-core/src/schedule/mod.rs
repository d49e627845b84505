//! The hand-written HIP that generated code plugs into, and the host's choice of grids for it.

mod arena;
mod grids;
mod plan;
mod primitives;
mod shape;
pub mod sort;
mod stage;
mod tiles;

pub(crate) use arena::Arena;
pub(crate) use grids::{Staging, grids};
pub use plan::Plan;
pub(crate) use plan::Temporary;
pub use primitives::{Bounds, Columns, GroupBy, Primitive, ReduceByKey, Remember, Scatter, Types};
pub(crate) use shape::Shape;
pub use stage::{Rows, Skeleton, Stage};
pub(crate) use tiles::{RowLengths, TILE_SIZE, planner_program};

/// The HIP prelude that hides the differences between hiprtc and NVRTC.
pub const PLATFORM: &str = include_str!("platform.hip");

const NUMBERS: &str = include_str!("numbers.hip");
const COMPLEX: &str = include_str!("complex.hip");
const PEERS: &str = include_str!("peers.hip");
const TILES: &str = include_str!("tiles.hip");

/// The files that a kernel's `text` needs before it. The rest are left out, since compilers take their time over each.
pub(crate) fn prelude(text: &str, stages: &[Stage]) -> impl Iterator<Item = &'static str> {
    let has = |test: fn(&Skeleton) -> bool| stages.iter().any(|stage| test(&stage.skeleton));
    let map = has(|skeleton| matches!(skeleton, Skeleton::Map));
    let scan = has(|skeleton| matches!(skeleton, Skeleton::Scan));
    let waits = has(|skeleton| matches!(skeleton, Skeleton::Wavefront(_)));
    let rows = stages.iter().any(|stage| stage.rows().is_some());
    let accumulates = stages.iter().any(|stage| !stage.accumulated.is_empty());
    let has_maps = stages.iter().any(|stage| stage.has_maps);
    let files = [
        (PLATFORM, true),
        (NUMBERS, true),
        (COMPLEX, text.contains("c32") || text.contains("c64")),
        (include_str!("half.hip"), text.contains("f16")),
        (include_str!("locals.hip"), true),
        (include_str!("memory.hip"), true),
        (include_str!("atomics.hip"), true),
        (include_str!("lane.hip"), true),
        (
            include_str!("messages.hip"),
            text.contains("sk::print(") || text.contains("sk::check_showing("),
        ),
        (include_str!("arena.hip"), has_maps),
        (include_str!("lists.hip"), has_maps),
        (include_str!("group.hip"), true),
        (include_str!("stage.hip"), true),
        (include_str!("private.hip"), accumulates),
        (include_str!("combine.hip"), accumulates),
        (include_str!("map.hip"), map),
        (include_str!("ordered.hip"), scan || rows),
        (include_str!("links.hip"), scan),
        (include_str!("scan.hip"), scan),
        (TILES, rows),
        (include_str!("chunks.hip"), rows),
        (include_str!("teams.hip"), rows),
        (include_str!("spread.hip"), rows),
        (include_str!("deferred.hip"), rows),
        (include_str!("rows.hip"), rows),
        (include_str!("long_rows.hip"), rows),
        (include_str!("mailbox.hip"), waits),
        (include_str!("wavefront.hip"), waits),
    ];
    files
        .into_iter()
        .filter_map(|(file, needed)| needed.then_some(file))
}

/// Threads in a block, as in `group.hip`.
pub(crate) const BLOCK: u64 = 256;

/// Appends words to a kernel's argument.
fn push_words(params: &mut Vec<u8>, words: &[u64]) {
    words
        .iter()
        .for_each(|word| params.extend(word.to_le_bytes()));
}
