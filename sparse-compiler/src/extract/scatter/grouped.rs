//! A large scatter. The loop only records its stores, and a primitive then makes them in a fitting order:
//!
//! ```text
//! for k in 0..n { keys[k] = at(k); values[k] = value(k); }
//! scatter values to out by keys;
//! ```
//!
//! Each iteration, or each entry of its row, must make at most one store to an array. One that makes none leaves a key just
//! past the array's end. `out[key[k]] = value[k]` has its stores recorded already.
//!
//! Where every iteration stores, the keys may well never fall, as a running total's do. The store that stays is then the last
//! of each run of one key, and the primitive has nothing to do.

use super::claims::most_stores;
use crate::analysis::{Definitions, Proof};
use crate::extract::Extractor;
use crate::extract::counting::iterations_before;
use crate::extract::elements::{certain_loads, certain_touches};
use crate::extract::nest::pass;
use crate::extract::sharing::{Sharing, Write};
use crate::extract::temporaries::allocating;
use crate::parallel::{self, Node, Operation, Primitive, Program, Reduction, join, serial};
use crate::serial::{
    Access, ArrayId, Block, Expr, ExprKind, Fold, For, Op, Stmt, Storage, Ty, rewrite,
};

/// With fewer stores, the sort's launches take longer than claims.
const LEAST_STORES: i128 = 1 << 20;
/// Each block keeps its own claims on an array of at most this length, which is quicker still.
const LEAST_ELEMENTS: i128 = 1 << 12;
/// The primitive's keys are below 2^31.
const MOST_ELEMENTS: i128 = (1 << 31) - 2;

