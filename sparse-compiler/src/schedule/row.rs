//! Cuts the body of a parallel loop at the loops inside it, which a GPU spreads over threads.
//!
//! ```text
//! for row in 0..m { let mut sum = 0; for k in p[row]..p[row + 1] { sum += val[k]; } y[row] = sum; }
//! ```
//!
//! has two parts, `let mut sum = 0` and `y[row] = sum`, with one spread loop between them. The entries of a spread loop are
//! rows in their turn if they have such loops.

use super::predicate::{Guard, append_guarded, branches};
use super::strides::has_panels;
use crate::analysis::Definitions;
use crate::checks::{Preloaded, preload};
use crate::parallel::{Loop, Node, Program, has_loop, serialize};
use crate::serial::{Block, Effects, Expr, ExprKind, Function, Op, Prim, Stmt, Storage, Ty, VarId};
use std::collections::BTreeSet;

pub struct Row {
    /// The variable that numbers the rows.
    pub var: VarId,
    /// The row's own statements: one part before each spread loop, and one after the last.
    pub parts: Vec<Block>,
    pub loops: Vec<Spread>,
}

pub struct Spread {
    /// Its bounds are those of an empty range where a guard keeps it from running.
    pub inner: Loop,
    pub entry: Entry,
    pub count: Block,
    /// An integer type that holds its bounds.
    pub counter: Ty,
    /// Whether it has the same bounds in every row.
    pub is_dense: bool,
    /// Whether neighbouring rows have the same entries, and there touch neighbouring elements.
    pub has_panels: bool,
}

pub enum Entry {
    Plain(Preloaded),
    Nested(Row),
}

/// Whether the inner loop has the same bounds in every row. `definitions` are those of the outer body.
pub fn is_dense(outer: &Loop, inner: &Loop, definitions: &Definitions) -> bool {
    [&inner.start, &inner.end]
        .iter()
        .all(|bound| definitions.invariant(bound, outer.var).is_some())
}

/// Whether the statement faults unless the loop's start is at most its end.
pub fn checks_order(stmt: &Stmt, inner: &Loop, definitions: &Definitions) -> bool {
    let rises = inner.start.clone().op(Op::Le, inner.end.clone());
    matches!(stmt, Stmt::Check(condition, ..) if condition.conjuncts().iter().any(|part| definitions.same(part, &rises)))
}

impl Spread {
    /// All of its code.
    pub fn code(&self) -> Block {
        match &self.entry {
            Entry::Plain(body) => [&body.loads[..], &body.rest, &self.count].concat(),
            Entry::Nested(row) => row.code(),
        }
    }
}

impl Row {
    pub fn of(function: &mut Function, outer: &Loop) -> Self {
        let mut cutting = Cutting {
            function,
            outer,
            definitions: Definitions::of(&serialize(&outer.body)),
            row: Self {
                var: outer.var,
                parts: vec![Block::new()],
                loops: Vec::new(),
            },
        };
        cutting.add(&outer.body, &None);
        cutting.row
    }

    /// All of its code, at any depth.
    pub fn code(&self) -> Block {
        let parts = (0..self.parts.len()).flat_map(|number| self.part_with_bounds(number));
        parts
            .chain(self.loops.iter().flat_map(Spread::code))
            .collect()
    }

    /// The spread loops at any depth.
    pub fn all_loops(&self) -> Vec<&Spread> {
        let mut all = Vec::from_iter(&self.loops);
        for spread in &self.loops {
            if let Entry::Nested(row) = &spread.entry {
                all.extend(row.all_loops());
            }
        }
        all
    }

    /// Its variables that outlive the part that declares them.
    pub fn kept_variables(&self) -> Vec<VarId> {
        let mut later =
            Effects::of(&self.loops.iter().flat_map(Spread::code).collect::<Block>()).used;
        let mut kept = BTreeSet::from_iter(later.contains(&self.var).then_some(self.var));
        for number in (0..self.parts.len()).rev() {
            let effects = Effects::of(&self.part_with_bounds(number));
            kept.extend(effects.declared.intersection(&later));
            later.extend(effects.used);
        }
        kept.into_iter().collect()
    }

    fn part_with_bounds(&self, number: usize) -> Block {
        let mut code = self.parts[number].clone();
        if let Some(Spread { inner, .. }) = self.loops.get(number) {
            code.extend([&inner.start, &inner.end].map(|bound| Stmt::Discard(bound.clone())));
        }
        code
    }
}

struct Cutting<'a> {
    function: &'a mut Function,
    outer: &'a Loop,
    definitions: Definitions,
    row: Row,
}

impl Cutting<'_> {
    fn add(&mut self, program: &Program, guard: &Guard) {
        for node in program {
            let mut part = self.row.parts.pop().unwrap_or_default();
            match node {
                Node::Loop(inner) => {
                    let spread = self.spread((**inner).clone(), guard, &mut part);
                    self.row.loops.push(spread);
                    self.row.parts.extend([part, Block::new()]);
                }
                Node::If(condition, then, otherwise) => {
                    let [taken, not_taken] = branches(
                        self.function,
                        guard,
                        condition.clone(),
                        !otherwise.is_empty(),
                        &mut part,
                    );
                    self.row.parts.push(part);
                    self.add(then, &taken);
                    self.add(otherwise, &not_taken);
                }
                other => {
                    append_guarded(
                        self.function,
                        guard,
                        serialize(std::slice::from_ref(other)),
                        &mut part,
                    );
                    self.row.parts.push(part);
                }
            }
        }
    }

    fn spread(&mut self, mut inner: Loop, guard: &Guard, part: &mut Block) -> Spread {
        let function = &mut *self.function;
        let counter = match self.definitions.resolve(&inner.end).kind {
            ExprKind::Load(access)
                if function.arrays[access.array].storage == Storage::Positions =>
            {
                function.arrays[access.array].element.clone()
            }
            _ => Ty::Prim(Prim::I64),
        };
        let is_dense = is_dense(self.outer, &inner, &self.definitions);
        let has_panels = has_panels(self.outer, &inner);
        let is_in_order = inner.start.is_zero()
            || part
                .iter()
                .any(|stmt| checks_order(stmt, &inner, &self.definitions));
        if let Some(guard) = guard {
            let none = Expr::usize(0, inner.span);
            inner.end = function.bind("end", guard.clone().select(inner.end, none), part);
        }
        if !is_in_order || (guard.is_some() && !inner.start.is_zero()) {
            inner.start = function.bind("begin", inner.start.op(Op::Min, inner.end.clone()), part);
        }
        let entry = if has_loop(&inner.body) {
            Entry::Nested(Row::of(function, &inner))
        } else {
            Entry::Plain(preload(function, inner.var, serialize(&inner.body)))
        };
        let count = inner
            .scan
            .as_ref()
            .map(|scan| scan.count.clone())
            .unwrap_or_default();
        Spread {
            inner,
            entry,
            count,
            counter,
            is_dense,
            has_panels,
        }
    }
}
