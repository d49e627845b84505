//! The counting sort, and any other loop whose only keyed update steps a counter by a literal:
//!
//! ```text
//! for i in 0..m { for k in p[i]..p[i + 1] { let at = next[col[k]]; next[col[k]] += 1; row[at] = i; out[at] = val[k]; } }
//! ```
//!
//! An event's rank among those of its key tells what it meets. So once they are grouped, the events can run in that order, with
//! no scan and no replay. What they load at their own numbers travels with them through the sort:
//!
//! ```text
//! group col, with p and val, into offsets, rows and values;
//! for key in 0..next.len() {
//!     for place in offsets[key]..offsets[key + 1] {
//!         let at = next[key] + (place - offsets[key]); row[at] = rows[place]; out[at] = values[place];
//!     }
//!     next[key] += offsets[key + 1] - offsets[key];
//! }
//! ```
//!
//! `columns.rs` chooses what travels, and `run.rs` makes the loop.
//!
//! The stores at `at` cannot meet if each counter ends where the next begins, or below. The device tests that first. If it is
//! not so, or the sort refuses its input, the loop runs as any other keyed loop does.

mod columns;
mod run;

use super::Grouping;
use crate::analysis::{Kind, touches};
use crate::extract::Extractor;
use crate::extract::sharing::Sharing;
use crate::extract::temporaries::allocating;
use crate::parallel::{Operation, Primitive, Program, join, serial};
use crate::serial::{Access, ArrayId, Block, Effects, Expr, ExprKind, For, Op, Stmt, Ty};

/// Keys, rows, events and counters are below this, so that each fits any index type with its base.
const LIMIT: i128 = (1 << 31) - 1;
const MOST_STEP: i128 = 1 << 16;
/// Each key costs time, so there may be no more than this many for each event, and a few more.
const KEYS_FOR_AN_EVENT: i128 = 4;
const FEW_KEYS: i128 = 1 << 12;

/// A loop of that form.
struct Counting<'a> {
    counted: &'a For,
    /// The loop whose iterations are the events.
    events: &'a For,
    /// If that is an inner loop: its offsets, and the statements of a row before it, which each event runs anew.
    offsets: Option<ArrayId>,
    head: &'a [Stmt],
    counter: Counter,
    /// How many counters there are.
    keys: Expr,
}

struct Counter {
    access: Access,
    /// The place of its update among an event's statements.
    update: usize,
    /// `WrappingAdd` or `WrappingSub`.
    direction: Op,
    step: i128,
}

