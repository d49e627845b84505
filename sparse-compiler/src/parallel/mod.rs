//! The parallel IR: serial statements and control flow around loops whose iterations may run in any order.
//!
//! A [`Program`] means what [`serialize`] makes of it: each [`Loop`] is still a valid serial loop. What the IR adds is
//! permission. The iterations of a `Loop` touch different elements, except where it accumulates, and share no variable but
//! those that it reduces or scans. Only an [`Order`] other than `Any` loosens that. Loops nest to any depth, and a schedule may run any of them serially.
//!
//! A `let` is in scope for the rest of its program. No `break` or `continue` leaves a [`Node::Serial`].

mod primitive;
pub mod print;
pub mod verify;

pub use primitive::{Columns, Merge, Operation, Primitive, ReduceByKey};

use crate::serial::{
    Access, ArrayId, Block, Expr, ExprKind, Fold, For, Op, OperatorId, Source, Stmt, VarId,
    visit_accesses_mut,
};
use proc_macro2::Span;
use std::collections::BTreeMap;
use std::ops::Range;

pub type Program = Vec<Node>;

#[derive(Clone)]
pub enum Node {
    Serial(Block),
    Loop(Box<Loop>),
    If(Expr, Program, Program),
    Rounds(Box<Rounds>),
    /// A temporary array for `body`, with any contents. The host can compute its length.
    Alloc {
        array: ArrayId,
        len: Expr,
        body: Program,
    },
    /// Only the wide side of an `Either` has one.
    Primitive(Box<Primitive>),
    /// Two programs with one meaning. `wide` makes extra passes over the data to keep thousands of threads busy, which does
    /// not pay for a few.
    Either {
        wide: Program,
        narrow: Program,
    },
}

/// `for var in start..end`, in `usize`. The bounds are variables, literals or lengths.
#[derive(Clone)]
pub struct Loop {
    pub var: VarId,
    pub start: Expr,
    pub end: Expr,
    pub body: Program,
    pub reductions: Vec<Reduction>,
    pub scan: Option<Scan>,
    /// The arrays that it only updates, with one operator, at elements that iterations share.
    pub accumulated: Vec<ArrayId>,
    pub reasons: Vec<Reason>,
    pub order: Order,
    /// Whether it only prepares a wavefront. There are several such passes, so each should compile quickly.
    pub is_preparation: bool,
    /// Only the CPU's schedule has any.
    pub windows: Vec<Window>,
    pub source: Source,
    pub span: Span,
}

/// Why a variable or an array that a loop changes allows it to be parallel, in words.
#[derive(Clone)]
pub struct Reason {
    pub subject: String,
    pub form: String,
}

/// An array of which a run of iterations touches only a part that can be computed ahead, and so may have that to itself.
#[derive(Clone)]
pub struct Window {
    pub array: ArrayId,
    /// All its indices: sums and products of the loop's variable, of those of inner loops, and of values from outside.
    pub indices: Vec<Expr>,
    /// The ranges of those inner loops.
    pub ranges: BTreeMap<VarId, Range<Expr>>,
}

/// A variable that the body only combines further values into.
#[derive(Clone, Copy)]
pub struct Reduction {
    pub var: VarId,
    pub operator: Combiner,
    /// If not, its values may be regrouped, and not reordered. A [`Combiner::Operator`] commutes if it works on tuples whose
    /// first members number the iterations: a thread runs its own in order, and threads' results can be put in order.
    pub commutes: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Combiner {
    /// On a number, or on each element of a local array.
    Fold(Fold),
    /// An operator that cannot fault, and whose identity is all zeros.
    Operator(OperatorId),
}

/// Reductions whose running values the body also reads.
#[derive(Clone)]
pub struct Scan {
    pub totals: Vec<Reduction>,
    /// The part of the body that makes their steps. It stores nothing, and reads none of them.
    pub count: Block,
}

/// In which order the iterations of a loop may run. Only the wide side of an `Either` has any but the first.
#[derive(Clone)]
pub enum Order {
    Any,
    /// One after the other, and they may share anything. It stands in a wavefront, around loops that are parallel.
    InTurn,
    /// Each starts after those before it have, and may wait for them.
    Levels(Levels),
    /// Each starts after those of the earlier tasks of a plan have, and may wait for them.
    Wavefront(Wavefront),
}

/// The loop finds the level of each iteration, and leaves that in the mailbox. A load from there may give zero instead of
/// waiting, and the iteration is then run again.
#[derive(Clone)]
pub struct Levels {
    pub mailbox: ArrayId,
    /// Its one element says how many iterations a wave takes at once: 1 or 32.
    pub ticket: ArrayId,
    /// Gets eight times each iteration's level, plus its `class`.
    pub keys: ArrayId,
    /// Variables of the body: the greatest level that it needs of other tickets, and a bit for each iteration of its own.
    pub below: VarId,
    pub near: VarId,
    /// A variable that says how long its inner loops are, by a number below eight.
    pub class: VarId,
}

#[derive(Clone)]
pub struct Wavefront {
    /// With none, each iteration is a task.
    pub plan: Option<Tasks>,
    pub flags: Option<ArrayId>,
}

/// The arrays of a plan, which `extract/wavefront/plan.rs` describes.
#[derive(Clone, Copy)]
pub struct Tasks {
    pub sizes: ArrayId,
    pub starts: ArrayId,
    pub iterations: ArrayId,
}

impl Order {
    pub fn is_any(&self) -> bool {
        matches!(self, Self::Any)
    }

