//! Loops that read and write arrays at a key, which several iterations may share.
//!
//! ```text
//! for i in 0..n { rank[i] = seen[bin[i]]; seen[bin[i]] += 1; }
//! ```
//!
//! becomes four steps:
//!
//! 1. *Record* the key of each event, which here is an iteration (`events.rs`).
//! 2. *Group* the events by key. The sort is stable, so each key's events stay in their order.
//! 3. *Update* each key's elements by its events, and keep for each event the values that it met (`groups.rs`).
//! 4. *Replay* the loop on those values in place of the arrays: `rank[i] = seen_met[i]`. No iteration depends on another
//!    through them now, so it is extracted like any other loop, with its scans and scatters.
//!
//! A key that is out of range takes no part in the third step, and faults in the fourth.
//!
//! Where the update only steps a counter, as here, a shorter way is tried first (`counters.rs`).

mod choice;
mod counters;
mod events;
mod groups;
mod inner_loops;

use super::candidate::Candidate;
use super::elements::replace_loads;
use super::sharing::{Sharing, Write};
use super::temporaries::allocating;
use super::{Dependence, Extractor};
use crate::analysis::{Element, Keyed, Unknown, touches};
use crate::checks::forbid_overflow_in_indices;
use crate::parallel::{Node, Primitive, Program, join, serial};
use crate::serial::{Access, ArrayId, Block, Effects, Expr, For, Op, Stmt, Storage, Ty, rewrite};
use choice::Choice;
use events::Events;
pub(super) use groups::NO_POSITION;
pub(super) use inner_loops::number_inner_loops;
use std::collections::BTreeMap;

/// Keys and events are numbered in 32 bits, and are below this.
const LIMIT: i128 = u32::MAX as i128;

/// What the four steps share.
struct Grouping<'a> {
    counted: &'a For,
    keyed: Keyed,
    arrays: Vec<ArrayId>,
    choice: Option<Choice>,
    /// What the steps before the replay cannot know.
    unknown: Unknown,
    /// The length of the longest array. It is also the key of an event that has none.
    keys: Expr,
    /// For each element of `keyed` whose array the loop reads, by its place there, the values that the events met.
    met: BTreeMap<usize, ArrayId>,
    /// The temporary arrays that have an element for each event.
    temporaries: Vec<ArrayId>,
}

