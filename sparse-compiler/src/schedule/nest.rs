//! Chooses the skeleton that runs one nest of parallel loops on a GPU. Each is a `.hip` file of `sparse-core`.

use super::row::Entry;
use super::rows::{self, Rows};
use crate::checks::{Preloaded, preload};
use crate::parallel::{Loop, has_loop, serialize};
use crate::serial::{Block, Effects, Function, Stmt, nodes, uses_list};

/// Four loads in flight reach the memory's limit.
const LOADS_IN_FLIGHT: u64 = 4;
/// Each tile of a scan waits for those before it, and long tiles hide that.
const LONG_TILE: u64 = 16;
/// A body of more nodes than this is not copied that often.
const SMALL_BODY: usize = 48;

pub struct Nest {
    /// The outer loop. Its body is only for looking at: the skeleton has the code that runs.
    pub outer: Loop,
    pub skeleton: Skeleton,
    /// Iterations, or entries of a row, that a thread runs together.
    pub group: u64,
    /// Whether those have loops of their own.
    pub has_loops: bool,
}

pub enum Skeleton {
    /// A thread takes iterations from anywhere.
    Map(Preloaded),
    /// Tiles of iterations in their order, for running totals and for operators that do not commute.
    Scan { count: Block, body: Preloaded },
    /// A lane takes a row, and the wave shares out the rows' inner loops.
    Rows(Rows),
}

impl Nest {
    /// `is_on_host` says whether the host knows the loop's range.
    pub fn new(function: &mut Function, outer: Loop, is_on_host: bool) -> Self {
        let skeleton = if has_loop(&outer.body) || outer.order.waits() {
            Skeleton::Rows(rows::split(function, &outer, is_on_host))
        } else {
            let body = preload(function, outer.var, serialize(&outer.body));
            match &outer.scan {
                Some(scan) => Skeleton::Scan {
                    count: scan.count.clone(),
                    body,
                },
                None if !outer.commutes() => Skeleton::Scan {
                    count: Block::new(),
                    body,
                },
                None => Skeleton::Map(body),
            }
        };
        let bodies = skeleton.bodies();
        let has_loops = bodies.iter().any(|body| Effects::of(&body.rest).loops);
        let group = match &skeleton {
            _ if uses_list(&serialize(&outer.body)) => 1,
            Skeleton::Scan { .. } if has_loops || outer.is_preparation => 1,
            Skeleton::Scan { body, .. } if nodes(&body.loads) + nodes(&body.rest) <= SMALL_BODY => {
                LONG_TILE
            }
            Skeleton::Map(body) if !has_loops && only_reads_one_stream(body) => 2 * LOADS_IN_FLIGHT,
            _ if bodies.iter().all(|body| gains_by_groups(body)) => LOADS_IN_FLIGHT,
            _ => 1,
        };
        Self {
            outer,
            skeleton,
            group,
            has_loops,
        }
    }

    /// The outer loop, and those that are spread.
    pub fn loops(&self) -> Vec<&Loop> {
        let mut loops = vec![&self.outer];
        if let Skeleton::Rows(rows) = &self.skeleton {
            loops.extend(rows.row.all_loops().into_iter().map(|spread| &spread.inner));
        }
        loops
    }

    /// All of its code.
    pub fn blocks(&self) -> Vec<&[Stmt]> {
        let mut blocks: Vec<&[Stmt]> = Vec::new();
        for body in self.skeleton.bodies() {
            blocks.extend([&body.loads[..], &body.rest]);
        }
        match &self.skeleton {
            Skeleton::Map(_) => {}
            Skeleton::Scan { count, .. } => blocks.push(count),
            Skeleton::Rows(rows) => {
                blocks.extend(rows.row.parts.iter().map(|part| &part[..]));
                for spread in rows.row.all_loops() {
                    blocks.push(&spread.count);
                    if let Entry::Nested(row) = &spread.entry {
                        blocks.extend(row.parts.iter().map(|part| &part[..]));
                    }
                }
            }
        }
        blocks
    }
}

impl Skeleton {
    /// What a thread runs in groups.
    fn bodies(&self) -> Vec<&Preloaded> {
        match self {
            Self::Map(body) | Self::Scan { body, .. } => vec![body],
            Self::Rows(rows) => {
                let loops = rows.row.all_loops().into_iter();
                let plain = loops.filter_map(|spread| match &spread.entry {
                    Entry::Plain(body) => Some(body),
                    Entry::Nested(_) => None,
                });
                plain.collect()
            }
        }
    }
}

/// Such a loop has no other traffic to keep the memory busy.
fn only_reads_one_stream(body: &Preloaded) -> bool {
    let code = [&body.loads[..], &body.rest].concat();
    let effects = Effects::of(&code);
    effects.stored.is_empty() && effects.loaded.len() == 1 && nodes(&code) <= SMALL_BODY
}

/// Loops would only run one after the other, unless they stand in a branch that few iterations take.
fn gains_by_groups(body: &Preloaded) -> bool {
    let is_loop = |stmt: &Stmt| {
        matches!(stmt, Stmt::For(_) | Stmt::While(..) | Stmt::Try(..))
            && Effects::of(std::slice::from_ref(stmt)).loops
    };
    !Effects::of(&body.rest).loops || !(body.loads.is_empty() || body.rest.iter().any(is_loop))
}
