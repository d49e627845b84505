//! The pass that finds each iteration's level. It follows the reads of an ordered loop without running it.

use super::inputs::Inputs;
use super::writers::Shared;
use super::{Ordered, reducing};
use crate::analysis::Definitions;
use crate::extract::Extractor;
use crate::extract::nest::pass;
use crate::parallel::{Levels, Order, Program};
use crate::serial::{
    Access, ArrayId, Block, Effects, Expr, ExprKind, Fold, Mark, Op, Stmt, Ty, Usage, accesses,
    rewrite,
};
use proc_macro2::Span;

/// A level that is not known yet counts as this, plus its slot. `wavefront.hip` has the same.
const MISSING: i128 = 1 << 31;
/// An iteration of class `c` has no inner loop of more than `2^c` rounds, unless `c` is the last. `wavefront.hip` has the same.
pub const CLASSES: i128 = 8;
/// The most iterations that a wave takes at once. Any wave has lanes for them, and a `u32` a bit for each.
pub const TASK: i128 = 32;
/// With more elements than this for each iteration, an iteration gets a wave to itself while the levels are found.
const LIGHT_WORK: i128 = 32;
/// Each stretch of `2^STRETCH_BITS` iterations starts a level later than the one before, even if it needs nothing of that.
/// A stretch is enough to fill the device, and a level whose iterations lie all over the arrays would miss the cache.
const STRETCH_BITS: i128 = 15;

/// What the pass finds out beside the levels.
pub struct Findings {
    pub has_one_writer: Expr,
    /// Whether an iteration reads an element that a later one writes.
    pub reads_old: Expr,
    /// Whether it reads one of its own by an index that might have been another's.
    pub reads_own: Expr,
    /// Whether each read is of what an earlier iteration writes, as in a triangular solve.
    pub reads_only_new: Expr,
}

impl Findings {
    pub fn new(extractor: &mut Extractor<'_>, span: Span, out: &mut Block) -> Self {
        let mut declare = |name, value| {
            let value = Expr::bool(value, span);
            extractor.function.bind_mutable(name, value, out)
        };
        Self {
            has_one_writer: declare("has_one_writer", true),
            reads_old: declare("reads_old", false),
            reads_own: declare("reads_own", false),
            reads_only_new: declare("reads_only_new", true),
        }
    }

    pub const COUNT: usize = 4;

    pub fn all(&self) -> [&Expr; Self::COUNT] {
        [
            &self.has_one_writer,
            &self.reads_old,
            &self.reads_own,
            &self.reads_only_new,
        ]
    }
}

/// The variables in which an iteration notes what it needs. [`Levels`] explains the first two.
struct Needs {
    below: Expr,
    near: Expr,
    longest_loop: Expr,
}

/// What the statements that note a read refer to.
struct Noting<'a> {
    ordered: &'a Ordered,
    definitions: Definitions,
    findings: &'a Findings,
    needs: &'a Needs,
    mailbox: ArrayId,
    ticket: ArrayId,
}