impl Extractor<'_> {
    /// `counted` counts upwards in `usize`, and some of its writes are [`Write::Keyed`].
    pub(super) fn group_by_key(
        &mut self,
        candidate: &Candidate,
        mut counted: For,
        sharing: &Sharing,
    ) -> Result<Program, Dependence> {
        let span = counted.span;
        let (arrays, choice) = self.keyed_arrays(&counted, sharing);
        let elements = Keyed::of(&counted.body, &arrays)
            .into_iter()
            .flat_map(|keyed| keyed.elements);
        for element in elements.filter(|element| element.place.stride > 1) {
            forbid_overflow_in_indices(self.function, &mut counted.body, element.array);
        }
        let mut grouping = self.grouping(&counted, sharing, arrays, choice)?;
        let events = Events::new(self, &mut grouping)?;
        let [keys, sorted, numbers] = ["keys", "sorted_keys", "sorted_events"]
            .map(|name| grouping.temporary(self, name, None));
        let count = self.temporary_array("events", Ty::USIZE);

        let record = events.record(self, &grouping, keys)?;
        let key_bound = grouping
            .keys
            .clone()
            .op_literal(Op::Min, LIMIT)
            .op_literal(Op::WrappingAdd, 1);
        let sort = Primitive::sort(
            [keys, sorted, numbers],
            count,
            events.capacity.clone(),
            key_bound,
        );
        let update = self.update_groups(&mut grouping, &events, [sorted, numbers])?;
        let shortcut = self.sort_by_counters(&grouping, sharing, &events.capacity);
        self.is_fallback = shortcut.is_some();
        let replay = self.replay(candidate, &grouping, &events);
        self.is_fallback = false;
        let replay = replay?;

        let mut choice = Block::new();
        let has_room = events.total.clone().op(Op::Le, events.capacity.clone());
        let fits = self.function.bind(
            "fits",
            has_room.op(Op::And, grouping.keys.clone().op_literal(Op::Lt, LIMIT)),
            &mut choice,
        );
        choice.push(self.set_count(count, events.total.clone()));
        let mut alone = counted.clone();
        alone.source.header.clear();
        let steps = Node::If(
            fits,
            join([record, vec![sort.into()], update, replay]),
            serial(vec![Stmt::For(Box::new(alone))]),
        );

        let mut lengths = vec![(count, Expr::usize(1, span))];
        lengths.extend(
            grouping
                .temporaries
                .iter()
                .map(|&array| (array, events.capacity.clone())),
        );
        lengths.extend(events.row_array());
        let body = join([events.counting, serial(choice), vec![steps]]);
        let mut wide = allocating(lengths, body);
        if let Some((shortcut, is_done)) = shortcut {
            wide = join([
                shortcut,
                vec![Node::If(is_done.negation(), wide, Program::new())],
            ]);
        }
        let wide = join([serial(events.sizing), wide]);
        let narrow = serial(vec![Stmt::For(Box::new(counted))]);
        Ok(vec![Node::Either { wide, narrow }])
    }

    /// The arrays that the grouping takes care of, and the choice that is all their updates, if one is.
    fn keyed_arrays(&mut self, counted: &For, sharing: &Sharing) -> (Vec<ArrayId>, Option<Choice>) {
        let mut arrays = sharing.arrays(|write| matches!(write, Write::Keyed));
        let choice = match (&arrays[..], Keyed::of(&counted.body, &arrays)) {
            (&[array], Some(keyed)) if keyed.is_index() => {
                self.choice(counted, keyed.inner.map(|inner| inner.var), array)
            }
            _ => None,
        };
        // A scatter at the same key comes for nothing where the events are walked.
        for scattered in sharing.arrays(|write| matches!(write, Write::Scatter)) {
            let more = [&arrays[..], &[scattered]].concat();
            if choice.is_none() && Keyed::of(&counted.body, &more).is_some() {
                arrays = more;
            }
        }
        (arrays, choice)
    }

    fn grouping<'c>(
        &mut self,
        counted: &'c For,
        sharing: &Sharing,
        arrays: Vec<ArrayId>,
        choice: Option<Choice>,
    ) -> Result<Grouping<'c>, Dependence> {
        let keyed = Keyed::of(&counted.body, &arrays)
            .ok_or_else(|| refusal(counted, "it updates arrays at different keys"))?;
        let mut unknown = Self::unknown_ahead(sharing);
        unknown.arrays.retain(|array| !arrays.contains(array));
        if let Some(inner) = &keyed.inner {
            // An event is run apart from its row, and so knows nothing of what the earlier ones there changed.
            let effects = Effects::of(&inner.body);
            let is_own = |array: ArrayId| {
                touches(&inner.body, array)
                    .iter()
                    .all(|touch| touch.access.index.as_var() == Some(inner.var))
            };
            unknown.vars.extend(effects.assigned_outside());
            unknown.arrays.extend(
                effects
                    .stored
                    .iter()
                    .filter(|&&array| !arrays.contains(&array) && !is_own(array)),
            );
        }
        let lengths = arrays
            .iter()
            .map(|&array| self.function.length(array, counted.span));
        let keys = lengths
            .reduce(|a, b| a.op(Op::Max, b))
            .unwrap_or(Expr::usize(0, counted.span));
        let mut grouping = Grouping {
            counted,
            keyed,
            arrays,
            choice,
            unknown,
            keys,
            met: BTreeMap::new(),
            temporaries: Vec::new(),
        };
        let loaded = Effects::of(&counted.body).loaded;
        for (place, element) in grouping.keyed.elements.clone().into_iter().enumerate() {
            if loaded.contains(&element.array) {
                let met = grouping.temporary(self, "met", Some(element.array));
                grouping.met.insert(place, met);
            }
        }
        Ok(grouping)
    }

    /// The loop with a variable in place of each keyed element.
    fn replay(
        &mut self,
        candidate: &Candidate,
        grouping: &Grouping<'_>,
        events: &Events,
    ) -> Result<Program, Dependence> {
        let body = events.with_event(self, grouping, |this, event, mut rest| {
            let mut block = Block::new();
            for place in 0..grouping.keyed.elements.len() {
                this.replay_element(grouping, place, event, &mut block, &mut rest);
            }
            [block, rest].concat()
        });
        let mut replay = grouping.counted.with_body(body);
        replay.source.mark = None;
        let replay = Candidate {
            numbered: candidate.numbered.clone(),
            ..Candidate::new(self.function, replay, 0)
        };
        Ok(join([
            serial(replay.before.clone()),
            self.versions(&replay)?,
        ]))
    }

    /// For the element at this `place` among the keyed ones.
    fn replay_element(
        &mut self,
        grouping: &Grouping<'_>,
        place: usize,
        event: &Expr,
        before: &mut Block,
        rest: &mut Block,
    ) {
        let span = event.span;
        let element = &grouping.keyed.elements[place];
        let Element {
            array, ref index, ..
        } = *element;
        let is_own = grouping.keyed.test_for(element, grouping.event());
        let len = self.function.length(array, span);
        let in_range = self.function.bind(
            "in_range",
            index.clone().op(Op::Lt, len.clone()).holds(),
            before,
        );
        let declared = self.function.arrays[array].clone();
        let variable = grouping.met.get(&place).map(|&met| {
            let met = self.function.access(met, event.clone(), span);
            let initial = in_range.clone().select(
                self.function.load(met),
                Expr::zero(&declared.value_ty(), span),
            );
            self.function.bind_mutable(&declared.name, initial, before)
        });
        if let Some(variable) = &variable {
            // A position below the base has no value, and its load must fault too.
            let is_sound = match declared.storage {
                Storage::Positions => in_range
                    .clone()
                    .op(Op::And, variable.clone().op_literal(Op::Ne, NO_POSITION)),
                _ => in_range.clone(),
            };
            replace_loads(rest, &|access| {
                let index = Box::new(
                    in_range
                        .clone()
                        .select(len.clone(), (*access.index).clone()),
                );
                let fault = self.function.load(Access {
                    index,
                    ..access.clone()
                });
                is_own(access).then(|| is_sound.clone().select(variable.clone(), fault))
            });
        }
        rewrite(rest, &mut |stmt, out| {
            let (access, value) = match (stmt, &variable) {
                (Stmt::Update(access, op, value), Some(variable)) if is_own(&access) => {
                    (access, self.function.apply(variable.clone(), op, value))
                }
                (Stmt::Store(access, value) | Stmt::Update(access, _, value), _)
                    if is_own(&access) =>
                {
                    (access, value)
                }
                (other, _) => return out.push(other),
            };
            out.push(match &variable {
                Some(variable) => Stmt::Assign(variable.clone(), value),
                None => Stmt::Discard(value),
            });
            out.push(Stmt::when(
                in_range.clone().negation(),
                vec![Stmt::Discard(self.function.load(access))],
            ));
        });
    }
}

