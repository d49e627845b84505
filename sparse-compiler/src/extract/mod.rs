//! From the serial IR to the parallel IR: finds the loops that may run in parallel, and rewrites them until they do.
//!
//! | file | turns | into |
//! |---|---|---|
//! | `candidate` | a loop as written | a parallel one, by the steps below in their order |
//! | `interchange` | a dense loop inside one that adds into its elements | the same two the other way round |
//! | `counting` | any range | `start..end` in `usize` |
//! | `elements` | `y[i] += v` in a loop over `k`; `a[i + 1] = a[i] + v` | a variable that the loop carries |
//! | `operators`, `selections` | a flag, the last value, argmax, an associative helper | one variable with one operator |
//! | `sharing` | each carried variable and written array | what its iterations share |
//! | `versions` | a proof with conditions | an `if` between a fast version and a safe one |
//! | `scatter` | stores that may meet | a sort by window of their target, or passes in which the last store claims each element in a `table` |
//! | `net_changes` | sums into positions that go up and down | sums into a temporary array, and a loop that applies them |
//! | `keyed` | any reading and writing at one key | a sort by key, the updates of each key, and a loop without them |
//! | `wavefront` | an `#[ordered]` loop that reads what other iterations write | a loop whose iterations wait for those |
//! | `search` | a loop with `break` | a search for the first exit, and the iterations before it |
//! | `nest` | a loop that is ready | a parallel loop, with its inner loops extracted in turn |
//! | `maps` | the insertions into a map | events that a primitive reduces by key, or else serial code |
//! | `rounds` | a serial loop around parallel ones | rounds: one iteration at a time, with the whole device for each |
//! | `promises` | `#[distinct]`, `#[independent]` | their checks in a debug build |

mod candidate;
mod counting;
mod elements;
mod interchange;
mod keyed;
mod maps;
mod nest;
mod net_changes;
mod operators;
mod promises;
mod rounds;
mod scatter;
mod search;
mod selections;
mod sharing;
mod table;
mod temporaries;
mod versions;
mod wavefront;

use crate::analysis::{Definitions, HostValues};
use crate::errors::{Errors, Failed};
use crate::parallel::{self, Node, Program, has_loop};
use crate::serial::{
    ArrayId, Block, Effects, Expr, ExprKind, For, Function, Mark, OperatorId, Stmt, VarId, visit,
};
use proc_macro2::Span;
use std::collections::{BTreeMap, BTreeSet};

const OFFER: &str =
    "`#[ordered]` to have its dependences honoured, or `#[serial]` to run one iteration at a time";
/// Loops further inside a parallel one than this stay serial.
const MOST_DEPTH: usize = 3;
/// A loop of up to this many iterations leaves the device to the loops inside it.
const FEW_ROUNDS: i128 = 8;

pub struct Extraction {
    pub program: Program,
    /// For each `for` that stays serial, by its variable, the reason in words.
    pub serial_loops: BTreeMap<VarId, String>,
    pub warnings: Vec<Warning>,
}

pub struct Warning {
    pub span: Span,
    pub message: String,
}

/// Why a loop cannot run in parallel.
#[derive(Clone)]
struct Dependence {
    /// A clause such as "`s` passes from one iteration to the next".
    cause: String,
    span: Span,
    /// A second place, and what stands there.
    other: Option<(Span, String)>,
    /// The obstacle is a limit of the compiler's, so the loop is run serially and not refused.
    is_allowed: bool,
}

struct Extractor<'a> {
    function: &'a mut Function,
    errors: &'a mut Errors,
    host: HostValues,
    /// The operators that were made for parallel loops, and so have an identity.
    combiners: BTreeSet<OperatorId>,
    serial_loops: BTreeMap<VarId, String>,
    warnings: Vec<Warning>,
    /// Whether the code at hand stands in an `#[ordered]` loop, whose sums must have the same bits on every run.
    is_ordered: bool,
    is_in_wavefront: bool,
    /// Whether it seldom runs, so that its launches count for more than its speed.
    is_fallback: bool,
    /// The parallel loops around the code at hand, without their bodies.
    around: Vec<For>,
    /// The arrays in which at most one iteration of the inner loop at hand stores each element, though no proof shows it.
    owned_by_entries: BTreeSet<ArrayId>,
}

pub fn kernel(function: &mut Function, errors: &mut Errors) -> Result<Extraction, Failed> {
    let mut body = std::mem::take(&mut function.body);
    crate::checks::forbid_overflow_in_bounds(function, &mut body);
    let mut host = HostValues::new(function);
    host.learn(function, &body);
    let mut extractor = Extractor {
        function,
        errors,
        host,
        combiners: BTreeSet::new(),
        serial_loops: BTreeMap::new(),
        warnings: Vec::new(),
        is_ordered: false,
        is_in_wavefront: false,
        is_fallback: false,
        around: Vec::new(),
        owned_by_entries: BTreeSet::new(),
    };
    let program = extractor.block(body, 0);
    extractor.errors.check()?;
    Ok(Extraction {
        program,
        serial_loops: extractor.serial_loops,
        warnings: extractor.warnings,
    })
}

