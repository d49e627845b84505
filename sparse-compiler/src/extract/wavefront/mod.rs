//! An `#[ordered]` loop whose iterations read what others write.
//!
//! ```text
//! for i in 0..n { let mut s = b[i]; for k in p[i]..p[i + 1] { s -= a[k] * x[col[k]]; } x[i] = s; }
//! ```
//!
//! An iteration's *level* is above those of the earlier ones that it reads from, and else as low as `levels.rs` finds useful. A *plan* lists the
//! iterations by level, in *tasks* of one level each. Waves take the tasks in that order, and a read waits for its writer.
//! The plan is kept for the next launch. Each launch has these steps:
//!
//! 1. Compare all that the plan was made from with kept copies (`inputs.rs`).
//! 2. If anything differs, find each element's writer (`writers.rs`) and the levels (`levels.rs`), and make a new plan (`plan.rs`).
//! 3. Copy an array if an iteration reads an element that a later one writes.
//! 4. Run the loop, with its reads rewritten (`reads.rs`).
//!
//! Where a read's address depends on what the loop writes there is no plan, and each iteration is a task. Where a write's does,
//! or if the device finds an element with two writers, one thread runs the loop.

mod inputs;
mod levels;
mod plan;
mod reads;
mod writers;

use super::Extractor;
use super::candidate::Candidate;
use super::counting::iterations_before;
use super::elements;
use super::sharing::{Sharing, Write};
use super::temporaries::allocating;
use crate::analysis::{Proof, Unknown};
use crate::checks::forbid_overflow_in_indices;
use crate::parallel::{
    self, Combiner, Node, Order, Program, Reduction, Tasks, Wavefront, has_loop, join, serial,
};
use crate::serial::{
    ArrayId, Block, Effects, Expr, Fold, For, Op, Stmt, Storage, Ty, Usage, visit,
};
use levels::Findings;
use plan::{MOST_ITERATIONS, Plan};
use reads::Waiting;
use std::collections::BTreeSet;
use writers::Shared;

/// What the steps share.
struct Ordered {
    /// Its loads of what other iterations may write are from [`Shared::theirs`].
    counted: For,
    shared: Vec<Shared>,
    /// What the steps before the loop cannot know.
    unknown: Unknown,
    /// How many iterations come before the current one, and how many there are.
    number: Expr,
    count: Expr,
    /// The temporary arrays, with their lengths.
    arrays: Vec<(ArrayId, Expr)>,
}

struct Steps {
    preparation: Program,
    /// Only if each element `has_one_writer`, as it always has where there is no table.
    running: Program,
    has_one_writer: Expr,
}

