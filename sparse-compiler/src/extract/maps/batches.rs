//! Makes the maps of many iterations at once, with all threads. An iteration is a *row* here.
//!
//! 1. *Count* each row's events, and scan the counts.
//! 2. Take a *batch*: as many rows as there is room for the events of.
//! 3. *Record* the key and the value of each of their events, in the serial order.
//! 4. *Reduce* each row's events by key, which is a primitive. That leaves the row's entries side by side, by rising key.
//! 5. Run the rows, with those entries in place of the map, and go back to step 2.
//!
//! No pass has a map left, so its inner loops are spread as any others are.
//!
//! The host cannot know how many batches it takes, and should not wait to learn that. So it launches as many as nearly any loop needs, and
//! those past the last do nothing. Rows that are left after them, or from one on that no batch has room for, keep each map in one thread.

use super::entries::Entries;
use super::new_keys::count_by_length;
use super::phases::{Event, Map};
use crate::analysis::{Definitions, Unknown};
use crate::extract::Extractor;
use crate::extract::counting::iterations_before;
use crate::extract::elements::certain_loads;
use crate::extract::nest::pass;
use crate::extract::sharing::Sharing;
use crate::extract::temporaries::allocating;
use crate::parallel::{
    self, Node, Operation, Primitive, Program, ReduceByKey, Reduction, Rounds, join, serial,
};
use crate::serial::{
    ArrayId, Block, Cause, Effects, Expr, ExprKind, Fold, For, Op, Stmt, Storage, Ty, VarId, visit,
    visit_mut,
};
use crate::simplify::close_counting_loops;
use std::collections::BTreeSet;

/// A batch has room for this many events for each element of the longest array and for each row, up to the two bounds.
const ROOM_FOR_AN_ELEMENT: (i128, i128) = (8, 1 << 27);
const ROOM_FOR_A_ROW: (i128, i128) = (1024, 1 << 26);
const LEAST_ROOM: i128 = 1 << 20;
/// All batches together have room for this many events for each element of the longest array that the insertions read.
const EVENTS_FOR_AN_INPUT: i128 = 32;
const LEAST_BATCHES: i128 = 4;
const MOST_BATCHES: i128 = 64;
/// The primitive counts rows in 32 bits.
const MOST_ROWS: i128 = 1 << 31;

/// What the steps share.
struct Batches<'a> {
    counted: &'a For,
    map: Map,
    unknown: Unknown,
    /// The number of the current row, and how many there are.
    row: Expr,
    rows: Expr,
    room: Expr,
    arrays: ReduceByKey,
    middle: Option<Middle>,
}

/// A loop over the row's own entries that has all insertions, in loops of its own. The count notes where each entry's events
/// begin, so that the recording needs no scan along the row, and can spread both loops.
struct Middle {
    var: VarId,
    offsets: ArrayId,
    /// The entry's place among those of all rows, and the length of an array that it indexes.
    entry: Expr,
    entries: Expr,
    events_before: ArrayId,
}

/// The rows `first..past`, whose events begin at `base`.
struct Batch {
    first: Expr,
    past: Expr,
    base: Expr,
}

