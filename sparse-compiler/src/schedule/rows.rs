//! Which inner loops a GPU spreads over threads, and how a row is cut up around them.
//!
//! ```text
//! for row in 0..m { let mut sum = 0; for k in p[row]..p[row + 1] { sum += val[k]; } y[row] = sum; }
//! ```
//!
//! has two parts, `let mut sum = 0` and `y[row] = sum`, with one spread loop between them.

use super::predicate::{Guard, append_guarded, branches};
use super::strides::runs_along_outer;
use crate::analysis::Definitions;
use crate::checks::{Preloaded, preload};
use crate::parallel::{self, Loop, Node, Program, serialize};
use crate::serial::{
    Access, ArrayId, Block, Effects, Expr, ExprKind, Function, Op, Prim, Stmt, Storage, Ty, VarId,
    visit, visit_accesses_mut, visit_exprs,
};
use std::collections::BTreeSet;

/// For entries with more nodes than this, more copies of their code would double the time to compile and gain little.
const SMALL_ENTRY: usize = 32;

pub struct Rows {
    /// The row's own statements: one part before each spread loop, and one after the last.
    pub parts: Vec<Block>,
    pub loops: Vec<Spread>,
    /// The offsets of the first spread loop whose rows are the iterations themselves. Tiles are planned by them.
    pub offsets: Option<ArrayId>,
    /// Whether all spread loops run over those rows.
    pub is_alone: bool,
    /// Whether a row may skip the check that its offsets do not fall, so that only analysed `Offsets` can be planned by.
    pub skips_checks: bool,
    /// Whether tiles may cut a long row into pieces.
    pub splits: bool,
    /// Whether rows that are too long for a block may be left to later grids, which give each the whole device.
    pub defers: bool,
    /// Whether its spread loops have the same bounds in every row. Their sums then keep the serial order, but in long rows.
    pub is_dense: bool,
    pub has_small_entries: bool,
    /// The arrays that the entries of those rows index, whose lengths hint at their number.
    pub per_entry: BTreeSet<ArrayId>,
}

pub struct Spread {
    /// Its bounds are those of an empty range where a guard keeps it from running.
    pub inner: Loop,
    pub body: Preloaded,
    pub count: Block,
    /// An integer type that holds its bounds.
    pub counter: Ty,
}

/// Why the inner loop is better left to its row's thread.
pub fn obstacle(outer: &Loop, inner: &Loop) -> Option<&'static str> {
    if outer.scan.is_some() || !outer.commutes() {
        return Some("the rows must stay in their order");
    }
    let definitions = Definitions::of(&serialize(&outer.body));
    (is_dense(outer, inner, &definitions) && runs_along_outer(outer, inner, &definitions))
        .then_some("neighbouring rows already touch neighbouring elements")
}

/// Whether the inner loop has the same bounds in every row.
fn is_dense(outer: &Loop, inner: &Loop, definitions: &Definitions) -> bool {
    [&inner.start, &inner.end]
        .iter()
        .all(|bound| definitions.invariant(bound, outer.var).is_some())
}

/// Lanes count past a loop's end before they stop, so an inner loop whose end may be near 2^64 counts from zero.
pub fn rebase_inner_loops(function: &mut Function, program: &mut Program) {
    for node in program {
        match node {
            Node::Loop(outer) => {
                let definitions = Definitions::of(&serialize(&outer.body));
                rebase_in(function, &mut outer.body, &definitions);
            }
            other => other
                .programs_mut()
                .into_iter()
                .for_each(|inner| rebase_inner_loops(function, inner)),
        }
    }
}

fn rebase_in(function: &mut Function, body: &mut Program, definitions: &Definitions) {
    for mut node in std::mem::take(body) {
        if let Node::Loop(inner) = &mut node
            && !matches!(inner.start.kind, ExprKind::Int(..=0xffff_ffff))
            && !is_size(function, &definitions.resolve(&inner.end))
        {
            let mut before = Block::new();
            let count = function.bind("rounds", inner.count(), &mut before);
            let round = function.temporary("round", Ty::USIZE, inner.span);
            let value = inner
                .start
                .clone()
                .op(Op::WrappingAdd, function.read(round, inner.span));
            let own = vec![Stmt::Let(inner.var, Some(value))];
            inner.body = parallel::join([
                parallel::serial(own.clone()),
                std::mem::take(&mut inner.body),
            ]);
            if let Some(scan) = &mut inner.scan {
                scan.count.splice(..0, own);
            }
            inner.var = round;
            inner.start = Expr::usize(0, inner.span);
            inner.end = count;
            parallel::append(body, [Node::Serial(before)]);
        } else if let Node::If(_, then, otherwise) = &mut node {
            rebase_in(function, then, definitions);
            rebase_in(function, otherwise, definitions);
        }
        parallel::append(body, [node]);
    }
}

/// Whether the value is known to be below 2^63.
fn is_size(function: &Function, value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Len(_) => true,
        ExprKind::Load(access) => function.arrays[access.array].storage == Storage::Positions,
        ExprKind::Cast(narrow) => narrow
            .ty
            .range()
            .is_some_and(|range| range.0 == 0 && range.1 <= u32::MAX.into()),
        ExprKind::Op(Op::Min, both) => both.iter().any(|side| is_size(function, side)),
        _ => false,
    }
}

