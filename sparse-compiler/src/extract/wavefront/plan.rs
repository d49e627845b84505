//! The plan of a wavefront: the loops that test it, and those that make it.
//!
//! If iterations 2 and 3 read from 0, and 4 reads from 3, the levels are 1 1 2 2 3, and the plan is:
//!
//! ```text
//! sizes       3 3          how many tasks and levels there are
//! starts      0 2 4 5      where each task begins among the iterations
//! iterations  0 1 2 3 4
//! task        0 0 1 1 2    of each iteration
//! ```
//!
//! It is right if every iteration is in exactly one task, and reads only from earlier tasks. Each launch tests both.

use super::Ordered;
use crate::analysis::Proof;
use crate::extract::Extractor;
use crate::extract::nest::pass;
use crate::extract::sharing::{Sharing, Write};
use crate::parallel::{Levels, Node, Order, Program, Reduction, Sort, join, serial};
use crate::serial::{
    ArrayId, Block, Effects, Expr, Fold, For, Op, Stmt, Ty, Usage, VarId, accesses, rewrite,
    visit_mut,
};
use proc_macro2::Span;

/// Twice a level must fit in a `u32`, as must [`MISSING`] plus a slot.
pub const MOST_ITERATIONS: i128 = 1 << 30;
/// A level that is not known yet counts as this, plus its slot.
const MISSING: i128 = 1 << 31;
/// The most iterations in a task, which any wave has lanes for.
const TASK: i128 = 32;
/// An iteration whose inner loops have more rounds than this is heavy, and may need lanes of its own.
const LIGHT_WORK: i128 = 16;
/// The heavy iterations of a level are shared out among about this many tasks.
const TASKS_IN_LEVEL: i128 = 512;
/// A pair has its key in the upper half.
const HALF_BITS: i128 = 32;

pub struct Plan {
    pub sizes: ArrayId,
    pub starts: ArrayId,
    pub iterations: ArrayId,
    task: ArrayId,
}

/// The variables that the survey reduces.
/// The pass that finds the levels reduces them too.
pub struct Survey {
    is_planned: Expr,
    /// Only a new plan can show that an element has two writers.
    pub has_one_writer: Expr,
    /// Whether an iteration reads an element that a later one writes.
    pub reads_old: Expr,
    /// Whether it reads one of its own by an index that might have been another's.
    pub reads_own: Expr,
    /// The rounds of all inner loops.
    work: Expr,
}

impl Survey {
    pub fn new(extractor: &mut Extractor<'_>, span: Span, out: &mut Block) -> Self {
        let mut declare = |name, value| extractor.function.bind_mutable(name, value, out);
        Self {
            is_planned: declare("is_planned", Expr::bool(true, span)),
            has_one_writer: declare("has_one_writer", Expr::bool(true, span)),
            reads_old: declare("reads_old", Expr::bool(false, span)),
            reads_own: declare("reads_own", Expr::bool(false, span)),
            work: declare("work", Expr::usize(0, span)),
        }
    }
}

impl Plan {
    pub(super) fn new(extractor: &mut Extractor<'_>, ordered: &mut Ordered) -> Self {
        let count = ordered.count.clone();
        let mut kept = |name, len| {
            ordered.temporary(extractor, name, Ty::U32, Usage::Kept { source: None }, len)
        };
        Self {
            sizes: kept("plan_sizes", Expr::usize(2, count.span)),
            starts: kept("plan_starts", count.clone().op_literal(Op::WrappingAdd, 1)),
            iterations: kept("plan_iterations", count.clone()),
            task: kept("plan_task", count),
        }
    }

