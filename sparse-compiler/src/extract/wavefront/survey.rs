//! The passes that follow the reads of an ordered loop without running it: the survey, and the one that finds the levels.

use super::{Ordered, reducing};
use crate::extract::Extractor;
use crate::extract::nest::pass;
use crate::parallel::{Levels, Order, Program, join, serial};
use crate::serial::{
    ArrayId, Block, Expr, Fold, Op, Stmt, Ty, Usage, accesses, rewrite, visit_mut,
};
use proc_macro2::Span;

/// A level that is not known yet counts as this, plus its slot. `wavefront.hip` has the same.
const MISSING: i128 = 1 << 31;
/// The most iterations that a wave takes at once. Any wave has lanes for them, and a `u32` a bit for each.
pub const TASK: i128 = 32;
/// An iteration whose inner loops have more rounds than this is heavy, and may need lanes of its own.
const LIGHT_WORK: i128 = 16;

/// The variables that the survey reduces.
/// The pass that finds the levels reduces them too.
pub struct Survey {
    pub is_planned: Expr,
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

impl Extractor<'_> {
    /// Clears `is_planned` unless each iteration's `task` is above those of the earlier ones that it reads from.
    pub(super) fn survey_reads(
        &mut self,
        ordered: &Ordered,
        survey: &Survey,
        task: ArrayId,
    ) -> Option<Program> {
        let is_planned = &survey.is_planned;
        let body = self.note_reads(ordered, survey, &|this, writer, out| {
            let theirs = this.entry(task, writer);
            let own = this.entry(task, ordered.number.clone());
            out.push(Stmt::fold(is_planned, Op::BitAnd, theirs.op(Op::Lt, own)));
        });
        let body = self.test_claims(ordered, body, is_planned);
        let flags = [is_planned, &survey.reads_old, &survey.reads_own];
        let is_wanted = |stmt: &Stmt| flags.iter().any(|flag| stmt.assigns(flag));
        let mut body = ordered.unknown.slice(&body, &is_wanted).ok()?;
        count_work(&mut body, &survey.work);
        let folds = [
            (Fold::And, is_planned),
            (Fold::Or, &survey.reads_old),
            (Fold::Or, &survey.reads_own),
            (Fold::Sum, &survey.work),
        ];
        let sharing = reducing(&body, &folds);
        self.nest(pass(&ordered.counted, "survey", body), &sharing, 0)
            .ok()
    }

    /// Fills `keys` as [`Levels`] says. Heavy iterations get a wave each, so that they can wait in the middle of their work.
    pub(super) fn find_levels(
        &mut self,
        ordered: &mut Ordered,
        survey: &Survey,
        keys: ArrayId,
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
        let [below, near, work] = ["below", "near", "work"]
            .map(|name| self.function.bind_mutable(name, number(0), &mut body));
        let noting = self.note_reads(ordered, survey, &|this, writer, out| {
            let size = this.entry(ticket, number(0));
            let is_near = writer
                .clone()
                .op(Op::BitXor, ordered.number.clone())
                .op(Op::Lt, size);
            let bit = number(1).op(Op::Shl, writer.clone().op_literal(Op::BitAnd, TASK - 1));
            let mut asking = Block::new();
            let slot = writer.op_literal(Op::WrappingAdd, 1);
            let theirs = this.entry(mailbox, slot.clone());
            let theirs = this.function.bind("level", theirs, &mut asking);
            let missing = slot.op_literal(Op::WrappingAdd, MISSING);
            let level = theirs.clone().op_literal(Op::Eq, 0).select(missing, theirs);
            asking.push(Stmt::fold(&below, Op::Max, level));
            out.push(Stmt::If(
                is_near,
                vec![Stmt::fold(&near, Op::BitOr, bit)],
                asking,
            ));
        });
        let noting = self.test_claims(ordered, noting, &survey.has_one_writer);
        let folds = [
            (Fold::And, &survey.has_one_writer),
            (Fold::Or, &survey.reads_old),
            (Fold::Or, &survey.reads_own),
        ];
        let wanted = Vec::from_iter(folds.iter().map(|&(_, flag)| flag).chain([&below, &near]));
        let is_wanted = |stmt: &Stmt| wanted.iter().any(|own| stmt.assigns(own));
        let mut noting = ordered.unknown.slice(&noting, &is_wanted).ok()?;
        count_work(&mut noting, &work);
        body.extend(noting);
        let is_heavy =
            self.function
                .bind("is_heavy", work.op_literal(Op::Gt, LIGHT_WORK), &mut body);

        let order = Order::Levels(Levels {
            mailbox,
            ticket,
            keys,
            below: below.as_var()?,
            near: near.as_var()?,
            is_heavy: is_heavy.as_var()?,
        });
        let sharing = reducing(&body, &folds);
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
