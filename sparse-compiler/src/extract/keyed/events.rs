//! Numbers the events of a keyed loop in their serial order, and finds an event again from its number.

use super::{Grouping, LIMIT, refusal};
use crate::analysis::{Definitions, Unknown, runs_along, stride};
use crate::extract::counting::iterations_before;
use crate::extract::nest::pass;
use crate::extract::sharing::Sharing;
use crate::extract::{Dependence, Extractor};
use crate::parallel::{self, Program, Reason, Reduction, join, serial};
use crate::serial::{ArrayId, Block, Cause, Expr, Fold, For, Op, Stmt, Ty, accesses, rewrite};
use std::collections::BTreeSet;

pub struct Events {
    /// How many there are.
    pub total: Expr,
    /// How many there is room for, which the host knows. With more, one thread runs the loop.
    pub capacity: Expr,
    /// What names the capacity.
    pub sizing: Block,
    /// What computes the total.
    pub counting: Program,
    rows: Option<Rows>,
}

/// Where the events are the iterations of an inner loop.
struct Rows {
    count: Expr,
    /// The number of each row's first event.
    starts: ArrayId,
    /// The row of each event.
    of_event: ArrayId,
}

impl Events {
    pub fn new(
        extractor: &mut Extractor<'_>,
        grouping: &mut Grouping<'_>,
    ) -> Result<Self, Dependence> {
        let counted = grouping.counted;
        let iterations = most_iterations(extractor, counted, &|count| Some(count.clone()));
        let unbounded = || Dependence {
            is_allowed: true,
            ..refusal(
                counted,
                "it updates elements at keys, and nothing that the launch knows, such as the length of an array that it runs along, bounds their number",
            )
        };
        let Some(inner) = grouping.keyed.inner.clone() else {
            let mut counting = Block::new();
            let total = extractor.function.simplify(
                "events",
                parallel::count(&counted.start, &counted.end),
                &mut counting,
            );
            let (capacity, sizing) = room_for(extractor, iterations.ok_or_else(unbounded)?);
            return Ok(Self {
                total,
                capacity,
                sizing,
                counting: serial(counting),
                rows: None,
            });
        };

        let count = iterations.ok_or_else(unbounded)?;
        let definitions = Definitions::of(&counted.body);
        let in_all_rows = |each: &Expr| {
            let mut each = definitions
                .invariant(each, counted.var)?
                .op_literal(Op::Min, LIMIT);
            // The guess is made ahead of the rows and of their guards, where a fault is not due.
            if each.may_fault() {
                let is_sound = each.clone().op_literal(Op::Le, LIMIT).holds();
                each = is_sound.select(each, Expr::usize(0, counted.span));
            }
            Some(each.op(Op::WrappingMul, count.clone().op_literal(Op::Min, LIMIT)))
        };
        let events = most_iterations(extractor, &inner, &in_all_rows).ok_or_else(unbounded)?;
        let are_few = count.clone().op_literal(Op::Lt, LIMIT);
        let (capacity, sizing) = room_for(
            extractor,
            are_few.select(events, Expr::usize(0, counted.span)),
        );
        let rows = Rows {
            count,
            starts: extractor.temporary_array("first_event", Ty::USIZE),
            of_event: grouping.temporary(extractor, "row", None),
        };
        let mut declaration = Block::new();
        let total = extractor.function.bind_mutable(
            "events",
            Expr::usize(0, counted.span),
            &mut declaration,
        );
        let has_room = parallel::count(&counted.start, &counted.end).op(Op::Le, rows.count.clone());
        let too_many = serial(vec![Stmt::Assign(
            total.clone(),
            Expr::usize(LIMIT, counted.span),
        )]);
        let counting = count_rows(extractor, grouping, &inner, rows.starts, &total)?;
        let counting = if extractor.host.knows(extractor.function, &has_room) {
            counting
        } else {
            vec![parallel::Node::If(has_room, counting, too_many)]
        };
        let counting = join([serial(declaration), counting]);
        Ok(Self {
            total,
            capacity,
            sizing,
            counting,
            rows: Some(rows),
        })
    }

    /// The temporary array that has an element for each row, and its length.
    pub fn row_array(&self) -> Option<(ArrayId, Expr)> {
        self.rows
            .as_ref()
            .map(|rows| (rows.starts, rows.count.clone()))
    }

