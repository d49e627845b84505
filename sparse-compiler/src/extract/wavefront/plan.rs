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

use super::survey::{Survey, TASK};
use super::{Ordered, reducing};
use crate::extract::Extractor;
use crate::extract::sharing::Sharing;
use crate::parallel::{Node, Primitive, Program, Reduction, Tasks, join, serial};
use crate::serial::{ArrayId, Block, Expr, Fold, For, Op, Stmt, Ty, Usage, VarId};

/// Twice a level must fit in a `u32`, and a level that is missing takes its upper half.
pub const MOST_ITERATIONS: i128 = 1 << 30;
/// The heavy iterations of a level are shared out among about this many tasks.
const TASKS_IN_LEVEL: i128 = 2048;

pub struct Plan {
    sizes: ArrayId,
    starts: ArrayId,
    iterations: ArrayId,
    task: ArrayId,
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

    pub(super) fn tasks(&self) -> Tasks {
        Tasks {
            sizes: self.sizes,
            starts: self.starts,
            iterations: self.iterations,
        }
    }

    pub(super) fn survey(
        &self,
        extractor: &mut Extractor<'_>,
        ordered: &Ordered,
        survey: &Survey,
    ) -> Option<Program> {
        Some(join([
            self.test_tasks(extractor, ordered, &survey.is_planned)?,
            extractor.survey_reads(ordered, survey, self.task)?,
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
        let mut plain = |name, ty, len| ordered.temporary(extractor, name, ty, Usage::Plain, len);
        let [keys, sorted] =
            ["level_keys", "sorted_keys"].map(|name| plain(name, Ty::U32, count.clone()));
        let to_sort = plain("to_sort", Ty::USIZE, number(1));
        // No level is above the number of iterations.
        let key_bound = count
            .clone()
            .op_literal(Op::WrappingAdd, 1)
            .op_literal(Op::WrappingMul, 2);
        let sort = Primitive::sort(
            [keys, sorted, self.iterations],
            to_sort,
            count.clone(),
            key_bound,
        );
        let is_stale = survey.is_planned.clone().negation();
        let before = vec![extractor.set_count(to_sort, count)];

        let flags = [&survey.reads_old, &survey.reads_own];
        let clearing =
            Block::from(flags.map(|flag| Stmt::Assign(flag.clone(), Expr::bool(false, span))));
        let claiming = extractor.find_writers(ordered)?;
        let finding = extractor.find_levels(ordered, survey, keys)?;
        let cutting = self.cut_tasks(extractor, ordered, sorted)?;
        let steps = join([
            claiming,
            serial(clearing),
            finding,
            vec![sort.into()],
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
        sorted: ArrayId,
    ) -> Option<Program> {
        let (count, span) = (&ordered.count, ordered.counted.span);
        let number = |value| Expr::usize(value, span);
        let last = extractor.entry(sorted, count.clone().op_literal(Op::WrappingSub, 1));
        let function = &mut *extractor.function;
        let mut before = Block::new();
        let levels = function.bind("levels", last.op_literal(Op::Shr, 1), &mut before);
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
        let [key, previous] = [("key", place.clone()), ("previous", below)].map(|(name, at)| {
            let value = extractor.entry(sorted, at);
            extractor.function.bind(name, value, &mut body)
        });
        let is_heavy = key.clone().op_literal(Op::BitAnd, 1).op_literal(Op::Ne, 0);
        let most = is_heavy.select(heavy_task, number(TASK));
        let is_full = extractor
            .function
            .apply(place.clone(), Op::Rem, most)
            .op_literal(Op::Eq, 0);
        let is_new_level = key.op(Op::Ne, previous);
        let beginning = vec![
            extractor.set_entry(self.starts, tasks.clone(), place.clone()),
            Stmt::fold(&tasks, Op::WrappingAdd, number(1)),
        ];
        let iteration = extractor.entry(self.iterations, place);
        let task = tasks.clone().op_literal(Op::WrappingSub, 1);
        body.extend([
            Stmt::when(is_full.op(Op::BitOr, is_new_level), beginning),
            extractor.set_entry(self.task, iteration, task),
        ]);
        let sharing = Sharing {
            totals: vec![Reduction::by(Fold::Sum, tasks.as_var()?)],
            ..Sharing::owning(&[self.starts, self.task])
        };
        let cutting = extractor.over_places(ordered, "tasks", var, body, &sharing)?;
        let after = vec![
            extractor.set_entry(self.starts, tasks.clone(), count.clone()),
            extractor.set_entry(self.sizes, number(0), tasks),
            extractor.set_entry(self.sizes, number(1), levels),
        ];
        Some(join([serial(before), cutting, serial(after)]))
    }
}

impl Extractor<'_> {
    pub(super) fn over_places(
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
}
