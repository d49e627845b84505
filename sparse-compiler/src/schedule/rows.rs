//! How a GPU shares out the rows of a nest, and what it does with those that are long.

use super::levels::Inner;
use super::row::{Entry, Row, Spread, checks_order};
use crate::analysis::Definitions;
use crate::parallel::{self, Loop, serialize};
use crate::serial::{ArrayId, Effects, Function, Stmt, Storage, accesses, nodes, uses_list, visit};
use std::collections::BTreeSet;

/// For entries with more nodes than this, more copies of their code would double the time to compile and gain little.
const SMALL_ENTRY: usize = 32;
/// Each further level would triple the code, and three have entries enough for all threads.
const MOST_LEVELS: usize = 3;

pub struct Rows {
    pub row: Row,
    /// The offsets of the first spread loop whose rows are the iterations themselves. Tiles are planned by them.
    pub offsets: Option<ArrayId>,
    /// Whether all spread loops run over those rows.
    pub is_alone: bool,
    /// Whether a row may skip the check that its offsets do not fall, so that only analysed `Offsets` can be planned by.
    pub skips_checks: bool,
    /// Whether tiles may cut a long row into pieces.
    pub splits: bool,
    /// Whether long rows may be left to later grids, which give each the whole device.
    pub defers: bool,
    /// Whether the waves of a block take neighbouring tiles as they become free.
    pub stretches: bool,
    pub has_small_entries: bool,
    /// The arrays that the entries of those rows index, whose lengths hint at their number.
    pub per_entry: BTreeSet<ArrayId>,
}

impl Rows {
    /// Whether a row's own statements do nothing but prepare its entries, and check them.
    pub fn has_only_entries(&self) -> bool {
        let [head, tail] = &self.row.parts[..] else {
            return false;
        };
        let effects = Effects::of(head);
        let changes_nothing =
            effects.stored.is_empty() && effects.assigned_outside().next().is_none();
        tail.is_empty() && changes_nothing && !effects.prints
    }
}

/// Why the inner loop is better left to its row's thread.
pub fn obstacle(inner: &Inner<'_>) -> Option<&'static str> {
    if inner.around.scan.is_some() || !inner.around.commutes() {
        return Some("the rows must stay in their order");
    }
    (inner.level > MOST_LEVELS).then_some("the loops around it take the threads")
}

/// Whether its rows are only ever walked by their own lanes or by whole waves, which takes the least code.
pub fn is_compact(outer: &Loop) -> bool {
    outer.order.waits() || outer.is_preparation
}

/// `is_on_host` says whether the host knows the range of `outer`.
pub fn split(function: &mut Function, outer: &Loop, is_on_host: bool) -> Rows {
    let whole = serialize(&outer.body);
    let definitions = Definitions::of(&whole);
    let mut rows = Rows {
        row: Row::of(function, outer),
        offsets: None,
        is_alone: true,
        skips_checks: false,
        splits: false,
        defers: false,
        stretches: false,
        has_small_entries: true,
        per_entry: BTreeSet::new(),
    };
    let mut entry_nodes = 0;
    for inner in parallel::outermost_loops(&outer.body) {
        let row = definitions.row(&inner.start, &inner.end).filter(|row| {
            is_on_host
                && !is_compact(outer)
                && row.row.as_var() == Some(outer.var)
                && function.arrays[row.offsets].storage == Storage::Positions
        });
        if let Some(row) = row.as_ref().filter(|_| rows.offsets.is_none()) {
            rows.offsets = Some(row.offsets);
            rows.skips_checks = !whole
                .iter()
                .any(|stmt| checks_order(stmt, inner, &definitions));
        }
        let entries = serialize(&inner.body);
        if row.is_some_and(|row| Some(row.offsets) == rows.offsets) {
            let per_entry = accesses(&entries)
                .into_iter()
                .filter(|access| access.index.as_var() == Some(inner.var));
            rows.per_entry.extend(per_entry.map(|access| access.array));
        } else {
            rows.is_alone = false;
        }
        entry_nodes += nodes(&entries);
        rows.has_small_entries &= !Effects::of(&entries).loops && entry_nodes <= SMALL_ENTRY;
    }
    if let ([spread], Some(_)) = (&rows.row.loops[..], rows.offsets) {
        // The grid that ends cut rows has a thread for each tile, and the arena serves a fixed number of threads.
        rows.splits = spread.inner.scan.is_none()
            && !uses_list(&whole)
            && can_replay(&rows.row.parts[0], &serialize(&spread.inner.body));
    }
    // Rows join the list in any order, which would show in a reduction over them.
    let has_any_order = |spread: &Spread| spread.inner.scan.is_none() && spread.inner.commutes();
    rows.defers = !rows.splits
        && !is_compact(outer)
        && outer.reductions.is_empty()
        && rows.row.loops.iter().all(has_any_order);

    // That order would show too. A loop that accumulates, or has maps, limits its blocks instead.
    let is_heavy = |spread: &Spread| spread.has_panels || matches!(spread.entry, Entry::Nested(_));
    rows.stretches = is_on_host
        && (rows.defers || (rows.splits && !rows.skips_checks))
        && outer.reductions.is_empty()
        && outer.accumulated.is_empty()
        && parallel::accumulated(&outer.body).is_empty()
        && !uses_list(&whole)
        && rows.row.loops.iter().any(is_heavy);
    rows
}

/// Whether each piece of a cut row can replay `head` for its variables alone, and the head can take effect after the
/// entries. A replay remembers one store for each array.
fn can_replay(head: &[Stmt], entries: &[Stmt]) -> bool {
    let of_head = Effects::of(head);
    let of_entries = Effects::of(entries);
    let mut stores = Vec::new();
    let mut is_brief = true;
    visit(head, &mut |stmt| match stmt {
        Stmt::Store(access, _) => stores.push(access.array),
        Stmt::For(inner) => {
            is_brief &= inner.is_brief() != Some(false);
            stores.extend(Effects::of(&inner.body).stored);
        }
        Stmt::While(..) => is_brief = false,
        _ => {}
    });
    let is_loaded =
        |array: &ArrayId| of_head.loaded.contains(array) || of_entries.loaded.contains(array);
    let is_remembered = |array: &ArrayId| {
        !is_loaded(array) || stores.iter().filter(|&other| other == array).count() == 1
    };
    is_brief
        && of_head.loaded.is_disjoint(&of_entries.stored)
        && stores
            .iter()
            .all(|array| is_remembered(array) && !of_entries.stored.contains(array))
}