    /// The loop's body, with what `change` makes of each event from its first keyed statement on. It is given the event's number.
    pub fn with_event(
        &self,
        extractor: &mut Extractor<'_>,
        grouping: &Grouping<'_>,
        change: impl FnOnce(&mut Extractor<'_>, &Expr, Block) -> Block,
    ) -> Block {
        let counted = grouping.counted;
        let row = iterations_before(extractor.function, counted.var, &counted.start);
        let changed = |extractor: &mut Extractor<'_>, event: &[Stmt], number: Expr| {
            let (head, rest) = event.split_at(grouping.keyed.first);
            [head.to_vec(), change(extractor, &number, rest.to_vec())].concat()
        };
        let (Some(rows), Some(inner)) = (&self.rows, &grouping.keyed.inner) else {
            return changed(extractor, &counted.body, row);
        };
        let mut block = Block::new();
        let function = &mut *extractor.function;
        let start = function.simplify("begin", inner.start.clone(), &mut block);
        let first = function.access(rows.starts, row, counted.span);
        let first = function.bind("first_event", function.load(first), &mut block);
        let number = first.op(
            Op::WrappingAdd,
            iterations_before(function, inner.var, &start),
        );
        let body = changed(extractor, &inner.body, number);
        block.push(Stmt::For(Box::new(For {
            start,
            ..inner.with_body(body)
        })));
        with_inner(&counted.body, inner, &block)
    }

    /// Writes each event's key.
    pub fn record(
        &self,
        extractor: &mut Extractor<'_>,
        grouping: &Grouping<'_>,
        keys: ArrayId,
    ) -> Result<Program, Dependence> {
        let counted = grouping.counted;
        let of_event = self.rows.as_ref().map(|rows| rows.of_event);
        let body = self.with_event(extractor, grouping, |this, event, rest| {
            let key = grouping.keyed.key.clone();
            let has_key = key.clone().op(Op::Lt, grouping.keys.clone()).holds();
            let key = has_key.select(key, grouping.keys.clone());
            let mut stores = vec![this.set_entry(keys, event.clone(), key)];
            if let Some(of_event) = of_event {
                let row = iterations_before(this.function, counted.var, &counted.start);
                stores.push(this.set_entry(of_event, event.clone(), row));
            }
            [stores, rest].concat()
        });
        let written = Vec::from_iter([keys].into_iter().chain(of_event));
        let body = slice_ahead(
            grouping,
            &body,
            &|stmt| matches!(stmt, Stmt::Store(access, _) if written.contains(&access.array)),
        )?;
        let mut program = extractor.nest(
            pass(counted, "recording of the keys", body),
            &Sharing::owning(&written),
            0,
        )?;
        if let Some(parallel::Node::Loop(recording)) = program.first_mut() {
            let reason = |&array: &ArrayId| {
                Reason {
                subject: extractor.function.arrays[array].name.clone(),
                form: "keyed: the updates are sorted by key, or left to one thread if there are too many".to_owned(),
            }
            };
            recording.reasons = grouping.arrays.iter().map(reason).collect();
        }
        Ok(program)
    }

    /// The loop's body for the one event with this number.
    pub fn one(
        &self,
        extractor: &mut Extractor<'_>,
        grouping: &Grouping<'_>,
        event: &Expr,
    ) -> Block {
        let (counted, function) = (grouping.counted, &mut *extractor.function);
        let (Some(rows), Some(inner)) = (&self.rows, &grouping.keyed.inner) else {
            let iteration = Stmt::Let(
                counted.var,
                Some(counted.start.clone().op(Op::WrappingAdd, event.clone())),
            );
            return [vec![iteration], counted.body.clone()].concat();
        };
        let row = function.access(rows.of_event, event.clone(), event.span);
        let row = function.load(row).cast(Ty::USIZE);
        let row = Stmt::Let(
            counted.var,
            Some(counted.start.clone().op(Op::WrappingAdd, row)),
        );
        let first = function.access(
            rows.starts,
            iterations_before(function, counted.var, &counted.start),
            event.span,
        );
        let earlier = event.clone().op(Op::WrappingSub, function.load(first));
        let entry = Stmt::Let(
            inner.var,
            Some(inner.start.clone().op(Op::WrappingAdd, earlier)),
        );
        let mut body = with_inner(
            &counted.body,
            inner,
            &[vec![entry], inner.body.clone()].concat(),
        );
        // The recording has checked the offsets, and loading them again for each event would be slow.
        body.retain(|stmt| !matches!(stmt, Stmt::Check(.., site) if function.sites[*site].cause == Cause::FallingOffsets));
        [vec![row], body].concat()
    }
}