    pub(super) fn survey(
        &self,
        extractor: &mut Extractor<'_>,
        ordered: &Ordered,
        survey: &Survey,
    ) -> Option<Program> {
        let is_planned = &survey.is_planned;
        let body = extractor.note_reads(ordered, survey, &|this, writer, out| {
            let theirs = this.entry(self.task, writer);
            let own = this.entry(self.task, ordered.number.clone());
            out.push(Stmt::fold(is_planned, Op::BitAnd, theirs.op(Op::Lt, own)));
        });
        let body = extractor.test_claims(ordered, body, is_planned);
        let flags = [is_planned, &survey.reads_old, &survey.reads_own];
        let is_wanted = |stmt: &Stmt| flags.iter().any(|flag| stmt.assigns(flag));
        let mut body = ordered.unknown.slice(&body, &is_wanted).ok()?;
        count_work(&mut body, &survey.work);
        let sharing = reducing(
            &body,
            &[
                (Fold::And, is_planned),
                (Fold::Or, &survey.reads_old),
                (Fold::Or, &survey.reads_own),
                (Fold::Sum, &survey.work),
            ],
        );
        let reads = pass(&ordered.counted, "survey", body);
        Some(join([
            self.test_tasks(extractor, ordered, is_planned)?,
            extractor.nest(reads, &sharing, 0).ok()?,
        ]))
    }

    /// The tasks follow each other, and each place lies in the task of its iteration, above the iteration before it. So no
    /// iteration has two places.
    fn test_tasks(
        &self,
        extractor: &mut Extractor<'_>,
        ordered: &Ordered,
        is_planned: &Expr,
    ) -> Option<Program> {
        let (count, span) = (&ordered.count, ordered.counted.span);
        let var = extractor.function.temporary("place", Ty::USIZE, span);
        let place = extractor.function.read(var, span);
        let next = |index: &Expr| index.clone().op_literal(Op::WrappingAdd, 1);
        let mut body = Block::new();
        let mut bind = |name, array, index: Expr| {
            // A plan that was never made holds any numbers.
            let last = extractor.function.length(array, span);
            let index = index.op(Op::Min, last.op_literal(Op::WrappingSub, 1));
            let value = extractor.entry(array, index);
            extractor.function.bind(name, value, &mut body)
        };
        let tasks = bind("tasks", self.sizes, Expr::usize(0, span));
        let start = bind("start", self.starts, place.clone());
        let end = bind("end", self.starts, next(&place));
        let iteration = bind("iteration", self.iterations, place.clone());
        let below = place.clone().op_literal(Op::WrappingSub, 1);
        let previous = bind("previous", self.iterations, below);
        let task = bind("task", self.task, iteration.clone());
        let first = bind("first", self.starts, task.clone());
        let past = bind("past", self.starts, next(&task));

        let fills_a_wave = next(&start).op(Op::Le, end.clone()).op(
            Op::BitAnd,
            end.clone()
                .op(Op::Le, start.op_literal(Op::WrappingAdd, TASK)),
        );
        let is_sound_task = fills_a_wave.op(Op::BitAnd, end.op(Op::Le, count.clone()));
        let is_first = place.clone().op(Op::Eq, first.clone());
        let conditions = [
            tasks.clone().op(Op::Le, count.clone()),
            place
                .clone()
                .op(Op::Ge, tasks.clone())
                .op(Op::BitOr, is_sound_task),
            iteration.clone().op(Op::Lt, count.clone()),
            task.op(Op::Lt, tasks),
            first.op(Op::Le, place.clone()),
            place.op(Op::Lt, past),
            is_first.op(Op::BitOr, previous.op(Op::Lt, iteration)),
        ];
        body.extend(conditions.map(|condition| Stmt::fold(is_planned, Op::BitAnd, condition)));
        let sharing = reducing(&body, &[(Fold::And, is_planned)]);
        extractor.over_places(ordered, "test of the plan", var, body, &sharing)
    }

