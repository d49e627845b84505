//! Turns a program into stages, each of which is a grid or two, and the steps by which the host launches them.
//!
//! The host takes a branch itself if it knows the condition. Otherwise it launches both sides, each under a flag that only
//! the device knows, so that it need not wait. It repeats the stages of rounds until their flag is down.
//!
//! The serial statements between loops cost a launch of their own only as a last resort. They rather run in the thread
//! that ends the loop before them, or in every thread at the start of the loop after them.

use super::nest::Nest;
use super::predicate::{Guard, append_guarded, branches};
use super::state;
use crate::analysis::{HostValue, HostValues};
use crate::parallel::{self, Loop, Node, Primitive, Program, Rounds, serialize};
use crate::serial::{
    Array, ArrayId, Block, Effects, Expr, ExprKind, For, Function, Prim, Stmt, Ty, VarId,
    uses_list, visit,
};
use proc_macro2::Span;
use std::ops::Range;

/// Each thread of a grid may run a loop of this many iterations for itself.
const TINY_LOOP: i128 = 8;

pub struct Plan {
    pub stages: Vec<Stage>,
    pub primitives: Vec<Primitive>,
    pub steps: Vec<Step>,
    /// The variables that pass from one block of a stage to another, or to a later stage.
    pub state: Vec<VarId>,
    /// The arrays that follow the parameters.
    pub temporaries: Vec<ArrayId>,
    /// The last of those, if the kernel has maps. The runtime chooses its size.
    pub arena: Option<ArrayId>,
}

pub enum Step {
    Launch(usize),
    If {
        condition: HostValue,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
    /// With no count, the body's last stage signals whether there is another round.
    Rounds {
        count: Option<HostValue>,
        body: Vec<Step>,
        header: String,
        span: Span,
    },
    Alloc {
        array: ArrayId,
        len: HostValue,
    },
    /// The plan's primitive with this number, and its `bounds()`.
    Primitive(usize, Box<[HostValue; 3]>),
}

/// A parallel loop with the serial statements that ride along with it, or serial statements alone.
#[derive(Default)]
pub struct Stage {
    /// Each thread runs these for itself; with no loop, there is one thread.
    pub before: Block,
    pub nest: Option<Nest>,
    /// The loop's range, if the host knows it.
    pub range: Option<Range<HostValue>>,
    /// The loop has no iterations unless this is true.
    pub guard: Guard,
    /// One thread runs these when all others have ended.
    pub after: Block,
    /// The flag of the rounds that this stage ends.
    pub signal: Option<Expr>,
    /// Numbers the branch of the host's that it stands in. A branch is compiled when a launch first takes it.
    pub version: usize,
    pub is_repeated: bool,
    /// Whether it needs variables from earlier stages, and those that later ones need from it.
    pub resumes: bool,
    pub saves: Vec<VarId>,
}

impl Plan {
    /// The place of an array among the arguments, where the temporaries follow the parameters.
    pub fn position(&self, function: &Function, array: ArrayId) -> usize {
        let earlier = self.temporaries.iter().position(|&other| other == array);
        function.position(array) + earlier.unwrap_or(0)
    }

    /// All that the device declares and evaluates, for looking at.
    pub fn code(&self) -> Block {
        let mut code = Block::new();
        for stage in &self.stages {
            code.extend(stage.blocks().concat());
            code.extend(
                stage
                    .guard
                    .iter()
                    .chain(&stage.signal)
                    .cloned()
                    .map(Stmt::Discard),
            );
            for inner in stage.nest.iter().flat_map(Nest::loops) {
                code.push(Stmt::Let(inner.var, None));
                code.extend([&inner.start, &inner.end].map(|bound| Stmt::Discard(bound.clone())));
            }
        }
        code
    }
}

impl Stage {
    /// Whether its last thread to end has anything left to do.
    pub fn closes(&self) -> bool {
        let Some(nest) = &self.nest else { return false };
        let is_saved = |total: &parallel::Reduction| self.saves.contains(&total.var);
        !nest.outer.reductions.is_empty()
            || !self.after.is_empty()
            || self.signal.is_some()
            || nest.outer.totals().iter().any(is_saved)
    }

