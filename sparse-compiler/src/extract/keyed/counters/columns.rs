//! Chooses the arrays that the sort takes, and has an event's code load from what it gives.
//!
//! Beside its key, an event can take along one index and one value. The index is its row, or else a position that it loads. The
//! value is an element that it loads, or else its own number, by which it then finds all that it needs.

use super::{Counter, Counting};
use crate::analysis::Definitions;
use crate::extract::Extractor;
use crate::extract::elements::replace_loads;
use crate::extract::keyed::Grouping;
use crate::extract::nest::pass;
use crate::extract::sharing::Sharing;
use crate::parallel::{Columns, Program};
use crate::serial::{
    Access, ArrayId, Block, Cause, Effects, Expr, ExprKind, Op, Stmt, Storage, Ty, VarId, accesses,
};
use std::collections::BTreeSet;

/// The events in the order of their keys.
pub struct Sorted {
    pub from: Columns,
    pub to: Columns,
    pub key: VarId,
    pub place: VarId,
    /// An event's code, with a `continue` in place of its update. It still loads the counter.
    pub code: Block,
}

/// Tells the loads of an element that belongs to the event alone, from an array that the loop does not write.
struct OwnLoads {
    definitions: Definitions,
    event: VarId,
}

impl OwnLoads {
    fn has(&self, load: &Access) -> bool {
        self.definitions.resolve(&load.index).as_var() == Some(self.event)
            && !self.definitions.effects.stored.contains(&load.array)
    }
}