    /// Makes the plan anew if the survey has found it stale. The survey's flags are then found again, since they rest on the tables.
    pub(super) fn make(
        &self,
        extractor: &mut Extractor<'_>,
        ordered: &mut Ordered,
        survey: &Survey,
    ) -> Option<Program> {
        let (count, span) = (ordered.count.clone(), ordered.counted.span);
        let number = |value| Expr::usize(value, span);
        let mut plain =
            |name, len| ordered.temporary(extractor, name, Ty::USIZE, Usage::Plain, len);
        let sort = Sort {
            pairs: plain("pairs", count.clone()),
            sorted: plain("sorted", count.clone()),
            count: plain("pair_count", number(1)),
            greatest_key: count
                .clone()
                .op_literal(Op::WrappingMul, 2)
                .op_literal(Op::BitOr, 1),
        };
        let mut before = Block::new();
        let is_stale = survey.is_planned.clone().negation();
        let pairs = is_stale.clone().select(count, number(0));
        before.push(Stmt::Store(
            extractor.function.access(sort.count, number(0), span),
            pairs,
        ));

        let flags = [&survey.reads_old, &survey.reads_own];
        let mut clearing =
            Block::from(flags.map(|flag| Stmt::Assign(flag.clone(), Expr::bool(false, span))));
        let levels = extractor
            .function
            .bind_mutable("levels", number(1), &mut clearing);
        let claiming = extractor.find_writers(ordered)?;
        let finding = extractor.find_levels(ordered, survey, &levels, sort.pairs)?;
        let cutting = self.cut_tasks(extractor, ordered, &levels, sort.sorted)?;
        let steps = join([
            claiming,
            serial(clearing),
            finding,
            vec![Node::Sort(sort)],
            cutting,
        ]);
        Some(join([
            serial(before),
            vec![Node::If(is_stale, steps, Program::new())],
        ]))
    }

    /// A task ends with its level, or when it is full.
    fn cut_tasks(
        &self,
        extractor: &mut Extractor<'_>,
        ordered: &Ordered,
        levels: &Expr,
        sorted: ArrayId,
    ) -> Option<Program> {
        let (count, span) = (&ordered.count, ordered.counted.span);
        let number = |value| Expr::usize(value, span);
        let function = &mut *extractor.function;
        let mut before = Block::new();
        let all_tasks = levels.clone().op_literal(Op::WrappingMul, TASKS_IN_LEVEL);
        let share = function.apply(count.clone(), Op::Div, all_tasks);
        let share = share.op_literal(Op::Max, 1).op_literal(Op::Min, TASK);
        let heavy_task = function.bind("heavy_task", share, &mut before);
        let tasks = function.bind_mutable("tasks", number(0), &mut before);

        let var = function.temporary("place", Ty::USIZE, span);
        let place = function.read(var, span);
        let mut body = Block::new();
        let below = place
            .clone()
            .op_literal(Op::Max, 1)
            .op_literal(Op::WrappingSub, 1);
        let [pair, previous] = [("pair", place.clone()), ("previous", below)].map(|(name, at)| {
            let value = extractor.entry(sorted, at);
            extractor.function.bind(name, value, &mut body)
        });
        let key = pair.clone().op_literal(Op::Shr, HALF_BITS);
        let is_heavy = key.clone().op_literal(Op::BitAnd, 1).op_literal(Op::Ne, 0);
        let most = is_heavy.select(heavy_task, number(TASK));
        let is_full = extractor
            .function
            .apply(place.clone(), Op::Rem, most)
            .op_literal(Op::Eq, 0);
        let is_new_level = key.op(Op::Ne, previous.op_literal(Op::Shr, HALF_BITS));
        let beginning = vec![
            extractor.set_entry(self.starts, tasks.clone(), place.clone()),
            Stmt::fold(&tasks, Op::WrappingAdd, number(1)),
        ];
        let iteration = pair.cast(Ty::U32).cast(Ty::USIZE);
        let task = tasks.clone().op_literal(Op::WrappingSub, 1);
        body.extend([
            Stmt::when(is_full.op(Op::BitOr, is_new_level), beginning),
            extractor.set_entry(self.iterations, place, iteration.clone()),
            extractor.set_entry(self.task, iteration, task),
        ]);
        let owned = |array| (array, Write::Owned(Proof::default()));
        let sharing = Sharing {
            totals: vec![Reduction::by(Fold::Sum, tasks.as_var()?)],
            writes: [self.starts, self.iterations, self.task].map(owned).into(),
            ..Sharing::default()
        };
        let cutting = extractor.over_places(ordered, "tasks", var, body, &sharing)?;
        let after = vec![
            extractor.set_entry(self.starts, tasks.clone(), count.clone()),
            extractor.set_entry(self.sizes, number(0), tasks),
            extractor.set_entry(self.sizes, number(1), levels.clone()),
        ];
        Some(join([serial(before), cutting, serial(after)]))
    }
}