impl Extractor<'_> {
    /// `None` if each map must stay with its thread.
    pub(in crate::extract) fn maps_in_batches(
        &mut self,
        counted: &For,
        sharing: &Sharing,
    ) -> Option<Program> {
        let span = counted.span;
        let rows = parallel::count(&counted.start, &counted.end);
        if !self.host.knows(self.function, &rows) || Effects::of(&counted.body).prints {
            return None;
        }
        let by_length = count_by_length(self.function, &counted.body);
        let by_length = by_length.map(|body| counted.with_body(body));
        let counted = by_length.as_ref().unwrap_or(counted);
        let map = Map::of(self.function, &counted.body)?;
        let mut before = Block::new();
        let room = [
            (self.longest_array(&counted.body, span), ROOM_FOR_AN_ELEMENT),
            (rows.clone(), ROOM_FOR_A_ROW),
        ]
        .map(|(size, (each, most))| {
            size.op_literal(Op::Min, most / each)
                .op_literal(Op::WrappingMul, each)
        })
        .into_iter()
        .fold(Expr::usize(LEAST_ROOM, span), |a, b| a.op(Op::Max, b));
        let room = self.function.bind("room", room, &mut before);
        let rows = self.function.simplify("rows", rows, &mut before);
        self.host.learn(self.function, &before);
        let batches = Batches {
            counted,
            unknown: Self::unknown_ahead(sharing),
            row: iterations_before(self.function, counted.var, &counted.start),
            rows: rows.clone(),
            room: room.clone(),
            arrays: self.arrays_of_map(counted, &map),
            middle: self.middle_loop(counted, &map),
            map,
        };

        let are_few = rows.clone().op_literal(Op::Lt, MOST_ROWS);
        let fits = self.function.bind_mutable("fits", are_few, &mut before);
        let counting = self.count_events(&batches, &fits)?;
        let count = self.temporary_array("batch", Ty::USIZE);
        let done = self
            .function
            .bind_mutable("done", Expr::usize(0, span), &mut before);
        let rounds = self.rounds_of_batches(&batches, sharing, count, &done)?;
        let is_left = done.clone().op(Op::Le, batches.row.clone());
        let mut rest = pass(
            counted,
            "rest of the rows",
            vec![Stmt::when(is_left, counted.body.clone())],
        );
        rest.source.is_outermost = false;
        // Why the fallback's loops stay serial does not explain those of the batches.
        let reasons = self.serial_loops.clone();
        let rest = self.scatter_or_nest(rest, sharing, 0).ok()?;
        self.serial_loops = reasons;

        let own = batches.arrays;
        let mut lengths = vec![(count, Expr::usize(2, span))];
        lengths.push((own.starts, rows.clone().op_literal(Op::WrappingAdd, 1)));
        lengths.extend([own.places, own.sizes].map(|array| (array, rows.clone())));
        let events = own.keys.into_iter().chain(own.values.into_iter().flatten());
        lengths.extend(events.map(|array| (array, room.clone())));
        lengths.extend(
            batches
                .middle
                .map(|middle| (middle.events_before, middle.entries)),
        );
        let body = join([
            serial(before),
            counting,
            vec![Node::If(fits, rounds, Program::new())],
            vec![Node::If(done.op(Op::Lt, rows), rest, Program::new())],
        ]);
        Some(allocating(lengths, body))
    }

    fn arrays_of_map(&mut self, counted: &For, map: &Map) -> ReduceByKey {
        // Keys that are positions take half the room if they stay so.
        let definitions = Definitions::of(&counted.body);
        let positions = |event: &Event| match definitions.resolve(&event.key).kind {
            ExprKind::Load(load)
                if self.function.arrays[load.array].storage == Storage::Positions =>
            {
                Some(load.array)
            }
            _ => None,
        };
        let element = |array: ArrayId| &self.function.arrays[array].element;
        let like = positions(&map.events[0]).filter(|&first| {
            let is_alike =
                |event| positions(event).is_some_and(|own| element(own) == element(first));
            map.events.iter().all(is_alike)
        });
        let keys = ["map_keys", "spare_keys"].map(|name| match like {
            Some(like) => self.temporary_like(name, like),
            None => self.temporary_array(name, map.events[0].key.ty.clone()),
        });
        let values = map.events[0].value.as_ref().map(|value| {
            ["map_values", "spare_values"].map(|name| self.temporary_array(name, value.ty.clone()))
        });
        ReduceByKey {
            starts: self.temporary_array("first_event", Ty::USIZE),
            keys,
            values,
            places: self.temporary_array("map_place", Ty::U32),
            sizes: self.temporary_array("map_size", Ty::U32),
            merge: map.merge,
        }
    }

    fn middle_loop(&mut self, counted: &For, map: &Map) -> Option<Middle> {
        // A `continue` stands for each insertion, since the loop has none of its own.
        let marked = map.ahead(&counted.body, &mut |_| vec![Stmt::Continue])?;
        let inserts = |stmt: &Stmt| {
            let mut found = false;
            visit(std::slice::from_ref(stmt), &mut |own| {
                found |= matches!(own, Stmt::Continue)
            });
            found
        };
        let mut block = &marked;
        let inner = loop {
            match Vec::from_iter(block.iter().filter(|stmt| inserts(stmt)))[..] {
                [Stmt::For(inner)] => break inner,
                [Stmt::If(_, then, otherwise)] if !otherwise.iter().any(inserts) => block = then,
                _ => return None,
            }
        };
        let is_plain = !inner.inclusive && inner.adapters.is_empty() && inner.exit().is_none();
        (is_plain && Effects::of(&inner.body).loops).then_some(())?;

        let definitions = Definitions::of(&marked);
        let own = self.function.read(inner.var, inner.span);
        // A loop over a slice counts from zero.
        let (row, entry) = match &definitions.resolve(&inner.end).kind {
            ExprKind::Op(Op::Sub, bounds) | ExprKind::Checked(Op::Sub, bounds, _)
                if inner.start.is_zero() =>
            {
                (
                    definitions.row(&bounds[1], &bounds[0])?,
                    bounds[1].clone().op(Op::Add, own),
                )
            }
            _ => (definitions.row(&inner.start, &inner.end)?, own),
        };
        let is_written = Effects::of(&counted.body).stored.contains(&row.offsets);
        (row.row.as_var() == Some(counted.var) && !is_written).then_some(())?;
        let mut loads = inner.body.iter().flat_map(certain_loads);
        let along = loads.find(|load| definitions.same(&load.index, &entry))?;
        Some(Middle {
            var: inner.var,
            offsets: row.offsets,
            entry,
            entries: self.function.length(along.array, inner.span),
            events_before: self.temporary_array("events_before", Ty::U32),
        })
    }

    /// Fills `starts`, and clears `fits` if those cannot be trusted.
    fn count_events(&mut self, batches: &Batches<'_>, fits: &Expr) -> Option<Program> {
        let Batches { counted, row, .. } = batches;
        let (span, starts) = (counted.span, batches.arrays.starts);
        let mut body = Block::new();
        let events = self
            .function
            .bind_mutable("events", Expr::usize(0, span), &mut body);
        let step = Stmt::fold(&events, Op::WrappingAdd, Expr::usize(1, span));
        let ahead = batches
            .map
            .ahead(&counted.body, &mut |_| vec![step.clone()])?;
        body.extend(
            batches
                .unknown
                .slice(&ahead, &|stmt| stmt.assigns(&events))
                .ok()?,
        );
        let mut owned = vec![starts];
        if let Some(middle) = &batches.middle {
            let note = self.set_entry(middle.events_before, middle.entry.clone(), events.clone());
            middle.begin_entries(&mut body, Stmt::when(middle.has_room(), vec![note]));
            owned.push(middle.events_before);
        }
        close_counting_loops(self.function, &mut body);
        body.push(self.set_entry(starts, row.clone(), events));
        let counting = self.spreading(
            pass(counted, "count of the insertions", body),
            &Sharing::owning(&owned),
        )?;

        let (mut before, mut body) = (Block::new(), Block::new());
        let total = self
            .function
            .bind_mutable("events", Expr::usize(0, span), &mut before);
        let own = self.entry(starts, row.clone());
        let own = self.function.bind("own", own, &mut body);
        body.push(self.set_entry(starts, row.clone(), total.clone()));
        body.push(Stmt::fold(&total, Op::WrappingAdd, own.clone()));
        body.push(Stmt::fold(
            fits,
            Op::BitAnd,
            own.op_literal(Op::Le, u32::MAX.into()),
        ));
        if let Some(middle) = &batches.middle {
            // A row under a guard does not check its offsets, and rows that overlap would share their notes.
            let own = self.function.read(counted.var, span);
            let [begin, end] = [own.clone(), own.op_literal(Op::WrappingAdd, 1)]
                .map(|at| self.entry(middle.offsets, at));
            body.push(Stmt::fold(fits, Op::BitAnd, begin.op(Op::Le, end).holds()));
        }
        let sharing = Sharing {
            totals: vec![Reduction::by(Fold::Sum, total.as_var()?)],
            reductions: vec![Reduction::by(Fold::And, fits.as_var()?)],
            ..Sharing::owning(&[starts])
        };
        let scanning = self
            .nest(pass(counted, "scan of the insertions", body), &sharing, 0)
            .ok()?;
        let after = vec![self.set_entry(starts, batches.rows.clone(), total)];
        Some(join([counting, serial(before), scanning, serial(after)]))
    }

    /// `done` counts the rows that have run.
    fn rounds_of_batches(
        &mut self,
        batches: &Batches<'_>,
        sharing: &Sharing,
        count: ArrayId,
        done: &Expr,
    ) -> Option<Program> {
        let Batches {
            counted,
            rows,
            room,
            ..
        } = batches;
        let span = counted.span;
        let mut choice = Block::new();
        let batch = self.next_batch(batches, done, &mut choice);
        let taken = batch.past.clone().op(Op::WrappingSub, batch.first.clone());
        choice.push(self.set_count(count, taken));
        choice.push(self.set_entry(count, Expr::usize(1, span), batch.first.clone()));
        choice.push(Stmt::Assign(done.clone(), batch.past.clone()));
        let reduction = Primitive {
            operation: Operation::ReduceByKey(batches.arrays),
            count,
            most_entries: room.clone(),
            key_bound: Expr::usize(0, span),
            minor_bound: rows.clone().op_literal(Op::Min, MOST_ROWS),
        };
        let work = join([
            self.record_events(batches, &batch)?,
            vec![reduction.into()],
            self.run_rows(batches, &batch, sharing)?,
        ]);
        let has_rows = batch.first.op(Op::Lt, batch.past);

        let filling = batches
            .map
            .ahead(&counted.body, &mut |event| vec![Stmt::Discard(event.key)])?;
        let events = self
            .longest_array(&filling, span)
            .op_literal(Op::WrappingMul, EVENTS_FOR_AN_INPUT);
        let most = self.function.apply(events, Op::Div, room.clone());
        let most = most
            .op_literal(Op::Max, LEAST_BATCHES)
            .op_literal(Op::Min, MOST_BATCHES);
        let mut before = Block::new();
        let left = self
            .function
            .bind_mutable("batches_left", most.clone(), &mut before);
        let proceed = self
            .function
            .bind_mutable("proceed", Expr::bool(true, span), &mut before);
        choice.push(Stmt::fold(&left, Op::WrappingSub, Expr::usize(1, span)));
        choice.push(Stmt::Assign(proceed.clone(), left.op_literal(Op::Ne, 0)));
        let rounds = Rounds {
            body: vec![
                Node::Serial(choice),
                Node::If(has_rows, work, Program::new()),
            ],
            proceed,
            count: Some(most),
            header: format!("making the maps of `{}`", counted.source.header),
            span,
        };
        Some(join([serial(before), vec![Node::Rounds(Box::new(rounds))]]))
    }

    /// Appends a binary search for the end of the batch that follows the rows that are `done`.
    fn next_batch(&mut self, batches: &Batches<'_>, done: &Expr, out: &mut Block) -> Batch {
        let (starts, rows) = (batches.arrays.starts, &batches.rows);
        let first = self.function.bind("first_row", done.clone(), out);
        let base = self.entry(starts, first.clone());
        let base = self.function.bind("base", base, out);
        let limit = base.clone().op(Op::WrappingAdd, batches.room.clone());
        let all_fit = self.entry(starts, rows.clone()).op(Op::Le, limit.clone());
        let past = self.function.bind_mutable(
            "past_row",
            all_fit.select(rows.clone(), first.clone()),
            out,
        );
        let too_far = self.function.bind_mutable("too_far", rows.clone(), out);

        let mut step = Block::new();
        let halfway = past
            .clone()
            .op(Op::WrappingAdd, too_far.clone())
            .op_literal(Op::Shr, 1);
        let halfway = self.function.bind("halfway", halfway, &mut step);
        step.push(Stmt::If(
            self.entry(starts, halfway.clone()).op(Op::Le, limit),
            vec![Stmt::Assign(past.clone(), halfway.clone())],
            vec![Stmt::Assign(too_far.clone(), halfway)],
        ));
        let is_open = past
            .clone()
            .op_literal(Op::WrappingAdd, 1)
            .op(Op::Lt, too_far);
        let span = rows.span;
        let var = self.function.temporary("halving", Ty::USIZE, span);
        let [start, end] = [0, MOST_ROWS.ilog2().into()].map(|end| Expr::usize(end, span));
        let search = For::plain(var, start, end, vec![Stmt::when(is_open, step)], span);
        out.push(Stmt::For(Box::new(search)));
        Batch { first, past, base }
    }

    fn record_events(&mut self, batches: &Batches<'_>, batch: &Batch) -> Option<Program> {
        let Batches {
            counted, arrays, ..
        } = batches;
        let span = counted.span;
        let mut body = Block::new();
        let first = self
            .entry(arrays.starts, batches.row.clone())
            .op(Op::WrappingSub, batch.base.clone());
        let mut first = self.function.bind("first_event", first, &mut body);
        if let Some(middle) = &batches.middle {
            let before = self.entry(middle.events_before, middle.entry.clone());
            first = first.op(
                Op::WrappingAdd,
                middle.has_room().select(before, Expr::usize(0, span)),
            );
        }
        let mut declaration = Block::new();
        let event = self.function.bind_mutable("event", first, &mut declaration);

        let (keys, values) = (arrays.keys[0], arrays.values.map(|[values, _]| values));
        let site = self.function.site(Cause::IndexOverflow, "", span);
        let next = event.clone().checked(Op::Add, Expr::usize(1, span), site);
        let mut ahead = batches.map.ahead(&counted.body, &mut |own| {
            let columns = [(keys, own.key)].into_iter().chain(values.zip(own.value));
            let stores = columns.map(|(array, value)| {
                Stmt::Store(self.function.access(array, event.clone(), span), value)
            });
            stores
                .chain([Stmt::Assign(event.clone(), next.clone())])
                .collect()
        })?;
        match &batches.middle {
            Some(middle) => middle.begin_entries(&mut ahead, declaration.remove(0)),
            None => body.extend(declaration),
        }
        let written = Vec::from_iter([keys].into_iter().chain(values));
        let is_wanted =
            |stmt: &Stmt| matches!(stmt, Stmt::Store(access, _) if written.contains(&access.array));
        body.extend(batches.unknown.known_part(&ahead, &is_wanted).ok()?);
        let recording = pass(
            counted,
            "recording of the insertions",
            batch.only(batches, body),
        );
        self.spreading(recording, &Sharing::owning(&written))
    }

    fn run_rows(
        &mut self,
        batches: &Batches<'_>,
        batch: &Batch,
        sharing: &Sharing,
    ) -> Option<Program> {
        let Batches {
            counted,
            arrays,
            map,
            ..
        } = batches;
        let span = counted.span;
        let mut opening = Block::new();
        let [place, count] =
            [("first_entry", arrays.places), ("entries", arrays.sizes)].map(|(name, array)| {
                let value = self.entry(array, batches.row.clone());
                self.function.bind(name, value, &mut opening)
            });
        let values = arrays.values.unwrap_or(arrays.keys)[0];
        let [first_key, first_value] =
            [arrays.keys[0], values].map(|array| self.function.access(array, place.clone(), span));
        let entries = Entries {
            count,
            first_key,
            first_value,
        };
        let spent = batches.spent_loops()?;
        let body = map.afterwards(self.function, &counted.body, &spent, &opening, &entries)?;
        self.scatter_or_nest(counted.with_body(batch.only(batches, body)), sharing, 0)
            .ok()
    }

    /// For a pass whose rows and entries keep to their own elements, as the counts say that they do.
    fn spreading(&mut self, counted: For, sharing: &Sharing) -> Option<Program> {
        self.nest_owning_entries(counted, sharing, sharing.writes.keys().copied())
            .ok()
    }
}