    pub fn is_in_turn(&self) -> bool {
        matches!(self, Self::InTurn)
    }

    pub fn has_plan(&self) -> bool {
        matches!(self, Self::Wavefront(Wavefront { plan: Some(_), .. }))
    }

    /// Whether iterations wait for each other.
    pub fn waits(&self) -> bool {
        matches!(self, Self::Levels(_) | Self::Wavefront(_))
    }
}

/// `while proceed { body }`, where only the body's own statements change the variable `proceed`.
#[derive(Clone)]
pub struct Rounds {
    pub proceed: Expr,
    /// The number of rounds, if it is known before the first.
    pub count: Option<Expr>,
    pub body: Program,
    pub header: String,
    pub span: Span,
}

impl From<Loop> for Node {
    fn from(parallel: Loop) -> Self {
        Self::Loop(Box::new(parallel))
    }
}

impl From<Primitive> for Node {
    fn from(primitive: Primitive) -> Self {
        Self::Primitive(Box::new(primitive))
    }
}

impl Node {
    pub fn programs(&self) -> Vec<&Program> {
        match self {
            Self::Serial(_) | Self::Primitive(_) => Vec::new(),
            Self::Loop(inner) => vec![&inner.body],
            Self::Rounds(rounds) => vec![&rounds.body],
            Self::Alloc { body, .. } => vec![body],
            Self::If(_, first, second)
            | Self::Either {
                wide: first,
                narrow: second,
            } => vec![first, second],
        }
    }

    pub fn programs_mut(&mut self) -> Vec<&mut Program> {
        match self {
            Self::Serial(_) | Self::Primitive(_) => Vec::new(),
            Self::Loop(inner) => vec![&mut inner.body],
            Self::Rounds(rounds) => vec![&mut rounds.body],
            Self::Alloc { body, .. } => vec![body],
            Self::If(_, first, second)
            | Self::Either {
                wide: first,
                narrow: second,
            } => vec![first, second],
        }
    }
}

impl Reduction {
    /// One by a fold, which commutes.
    pub fn by(fold: Fold, var: VarId) -> Self {
        Self {
            var,
            operator: Combiner::Fold(fold),
            commutes: true,
        }
    }
}

impl Loop {
    pub fn totals(&self) -> &[Reduction] {
        self.scan.as_ref().map_or(&[], |scan| &scan.totals)
    }

    pub fn commutes(&self) -> bool {
        self.reductions.iter().all(|reduction| reduction.commutes)
    }

    /// The number of iterations.
    pub fn count(&self) -> Expr {
        count(&self.start, &self.end)
    }