impl Extractor<'_> {
    /// Gives each iteration a pair of its key, which is twice its level plus one if it is heavy, and its number. With no plan
    /// yet, the iterations go in their serial order, and one that misses a level is run again.
    fn find_levels(
        &mut self,
        ordered: &mut Ordered,
        survey: &Survey,
        levels: &Expr,
        pairs: ArrayId,
    ) -> Option<Program> {
        let span = ordered.counted.span;
        let number = |value| Expr::usize(value, span);
        let slots = ordered.count.clone().op_literal(Op::WrappingAdd, 1);
        let mailbox = ordered.temporary(self, "level_of", Ty::U32, Usage::Mailbox, slots);
        let ticket = ordered.temporary(self, "ticket_size", Ty::U32, Usage::Plain, number(1));
        let light = ordered
            .count
            .clone()
            .op_literal(Op::WrappingMul, LIGHT_WORK);
        let are_heavy = survey.work.clone().op(Op::Gt, light);
        let sizing = self.set_entry(ticket, number(0), are_heavy.select(number(1), number(TASK)));

        let mut body = Block::new();
        let below = self.function.bind_mutable("below", number(0), &mut body);
        let work = self.function.bind_mutable("work", number(0), &mut body);
        let noting = self.note_reads(ordered, survey, &|this, writer, out| {
            let slot = writer.op_literal(Op::WrappingAdd, 1);
            let theirs = this.slot_of(mailbox, slot.clone());
            let theirs = this.function.load(theirs).cast(Ty::USIZE);
            let theirs = this.function.bind("level", theirs, out);
            let missing = slot.op_literal(Op::WrappingAdd, MISSING);
            let level = theirs.clone().op_literal(Op::Eq, 0).select(missing, theirs);
            out.push(Stmt::fold(&below, Op::Max, level));
        });
        let noting = self.test_claims(ordered, noting, &survey.has_one_writer);
        let wanted = [
            &below,
            &survey.has_one_writer,
            &survey.reads_old,
            &survey.reads_own,
        ];
        let is_wanted = |stmt: &Stmt| wanted.iter().any(|own| stmt.assigns(own));
        let mut noting = ordered.unknown.slice(&noting, &is_wanted).ok()?;
        count_work(&mut noting, &work);
        body.extend(noting);

        let awaited = below
            .clone()
            .op_literal(Op::Max, MISSING)
            .op_literal(Op::WrappingSub, MISSING);
        let awaited = self.function.bind("awaited", awaited, &mut body);
        let level = below.op_literal(Op::WrappingAdd, 1);
        let is_heavy = work.op_literal(Op::Gt, LIGHT_WORK).cast(Ty::USIZE);
        let key = level
            .clone()
            .op_literal(Op::WrappingMul, 2)
            .op(Op::BitOr, is_heavy);
        let pair = key
            .op_literal(Op::Shl, HALF_BITS)
            .op(Op::BitOr, ordered.number.clone());
        let own = self.slot_of(
            mailbox,
            ordered.number.clone().op_literal(Op::WrappingAdd, 1),
        );
        let ending = vec![
            Stmt::Store(own, level.clone().cast(Ty::U32)),
            Stmt::Store(
                self.function.access(pairs, ordered.number.clone(), span),
                pair,
            ),
            Stmt::fold(levels, Op::Max, level),
        ];
        body.push(Stmt::when(awaited.clone().op_literal(Op::Eq, 0), ending));

        let sharing = reducing(
            &body,
            &[
                (Fold::Or, &survey.reads_old),
                (Fold::Or, &survey.reads_own),
                (Fold::And, &survey.has_one_writer),
                (Fold::Max, levels),
            ],
        );
        let order = Order::Levels(Levels {
            mailbox,
            awaited: awaited.as_var()?,
            ticket,
        });
        let finding =
            self.waiting_loop(pass(&ordered.counted, "levels", body), &sharing, &order)?;
        Some(join([serial(vec![sizing]), finding]))
    }

    /// The body with statements before each load that may meet another iteration's store. They raise the survey's flags, and
    /// run what `note` makes of the writer's number if that is earlier.
    fn note_reads(
        &mut self,
        ordered: &Ordered,
        survey: &Survey,
        note: &dyn Fn(&mut Self, Expr, &mut Block),
    ) -> Block {
        let mut body = ordered.counted.body.clone();
        rewrite(&mut body, &mut |mut stmt, out| {
            let evaluated = Vec::from_iter(stmt.exprs().into_iter().cloned().map(Stmt::Discard));
            let mut notes = Block::new();
            for load in accesses(&evaluated) {
                let Some(shared) = ordered.shared_by(&load) else {
                    continue;
                };
                let mut noting = Block::new();
                let writer = self.writer_of(ordered, shared, &load);
                let writer = self.function.bind("writer", writer, &mut noting);
                let mut if_earlier = Block::new();
                note(self, writer.clone(), &mut if_earlier);
                let is_own = writer.clone().op(Op::Eq, ordered.number.clone());
                noting.extend([
                    Stmt::fold(&survey.reads_old, Op::BitOr, ordered.is_later(&writer)),
                    Stmt::fold(&survey.reads_own, Op::BitOr, is_own),
                    Stmt::when(writer.op(Op::Lt, ordered.number.clone()), if_earlier),
                ]);
                notes.push(Stmt::when(
                    self.is_in_range(shared, &load.index).holds(),
                    noting,
                ));
            }
            // A condition is evaluated in every round. How many there are then depends on the load, so no slice is found.
            if let Stmt::While(_, rounds) = &mut stmt {
                rounds.extend(notes.clone());
            }
            out.extend(notes);
            out.push(stmt);
        });
        body
    }

    fn over_places(
        &mut self,
        ordered: &Ordered,
        purpose: &str,
        var: VarId,
        body: Block,
        sharing: &Sharing,
    ) -> Option<Program> {
        let span = ordered.counted.span;
        let mut before = Block::new();
        let count = self
            .function
            .simplify("count", ordered.count.clone(), &mut before);
        self.host.learn(self.function, &before);
        let mut places = For::plain(var, Expr::usize(0, span), count, body, span);
        places.source.header = format!("{purpose} for `{}`", ordered.counted.source.header);
        Some(join([serial(before), self.nest(places, sharing, 0).ok()?]))
    }

    /// An element of one of the plan's arrays, as a `usize`.
    fn entry(&mut self, array: ArrayId, index: Expr) -> Expr {
        let span = index.span;
        let access = self.function.access(array, index, span);
        self.function.load(access).cast(Ty::USIZE)
    }

    fn set_entry(&mut self, array: ArrayId, index: Expr, value: Expr) -> Stmt {
        let span = index.span;
        Stmt::Store(
            self.function.access(array, index, span),
            value.cast(Ty::U32),
        )
    }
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

/// Has each round of a `for` add one to `work`.
fn count_work(body: &mut Block, work: &Expr) {
    visit_mut(body, &mut |stmt| {
        if let Stmt::For(inner) = stmt {
            let step = Stmt::fold(work, Op::WrappingAdd, Expr::usize(1, work.span));
            inner.body.insert(0, step);
        }
    });
}