    pub fn has_maps(&self) -> bool {
        self.blocks().into_iter().any(uses_list)
    }

    pub fn blocks(&self) -> Vec<&[Stmt]> {
        let of_nest = self.nest.iter().flat_map(Nest::blocks);
        [&self.before[..], &self.after]
            .into_iter()
            .chain(of_nest)
            .collect()
    }
}

pub fn arrange(function: &mut Function, program: Program) -> Plan {
    let mut host = HostValues::new(function);
    host.learn(function, &serialize(&program));
    let mut builder = Builder {
        function,
        host,
        stages: Vec::new(),
        primitives: Vec::new(),
        temporaries: Vec::new(),
        versions: 0,
        place: Place::default(),
    };
    let mut sequence = Sequence::default();
    builder.add(program, &mut sequence);
    builder.flush(&mut sequence);
    let mut stages = builder.stages;
    let primitives = builder.primitives;
    let mut temporaries = builder.temporaries;
    let arena = stages.iter().any(Stage::has_maps).then(|| {
        function
            .arrays
            .push(Array::temporary("arena", Ty::Prim(Prim::U64)));
        function.arrays.len() - 1
    });
    temporaries.extend(arena);
    Plan {
        state: state::pass_variables(&mut stages),
        stages,
        primitives,
        steps: sequence.steps,
        temporaries,
        arena,
    }
}

/// Where in the control flow some code stands.
#[derive(Clone, Default)]
struct Place {
    guard: Guard,
    version: usize,
    is_repeated: bool,
}

/// Steps that follow each other, and the serial statements after them that have no stage yet.
#[derive(Default)]
struct Sequence {
    steps: Vec<Step>,
    pending: Block,
}

struct Builder<'a> {
    function: &'a mut Function,
    host: HostValues,
    stages: Vec<Stage>,
    primitives: Vec<Primitive>,
    temporaries: Vec<ArrayId>,
    versions: usize,
    place: Place,
}