/// The capacity for at most this many events, and its `let`. If 32 bits cannot number them all, there is no use in any room.
fn room_for(extractor: &mut Extractor<'_>, events: Expr) -> (Expr, Block) {
    let mut sizing = Block::new();
    let none = Expr::usize(0, events.span);
    let events = extractor
        .function
        .simplify("most_events", events, &mut sizing);
    let room = events
        .clone()
        .op_literal(Op::Lt, LIMIT)
        .select(events, none);
    let room = extractor.function.bind("capacity", room, &mut sizing);
    extractor.host.learn(extractor.function, &sizing);
    (room, sizing)
}

/// A guess that the host can make: what `from_count` makes of the loop's own count, or the length of an array that it runs along.
fn most_iterations(
    extractor: &Extractor<'_>,
    counted: &For,
    from_count: &dyn Fn(&Expr) -> Option<Expr>,
) -> Option<Expr> {
    let function = &*extractor.function;
    let exact = from_count(&parallel::count(&counted.start, &counted.end));
    exact
        .filter(|count| extractor.host.knows(function, count))
        .or_else(|| {
            let definitions = Definitions::of(&counted.body);
            let those = |is_along: &dyn Fn(&Expr) -> bool| {
                let mut all = accesses(&counted.body);
                all.retain(|access| is_along(&definitions.resolve(&access.index)));
                all
            };
            // An array with several elements for each iteration would take more room than the loop needs.
            let mut along = those(&|index| matches!(stride(index, counted.var), Some(1 | -1)));
            if along.is_empty() {
                along = those(&|index| runs_along(index, counted.var));
            }
            BTreeSet::from_iter(along.iter().map(|access| access.array))
                .into_iter()
                .map(|array| function.length(array, counted.span))
                .reduce(|a, b| a.op(Op::Max, b))
        })
}

/// Scans the rows' numbers of events into `starts`.
fn count_rows(
    extractor: &mut Extractor<'_>,
    grouping: &Grouping<'_>,
    inner: &For,
    starts: ArrayId,
    total: &Expr,
) -> Result<Program, Dependence> {
    let counted = grouping.counted;
    // The limit keeps the total from wrapping, and is itself too many.
    let events = parallel::count(&inner.start, &inner.end).op_literal(Op::Min, LIMIT + 1);
    let steps = with_inner(
        &counted.body,
        inner,
        &[Stmt::fold(total, Op::WrappingAdd, events)],
    );
    let steps = slice_ahead(
        grouping,
        &steps,
        &|stmt| matches!(stmt, Stmt::Assign(target, _) if target.as_var() == total.as_var()),
    )?;
    let row = iterations_before(extractor.function, counted.var, &counted.start);
    let store = Stmt::Store(
        extractor.function.access(starts, row, counted.span),
        total.clone(),
    );
    let sharing = Sharing {
        totals: Vec::from_iter(total.as_var().map(|var| Reduction::by(Fold::Sum, var))),
        ..Sharing::owning(&[starts])
    };
    extractor.nest(
        pass(
            counted,
            "count of the keyed updates",
            [vec![store], steps].concat(),
        ),
        &sharing,
        0,
    )
}

/// The part of the body that the `wanted` statements need, which must not read a keyed array.
fn slice_ahead(
    grouping: &Grouping<'_>,
    body: &[Stmt],
    wanted: &dyn Fn(&Stmt) -> bool,
) -> Result<Block, Dependence> {
    let mut unknown: Unknown = grouping.unknown.clone();
    unknown.arrays.extend(&grouping.arrays);
    unknown.slice(body, wanted).map_err(|obstacle| Dependence {
        span: obstacle.cause,
        ..refusal(grouping.counted, "its keys depend on what it has written")
    })
}

/// The body with `replacement` in place of the inner loop.
fn with_inner(body: &[Stmt], inner: &For, replacement: &[Stmt]) -> Block {
    let mut body = body.to_vec();
    rewrite(&mut body, &mut |stmt, out| match stmt {
        Stmt::For(own) if own.var == inner.var => out.extend_from_slice(replacement),
        other => out.push(other),
    });
    body
}