impl Extractor<'_> {
    /// `None` if one thread must run it, or does best.
    pub(super) fn wavefront(&mut self, written: &For) -> Option<Program> {
        if written.body.iter().any(|stmt| stmt.jumps(&mut |_| true)) {
            return None;
        }
        let mut candidate = Candidate::new(self.function, written.clone(), 0);
        elements::promote(self.function, &mut candidate);
        // Where each iteration reads what the one before it wrote, waiting would only add to the time.
        if elements::carry(self.function, &mut candidate.clone()) {
            return None;
        }
        self.host.learn(self.function, &candidate.before);
        let mut sharing = self.ordered_sharing(&candidate)?;
        let mut counted = candidate.counted(candidate.written.body.clone());
        let count = parallel::count(&counted.start, &counted.end);
        if !sharing.totals.is_empty() || !self.host.knows(self.function, &count) {
            return None;
        }
        let needs_exact_indices =
            |write: &Write| matches!(write, Write::Owned(proof) if proof.needs_exact_indices);
        for array in sharing.arrays(needs_exact_indices) {
            forbid_overflow_in_indices(self.function, &mut counted.body, array);
        }

        let narrow = serial(vec![Stmt::For(Box::new(counted.clone()))]);
        let mut alone = counted.clone();
        alone.source.header.clear();
        let alone = serial(vec![Stmt::For(Box::new(alone))]);
        let mut ordered = Ordered {
            shared: Vec::new(),
            unknown: Unknown::default(),
            number: iterations_before(self.function, counted.var, &counted.start),
            count: count.clone(),
            arrays: Vec::new(),
            counted,
        };
        let sums = self.keep_terms(&mut ordered, &mut sharing)?;
        ordered.unknown = Self::unknown_ahead(&sharing);
        for array in sharing.arrays(|write| matches!(write, Write::Ordered)) {
            self.share(&mut ordered, array)?;
        }
        let without_plan = ordered.arrays.len();
        let steps = self.planned_steps(&mut ordered, &sharing).or_else(|| {
            ordered.arrays.truncate(without_plan);
            self.steps_without_plan(&mut ordered, &sharing)
        })?;
        let mut running = join([steps.running, sums]);
        if ordered.has_tables() {
            running = vec![Node::If(steps.has_one_writer, running, alone.clone())];
        }
        let steps = join([as_preparation(steps.preparation), running]);
        let steps = allocating(ordered.arrays, steps);
        let fits = count.op_literal(Op::Le, MOST_ITERATIONS);
        let wide = vec![Node::If(fits, steps, alone)];
        Some(join([
            serial(candidate.before),
            vec![Node::Either { wide, narrow }],
            serial(candidate.after),
        ]))
    }

    /// Which iterations run together is up to chance, and would show in a sum of floats. So each keeps its term, and the loops
    /// that this gives add those up afterwards. `None` for any other reduction that minds the order.
    fn keep_terms(&mut self, ordered: &mut Ordered, sharing: &mut Sharing) -> Option<Program> {
        let span = ordered.counted.span;
        let mut sums = Program::new();
        for reduction in std::mem::take(&mut sharing.reductions) {
            let declared = self.function.vars[reduction.var].clone();
            let Combiner::Fold(fold) = reduction.operator else {
                return None;
            };
            if !matches!(fold, Fold::Sum | Fold::Product) || declared.ty.range().is_some() {
                sharing.reductions.push(reduction);
                continue;
            }
            declared.ty.is_number().then_some(())?;
            let (name, len) = (format!("{}_term", declared.name), ordered.count.clone());
            let terms = ordered.temporary(self, &name, declared.ty.clone(), Usage::Plain, len);
            sharing.writes.insert(terms, Write::Owned(Proof::default()));
            let identity = Expr::identity(fold, &declared.ty, span);
            let term = self.own_copy(&mut ordered.counted.body, reduction.var, identity);
            let own = self.function.access(terms, ordered.number.clone(), span);
            ordered.counted.body.push(Stmt::Store(own, term));

            let place = self.function.temporary("place", Ty::USIZE, span);
            let term = self
                .function
                .access(terms, self.function.read(place, span), span);
            let total = self.function.read(reduction.var, span);
            let body = vec![Stmt::fold(&total, fold.op(), self.function.load(term))];
            let adding = reducing(&body, &[(fold, &total)]);
            let purpose = format!("total of `{}`", declared.name);
            sums.extend(self.over_places(ordered, &purpose, place, body, &adding)?);
        }
        Some(sums)
    }

    /// `None` if the reads cannot be found ahead.
    fn planned_steps(&mut self, ordered: &mut Ordered, sharing: &Sharing) -> Option<Steps> {
        let plan = Plan::new(self, ordered);
        let mut declarations = Block::new();
        let findings = Findings::new(self, ordered.counted.span, &mut declarations);
        let planning = plan.bring_up_to_date(self, ordered, &findings)?;
        let copies = Node::If(findings.reads_old, self.copies(ordered), Program::new());
        let waiting =
            self.waiting_loops(ordered, sharing, Some((plan.tasks, findings.reads_own)))?;
        let mut running = join([vec![copies], waiting]);
        if !ordered.has_tables()
            && let Some(lean) = self.loop_of_new_reads(ordered, sharing, plan.tasks)
        {
            running = vec![Node::If(findings.reads_only_new, lean, running)];
        }
        Some(Steps {
            preparation: join([serial(declarations), planning]),
            running,
            has_one_writer: findings.has_one_writer,
        })
    }

    fn steps_without_plan(&mut self, ordered: &mut Ordered, sharing: &Sharing) -> Option<Steps> {
        for table in ordered.shared.iter().filter_map(Shared::table) {
            self.function.arrays[table].usage = Usage::Plain;
        }
        let mut declaration = Block::new();
        let yes = Expr::bool(true, ordered.counted.span);
        let has_one_writer = self
            .function
            .bind_mutable("has_one_writer", yes, &mut declaration);
        let mut preparation = Program::new();
        if ordered.has_tables() {
            let claims = self.find_writers(ordered)?;
            let test = self.claims_test(ordered, &has_one_writer)?;
            preparation = join([serial(declaration), claims, test]);
        }
        Some(Steps {
            preparation,
            running: join([
                self.copies(ordered),
                self.waiting_loops(ordered, sharing, None)?,
            ]),
            has_one_writer,
        })
    }

    /// Ties the kept arrays to the first slice among the plan's inputs, which tells one matrix from another.
    fn keep_while_alive(&mut self, ordered: &Ordered, inputs: &BTreeSet<ArrayId>) {
        let is_slice = |array: ArrayId| self.function.arrays[array].storage != Storage::Scalar;
        let mut inputs = inputs.iter().copied();
        let source = inputs.find(|&array| self.function.is_parameter(array) && is_slice(array));
        for (array, _) in &ordered.arrays {
            if let Usage::Kept { source: own } = &mut self.function.arrays[*array].usage {
                *own = source;
            }
        }
    }

    fn copies(&mut self, ordered: &Ordered) -> Program {
        let span = ordered.counted.span;
        let copy = |shared: &Shared| {
            let header = format!("copy of `{}`", self.function.arrays[shared.array].name);
            let len = self.function.length(shared.array, span);
            self.added_loop(header, len, &Sharing::default(), |this, at| {
                let from = this.function.access(shared.array, at.clone(), span);
                let to = this.function.access(shared.before, at, span);
                vec![Stmt::Store(to, this.value_to_copy(from))]
            })
        };
        join(ordered.shared.iter().map(copy))
    }

    /// The loop itself. If more of its inner loops are parallel where an iteration reads its own elements only by the indices
    /// that write them, it has a version for that too. The flag that comes with a plan tells that this is not so.
    fn waiting_loops(
        &mut self,
        ordered: &mut Ordered,
        sharing: &Sharing,
        plan: Option<(Tasks, Expr)>,
    ) -> Option<Program> {
        let flags = ordered.has_tables().then(|| {
            let len = ordered.count.clone().op_literal(Op::WrappingAdd, 1);
            ordered.temporary(self, "has_ended", Ty::U32, Usage::Flags, len)
        });
        let apart = self.waiting_body(ordered, Waiting::IfEarlier(flags));
        let mut general = apart.clone();
        ordered.read_in_place(&mut general);

        let (plan, reads_own) = plan.unzip();
        let order = Order::Wavefront(Wavefront { plan, flags });
        let general = self.waiting_loop(ordered.counted.with_body(general), sharing, &order)?;
        let Some(reads_own) = reads_own else {
            return Some(general);
        };
        let apart = self.waiting_loop(ordered.counted.with_body(apart), sharing, &order)?;
        Some(match ordered.with_loads_in_place(apart) {
            Some(apart) if parallel_loops(&apart) > parallel_loops(&general) => {
                vec![Node::If(reads_own, general, apart)]
            }
            _ => general,
        })
    }

    /// The version for a loop that reads only what earlier iterations write. It has one load where the others have three, and
    /// so takes a third fewer registers.
    fn loop_of_new_reads(
        &mut self,
        ordered: &Ordered,
        sharing: &Sharing,
        tasks: Tasks,
    ) -> Option<Program> {
        let body = self.waiting_body(ordered, Waiting::OnlyForNew);
        let order = Order::Wavefront(Wavefront {
            plan: Some(tasks),
            flags: None,
        });
        let program = self.waiting_loop(ordered.counted.with_body(body), sharing, &order)?;
        ordered.with_loads_in_place(program)
    }

    fn waiting_loop(&mut self, counted: For, sharing: &Sharing, order: &Order) -> Option<Program> {
        self.is_in_wavefront = true;
        let program = self.nest(counted, sharing, 0);
        self.is_in_wavefront = false;
        let mut program = program.ok()?;
        let Node::Loop(waiting) = &mut program[0] else {
            return None;
        };
        waiting.order = order.clone();
        Some(program)
    }

    /// A serial loop in an iteration of a wavefront, around parallel ones. Few iterations may be ready at once, so the lanes
    /// are better spent inside it than on more rows. `None` if no loop inside is parallel.
    pub(super) fn loop_in_turn(&mut self, written: &For, depth: usize) -> Option<Program> {
        if written.body.iter().any(|stmt| stmt.jumps(&mut |_| true)) {
            return None;
        }
        let candidate = Candidate::new(self.function, written.clone(), depth);
        let counted = candidate.counted(candidate.written.body.clone());
        let mut program = self.nest(counted, &Sharing::default(), depth).ok()?;
        let Node::Loop(inner) = &mut program[0] else {
            return None;
        };
        inner.order = Order::InTurn;
        has_loop(&inner.body).then(|| join([serial(candidate.before), program]))
    }
}

