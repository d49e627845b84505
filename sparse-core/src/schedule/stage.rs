//! A kernel's stages, as the compiler describes them.

/// A parallel loop with the scalar statements around it, or scalar statements alone.
#[derive(Debug)]
pub struct Stage {
    /// The last part of the name of each of its entries.
    pub entries: &'static [&'static str],
    /// Its skeleton.
    pub schedule: Schedule,
    /// Iterations, or entries, that a thread runs together.
    pub group: u64,
    /// Variables that the loop reduces, running totals included.
    pub folds: u64,
}

/// The skeletons, each in the `.hip` file of its name.
#[derive(Debug)]
pub enum Schedule {
    /// No loop: one thread.
    Once,
    /// Iterations that have nothing to spread.
    Map,
    /// Iterations with running totals.
    Scan,
    /// Iterations with ragged loops.
    Rows {
        /// The argument that holds the offsets of the first ragged loop whose rows are the iterations themselves.
        offsets: Option<usize>,
        /// Whether all of its spread loops run over those rows.
        alone: bool,
        /// Arguments that its entries index, whose lengths hint at their number.
        per_entry: &'static [usize],
        /// If tiles may cut a row, how many variables its ragged loop reduces.
        splits: Option<u64>,
    },
}
