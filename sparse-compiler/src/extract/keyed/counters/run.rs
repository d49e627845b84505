//! Runs the events in the order of their keys.
//!
//! In a counting sort each counter ends just where the next begins. An event then meets the first counter plus its own place, and
//! one flat loop does for all keys.

use super::columns::Sorted;
use super::{Counting, LIMIT};
use crate::analysis::{Effort, Proof, ownership};
use crate::checks::forbid_overflow_in_indices;
use crate::extract::Extractor;
use crate::extract::nest::pass;
use crate::extract::sharing::{Sharing, Write};
use crate::parallel::{Node, Program, Reduction, join, serial};
use crate::serial::{
    Access, ArrayId, Block, Cause, Effects, Expr, ExprKind, Fold, For, Op, Stmt, Ty,
};

impl Extractor<'_> {
    /// The program, and its flag that it has done the work. `count` is that of the sort.
    pub(super) fn run_sorted(
        &mut self,
        counting: &Counting<'_>,
        sorted: &mut Sorted,
        sharing: &Sharing,
        count: ArrayId,
    ) -> Option<(Program, Expr)> {
        let span = counting.keys.span;
        let (sharing, stores_at_counter) = self.sorted_sharing(counting, sharing, sorted)?;
        let mut before = Block::new();
        let events = self.count_of_primitive(count, span);
        let events = self.function.bind("events", events, &mut before);
        let is_grouped = events.clone().op_literal(Op::Ne, 0);
        let are_apart = self.function.bind_mutable("apart", is_grouped, &mut before);
        let any_event = sorted.event(&counting.counter, [events.clone(), events.clone()]);
        let may_be_flat = stores_at_counter
            && counting.counter.direction == Op::WrappingAdd
            && !Effects::of(&any_event).used.contains(&sorted.key);
        let adjoin = may_be_flat.then(|| {
            self.function
                .bind_mutable("adjoin", Expr::bool(true, span), &mut before)
        });

        let mut program = serial(before);
        if stores_at_counter {
            let test = self.test_counters(counting, sorted, &are_apart, adjoin.as_ref())?;
            program.push(Node::If(are_apart.clone(), test, Program::new()));
        }
        let mut running = self.run_by_key(counting, sorted, &sharing, may_be_flat)?;
        if let Some(adjoin) = adjoin {
            let flat = self.run_flat(counting, sorted, &sharing, events)?;
            running = vec![Node::If(adjoin, flat, running)];
        }
        program.push(Node::If(are_apart.clone(), running, Program::new()));
        Some((program, are_apart))
    }

    /// What the keys share, and whether any array has elements that belong to a counter's value. `None` if the order of events would show.
    fn sorted_sharing(
        &mut self,
        counting: &Counting<'_>,
        sharing: &Sharing,
        sorted: &mut Sorted,
    ) -> Option<(Sharing, bool)> {
        let Counting {
            counted,
            events,
            counter,
            ..
        } = counting;
        let by_value = self.loop_over_values(counting, sorted);
        let (mut shared, mut at_counter) = (Sharing::default(), false);
        for (&array, write) in &sharing.writes {
            let proof = match write {
                _ if array == counter.access.array => Proof::default(),
                Write::SameValue | Write::Accumulate(_) => {
                    shared.writes.insert(array, write.clone());
                    continue;
                }
                Write::Owned(_) if counting.offsets.is_none() => Proof::default(),
                Write::Owned(_) => {
                    let around = [counted.with_body(Block::new())];
                    ownership(self.function, &around, events, array, Effort::Static).ok()?
                }
                _ => {
                    at_counter = true;
                    ownership(self.function, &[], &by_value, array, Effort::Static).ok()?
                }
            };
            proof.distinct.is_empty().then_some(())?;
            if proof.needs_exact_indices {
                forbid_overflow_in_indices(self.function, &mut sorted.code, array);
            }
            shared.writes.insert(array, Write::Owned(Proof::default()));
        }
        Some((shared, at_counter))
    }

    /// For a proof only: a loop with an iteration for each lower value of a step, and any event in each.
    fn loop_over_values(&mut self, counting: &Counting<'_>, sorted: &Sorted) -> For {
        let (counter, span) = (&counting.counter, counting.counted.span);
        let ty = self.function.arrays[counter.access.array].value_ty();
        let literal = |value| Expr::new(ExprKind::Int(value), ty.clone(), span);
        let var = self.function.temporary("lower", ty.clone(), span);
        let lower = self.function.read(var, span);
        let upper = lower.clone().op(Op::Add, literal(counter.step));
        let values = match counter.direction {
            Op::WrappingAdd => [lower.clone(), upper],
            _ => [upper, lower.clone()],
        };
        let mut body = Block::new();
        for var in [sorted.key, sorted.place] {
            let unknown = self.temporary_array("unknown", Ty::USIZE);
            body.push(Stmt::Let(
                var,
                Some(self.entry(unknown, lower.clone().cast(Ty::USIZE))),
            ));
        }
        body.extend(sorted.event(counter, values));
        For::plain(var, literal(0), literal(LIMIT - counter.step), body, span)
    }

    /// Clears `are_apart` unless the counters' values rise from key to key, and `adjoin` if they leave gaps.
    fn test_counters(
        &mut self,
        counting: &Counting<'_>,
        sorted: &Sorted,
        are_apart: &Expr,
        adjoin: Option<&Expr>,
    ) -> Option<Program> {
        let key = self.function.read(sorted.key, counting.keys.span);
        let next = key.clone().op_literal(Op::WrappingAdd, 1);
        let mut extent = |key: Expr| {
            let first = self.entry(counting.counter.access.array, key.clone());
            let last = counting
                .counter
                .after(first.clone(), self.events_of(sorted, key)?);
            let rises = counting.counter.direction == Op::WrappingAdd;
            Some(if rises { (first, last) } else { (last, first) })
        };
        let ((lowest, highest), (lowest_of_next, _)) =
            (extent(key.clone())?, extent(next.clone())?);
        let events = self.events_of(sorted, key)?;
        // A negative counter is large as a `usize`.
        let is_small = |counter: &Expr| counter.clone().cast(Ty::USIZE).op_literal(Op::Lt, LIMIT);
        let is_last = next.op(Op::Eq, counting.keys.clone());
        let ends = |how: Op| {
            is_last
                .clone()
                .op(Op::Or, highest.clone().op(how, lowest_of_next.clone()))
        };
        let conditions = [
            events.op_literal(Op::Lt, LIMIT / counting.counter.step),
            is_small(&lowest),
            is_small(&highest),
            ends(Op::Le),
        ];
        let tests = [(are_apart, Expr::all(conditions)?)]
            .into_iter()
            .chain(adjoin.zip(Some(ends(Op::Eq))));
        let (mut body, mut sharing) = (Block::new(), Sharing::default());
        for (flag, condition) in tests {
            body.push(Stmt::fold(flag, Op::BitAnd, condition.holds()));
            sharing
                .reductions
                .push(Reduction::by(Fold::And, flag.as_var()?));
        }
        self.nest(
            over_keys(counting, sorted, "test of the counters", body),
            &sharing,
            0,
        )
        .ok()
    }

    fn events_of(&mut self, sorted: &Sorted, key: Expr) -> Option<Expr> {
        let offsets = sorted.to.offsets?;
        let past = self.entry(offsets, key.clone().op_literal(Op::Add, 1));
        Some(past.op(Op::WrappingSub, self.entry(offsets, key)))
    }

    fn run_flat(
        &mut self,
        counting: &Counting<'_>,
        sorted: &Sorted,
        sharing: &Sharing,
        events: Expr,
    ) -> Option<Program> {
        let (counter, span) = (&counting.counter, events.span);
        let element = |index: Expr| Access {
            index: Box::new(index),
            ..counter.access.clone()
        };
        let (mut before, mut body) = (Block::new(), Block::new());
        let first = self.function.load(element(Expr::usize(0, span)));
        let first = self.function.bind("first", first, &mut before);
        let met = counter.after(first, self.function.read(sorted.place, span));
        let met = self.function.bind("met", met, &mut body);
        let left = counter.after(met.clone(), Expr::usize(1, span));
        body.extend(sorted.event(counter, [met, left]));
        let mut flat = over_keys(counting, sorted, "flat run in the order of the keys", body);
        flat.var = sorted.place;
        flat.end = events;
        let running = self.nest(flat, sharing, 0).ok()?;

        let key = self.function.read(sorted.key, span);
        let last = counter.after(
            self.function.load(element(key.clone())),
            self.events_of(sorted, key.clone())?,
        );
        let stepping = over_keys(
            counting,
            sorted,
            "step of the counters",
            vec![Stmt::Store(element(key), last)],
        );
        Some(join([
            serial(before),
            running,
            self.added_loop_of(&stepping, &Sharing::default()),
        ]))
    }

    fn run_by_key(
        &mut self,
        counting: &Counting<'_>,
        sorted: &Sorted,
        sharing: &Sharing,
        is_seldom: bool,
    ) -> Option<Program> {
        let (counter, span, offsets) = (&counting.counter, counting.keys.span, sorted.to.offsets?);
        let key = self.function.read(sorted.key, span);
        let mut body = Block::new();
        // Only a plain sum makes these rows whose tiles are planned, and planning takes its time even if the loop does not run.
        let sum = if is_seldom { Op::WrappingAdd } else { Op::Add };
        let bounds = [
            ("begin", key.clone()),
            ("end", key.clone().op_literal(sum, 1)),
        ];
        let [begin, end] = bounds.map(|(name, at)| {
            let offset = self.entry(offsets, at);
            self.function.bind(name, offset, &mut body)
        });
        let site = self
            .function
            .site(Cause::FallingOffsets, "key_offsets", span);
        let rises = begin.clone().op(Op::Le, end.clone());
        body.push(Stmt::Check(rises, vec![begin.clone(), end.clone()], site));
        let element = Access {
            index: Box::new(key),
            ..counter.access.clone()
        };
        let is_used = begin.clone().op(Op::Lt, end.clone());
        let first = self.function.load(element.clone());
        let first = is_used
            .clone()
            .select(first.clone(), Expr::zero(&first.ty, span));
        let first = self.function.bind("first", first, &mut body);

        let mut event = Block::new();
        let rank = self
            .function
            .read(sorted.place, span)
            .op(Op::WrappingSub, begin.clone());
        let met = self
            .function
            .bind("met", counter.after(first.clone(), rank), &mut event);
        let left = counter.after(met.clone(), Expr::usize(1, span));
        event.extend(sorted.event(counter, [met, left]));
        let last = counter.after(first, end.clone().op(Op::WrappingSub, begin.clone()));
        let mut events = For::plain(sorted.place, begin, end, event, span);
        events.source.header = format!("each key's share of `{}`", counting.events.source.header);
        body.push(Stmt::For(Box::new(events)));
        body.push(Stmt::when(is_used, vec![Stmt::Store(element, last)]));

        let owned = sharing.arrays(|write| matches!(write, Write::Owned(_)));
        let by_key = over_keys(counting, sorted, "run in the order of the keys", body);
        self.nest_owning_entries(by_key, sharing, owned).ok()
    }
}

fn over_keys(counting: &Counting<'_>, sorted: &Sorted, purpose: &str, body: Block) -> For {
    let mut over = pass(counting.counted, purpose, body);
    over.var = sorted.key;
    over.end = counting.keys.clone();
    over.source.mark = None;
    over
}