impl Extractor<'_> {
    /// `depth` counts the parallel loops around the block.
    fn block(&mut self, block: Block, depth: usize) -> Program {
        let mut program = Program::new();
        let live_lists = maps::live_lists(self.function, &block);
        for (stmt, list) in block.into_iter().zip(live_lists) {
            let nodes = match list {
                Some(list) => {
                    self.keep_with_map(&stmt, list);
                    None
                }
                None => self.statement(&stmt, depth).filter(|nodes| has_loop(nodes)),
            };
            parallel::append(
                &mut program,
                nodes.unwrap_or_else(|| vec![Node::Serial(vec![stmt])]),
            );
        }
        program
    }

    /// `None` if one thread runs all of it.
    fn statement(&mut self, stmt: &Stmt, depth: usize) -> Option<Program> {
        match stmt {
            Stmt::If(condition, then, otherwise)
                if Effects::of(std::slice::from_ref(stmt)).loops =>
            {
                let then = self.block(then.clone(), depth);
                let otherwise = self.block(otherwise.clone(), depth);
                Some(vec![Node::If(condition.clone(), then, otherwise)])
            }
            Stmt::For(inner) => {
                let was_ordered = self.is_ordered;
                self.is_ordered |= inner.source.mark == Some(Mark::Ordered);
                let program = if depth == 0 {
                    self.device_loop(inner)
                } else {
                    self.inner_loop(inner, depth)
                };
                self.is_ordered = was_ordered;
                program
            }
            Stmt::While(condition, body) if depth == 0 => self.while_rounds(condition, body),
            _ => None,
        }
    }

    /// A loop that has the whole device to itself. It becomes the first of these that its mark and its dependences allow:
    /// a parallel loop, rounds, a wavefront. `None` leaves it to one thread, or follows the error that refuses it.
    fn device_loop(&mut self, written: &For) -> Option<Program> {
        let is_brief = written.is_brief() == Some(true);
        if written.source.mark == Some(Mark::Serial) {
            self.stays_serial(written, "it is marked `#[serial]`");
            return self.for_rounds(written);
        }
        if is_brief && !Effects::of(&written.body).loops {
            return self.stays_serial(written, "it is short");
        }
        if has_few_rounds(written)
            && !self.writes_promised(&written.body)
            && let Some(rounds) = self.for_rounds(written)
        {
            return Some(rounds);
        }
        let dependence = match self.parallelize_nest(written) {
            Ok(program) => return Some(program),
            Err(dependence) => dependence,
        };
        self.stays_serial(written, &dependence.cause);
        let is_marked = written.source.mark == Some(Mark::Ordered);
        if written.source.is_outermost && !is_marked && !is_brief && !dependence.is_allowed {
            self.refuse(written, dependence);
            return None;
        }
        // A launch for each row of a sparse matrix would be slower still than one thread.
        let rounds = if has_ragged_loop(written) {
            None
        } else {
            self.for_rounds(written)
        };
        if rounds.is_none()
            && is_marked
            && !is_brief
            && let Some(program) = self.wavefront(written)
        {
            return Some(program);
        }
        if rounds.is_none() && !self.is_ordered && written.is_brief() == Some(false) {
            self.warnings.push(Warning {
                span: dependence.span,
                message: format!(
                    "one thread runs `{}`, since {}: mark it {OFFER}",
                    written.source.header, dependence.cause
                ),
            });
        }
        rounds
    }

    fn inner_loop(&mut self, written: &For, depth: usize) -> Option<Program> {
        let reason = if written.source.mark == Some(Mark::Serial) {
            // The methods of slices mark their own loops.
            let is_users = written.source.header.starts_with("for ");
            if is_users {
                "it is marked `#[serial]`"
            } else {
                "its steps depend on each other"
            }
            .to_owned()
        } else if written.is_brief() != Some(false) && !has_long_loop(&written.body) {
            "its length is a constant".to_owned()
        } else if depth > MOST_DEPTH {
            "the loops around it are parallel".to_owned()
        } else {
            match self.parallelize(written, depth) {
                Ok(program) => return Some(program),
                Err(dependence) => dependence.cause,
            }
        };
        self.stays_serial(written, &reason);
        let has_lanes_to_spare = self.is_in_wavefront && depth < MOST_DEPTH;
        (has_lanes_to_spare && has_long_loop(&written.body))
            .then(|| self.loop_in_turn(written, depth))?
    }

    fn stays_serial(&mut self, written: &For, reason: &str) -> Option<Program> {
        self.serial_loops.insert(written.var, reason.to_owned());
        None
    }

    fn refuse(&mut self, written: &For, dependence: Dependence) {
        let (cause, header) = (dependence.cause, &written.source.header);
        let message = format!("{cause}: mark the loop `{header}` with {OFFER}");
        self.errors.at(dependence.span, message);
        if let Some((span, message)) = dependence.other {
            self.errors.at(span, message);
        }
    }
}

/// Whether a loop inside has a bound that is loaded anew in each iteration.
fn has_ragged_loop(written: &For) -> bool {
    let definitions = Definitions::of(&written.body);
    let is_ragged = |bound: &Expr| {
        let bound = definitions.resolve(bound);
        bound.any(&mut |node| {
            matches!(node.kind, ExprKind::Load(_))
                && definitions.invariant(node, written.var).is_none()
        })
    };
    let mut found = false;
    visit(
        &written.body,
        &mut |stmt| {
            found |=
                matches!(stmt, Stmt::For(inner) if is_ragged(&inner.start) || is_ragged(&inner.end))
        },
    );
    found
}

/// Whether a `for` in it has a length that is no constant.
fn has_long_loop(block: &[Stmt]) -> bool {
    let mut found = false;
    visit(
        block,
        &mut |stmt| found |= matches!(stmt, Stmt::For(inner) if inner.is_brief() == Some(false)),
    );
    found
}

fn has_few_rounds(written: &For) -> bool {
    match (&written.start.kind, &written.end.kind) {
        (ExprKind::Int(start), ExprKind::Int(end)) => end - start <= FEW_ROUNDS,
        _ => false,
    }
}
