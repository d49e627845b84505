//! The plan of a wavefront, and the loops that make it.
//!
//! If iterations 2 and 3 read from 0, and 4 reads from 3, the levels are 1 1 2 2 3, and the plan is:
//!
//! ```text
//! sizes       3 3          how many tasks and levels there are
//! starts      0 2 4 5      where each task begins among the iterations
//! iterations  0 1 2 3 4
//! ```
//!
//! A wave shares its lanes among the iterations of a task. So those have inner loops of about one length, and the longer
//! these are, the fewer iterations a task has.

use super::Ordered;
use super::levels::{CLASSES, Findings, TASK};
use crate::extract::Extractor;
use crate::extract::sharing::Sharing;
use crate::parallel::{Node, Primitive, Program, Reduction, Tasks, join, serial};
use crate::serial::{ArrayId, Block, Expr, Fold, For, Op, Stmt, Ty, Usage, VarId};

/// The sort's keys, which hold a level and a class, must fit in a `u32`.
pub const MOST_ITERATIONS: i128 = 1 << 28;
/// A level with more tasks than this keeps the device busy, so its iterations can do with fewer lanes.
const TASKS_IN_LEVEL: i128 = 2048;
/// A lane has the loads of this many rounds in flight at once, unless they have loops of their own.
const ROUNDS_OF_A_LANE: i128 = 4;

pub struct Plan {
    /// One if the plan is current, and then the [`Findings`].
    flags: ArrayId,
    pub tasks: Tasks,
}

impl Plan {
    pub(super) fn new(extractor: &mut Extractor<'_>, ordered: &mut Ordered) -> Self {
        let count = ordered.count.clone();
        let number = |value| Expr::usize(value, ordered.count.span);
        let lengths = [
            ("plan_flags", number(1 + Findings::COUNT as i128)),
            ("plan_sizes", number(2)),
            ("plan_starts", count.clone().op_literal(Op::WrappingAdd, 1)),
            ("plan_iterations", count),
        ];
        let [flags, sizes, starts, iterations] =
            lengths.map(|(name, len)| ordered.kept(extractor, name, Ty::U32, len));
        let tasks = Tasks {
            sizes,
            starts,
            iterations,
        };
        Self { flags, tasks }
    }

    /// Makes the plan anew unless it is current, and leaves what was found then in the `findings`.
    pub(super) fn bring_up_to_date(
        &self,
        extractor: &mut Extractor<'_>,
        ordered: &mut Ordered,
        findings: &Findings,
    ) -> Option<Program> {
        let (count, span) = (ordered.count.clone(), ordered.counted.span);
        let number = |value| Expr::usize(value, span);
        let mut plain = |name, ty, len| ordered.temporary(extractor, name, ty, Usage::Plain, len);
        let [keys, sorted] =
            ["level_keys", "sorted_keys"].map(|name| plain(name, Ty::U32, count.clone()));
        let to_sort = plain("to_sort", Ty::USIZE, number(1));
        // No level is above the number of iterations.
        let levels = count.clone().op_literal(Op::WrappingAdd, 1);
        let key_bound = levels.op_literal(Op::WrappingMul, CLASSES);
        let arrays = [keys, sorted, self.tasks.iterations];
        let sort = Primitive::sort(arrays, to_sort, count.clone(), key_bound);

        let mut before = vec![extractor.set_count(to_sort, count.clone())];
        let claiming = extractor.find_writers(ordered)?;
        let (finding, inputs) = extractor.find_levels(ordered, findings, keys, &mut before)?;
        let cutting = self.cut_tasks(extractor, ordered, sorted)?;
        let comparing = extractor.compare_inputs(ordered, &inputs, self.flags)?;
        extractor.keep_while_alive(ordered, &inputs.arrays);

        let (mut saving, mut restoring) = (Block::new(), Block::new());
        for (place, flag) in (1..).zip(findings.all()) {
            saving.push(extractor.set_entry(self.flags, number(place), flag.clone()));
            let saved = extractor.entry(self.flags, number(place));
            restoring.push(Stmt::Assign(flag.clone(), saved.op_literal(Op::Ne, 0)));
        }
        // A fault on the way leaves the plan stale.
        saving.push(extractor.set_entry(self.flags, number(0), number(1)));
        let making = [
            claiming,
            finding,
            vec![sort.into()],
            cutting,
            serial(saving),
        ];
        let is_stale = extractor.entry(self.flags, number(0)).op_literal(Op::Eq, 0);
        let is_stale = is_stale.op(Op::And, count.op_literal(Op::Gt, 0));
        Some(join([
            serial(before),
            comparing,
            vec![Node::If(is_stale, join(making), Program::new())],
            serial(restoring),
        ]))
    }

    /// A task ends with its level and class, or when it is full.
    fn cut_tasks(
        &self,
        extractor: &mut Extractor<'_>,
        ordered: &Ordered,
        sorted: ArrayId,
    ) -> Option<Program> {
        let (count, span) = (&ordered.count, ordered.counted.span);
        let number = |value| Expr::usize(value, span);
        let Tasks { sizes, starts, .. } = self.tasks;
        let last = extractor.entry(sorted, count.clone().op_literal(Op::WrappingSub, 1));
        let function = &mut *extractor.function;
        let mut before = Block::new();
        let levels = function.bind(
            "levels",
            last.op_literal(Op::Shr, CLASSES.ilog2().into()),
            &mut before,
        );
        let all_tasks = levels.clone().op_literal(Op::WrappingMul, TASKS_IN_LEVEL);
        let share = function.apply(count.clone(), Op::Div, all_tasks);
        let least_task = function.bind("least_task", share.op_literal(Op::Max, 1), &mut before);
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
        let of_lane = if ordered.has_nested_loops() {
            1
        } else {
            ROUNDS_OF_A_LANE
        };
        let class = key.clone().op_literal(Op::BitAnd, CLASSES - 1);
        let in_one_step = number(TASK * of_lane).op(Op::Shr, class);
        let most = in_one_step
            .op(Op::Max, least_task)
            .op_literal(Op::Min, TASK);
        let is_full = extractor
            .function
            .apply(place.clone(), Op::Rem, most)
            .op_literal(Op::Eq, 0);
        let is_new_key = key.op(Op::Ne, previous);
        let beginning = vec![
            extractor.set_entry(starts, tasks.clone(), place),
            Stmt::fold(&tasks, Op::WrappingAdd, number(1)),
        ];
        body.push(Stmt::when(is_full.op(Op::BitOr, is_new_key), beginning));
        let sharing = Sharing {
            totals: vec![Reduction::by(Fold::Sum, tasks.as_var()?)],
            ..Sharing::owning(&[starts])
        };
        let cutting = extractor.over_places(ordered, "tasks", var, body, &sharing)?;
        let after = vec![
            extractor.set_entry(starts, tasks.clone(), count.clone()),
            extractor.set_entry(sizes, number(0), tasks),
            extractor.set_entry(sizes, number(1), levels),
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
