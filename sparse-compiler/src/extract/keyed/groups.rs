//! Updates the keyed elements, from the sorted pairs of key and event.
//!
//! If the events only fold values into an element, as in `seen[key] += 1`, or choose one (`choice.rs`), that is one scan over
//! all pairs, which restarts at each key. It does not mind a key that has most of the events. Otherwise the thread of a key's first pair walks its events.

use super::choice::Following;
use super::events::Events;
use super::{Grouping, refusal};
use crate::analysis::{Kind, Touch, touches};
use crate::extract::elements::certain_touches;
use crate::extract::nest::pass;
use crate::extract::sharing::Sharing;
use crate::extract::{Dependence, Extractor};
use crate::parallel::{Program, join, serial};
use crate::serial::{
    Access, ArrayId, Block, Effects, Expr, For, Op, Stmt, Storage, Ty, VarId, rewrite, visit,
};

/// What an event meets in place of a position that is below the base.
pub const NO_POSITION: i128 = u64::MAX as i128;

/// The sorted pairs.
struct Pairs {
    keys: ArrayId,
    events: ArrayId,
    count: Expr,
}

/// One of them.
struct Pair {
    key: Expr,
    event: Expr,
}

impl Extractor<'_> {
    pub(super) fn update_groups(
        &mut self,
        grouping: &mut Grouping<'_>,
        events: &Events,
        [keys, numbers]: [ArrayId; 2],
    ) -> Result<Program, Dependence> {
        let mut count = Block::new();
        let pairs = Pairs {
            keys,
            events: numbers,
            count: self
                .function
                .simplify("pairs", events.total.clone(), &mut count),
        };
        let program = match self.scan_groups(grouping, events, &pairs) {
            Some(program) => program,
            None => self.walk_groups(grouping, events, &pairs)?,
        };
        Ok(join([serial(count), program]))
    }

    fn walk_groups(
        &mut self,
        grouping: &Grouping<'_>,
        events: &Events,
        pairs: &Pairs,
    ) -> Result<Program, Dependence> {
        let span = grouping.counted.span;
        let first = self.function.temporary("first", Ty::USIZE, span);
        let (mut body, mut walk, mut step) = (Block::new(), Block::new(), Block::new());
        let key = self
            .pair(pairs, &self.function.read(first, span), &mut body)
            .key;
        let place = self
            .function
            .bind_mutable("place", self.function.read(first, span), &mut walk);
        let event = self.pair(pairs, &place, &mut step).event;
        for (&place, &met) in &grouping.met {
            let element = &grouping.keyed.elements[place];
            let index = element.place.index_for(key.clone());
            let is_there = index
                .clone()
                .op(Op::Lt, self.function.length(element.array, span));
            let element = self.function.access(element.array, index, span);
            let value = self.value_to_copy(element);
            let keep = Stmt::Store(self.function.access(met, event.clone(), span), value);
            step.push(Stmt::when(is_there, vec![keep]));
        }
        let one = events.one(self, grouping, &event);
        let updates = grouping
            .unknown
            .slice(&one, &|stmt| grouping.writes(stmt))
            .map_err(|obstacle| Dependence {
                span: obstacle.cause,
                ..refusal(
                    grouping.counted,
                    "its keyed updates depend on a running total, or on what else it writes",
                )
            })?;
        if repeats_a_loop(grouping, &updates) {
            return Err(refusal(
                grouping.counted,
                "its keyed updates depend on another loop of the row",
            ));
        }
        step.extend(updates);
        step.push(Stmt::fold(&place, Op::WrappingAdd, Expr::usize(1, span)));

        let goes_on = place
            .clone()
            .op(Op::Lt, pairs.count.clone())
            .op(Op::And, self.key_at(pairs, place).op(Op::Eq, key.clone()));
        walk.push(Stmt::While(goes_on, step));
        let is_first = self.is_first(pairs, &self.function.read(first, span), &key);
        body.push(Stmt::when(
            key.op(Op::Lt, grouping.keys.clone()).op(Op::And, is_first),
            walk,
        ));
        let walking = over_pairs(
            grouping,
            pairs,
            first,
            "walk through each key's updates",
            body,
        );
        Ok(self.added_loop_of(&walking, &Sharing::default()))
    }

    /// `None` unless there is one array, and its updates are associative.
    fn scan_groups(
        &mut self,
        grouping: &mut Grouping<'_>,
        events: &Events,
        pairs: &Pairs,
    ) -> Option<Program> {
        let (array, span) = (grouping.only_array()?, grouping.counted.span);
        let access = touches(&grouping.counted.body, array).remove(0).access;
        let element = |key: &Expr| Access {
            index: Box::new(key.clone()),
            ..access.clone()
        };

        let place = self.function.temporary("place", Ty::USIZE, span);
        let at = self.function.read(place, span);
        let mut body = Block::new();
        let Pair { key, event } = self.pair(pairs, &at, &mut body);
        let one = events.one(self, grouping, &event);
        let first = self.function.load(element(&key));
        let Following {
            declaration,
            value,
            restart,
            steps,
        } = match &grouping.choice {
            Some(choice) => self.follow_choice(choice, &one, first)?,
            None => self.follow_fold(grouping, array, &one, first)?,
        };

        // The elements change only in a second loop, since the scan may read each several times.
        let mut finishing = body.clone();
        let mut scanning = vec![Stmt::when(self.is_first(pairs, &at, &key), vec![restart])];
        let mut storing = Block::new();
        let mark = grouping.temporaries.len();
        if let Some(&met) = grouping.met.values().next() {
            let before = grouping.temporary(self, "before", Some(array));
            let before = self.function.access(before, at.clone(), span);
            scanning.push(Stmt::Store(before.clone(), value.clone()));
            storing.push(Stmt::Store(
                self.function.access(met, event, span),
                self.function.load(before),
            ));
        }
        let after = grouping.temporary(self, "after", Some(array));
        let after = self.function.access(after, at.clone(), span);
        let next = at.op_literal(Op::WrappingAdd, 1);
        let is_last = next
            .clone()
            .op(Op::Eq, pairs.count.clone())
            .op(Op::Or, self.key_at(pairs, next).op(Op::Ne, key.clone()));
        scanning.extend(steps);
        scanning.push(Stmt::when(
            is_last.clone(),
            vec![Stmt::Store(after.clone(), value)],
        ));
        storing.push(Stmt::when(
            is_last,
            vec![Stmt::Store(element(&key), self.function.load(after))],
        ));
        let has_key = key.op(Op::Lt, grouping.keys.clone());
        body.push(Stmt::when(has_key.clone(), scanning));
        finishing.push(Stmt::when(has_key, storing));

        let Ok(scan) = self.parallelize(
            &over_pairs(grouping, pairs, place, "scan of each key's updates", body),
            0,
        ) else {
            grouping.temporaries.truncate(mark);
            return None;
        };
        let finishing = over_pairs(
            grouping,
            pairs,
            place,
            "store of each key's total",
            finishing,
        );
        Some(join([
            serial(declaration),
            scan,
            self.added_loop_of(&finishing, &Sharing::default()),
        ]))
    }

    /// `None` unless every event touches the array, and only folds values into it. `event` is the loop's body for one.
    fn follow_fold(
        &mut self,
        grouping: &Grouping<'_>,
        array: ArrayId,
        event: &[Stmt],
        element: Expr,
    ) -> Option<Following> {
        let event_body = grouping.event();
        let mut writes = touches(event_body, array);
        writes.retain(|touch| touch.kind != Kind::Load);
        Touch::common_fold(&writes).filter(|_| !certain_touches(event_body, array).is_empty())?;
        // Only a key's last value is stored, so a position must not leave its range and come back.
        let has_positions = self.function.arrays[array].storage == Storage::Positions;
        (!has_positions || writes.iter().all(|touch| touch.kind == writes[0].kind)).then_some(())?;
        let mut unknown = grouping.unknown.clone();
        unknown.arrays.insert(array);
        let mut steps = unknown.slice(event, &|stmt| grouping.writes(stmt)).ok()?;
        (!repeats_a_loop(grouping, &steps)).then_some(())?;

        let mut declaration = Block::new();
        let name = self.function.arrays[array].name.clone();
        let zero = Expr::zero(&element.ty, element.span);
        let value = self.function.bind_mutable(&name, zero, &mut declaration);
        rewrite(&mut steps, &mut |stmt, out| match stmt {
            Stmt::Update(access, op, step) if access.array == array => {
                out.push(Stmt::fold(&value, op, step))
            }
            other => out.push(other),
        });
        // The key is known here, so what only computed it can go.
        let steps = unknown.slice(&steps, &|stmt| stmt.assigns(&value)).ok()?;
        Some(Following {
            declaration,
            restart: Stmt::Assign(value.clone(), element),
            value,
            steps,
        })
    }

    fn pair(&mut self, pairs: &Pairs, place: &Expr, block: &mut Block) -> Pair {
        let key = self.key_at(pairs, place.clone());
        let event = self.entry(pairs.events, place.clone());
        Pair {
            key: self.function.bind("key", key, block),
            event: self.function.bind("event", event, block),
        }
    }

    fn key_at(&mut self, pairs: &Pairs, place: Expr) -> Expr {
        self.entry(pairs.keys, place)
    }

    fn is_first(&mut self, pairs: &Pairs, place: &Expr, key: &Expr) -> Expr {
        let previous = self.key_at(pairs, place.clone().op_literal(Op::WrappingSub, 1));
        place
            .clone()
            .op_literal(Op::Eq, 0)
            .op(Op::Or, previous.op(Op::Ne, key.clone()))
    }
}

fn over_pairs(
    grouping: &Grouping<'_>,
    pairs: &Pairs,
    var: VarId,
    purpose: &str,
    body: Block,
) -> For {
    let mut over = pass(grouping.counted, purpose, body);
    over.var = var;
    over.start = Expr::usize(0, over.span);
    over.end = pairs.count.clone();
    over.source.mark = None;
    over
}

/// Whether the code for one event of an inner loop has a loop of its row, which each of the row's events would run again.
fn repeats_a_loop(grouping: &Grouping<'_>, code: &[Stmt]) -> bool {
    let Some(inner) = &grouping.keyed.inner else {
        return false;
    };
    let own = Effects::of(&inner.body);
    let mut found = false;
    visit(code, &mut |stmt| {
        found |= match stmt {
            Stmt::For(other) => {
                other.is_brief() == Some(false) && !own.declared.contains(&other.var)
            }
            Stmt::While(..) => !own.loops,
            _ => false,
        }
    });
    found
}