impl Ordered {
    fn temporary(
        &mut self,
        extractor: &mut Extractor<'_>,
        name: &str,
        element: Ty,
        usage: Usage,
        len: Expr,
    ) -> ArrayId {
        let array = extractor.temporary_array(name, element);
        extractor.function.arrays[array].usage = usage;
        self.arrays.push((array, len));
        array
    }

    /// The same for a part of the plan.
    fn kept(
        &mut self,
        extractor: &mut Extractor<'_>,
        name: &str,
        element: Ty,
        len: Expr,
    ) -> ArrayId {
        self.temporary(extractor, name, element, Usage::Kept { source: None }, len)
    }

    /// For a program that was extracted with its loads still from [`Shared::theirs`]. `None` if it took that to allow atomics,
    /// which cannot serve an array that their loop also reads.
    fn with_loads_in_place(&self, mut program: Program) -> Option<Program> {
        let accumulated = parallel::accumulated(&program);
        let has_atomics = self
            .shared
            .iter()
            .any(|own| accumulated.contains(&own.array));
        parallel::each_access(&mut program, &mut |access| self.point_in_place(access));
        (!has_atomics).then_some(program)
    }

    /// Whether an inner loop has loops of its own.
    fn has_nested_loops(&self) -> bool {
        let mut found = false;
        visit(&self.counted.body, &mut |stmt| {
            found |= matches!(stmt, Stmt::For(inner) if Effects::of(&inner.body).loops);
        });
        found
    }
}

fn as_preparation(mut program: Program) -> Program {
    parallel::rewrite_outermost(&mut program, &mut |mut pass| {
        pass.is_preparation = true;
        vec![pass.into()]
    });
    program
}

fn parallel_loops(program: &Program) -> usize {
    let mut count = 0;
    parallel::visit(program, &mut |node| {
        if matches!(node, Node::Loop(inner) if inner.order.is_any()) {
            count += 1;
        }
    });
    count
}

/// For those of the variables that the body assigns to.
fn reducing(body: &[Stmt], variables: &[(Fold, &Expr)]) -> Sharing {
    let assigned = Effects::of(body).assigned;
    let reduction = |&(fold, variable): &(Fold, &Expr)| {
        let var = variable.as_var().filter(|var| assigned.contains(var))?;
        Some(Reduction::by(fold, var))
    };
    Sharing {
        reductions: variables.iter().filter_map(reduction).collect(),
        ..Sharing::default()
    }
}