impl Extractor<'_> {
    /// Fills `keys` as [`Levels`] says, and gives what its results depend on. It appends to `before` what may run at any earlier time.
    pub(super) fn find_levels(
        &mut self,
        ordered: &mut Ordered,
        findings: &Findings,
        keys: ArrayId,
        before: &mut Block,
    ) -> Option<(Program, Inputs)> {
        let span = ordered.counted.span;
        let number = |value| Expr::usize(value, span);
        let slots = ordered.count.clone().op_literal(Op::WrappingAdd, 1);
        let mailbox = ordered.temporary(self, "level_of", Ty::U32, Usage::Mailbox, slots);
        let ticket = ordered.temporary(self, "ticket_size", Ty::U32, Usage::Plain, number(1));
        let size = self
            .has_heavy_iterations(ordered)
            .select(number(1), number(TASK));
        before.push(self.set_entry(ticket, number(0), size));

        let mut declarations = Block::new();
        let earliest = ordered.number.clone().op_literal(Op::Shr, STRETCH_BITS);
        let mut declare = |name, value| self.function.bind_mutable(name, value, &mut declarations);
        let needs = Needs {
            below: declare("below", earliest),
            near: declare("near", number(0)),
            longest_loop: declare("longest_loop", number(0)),
        };
        let mut noting = ordered.counted.body.clone();
        let context = Noting {
            ordered,
            definitions: Definitions::of(&noting),
            findings,
            needs: &needs,
            mailbox,
            ticket,
        };
        self.note_reads(&context, &mut noting, Vec::new());
        let noting = self.test_claims(ordered, noting, &findings.has_one_writer);
        let wanted = Vec::from_iter(
            findings
                .all()
                .into_iter()
                .chain([&needs.below, &needs.near]),
        );
        let is_wanted = |stmt: &Stmt| wanted.iter().any(|own| stmt.assigns(own));
        let mut noting = ordered.unknown.slice(&noting, &is_wanted).ok()?;

        // A check can stop the pass, but cannot change what it finds.
        let mut deciding = noting.clone();
        rewrite(&mut deciding, &mut |stmt, out| {
            if !matches!(stmt, Stmt::Check(..)) {
                out.push(stmt);
            }
        });
        let deciding = ordered.unknown.slice(&deciding, &is_wanted).ok()?;
        measure_loops(&mut noting, &Effects::of(&deciding), &needs.longest_loop);
        let results = findings
            .all()
            .map(|flag| Stmt::Let(flag.as_var().expect("a flag"), None));
        let inputs = self.inputs_of(ordered, &[&results[..], &declarations, &deciding].concat());

        let mut body = [declarations, noting].concat();
        let class = self
            .function
            .bind("length_class", class_of(needs.longest_loop), &mut body);
        let order = Order::Levels(Levels {
            mailbox,
            ticket,
            keys,
            below: needs.below.as_var()?,
            near: needs.near.as_var()?,
            class: class.as_var()?,
        });
        let folds = [
            (Fold::And, &findings.has_one_writer),
            (Fold::Or, &findings.reads_old),
            (Fold::Or, &findings.reads_own),
            (Fold::And, &findings.reads_only_new),
        ];
        let sharing = reducing(&body, &folds);
        let finding =
            self.waiting_loop(pass(&ordered.counted, "levels", body), &sharing, &order)?;
        Some((finding, inputs))
    }

    /// Guesses from the arrays' lengths whether iterations are much work. Those get a wave each, so that they can wait for a level
    /// in the middle of their work. Iterations that share a wave must start again instead.
    fn has_heavy_iterations(&self, ordered: &Ordered) -> Expr {
        let span = ordered.counted.span;
        let mut body = ordered.counted.body.clone();
        ordered.read_in_place(&mut body);
        let light = ordered
            .count
            .clone()
            .op_literal(Op::WrappingMul, LIGHT_WORK);
        self.longest_array(&body, span).op(Op::Gt, light)
    }

    /// Notes that the iteration needs the level of the earlier one with the number `writer`.
    fn note_need(&mut self, noting: &Noting<'_>, writer: Expr) -> Stmt {
        let Noting {
            ordered,
            needs,
            mailbox,
            ticket,
            ..
        } = *noting;
        let number = |value| Expr::usize(value, ordered.counted.span);
        let size = self.entry(ticket, number(0));
        let distance = writer.clone().op(Op::BitXor, ordered.number.clone());
        let bit = number(1).op(Op::Shl, writer.clone().op_literal(Op::BitAnd, TASK - 1));

        let mut asking = Block::new();
        let slot = writer.op_literal(Op::WrappingAdd, 1);
        let theirs = self.entry(mailbox, slot.clone());
        let theirs = self.function.bind("level", theirs, &mut asking);
        let missing = slot.op_literal(Op::WrappingAdd, MISSING);
        let level = theirs.clone().op_literal(Op::Eq, 0).select(missing, theirs);
        asking.push(Stmt::fold(&needs.below, Op::Max, level));
        let in_own_wave = vec![Stmt::fold(&needs.near, Op::BitOr, bit)];
        Stmt::If(distance.op(Op::Lt, size), in_own_wave, asking)
    }

    /// Puts statements before each load that may meet another iteration's store, unless the iteration has `noted` that element
    /// on its way there. So a read under a condition on the same element does not stand in the way of a plan.
    fn note_reads(&mut self, noting: &Noting<'_>, block: &mut Block, mut noted: Vec<Access>) {
        let Noting {
            ordered,
            definitions,
            ..
        } = noting;
        for mut stmt in std::mem::take(block) {
            let evaluated = Vec::from_iter(stmt.exprs().into_iter().cloned().map(Stmt::Discard));
            let mut notes = Block::new();
            for load in accesses(&evaluated) {
                let is_same = |other: &Access| {
                    other.array == load.array && definitions.same(&other.index, &load.index)
                };
                if let Some(shared) = ordered.shared_by(&load)
                    && !noted.iter().any(is_same)
                {
                    notes.push(self.note_read(noting, shared, &load));
                    if !definitions.effects.disturbs(&load.index) {
                        noted.push(load);
                    }
                }
            }
            for inner in stmt.blocks_mut() {
                self.note_reads(noting, inner, noted.clone());
            }
            // A condition is evaluated in every round. How many there are then depends on the load, so no slice is found.
            if let Stmt::While(_, rounds) = &mut stmt {
                rounds.extend(notes.clone());
            }
            block.extend(notes);
            block.push(stmt);
        }
    }

    /// Sets the flags for one read, and notes what it needs.
    fn note_read(&mut self, noting: &Noting<'_>, shared: &Shared, load: &Access) -> Stmt {
        let Noting {
            ordered, findings, ..
        } = noting;
        let mut notes = Block::new();
        let writer = self.writer_of(ordered, shared, load);
        let writer = self.function.bind("writer", writer, &mut notes);
        let is_own = writer.clone().op(Op::Eq, ordered.number.clone());
        let is_earlier = writer.clone().op(Op::Lt, ordered.number.clone());
        let note_new = |is_new| Stmt::fold(&findings.reads_only_new, Op::BitAnd, is_new);
        notes.extend([
            Stmt::fold(&findings.reads_old, Op::BitOr, ordered.is_later(&writer)),
            Stmt::fold(&findings.reads_own, Op::BitOr, is_own),
            note_new(is_earlier.clone()),
            Stmt::when(is_earlier, vec![self.note_need(noting, writer)]),
        ]);
        let is_in_range = self.is_in_range(shared, &load.index).holds();
        let may_fault = vec![note_new(Expr::bool(false, load.span))];
        Stmt::If(is_in_range, notes, may_fault)
    }
}