/// Cuts the body of `outer` at its parallel loops.
pub fn split(function: &mut Function, outer: &Loop, is_on_host: bool) -> Rows {
    let whole = serialize(&outer.body);
    let definitions = Definitions::of(&whole);
    let mut rows = Rows {
        parts: vec![Block::new()],
        loops: Vec::new(),
        offsets: None,
        is_alone: true,
        skips_checks: false,
        splits: false,
        defers: false,
        is_dense: true,
        has_small_entries: true,
        per_entry: BTreeSet::new(),
    };
    let mut entry_nodes = 0;
    for inner in parallel::outermost_loops(&outer.body) {
        let row = definitions.row(&inner.start, &inner.end).filter(|row| {
            is_on_host
                && row.row.as_var() == Some(outer.var)
                && function.arrays[row.offsets].storage == Storage::Positions
        });
        if let Some(row) = row.as_ref().filter(|_| rows.offsets.is_none()) {
            rows.offsets = Some(row.offsets);
            rows.skips_checks = !whole
                .iter()
                .any(|stmt| checks_order(stmt, inner, &definitions));
        }
        rows.is_dense &= is_dense(outer, inner, &definitions);
        let mut entries = serialize(&inner.body);
        if row.is_some_and(|row| Some(row.offsets) == rows.offsets) {
            let is_per_entry = |access: &Access| access.index.as_var() == Some(inner.var);
            visit_accesses_mut(&mut entries, &mut |access| {
                rows.per_entry
                    .extend(is_per_entry(access).then_some(access.array))
            });
        } else {
            rows.is_alone = false;
        }
        visit_exprs(&entries, &mut |_| entry_nodes += 1);
        rows.has_small_entries &= !Effects::of(&entries).loops && entry_nodes <= SMALL_ENTRY;
    }
    rows.add(function, outer.body.clone(), &None, &definitions);
    if let ([spread], Some(_)) = (&rows.loops[..], rows.offsets) {
        rows.splits = spread.inner.scan.is_none()
            && can_replay(&rows.parts[0], &serialize(&spread.inner.body));
    }
    // Rows join the list in any order, which would show in a reduction over them.
    let has_any_order = |spread: &Spread| spread.inner.scan.is_none() && spread.inner.commutes();
    rows.defers =
        !rows.splits && outer.reductions.is_empty() && rows.loops.iter().all(has_any_order);
    rows
}

fn checks_order(stmt: &Stmt, inner: &Loop, definitions: &Definitions) -> bool {
    let rises = inner.start.clone().op(Op::Le, inner.end.clone());
    matches!(stmt, Stmt::Check(condition, ..) if condition.conjuncts().iter().any(|part| definitions.same(part, &rises)))
}

impl Spread {
    /// All of its code.
    pub fn code(&self) -> Block {
        [&self.body.loads[..], &self.body.rest, &self.count].concat()
    }
}

impl Rows {
    /// The variables of a row that outlive the part that declares them.
    pub fn kept_variables(&self, row: VarId) -> Vec<VarId> {
        let mut later =
            Effects::of(&self.loops.iter().flat_map(Spread::code).collect::<Block>()).used;
        let mut kept = BTreeSet::from_iter(later.contains(&row).then_some(row));
        for (n, part) in self.parts.iter().enumerate().rev() {
            let mut code = part.clone();
            if let Some(Spread { inner, .. }) = self.loops.get(n) {
                code.extend([&inner.start, &inner.end].map(|bound| Stmt::Discard(bound.clone())));
            }
            let effects = Effects::of(&code);
            kept.extend(effects.declared.intersection(&later));
            later.extend(effects.used);
        }
        kept.into_iter().collect()
    }

    fn add(
        &mut self,
        function: &mut Function,
        program: Program,
        guard: &Guard,
        definitions: &Definitions,
    ) {
        for node in program {
            let mut part = self.parts.pop().unwrap_or_default();
            match node {
                Node::Loop(inner) => {
                    self.loops
                        .push(spread(function, *inner, guard, definitions, &mut part));
                    self.parts.extend([part, Block::new()]);
                }
                Node::If(condition, then, otherwise) => {
                    let [taken, not_taken] =
                        branches(function, guard, condition, !otherwise.is_empty(), &mut part);
                    self.parts.push(part);
                    self.add(function, then, &taken, definitions);
                    self.add(function, otherwise, &not_taken, definitions);
                }
                other => {
                    append_guarded(function, guard, serialize(&[other]), &mut part);
                    self.parts.push(part);
                }
            }
        }
    }
}

fn spread(
    function: &mut Function,
    mut inner: Loop,
    guard: &Guard,
    definitions: &Definitions,
    part: &mut Block,
) -> Spread {
    let counter = match definitions.resolve(&inner.end).kind {
        ExprKind::Load(access) if function.arrays[access.array].storage == Storage::Positions => {
            function.arrays[access.array].element.clone()
        }
        _ => Ty::Prim(Prim::I64),
    };
    let is_in_order = inner.start.is_zero()
        || part
            .iter()
            .any(|stmt| checks_order(stmt, &inner, definitions));
    if let Some(guard) = guard {
        let none = Expr::usize(0, inner.span);
        inner.end = function.bind("end", guard.clone().select(inner.end, none), part);
    }
    if !is_in_order || (guard.is_some() && !inner.start.is_zero()) {
        inner.start = function.bind("begin", inner.start.op(Op::Min, inner.end.clone()), part);
    }
    Spread {
        body: preload(function, inner.var, serialize(&inner.body)),
        count: inner
            .scan
            .as_ref()
            .map(|scan| scan.count.clone())
            .unwrap_or_default(),
        counter,
        inner,
    }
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