impl Extractor<'_> {
    /// The program, and its flag that it has done the work. There are at most `capacity` events.
    pub(super) fn sort_by_counters(
        &mut self,
        grouping: &Grouping<'_>,
        sharing: &Sharing,
        capacity: &Expr,
    ) -> Option<(Program, Expr)> {
        let counting = self.counting(grouping, sharing)?;
        let span = counting.counted.span;
        let (mut sorted, record) = self.sorted_events(&counting, grouping, sharing)?;

        let (keys, rows) = (&counting.keys, &counting.counted.end);
        let most_keys = capacity
            .clone()
            .op_literal(Op::WrappingMul, KEYS_FOR_AN_EVENT)
            .op_literal(Op::WrappingAdd, FEW_KEYS);
        let sizes = [capacity, keys, rows].map(|size| size.clone().op_literal(Op::Lt, LIMIT));
        let pays = Expr::all(sizes)?.op(Op::And, keys.clone().op(Op::Le, most_keys));
        let mut before = Block::new();
        let none = Expr::usize(0, span);
        let pays = self.function.bind("sorts", pays, &mut before);
        let room = pays.clone().select(capacity.clone(), none.clone());
        let room = self.function.bind("room", room, &mut before);
        self.host.learn(self.function, &before);

        let count = self.temporary_array("grouped", Ty::USIZE);
        let offsets = keys.clone().op_literal(Op::WrappingAdd, 1);
        let mut arrays = vec![(count, Expr::usize(1, span))];
        arrays.push((sorted.to.offsets?, pays.select(offsets, none.clone())));
        let recorded = sorted.from.keys.filter(|_| !record.is_empty());
        let columns = [recorded, sorted.to.minors, sorted.to.values];
        arrays.extend(
            columns
                .into_iter()
                .flatten()
                .map(|array| (array, room.clone())),
        );

        let events = match counting.offsets {
            Some(offsets) => self.entry(offsets, rows.clone()),
            None => rows.clone(),
        };
        let sources = [sorted.from.keys, sorted.from.minors, sorted.from.values];
        let lengths = sources
            .into_iter()
            .flatten()
            .map(|array| self.function.length(array, span));
        let shortest = lengths.fold(room.clone(), |a, b| a.op(Op::Min, b));
        let fits = events.clone().op(Op::Le, shortest).holds();
        before.push(self.set_count(count, fits.select(events, none)));
        let group_by = Primitive {
            operation: Operation::GroupBy {
                from: sorted.from,
                to: sorted.to,
            },
            count,
            most_entries: room,
            key_bound: keys.clone(),
            minor_bound: match counting.offsets {
                Some(_) => rows.clone(),
                None => Expr::usize(LIMIT, span),
            },
        };

        let (running, is_done) = self.run_sorted(&counting, &mut sorted, sharing, count)?;
        let body = join([serial(before), record, vec![group_by.into()], running]);
        Some((allocating(arrays, body), is_done))
    }

    fn counting<'g>(&self, grouping: &'g Grouping<'_>, sharing: &Sharing) -> Option<Counting<'g>> {
        let counted = grouping.counted;
        let array = grouping.only_array()?;
        let is_plain = sharing.carried().next().is_none()
            && counted.start.is_zero()
            && self.host.knows(self.function, &counted.end)
            && !Effects::of(&counted.body).prints;
        let is_wide = |(_, greatest): (i128, i128)| greatest >= LIMIT;
        let holds_counts = self.function.arrays[array]
            .value_ty()
            .range()
            .is_some_and(is_wide);
        (is_plain && holds_counts).then_some(())?;
        let (events, offsets, head) = match (&grouping.keyed.inner, &counted.body[..]) {
            (None, _) => (counted, None, &[][..]),
            (Some(inner), [head @ .., Stmt::For(last)]) if last.var == inner.var => {
                (&**last, Some(self.own_row(counted, last)?), head)
            }
            _ => return None,
        };
        let writes = touches(&events.body, array).into_iter();
        let writes = writes.filter(|touch| touch.kind != Kind::Load).count();
        (writes == 1 && may_repeat(head, &events.body)).then_some(())?;
        let mut statements = events.body.iter().enumerate();
        let counter = statements.find_map(|(update, stmt)| Counter::of(stmt, array, update))?;
        Some(Counting {
            counted,
            events,
            offsets,
            head,
            counter,
            keys: grouping.keys.clone(),
        })
    }
}

/// Whether the head of a row gives the same names if it runs before each event, in any order of events.
fn may_repeat(head: &[Stmt], event: &[Stmt]) -> bool {
    let only_names = head
        .iter()
        .all(|stmt| matches!(stmt, Stmt::Let(..) | Stmt::Check(..)));
    let (head, event) = (Effects::of(head), Effects::of(event));
    only_names
        && head.declared.is_disjoint(&event.assigned)
        && head.loaded.is_disjoint(&event.stored)
}

impl Counter {
    fn of(stmt: &Stmt, array: ArrayId, update: usize) -> Option<Self> {
        let Stmt::Update(access, op, by) = stmt else {
            return None;
        };
        let direction = match op.plain() {
            Op::Add => Op::WrappingAdd,
            Op::Sub => Op::WrappingSub,
            _ => return None,
        };
        let ExprKind::Int(step @ 1..=MOST_STEP) = by.kind else {
            return None;
        };
        (access.array == array).then(|| Self {
            access: access.clone(),
            update,
            direction,
            step,
        })
    }

    /// What `first` has become after so many events, which is a `usize`.
    fn after(&self, first: Expr, events: Expr) -> Expr {
        let distance = match self.step {
            1 => events,
            step => events.op_literal(Op::WrappingMul, step),
        };
        let distance = distance.literal_or_cast(&first.ty);
        first.op(self.direction, distance)
    }
}
