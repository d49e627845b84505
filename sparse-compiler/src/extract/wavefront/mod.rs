//! An `#[ordered]` loop whose iterations read what others write.
//!
//! ```text
//! for i in 0..n { let mut s = b[i]; for k in p[i]..p[i + 1] { s -= a[k] * x[col[k]]; } x[i] = s; }
//! ```
//!
//! An iteration's *level* is one more than the greatest level of the earlier ones that it reads from. A *plan* lists the
//! iterations by level, in *tasks* of one level each. Waves take the tasks in that order, and a read waits for its writer.
//! The plan is kept for the next launch. Each launch has these steps:
//!
//! 1. *Survey* the reads, and so test whether the plan still fits them (`plan.rs`). Any contents that pass are a right plan.
//! 2. If it does not, find the writer of each element (`writers.rs`) and the levels, and make a new one.
//! 3. Copy an array if an iteration reads an element that a later one writes.
//! 4. Run the loop, with its reads rewritten (`reads.rs`).
//!
//! That takes addresses that do not depend on what the loop writes. If the device finds an element with two writers, one
//! thread runs the loop.

mod plan;
mod reads;
mod writers;

use super::Extractor;
use super::candidate::Candidate;
use super::counting::iterations_before;
use super::elements;
use super::sharing::{Sharing, Write};
use crate::analysis::Unknown;
use crate::checks::forbid_overflow_in_indices;
use crate::parallel::{
    self, Combiner, Loop, Node, Order, Program, Reduction, Wavefront, has_loop, join, serial,
};
use crate::serial::{ArrayId, Block, Effects, Expr, Fold, For, Op, Stmt, Ty, Usage};
use plan::{MOST_ITERATIONS, Plan, Survey};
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
        let sharing = self.ordered_sharing(&candidate)?;
        let mut counted = candidate.counted(candidate.written.body.clone());
        let count = parallel::count(&counted.start, &counted.end);
        let has_any_order = |reduction| self.has_any_order(reduction);
        if !sharing.totals.is_empty()
            || !sharing.reductions.iter().all(has_any_order)
            || !self.host.knows(self.function, &count)
        {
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
            unknown: Self::unknown_ahead(&sharing),
            number: iterations_before(self.function, counted.var, &counted.start),
            count: count.clone(),
            arrays: Vec::new(),
            counted,
        };
        for array in sharing.arrays(|write| matches!(write, Write::Ordered)) {
            self.share(&mut ordered, array)?;
        }
        let steps = self.ordered_steps(&mut ordered, &sharing, &alone)?;
        let allocate = |body, (array, len)| vec![Node::Alloc { array, len, body }];
        let steps = ordered.arrays.into_iter().fold(steps, allocate);
        let fits = count.op_literal(Op::Le, MOST_ITERATIONS);
        let wide = vec![Node::If(fits, steps, alone)];
        Some(join([
            serial(candidate.before),
            vec![Node::Either { wide, narrow }],
            serial(candidate.after),
        ]))
    }

    /// Whether the reduction gives the same bits whichever iterations run together.
    fn has_any_order(&self, reduction: &Reduction) -> bool {
        match reduction.operator {
            Combiner::Fold(Fold::Sum | Fold::Product) => {
                self.function.vars[reduction.var].ty.range().is_some()
            }
            Combiner::Fold(_) => true,
            Combiner::Operator(_) => false,
        }
    }

    fn ordered_steps(
        &mut self,
        ordered: &mut Ordered,
        sharing: &Sharing,
        alone: &Program,
    ) -> Option<Program> {
        let span = ordered.counted.span;
        let plan = Plan::new(self, ordered);
        let mut declarations = Block::new();
        let survey = Survey::new(self, span, &mut declarations);
        let surveying = plan.survey(self, ordered, &survey)?;
        let planning = plan.make(self, ordered, &survey)?;
        self.keep_while_unchanged(ordered, &surveying);
        let mut preparation = join([surveying, planning]);
        parallel::rewrite_outermost(&mut preparation, &mut |pass| {
            let is_preparation = true;
            vec![
                Loop {
                    is_preparation,
                    ..pass
                }
                .into(),
            ]
        });

        let copies = self.copies(ordered);
        let waiting = self.waiting_loops(ordered, sharing, &plan, &survey)?;
        let mut running = join([
            vec![Node::If(survey.reads_old.clone(), copies, Program::new())],
            waiting,
        ]);
        if ordered.has_tables() {
            running = vec![Node::If(survey.has_one_writer, running, alone.clone())];
        }
        Some(join([serial(declarations), preparation, running]))
    }

    /// Ties the kept arrays to the first parameter that the survey reads, which tells one matrix from another.
    fn keep_while_unchanged(&mut self, ordered: &Ordered, surveying: &Program) {
        let loaded = Effects::of(&parallel::serialize(surveying)).loaded;
        let source = loaded
            .into_iter()
            .find(|&array| self.function.is_parameter(array));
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
                vec![Stmt::Store(to, this.function.load(from))]
            })
        };
        join(ordered.shared.iter().map(copy))
    }

    /// The loop itself. If more of its inner loops are parallel where an iteration reads its own elements only by the indices
    /// that write them, it has a version for that too.
    fn waiting_loops(
        &mut self,
        ordered: &mut Ordered,
        sharing: &Sharing,
        plan: &Plan,
        survey: &Survey,
    ) -> Option<Program> {
        let flags = ordered.has_tables().then(|| {
            let len = ordered.count.clone().op_literal(Op::WrappingAdd, 1);
            ordered.temporary(self, "has_ended", Ty::U32, Usage::Flags, len)
        });
        let apart = self.waiting_body(ordered, flags);
        let mut general = apart.clone();
        ordered.read_in_place(&mut general);

        let order = Order::Wavefront(Wavefront {
            sizes: plan.sizes,
            starts: plan.starts,
            iterations: plan.iterations,
            flags,
        });
        let general = self.waiting_loop(ordered.counted.with_body(general), sharing, &order)?;
        let mut apart = self.waiting_loop(ordered.counted.with_body(apart), sharing, &order)?;
        if parallel_loops(&apart) <= parallel_loops(&general) {
            return Some(general);
        }
        parallel::each_access(&mut apart, &mut |access| ordered.point_in_place(access));
        Some(vec![Node::If(survey.reads_own.clone(), general, apart)])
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