impl Grouping<'_> {
    /// An array with an element for each event: a `u32`, or a value of the array `like`.
    fn temporary(
        &mut self,
        extractor: &mut Extractor<'_>,
        name: &str,
        like: Option<ArrayId>,
    ) -> ArrayId {
        let (name, element) = match like.map(|array| &extractor.function.arrays[array]) {
            Some(declared) => (format!("{}_{name}", declared.name), declared.value_ty()),
            None => (name.to_owned(), Ty::U32),
        };
        let array = extractor.temporary_array(&name, element);
        self.temporaries.push(array);
        array
    }

    /// The array, if an event touches only its one element at the key.
    fn only_array(&self) -> Option<ArrayId> {
        match self.arrays[..] {
            [array] if self.keyed.is_index() => Some(array),
            _ => None,
        }
    }

    /// The statements of one event.
    fn event(&self) -> &[Stmt] {
        &self.keyed.inner.as_ref().unwrap_or(self.counted).body
    }

    fn writes(&self, stmt: &Stmt) -> bool {
        matches!(stmt, Stmt::Store(access, _) | Stmt::Update(access, ..) if self.arrays.contains(&access.array))
    }
}

fn refusal(counted: &For, cause: &str) -> Dependence {
    Dependence {
        cause: cause.to_owned(),
        span: counted.span,
        other: None,
        is_allowed: false,
    }
}