impl Batches<'_> {
    /// The variables of the filling loops that have no effect but their insertions, and whose faults the recording meets.
    fn spent_loops(&self) -> Option<BTreeSet<VarId>> {
        let filling = self.map.ahead(&self.counted.body, &mut |_| Block::new())?;
        let recorded = self.unknown.known_part(&filling, &|_| false).ok()?;
        let recorded = sizes_of_idle_loops(&recorded);
        let all = sizes_of_idle_loops(&filling);
        Some(all.intersection(&recorded).map(|&(var, _)| var).collect())
    }
}

/// The variable of each loop that changes nothing outside it, and the number of its statements.
fn sizes_of_idle_loops(block: &[Stmt]) -> BTreeSet<(VarId, usize)> {
    let mut sizes = BTreeSet::new();
    visit(block, &mut |stmt| {
        let Stmt::For(inner) = stmt else { return };
        let effects = Effects::of(std::slice::from_ref(stmt));
        if !effects.writes() && effects.assigned_outside().next().is_none() {
            let mut size = 0;
            visit(&inner.body, &mut |_| size += 1);
            sizes.insert((inner.var, size));
        }
    });
    sizes
}

impl Middle {
    /// An entry past the array's end faults at its own load.
    fn has_room(&self) -> Expr {
        self.entry.clone().op(Op::Lt, self.entries.clone())
    }

    /// Puts the statement first in the loop's body.
    fn begin_entries(&self, body: &mut Block, first: Stmt) {
        visit_mut(body, &mut |stmt| match stmt {
            Stmt::For(inner) if inner.var == self.var => inner.body.insert(0, first.clone()),
            _ => {}
        });
    }
}

impl Batch {
    /// The body for the rows of this batch alone. The loop stays one over all rows, whose range the host knows.
    fn only(&self, batches: &Batches<'_>, body: Block) -> Block {
        let has_begun = self.first.clone().op(Op::Le, batches.row.clone());
        let goes_on = batches.row.clone().op(Op::Lt, self.past.clone());
        vec![Stmt::when(has_begun.op(Op::And, goes_on), body)]
    }
}