/// Raises `longest` to the length of each loop that lanes may share, among those that `deciding` code has too.
fn measure_loops(body: &mut Block, deciding: &Effects, longest: &Expr) {
    rewrite(body, &mut |stmt, out| {
        if let Stmt::For(inner) = &stmt
            && inner.source.mark != Some(Mark::Serial)
            && deciding.declared.contains(&inner.var)
        {
            let [start, end] = [&inner.start, &inner.end].map(Expr::clone);
            let length = end.op(Op::Max, start.clone()).cast(Ty::USIZE);
            let length = length.op(Op::WrappingSub, start.cast(Ty::USIZE));
            out.push(Stmt::fold(longest, Op::Max, length));
        }
        out.push(stmt);
    });
}

/// The least `c` with `2^c >= length`, or the last class.
fn class_of(length: Expr) -> Expr {
    let span = length.span;
    let below = length.op_literal(Op::Max, 1).op_literal(Op::WrappingSub, 1);
    let zeros = ExprKind::Op(Op::Bits("leading_zeros"), vec![below]);
    let zeros = Expr::new(zeros, Ty::U32, span).cast(Ty::USIZE);
    let bits = Expr::usize(u64::BITS.into(), span).op(Op::WrappingSub, zeros);
    bits.op_literal(Op::Min, CLASSES - 1)
}