impl Builder<'_> {
    fn add(&mut self, program: Program, sequence: &mut Sequence) {
        for node in program {
            match node {
                Node::Loop(outer) => self.add_loop(*outer, sequence),
                Node::If(condition, then, otherwise) => {
                    self.add_branches(condition, [then, otherwise], sequence)
                }
                Node::Rounds(rounds) => self.add_rounds(*rounds, sequence),
                Node::Primitive(primitive) => self.add_primitive(*primitive, sequence),
                Node::Alloc { array, len, body } => {
                    let len = self
                        .host
                        .value(self.function, &len)
                        .expect("the host knows the length of a temporary");
                    if !self.temporaries.contains(&array) {
                        self.temporaries.push(array);
                    }
                    // It goes ahead of the stages, so that the last one so far stays the last step. Its length may be that
                    // of an earlier array.
                    let is_alloc = |step: &&Step| matches!(step, Step::Alloc { .. });
                    let earlier = sequence.steps.iter().take_while(is_alloc).count();
                    sequence.steps.insert(earlier, Step::Alloc { array, len });
                    self.add(body, sequence);
                }
                other => append_guarded(
                    self.function,
                    &self.place.guard,
                    serialize(&[other]),
                    &mut sequence.pending,
                ),
            }
        }
    }

    fn add_at(&mut self, place: Place, program: Program, sequence: &mut Sequence) {
        let outer = std::mem::replace(&mut self.place, place);
        self.add(program, sequence);
        self.place = outer;
    }

    fn add_loop(&mut self, outer: Loop, sequence: &mut Sequence) {
        let follows_totals = self
            .last_stage(sequence)
            .is_some_and(|stage| has_totals(&self.stages[stage]));
        if follows_totals || !every_thread_can_run(&sequence.pending, &outer) {
            self.flush(sequence);
        }
        let [start, end] =
            [&outer.start, &outer.end].map(|bound| self.host.value(self.function, bound));
        let range = start.zip(end).map(|(start, end)| start..end);
        let nest = Nest::new(self.function, outer, range.is_some());
        let stage = Stage {
            nest: Some(nest),
            range,
            guard: self.place.guard.clone(),
            ..Stage::default()
        };
        self.push(stage, sequence);
    }

    fn add_primitive(&mut self, primitive: Primitive, sequence: &mut Sequence) {
        if let Some(guard) = &self.place.guard {
            let zero = Expr::usize(0, guard.span);
            let count = self
                .function
                .access(primitive.count, zero.clone(), guard.span);
            let call_off = vec![Stmt::Store(count, zero)];
            sequence
                .pending
                .push(Stmt::when(guard.clone().negation(), call_off));
        }
        self.flush(sequence);
        let known = |bound| self.host.value(self.function, bound);
        let bounds = primitive
            .bounds()
            .map(|bound| known(bound).expect("the host knows bounds"));
        sequence
            .steps
            .push(Step::Primitive(self.primitives.len(), Box::new(bounds)));
        self.primitives.push(primitive);
    }

    fn add_branches(&mut self, condition: Expr, programs: [Program; 2], sequence: &mut Sequence) {
        let Some(value) = self.host.value(self.function, &condition) else {
            let guards = branches(
                self.function,
                &self.place.guard,
                condition,
                !programs[1].is_empty(),
                &mut sequence.pending,
            );
            for (guard, program) in guards.into_iter().zip(programs) {
                self.add_at(
                    Place {
                        guard,
                        ..self.place.clone()
                    },
                    program,
                    sequence,
                );
            }
            return;
        };
        // Where the host's evaluation faults, the device's reports it.
        if condition.may_fault() {
            append_guarded(
                self.function,
                &self.place.guard,
                vec![Stmt::Discard(condition)],
                &mut sequence.pending,
            );
        }
        if self
            .last_stage(sequence)
            .is_some_and(|stage| has_totals(&self.stages[stage]))
        {
            self.flush(sequence);
        }
        // The statements so far go into both branches, unless they can wait until after them.
        let needed = Effects::of(&[serialize(&programs[0]), serialize(&programs[1])].concat());
        let pending = if can_wait(&sequence.pending, &needed, &self.place.guard) {
            Block::new()
        } else {
            std::mem::take(&mut sequence.pending)
        };
        let [then, otherwise] = programs.map(|program| {
            self.versions += 1;
            let outer = std::mem::replace(&mut self.place.version, self.versions);
            let mut branch = Sequence {
                steps: Vec::new(),
                pending: pending.clone(),
            };
            self.add(program, &mut branch);
            self.flush(&mut branch);
            self.place.version = outer;
            branch.steps
        });
        sequence.steps.push(Step::If {
            condition: value,
            then,
            otherwise,
        });
    }

    fn add_rounds(&mut self, rounds: Rounds, sequence: &mut Sequence) {
        self.flush(sequence);
        let count = rounds
            .count
            .and_then(|count| self.host.value(self.function, &count));
        // The flag was declared under the guard around the rounds, so it stands for that too.
        let guard = if count.is_some() {
            self.place.guard.clone()
        } else {
            Some(rounds.proceed.clone())
        };
        let place = Place {
            guard,
            is_repeated: true,
            ..self.place.clone()
        };
        let outer = std::mem::replace(&mut self.place, place);
        let mut round = Sequence::default();
        self.add(rounds.body, &mut round);
        if count.is_none() {
            round.pending.push(Stmt::Discard(rounds.proceed.clone()));
        }
        self.flush(&mut round);
        if let (None, Some(last)) = (&count, self.last_stage(&round)) {
            let stage = &mut self.stages[last];
            let block = if stage.nest.is_some() {
                &mut stage.after
            } else {
                &mut stage.before
            };
            block.pop();
            stage.signal = Some(rounds.proceed);
        }
        self.place = outer;
        sequence.steps.push(Step::Rounds {
            count,
            body: round.steps,
            header: rounds.header,
            span: rounds.span,
        });
    }

    fn last_stage(&self, sequence: &Sequence) -> Option<usize> {
        match sequence.steps.last() {
            Some(Step::Launch(stage)) => Some(*stage),
            _ => None,
        }
    }

    /// Has one thread run the pending statements.
    fn flush(&mut self, sequence: &mut Sequence) {
        if sequence.pending.is_empty() {
            return;
        }
        let last = self
            .last_stage(sequence)
            .map(|stage| &mut self.stages[stage]);
        match last {
            Some(stage) if stage.nest.is_none() => stage.before.append(&mut sequence.pending),
            // Waiting for the last thread costs a large loop more than a launch would, and a small one less.
            Some(stage)
                if (has_totals(stage) || stage.is_repeated)
                    && !has_long_loop(&sequence.pending) =>
            {
                stage.after.append(&mut sequence.pending);
            }
            _ => self.push(Stage::default(), sequence),
        }
    }

    fn push(&mut self, stage: Stage, sequence: &mut Sequence) {
        sequence.steps.push(Step::Launch(self.stages.len()));
        self.stages.push(Stage {
            before: std::mem::take(&mut sequence.pending),
            version: self.place.version,
            is_repeated: self.place.is_repeated,
            ..stage
        });
    }
}