    pub fn to_serial(&self) -> For {
        let body = serialize(&self.body);
        For {
            source: self.source.clone(),
            ..For::plain(
                self.var,
                self.start.clone(),
                self.end.clone(),
                body,
                self.span,
            )
        }
    }
}

/// The number of values in `start..end`.
pub fn count(start: &Expr, end: &Expr) -> Expr {
    if start.is_zero() {
        return end.clone();
    }
    end.clone()
        .op(Op::Max, start.clone())
        .op(Op::Sub, start.clone())
}

/// Appends nodes, and joins serial ones that meet.
pub fn append(program: &mut Program, nodes: impl IntoIterator<Item = Node>) {
    for node in nodes {
        match (program.last_mut(), node) {
            (_, Node::Serial(block)) if block.is_empty() => {}
            (Some(Node::Serial(earlier)), Node::Serial(block)) => earlier.extend(block),
            (_, node) => program.push(node),
        }
    }
}

/// The programs one after the other.
pub fn join(programs: impl IntoIterator<Item = Program>) -> Program {
    let mut joined = Program::new();
    append(&mut joined, programs.into_iter().flatten());
    joined
}

pub fn serial(block: Block) -> Program {
    join([vec![Node::Serial(block)]])
}

/// Calls `f` on every node at any depth, outer ones first.
pub fn visit<'p>(program: &'p [Node], f: &mut impl FnMut(&'p Node)) {
    for node in program {
        f(node);
        for inner in node.programs() {
            visit(inner, f);
        }
    }
}

/// Calls `f` on every serial block at any depth.
pub fn each_block(program: &mut Program, f: &mut dyn FnMut(&mut Block)) {
    for node in program {
        match node {
            Node::Serial(block) => f(block),
            other => other
                .programs_mut()
                .into_iter()
                .for_each(|inner| each_block(inner, f)),
        }
    }
}

/// Calls `f` on every access inside the parallel loops of a program.
pub fn each_access(program: &mut Program, f: &mut dyn FnMut(&mut Access)) {
    for node in program {
        match node {
            Node::Serial(block) => visit_accesses_mut(block, &mut |access| f(access)),
            Node::If(condition, ..) => condition.each_mut(&mut |expr| {
                if let ExprKind::Load(access) = &mut expr.kind {
                    f(access);
                }
            }),
            Node::Loop(inner) => {
                if let Some(scan) = &mut inner.scan {
                    visit_accesses_mut(&mut scan.count, &mut |access| f(access));
                }
            }
            _ => {}
        }
        for inner in node.programs_mut() {
            each_access(inner, f);
        }
    }
}

/// Replaces each parallel loop that stands in no other by what `f` makes of it.
pub fn rewrite_outermost(program: &mut Program, f: &mut dyn FnMut(Loop) -> Program) {
    for mut node in std::mem::take(program) {
        if let Node::Loop(outer) = node {
            append(program, f(*outer));
            continue;
        }
        for inner in node.programs_mut() {
            rewrite_outermost(inner, f);
        }
        append(program, [node]);
    }
}

/// The arrays that the parallel loops at any depth accumulate into.
pub fn accumulated(program: &[Node]) -> Vec<ArrayId> {
    let mut arrays = Vec::new();
    visit(program, &mut |node| {
        if let Node::Loop(inner) = node {
            arrays.extend(&inner.accumulated);
        }
    });
    arrays
}

/// The parallel loops that stand in no other.
pub fn outermost_loops(program: &[Node]) -> Vec<&Loop> {
    let mut loops = Vec::new();
    for node in program {
        match node {
            Node::Loop(inner) => loops.push(&**inner),
            other => loops.extend(
                other
                    .programs()
                    .into_iter()
                    .flat_map(|inner| outermost_loops(inner)),
            ),
        }
    }
    loops
}

pub fn has_loop(program: &[Node]) -> bool {
    !outermost_loops(program).is_empty()
}

/// The program as one thread runs it. Of an [`Node::Either`] it takes the narrow side. A [`Node::Primitive`] leaves no
/// statements, so code that has one is only good for looking at.
pub fn serialize(program: &[Node]) -> Block {
    let mut block = Block::new();
    for node in program {
        match node {
            Node::Serial(statements) => block.extend_from_slice(statements),
            Node::Primitive(own) => block.extend(own.bounds().map(Expr::clone).map(Stmt::Discard)),
            Node::Loop(inner) => block.push(Stmt::For(Box::new(inner.to_serial()))),
            Node::If(condition, then, otherwise) => {
                block.push(Stmt::If(
                    condition.clone(),
                    serialize(then),
                    serialize(otherwise),
                ));
            }
            Node::Rounds(rounds) => {
                block.push(Stmt::While(rounds.proceed.clone(), serialize(&rounds.body)))
            }
            Node::Alloc { body, .. } | Node::Either { narrow: body, .. } => {
                block.extend(serialize(body))
            }
        }
    }
    block
}

/// Takes one side of each [`Node::Either`].
pub fn choose(program: Program, is_wide: bool) -> Program {
    let mut chosen = Program::new();
    for mut node in program {
        if let Node::Either { wide, narrow } = node {
            append(
                &mut chosen,
                choose(if is_wide { wide } else { narrow }, is_wide),
            );
            continue;
        }
        for inner in node.programs_mut() {
            *inner = choose(std::mem::take(inner), is_wide);
        }
        append(&mut chosen, [node]);
    }
    chosen
}