impl Extractor<'_> {
    /// Also gives the pass that records the keys, if they are in no array already.
    pub(super) fn sorted_events(
        &mut self,
        counting: &Counting<'_>,
        grouping: &Grouping<'_>,
        sharing: &Sharing,
    ) -> Option<(Sorted, Program)> {
        let Counting {
            counted, events, ..
        } = *counting;
        let own = OwnLoads {
            definitions: Definitions::of(&counted.body),
            event: events.var,
        };
        let given = match own.definitions.resolve(&grouping.keyed.key).kind {
            ExprKind::Load(load) if own.has(&load) => Some(load.array),
            _ => None,
        };
        let given = given.filter(|&keys| {
            self.are_alike_positions(keys, counting.offsets.unwrap_or(keys))
                && counting
                    .head
                    .iter()
                    .all(|stmt| self.only_finds_row(counting, stmt))
        });
        // The names whose faults the sort or the recording has met.
        let mut checked = Effects::of(counting.head).declared;
        let mut record = Program::new();
        let keys = match given {
            Some(keys) => keys,
            None => {
                let keys = self.array_for_keys(counting);
                let body = self.recording_of_keys(counting, grouping, sharing, keys)?;
                checked = Effects::of(&body).declared;
                let recording = pass(counted, "recording of the keys", body);
                record = self.nest(recording, &Sharing::owning(&[keys]), 0).ok()?;
                keys
            }
        };

        let [key, place] =
            ["key", "place"].map(|name| self.function.temporary(name, Ty::USIZE, counted.span));
        let mut code = [counting.head, &events.body].concat();
        code[counting.head.len() + counting.counter.update] = Stmt::Continue;
        code.retain(|stmt| !self.is_row_check(stmt, counting));
        let own_key = self.function.read(key, counted.span);
        replace_loads(&mut code, &|load| {
            if load.array == counting.counter.access.array {
                let index = Box::new(own_key.clone());
                return Some(self.function.load(Access {
                    index,
                    ..load.clone()
                }));
            }
            (Some(load.array) == given && own.has(load)).then(|| own_key.clone())
        });
        drop_unused_names(&mut code, &checked);
        let mut sorted = Sorted {
            from: Columns {
                keys: Some(keys),
                offsets: counting.offsets,
                ..Columns::default()
            },
            to: Columns {
                offsets: Some(self.temporary_like("key_offsets", keys)),
                ..Columns::default()
            },
            key,
            place,
            code,
        };
        self.take_along(counting, &own, &checked, &mut sorted)?;
        Some((sorted, record))
    }

    fn take_along(
        &mut self,
        counting: &Counting<'_>,
        own: &OwnLoads,
        checked: &BTreeSet<VarId>,
        sorted: &mut Sorted,
    ) -> Option<()> {
        let (keys, span) = (sorted.from.keys?, counting.counted.span);
        let place = self.function.read(sorted.place, span);
        let loads = accesses(&sorted.code)
            .into_iter()
            .filter(|load| own.has(load));
        let sources = Vec::from_iter(loads.map(|load| load.array));
        let load_sorted = |this: &mut Self, code: &mut Block, source: ArrayId| {
            let name = format!("{}_by_key", this.function.arrays[source].name);
            let column = this.temporary_like(&name, source);
            let access = this.function.access(column, place.clone(), span);
            let value = this.function.load(access);
            replace_loads(code, &|load| {
                (load.array == source && own.has(load)).then(|| value.clone())
            });
            column
        };
        let name_sorted = |this: &mut Self, code: &mut Block, name: &str, var: VarId| {
            let column = this.temporary_like(name, keys);
            code.insert(0, Stmt::Let(var, Some(this.entry(column, place.clone()))));
            column
        };

        if counting.offsets.is_some() {
            sorted.to.minors = Some(name_sorted(
                self,
                &mut sorted.code,
                "row_by_key",
                counting.counted.var,
            ));
        } else if let Some(&source) = sources
            .iter()
            .find(|&&own| self.are_alike_positions(own, keys))
        {
            sorted.from.minors = Some(source);
            sorted.to.minors = Some(load_sorted(self, &mut sorted.code, source));
        }
        let holds_numbers = |&&array: &&ArrayId| {
            let declared = &self.function.arrays[array];
            declared.storage == Storage::Elements && declared.element.is_number()
        };
        if let Some(&source) = sources.iter().find(holds_numbers) {
            let mut code = sorted.code.clone();
            let column = load_sorted(self, &mut code, source);
            drop_unused_names(&mut code, checked);
            if !Effects::of(&code).used.contains(&own.event) {
                sorted.from.values = Some(source);
                sorted.to.values = Some(column);
                sorted.code = code;
                return Some(());
            }
        }
        sorted.to.values = Some(name_sorted(
            self,
            &mut sorted.code,
            "event_by_key",
            own.event,
        ));
        Some(())
    }

    /// The sort's indices all have one type. Tiles can be planned only by offsets that are positions.
    fn array_for_keys(&mut self, counting: &Counting<'_>) -> ArrayId {
        let mut arrays = self.function.arrays.iter();
        let any_positions = arrays.position(|array| array.storage == Storage::Positions);
        match counting.offsets.or(any_positions) {
            Some(like) => self.temporary_like("keys", like),
            None => self.temporary_array("keys", Ty::U32),
        }
    }

    fn are_alike_positions(&self, one: ArrayId, other: ArrayId) -> bool {
        let [one, other] = [one, other].map(|array| &self.function.arrays[array]);
        [one.storage, other.storage] == [Storage::Positions; 2] && one.element == other.element
    }

    /// Whether it is the check that a row's offsets do not fall, which the sort makes too.
    fn is_row_check(&self, stmt: &Stmt, counting: &Counting<'_>) -> bool {
        let is_of_events = |shown: &[Expr]| shown[1].as_var() == counting.events.end.as_var();
        counting.offsets.is_some()
            && matches!(stmt, Stmt::Check(_, shown, site) if self.function.sites[*site].cause == Cause::FallingOffsets && is_of_events(shown))
    }

    /// Whether the statement can fault only where the sort refuses the offsets.
    fn only_finds_row(&self, counting: &Counting<'_>, stmt: &Stmt) -> bool {
        let bounds = [&counting.events.start, &counting.events.end].map(Expr::as_var);
        match stmt {
            Stmt::Let(var, Some(value)) => bounds.contains(&Some(*var)) || !value.may_fault(),
            _ => self.is_row_check(stmt, counting),
        }
    }

    /// The loop's body with a store of each event's key, and without what depends on the counters. A key that is out of range
    /// makes the sort refuse.
    fn recording_of_keys(
        &mut self,
        counting: &Counting<'_>,
        grouping: &Grouping<'_>,
        sharing: &Sharing,
        keys: ArrayId,
    ) -> Option<Block> {
        let events = counting.events;
        let number = self.function.read(events.var, events.span);
        let key = grouping
            .keyed
            .key
            .clone()
            .op(Op::Min, grouping.keys.clone());
        let has_room = number
            .clone()
            .op(Op::Lt, self.function.length(keys, events.span));
        let mut body = events.body.clone();
        let store = self.set_entry(keys, number, key);
        body.insert(grouping.keyed.first, Stmt::when(has_room, vec![store]));
        if counting.offsets.is_some() {
            body = [
                counting.head,
                &[Stmt::For(Box::new(events.with_body(body)))],
            ]
            .concat();
        }
        let is_key = |stmt: &Stmt| matches!(stmt, Stmt::Store(access, _) if access.array == keys);
        Self::unknown_ahead(sharing).known_part(&body, &is_key).ok()
    }
}

impl Sorted {
    /// An event's code, given the counter's values before and after its update.
    pub(super) fn event(&self, counter: &Counter, values: [Expr; 2]) -> Block {
        let parts = self.code.split(|stmt| matches!(stmt, Stmt::Continue));
        let with_value = |(part, value): (&[Stmt], Expr)| {
            let mut part = part.to_vec();
            replace_loads(&mut part, &|load| {
                (load.array == counter.access.array).then(|| value.clone())
            });
            part
        };
        parts.zip(values).flat_map(with_value).collect()
    }
}

/// Removes each `let` of the block that nothing uses, if it cannot fault or an earlier pass has `checked` it.
fn drop_unused_names(block: &mut Block, checked: &BTreeSet<VarId>) {
    for place in (0..block.len()).rev() {
        if let Stmt::Let(var, Some(value)) = &block[place]
            && (!value.may_fault() || checked.contains(var))
            && !Effects::of(&block[place + 1..]).used.contains(var)
        {
            block.remove(place);
        }
    }
}
