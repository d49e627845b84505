//! A kernel's stages, as the compiler describes them.

/// A parallel loop with the serial statements around it, or serial statements alone.
#[derive(Debug)]
pub struct Stage {
    /// The last part of the name of each of its entries.
    pub entries: &'static [&'static str],
    /// How its loop runs.
    pub skeleton: Skeleton,
    /// Numbers the branch of the host's that it stands in. A branch is compiled when a launch first takes it.
    pub version: usize,
    /// Iterations, or entries, that a thread runs together.
    pub group: u64,
    /// Whether its last thread to end has work left to do.
    pub closes: bool,
    /// Whether its loop stores.
    pub stores: bool,
    /// Whether the device may find that the loop is not to run.
    pub is_guarded: bool,
    /// Whether it has maps or sets. Its last entry then clears the arena, which is the kernel's last parameter.
    pub has_maps: bool,
    /// The arguments that it accumulates into.
    pub accumulated: &'static [usize],
}

/// The skeletons, each in the `.hip` file of its name.
#[derive(Debug)]
pub enum Skeleton {
    /// No loop: one thread.
    Once,
    /// Iterations that have nothing to spread.
    Map,
    /// Iterations with running totals, or with an operator that does not commute.
    Scan,
    /// Iterations with inner loops that are spread over threads.
    Rows(Rows),
    /// Rows that wait for earlier ones.
    Wavefront(Rows),
}

/// What the host needs to know of a loop over rows.
#[derive(Debug)]
pub struct Rows {
    /// The argument that holds the offsets of the first inner loop whose rows are the iterations themselves.
    pub offsets: Option<usize>,
    /// Whether all of its spread loops run over those rows.
    pub is_alone: bool,
    /// Whether a row may skip the check that its offsets rise, so that only analysed ones can be planned by.
    pub skips_checks: bool,
    /// Arguments that its entries index, whose lengths hint at their number.
    pub per_entry: &'static [usize],
    /// Whether tiles may cut a row.
    pub splits: bool,
    /// If later grids take its long rows, the number of its spread loops. Each has a grid.
    pub deferred_loops: u64,
    /// Whether neighbouring rows have the same entries, and so belong in one wave.
    pub has_panels: bool,
    /// Whether its entries have spread loops of their own.
    pub is_nested: bool,
    /// Whether a block has neighbouring tiles, which its waves take in any order.
    pub stretches: bool,
}

impl Stage {
    pub(crate) fn rows(&self) -> Option<&Rows> {
        match &self.skeleton {
            Skeleton::Rows(rows) | Skeleton::Wavefront(rows) => Some(rows),
            _ => None,
        }
    }
}