impl Extractor<'_> {
    /// The condition under which it pays, which the host can test, and the program.
    pub(super) fn scatter_by_groups(
        &mut self,
        counted: &For,
        sharing: &Sharing,
        scattered: &[ArrayId],
    ) -> Option<(Expr, Program)> {
        let (number, room, event) = match self.loop_of_all_stores(counted, scattered) {
            Some(inner) => {
                let along = self.length_along(inner)?;
                (self.function.read(inner.var, inner.span), along, inner)
            }
            None => {
                let number = iterations_before(self.function, counted.var, &counted.start);
                let count = parallel::count(&counted.start, &counted.end);
                (number, count, counted)
            }
        };
        let stores_once = |&array: &ArrayId| most_stores(&event.body, array) == Some(1);
        let is_number = |&array: &ArrayId| self.function.arrays[array].element.is_number();
        if !scattered.iter().all(stores_once)
            || !scattered.iter().all(is_number)
            || !self.host.knows(self.function, &room)
        {
            return None;
        }
        let mut conditions = vec![room.clone().op_literal(Op::Ge, LEAST_STORES)];
        for &array in scattered {
            let len = self.function.length(array, counted.span);
            conditions.push(len.clone().op_literal(Op::Gt, LEAST_ELEMENTS));
            conditions.push(len.op_literal(Op::Le, MOST_ELEMENTS));
        }
        let program = match self.scatter_from_arrays(counted) {
            Some(program) => program,
            None => {
                let is_certain = |array| {
                    event.var == counted.var && !certain_touches(&event.body, array).is_empty()
                };
                self.record_and_scatter(counted, sharing, &number, &room, &is_certain)?
            }
        };
        Some((Expr::all(conditions)?, program))
    }

    /// The length of an array that each iteration of the loop is sure to load at its own variable.
    fn length_along(&self, inner: &For) -> Option<Expr> {
        let mut loads = inner.body.iter().flat_map(certain_loads);
        let along = loads.find(|load| load.index.as_var() == Some(inner.var))?;
        let has_jumps = inner.body.iter().any(|stmt| stmt.jumps(&mut |_| true));
        (!has_jumps).then(|| self.function.length(along.array, inner.span))
    }

    /// For a loop that is nothing but `out[keys[k]] = values[k]`.
    fn scatter_from_arrays(&mut self, counted: &For) -> Option<Program> {
        let span = counted.span;
        let (Stmt::Store(store, value), names) = counted.body.split_last()? else {
            return None;
        };
        let definitions = Definitions::of(&counted.body);
        let column = |expr: &Expr| match definitions.resolve(expr).kind {
            ExprKind::Load(load) if load.index.as_var() == Some(counted.var) => Some(load.array),
            _ => None,
        };
        let (keys, values, target) = (column(&store.index)?, column(value)?, store.array);
        let is_harmless = |stmt: &Stmt| match stmt {
            Stmt::Let(_, Some(value)) => {
                !value.may_fault() || column(value).is_some_and(|own| own == keys || own == values)
            }
            _ => false,
        };
        let storage = |array: ArrayId| self.function.arrays[array].storage;
        let are_plain = storage(keys) == Storage::Positions
            && storage(values) == Storage::Elements
            && storage(target) == Storage::Elements;
        (counted.start.is_zero() && are_plain && names.iter().all(is_harmless)).then_some(())?;

        let count = self.temporary_array("stores", Ty::USIZE);
        let stores = counted.end.clone();
        let lengths = [keys, values].map(|array| self.function.length(array, span));
        let are_long_enough = Expr::all(lengths.map(|len| stores.clone().op(Op::Le, len)))?;
        let counting = self.set_count(
            count,
            are_long_enough.select(stores.clone(), Expr::usize(0, span)),
        );
        let len = self.function.length(target, span);
        let scatter = scatter([keys, values], target, count, stores, len);
        // The loop is then sure to fault, so the order of its stores does not matter.
        let is_refused = self.count_of_primitive(count, span).op_literal(Op::Eq, 0);
        let faulting = pass(counted, "search for the bad index", counted.body.clone());
        let faulting = self.added_loop_of(&faulting, &Sharing::default());
        let body = join([
            serial(vec![counting]),
            vec![scatter],
            vec![Node::If(is_refused, faulting, Program::new())],
        ]);
        Some(allocating([(count, Expr::usize(1, span))], body))
    }

    /// `number` counts the stores to each array, and is below `room`. `is_certain` tells that it has no gaps.
    fn record_and_scatter(
        &mut self,
        counted: &For,
        sharing: &Sharing,
        number: &Expr,
        room: &Expr,
        is_certain: &dyn Fn(ArrayId) -> bool,
    ) -> Option<Program> {
        let span = counted.span;
        let count = self.temporary_array("stores", Ty::USIZE);
        let mut arrays = vec![(count, Expr::usize(1, span))];
        let is_in_row = !number.reads(counted.var);
        let (mut clearing, mut scattering) = (Program::new(), Program::new());
        let (mut body, mut recording) = (counted.body.clone(), sharing.clone());
        for target in sharing.arrays(|write| matches!(write, Write::Scatter)) {
            let name = self.function.arrays[target].name.clone();
            let keys = self.temporary_array(&format!("{name}_keys"), Ty::U32);
            let values = self.temporary_like(&format!("{name}_values"), target);
            arrays.extend([keys, values].map(|array| (array, room.clone())));
            let owned = [keys, values].map(|array| (array, Write::Owned(Proof::default())));
            recording.writes.extend(owned);
            let len = self.function.length(target, span);
            if !is_certain(target) {
                let header = format!("clearing of the keys for `{name}`");
                let mut before = Block::new();
                let room = self.function.simplify("room", room.clone(), &mut before);
                let clear = self.added_loop(header, room, &Sharing::default(), |this, at| {
                    vec![this.set_entry(keys, at, len.clone())]
                });
                clearing = join([clearing, serial(before), clear]);
            }
            rewrite(&mut body, &mut |stmt, out| match stmt {
                Stmt::Store(store, value) if store.array == target => {
                    self.record_store(store, value, [keys, values], number, is_in_row, out);
                }
                other => out.push(other),
            });
            let key_bound = len.op_literal(Op::WrappingAdd, 1);
            let sorting = vec![scatter(
                [keys, values],
                target,
                count,
                room.clone(),
                key_bound,
            )];
            let storing = if is_certain(target) {
                self.unless_keys_never_fall([keys, values], target, room, sorting)?
            } else {
                sorting
            };
            scattering = join([
                scattering,
                serial(vec![self.set_count(count, room.clone())]),
                storing,
            ]);
        }
        let record = self.nest(counted.with_body(body), &recording, 0).ok()?;
        Some(allocating(arrays, join([clearing, record, scattering])))
    }

    /// Makes this many recorded stores, by `sorting` only if a key falls.
    fn unless_keys_never_fall(
        &mut self,
        [keys, values]: [ArrayId; 2],
        target: ArrayId,
        stores: &Expr,
        sorting: Program,
    ) -> Option<Program> {
        let span = stores.span;
        let name = self.function.arrays[target].name.clone();
        let mut before = Block::new();
        let stores = self
            .function
            .simplify("stores", stores.clone(), &mut before);
        self.host.learn(self.function, &before);
        let yes = Expr::bool(true, span);
        let never_fall = self.function.bind_mutable("never_fall", yes, &mut before);

        let var = self.function.temporary("store", Ty::USIZE, span);
        let place = self.function.read(var, span);
        let last = stores.clone().op_literal(Op::WrappingSub, 1);
        let following = place
            .clone()
            .op_literal(Op::WrappingAdd, 1)
            .op(Op::Min, last.clone());
        let mut loads = Block::new();
        let [key, next] = [("key", place.clone()), ("next_key", following)].map(|(name, at)| {
            let key = self.entry(keys, at);
            self.function.bind(name, key, &mut loads)
        });
        let over_stores = |purpose: &str, stmt: Stmt| {
            let body = [loads.clone(), vec![stmt]].concat();
            let mut each = For::plain(var, Expr::usize(0, span), stores.clone(), body, span);
            each.source.header = format!("{purpose} for `{name}`");
            each
        };

        let test = Stmt::fold(
            &never_fall,
            Op::BitAnd,
            key.clone().op(Op::Le, next.clone()),
        );
        let all_of = Sharing {
            reductions: vec![Reduction::by(Fold::And, never_fall.as_var()?)],
            ..Sharing::default()
        };
        let testing = self
            .nest(over_stores("test of the keys", test), &all_of, 0)
            .ok()?;

        let ends_a_run = key
            .clone()
            .op(Op::Ne, next)
            .op(Op::BitOr, place.clone().op(Op::Eq, last));
        let value = self.function.access(values, place, span);
        let store = Stmt::Store(
            self.function.access(target, key, span),
            self.function.load(value),
        );
        let storing = over_stores(
            "last store of each key",
            Stmt::when(ends_a_run, vec![store]),
        );
        let storing = self.added_loop_of(&storing, &Sharing::default());
        Some(join([
            serial(before),
            testing,
            vec![Node::If(never_fall, storing, sorting)],
        ]))
    }

    fn record_store(
        &mut self,
        mut store: Access,
        value: Expr,
        [keys, values]: [ArrayId; 2],
        number: &Expr,
        is_in_row: bool,
        out: &mut Block,
    ) {
        let span = store.span;
        let value = self.function.simplify("value", value, out);
        *store.index = self.function.simplify("at", *store.index, out);
        let at = (*store.index).clone();
        let len = self.function.length(store.array, span);
        let is_in_range = at.clone().op(Op::Lt, len.clone());
        out.push(Stmt::Check(is_in_range, vec![at.clone(), len], store.site));
        // It keeps the store's sites, for a position that does not fit.
        let recorded = Access {
            array: values,
            index: Box::new(number.clone()),
            ..store
        };
        let stores = vec![
            self.set_entry(keys, number.clone(), at),
            Stmt::Store(recorded, value),
        ];
        if is_in_row {
            // A row that runs past the room faults at its own load.
            let has_room = number.clone().op(Op::Lt, self.function.length(keys, span));
            out.push(Stmt::when(has_room, stores));
        } else {
            out.extend(stores);
        }
    }
}

fn scatter(
    [keys, values]: [ArrayId; 2],
    target: ArrayId,
    count: ArrayId,
    most_entries: Expr,
    key_bound: Expr,
) -> Node {
    let primitive = Primitive {
        operation: Operation::Scatter {
            keys,
            values,
            target,
        },
        count,
        minor_bound: Expr::usize(0, key_bound.span),
        most_entries,
        key_bound,
    };
    primitive.into()
}