/// Whether the stage ends in one thread anyway, which adds up the blocks' totals.
fn has_totals(stage: &Stage) -> bool {
    stage
        .nest
        .as_ref()
        .is_some_and(|nest| !nest.outer.reductions.is_empty() || nest.outer.scan.is_some())
}

/// Such a loop would take registers from the whole grid.
fn has_long_loop(block: &[Stmt]) -> bool {
    let mut found = false;
    visit(
        block,
        &mut |stmt| found |= matches!(stmt, Stmt::For(inner) if Effects::of(&inner.body).loops && inner.is_brief() == Some(false)),
    );
    found
}

fn has_only_tiny_loops(block: &[Stmt]) -> bool {
    let is_tiny = |inner: &For| match (&inner.start.kind, &inner.end.kind) {
        (ExprKind::Int(start), ExprKind::Int(end)) => {
            end - start <= TINY_LOOP && !Effects::of(&inner.body).loops
        }
        _ => false,
    };
    let mut all_are = true;
    visit(block, &mut |stmt| match stmt {
        Stmt::For(inner) => all_are &= is_tiny(inner),
        Stmt::While(..) => all_are = false,
        _ => {}
    });
    all_are
}

/// Whether the statements give the same variables in each thread of the loop's grid, whenever that thread starts.
fn every_thread_can_run(statements: &[Stmt], outer: &Loop) -> bool {
    let effects = Effects::of(statements);
    let written = Effects::of(&serialize(&outer.body)).stored;
    // Without a reduction the first block saves the variables while others have yet to read them.
    let saves_last = !outer.reductions.is_empty();
    let mut reads_what_it_changes = false;
    visit(statements, &mut |stmt| {
        let is_whole_target = |place: usize| {
            place == 1 && matches!(stmt, Stmt::Assign(target, _) if target.as_var().is_some())
        };
        let mut reads = stmt
            .exprs()
            .into_iter()
            .enumerate()
            .filter(|(place, _)| !is_whole_target(*place));
        reads_what_it_changes |=
            reads.any(|(_, expr)| effects.assigned_outside().any(|var| expr.reads(var)));
    });
    !effects.writes()
        && has_only_tiny_loops(statements)
        && !uses_list(statements)
        && effects.loaded.is_disjoint(&written)
        && (saves_last || !reads_what_it_changes)
}

/// Whether the statements only name values that cannot fault, and that some `other` code neither uses nor changes.
fn can_wait(statements: &[Stmt], other: &Effects, guard: &Guard) -> bool {
    let guard = guard.as_ref().and_then(Expr::as_var);
    statements.iter().all(|stmt| match stmt {
        Stmt::Let(var, Some(value)) => {
            !value.may_fault()
                && !other.disturbs(value)
                && !other.used.contains(var)
                && guard != Some(*var)
        }
        _ => false,
    })
}
