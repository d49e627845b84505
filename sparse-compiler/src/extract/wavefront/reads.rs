//! Rewrites the body of an ordered loop, so that a load of another iteration's element gives what the serial loop would.
//!
//! With `w` for the iteration that writes `x[e]`, that load becomes one of:
//!
//! ```text
//! if w is earlier { x_new[w + 1] } else if w is later { x_before[e] } else { x[e] }
//! if w is later { x_before[e] } else { x[e + has_ended[if w is earlier { w + 1 } else { 0 }]] }
//! ```
//!
//! A load from a mailbox or from the flags waits until that slot is filled, and slot zero always is. A flag's value is zero.
//! Adding it to the index keeps every later pass from moving the load ahead of the wait.
//!
//! Where the plan has shown that every `w` is earlier, `x_new[w + 1]` is all that is left of the first form.

use super::Ordered;
use super::writers::{Shared, Writers, wrapping};
use crate::extract::Extractor;
use crate::extract::keyed::NO_POSITION;
use crate::serial::{
    Access, ArrayId, Block, Effects, Expr, ExprKind, Op, Stmt, Storage, Ty, accesses, rewrite,
};

/// How a load learns that its writer has stored.
#[derive(Clone, Copy)]
pub enum Waiting {
    /// By mailboxes, and it needs nothing else.
    OnlyForNew,
    /// By mailboxes, or by these flags for the arrays with a table.
    IfEarlier(Option<ArrayId>),
}

struct Reading<'a, 'f> {
    extractor: &'a mut Extractor<'f>,
    ordered: &'a Ordered,
    waiting: Waiting,
    /// Those of the whole body.
    effects: Effects,
}

impl Ordered {
    /// Whether the iteration with this number comes after the current one.
    pub(super) fn is_later(&self, other: &Expr) -> Expr {
        let exists = other.clone().op(Op::Lt, self.count.clone());
        other
            .clone()
            .op(Op::Gt, self.number.clone())
            .op(Op::BitAnd, exists)
    }

    fn may_wait(&self, stmt: &Stmt) -> bool {
        let all = accesses(std::slice::from_ref(stmt));
        all.iter().any(|access| self.shared_by(access).is_some())
    }
}

impl Extractor<'_> {
    /// Where no other iteration writes an element, the body still loads it from [`Shared::theirs`].
    pub(super) fn waiting_body(&mut self, ordered: &Ordered, waiting: Waiting) -> Block {
        let mut body = ordered.counted.body.clone();
        let mut reading = Reading {
            extractor: self,
            ordered,
            waiting,
            effects: Effects::of(&body),
        };
        reading.load_before_waiting(&mut body);
        rewrite(&mut body, &mut |mut stmt, out| {
            reading.statement(&mut stmt, out);
            out.push(stmt);
        });
        for shared in &ordered.shared {
            body.extend(self.publication(ordered, shared));
        }
        body
    }

    /// An iteration fills its slot of a mailbox even if it has not stored.
    fn publication(&mut self, ordered: &Ordered, shared: &Shared) -> Option<Stmt> {
        let Writers::ByIndex { mailbox } = shared.writers else {
            return None;
        };
        let own = wrapping(shared.own.as_ref()?);
        let is_in_range = self.is_in_range(shared, &own);
        let element = self.function.access(shared.array, own, is_in_range.span);
        let value = self.value_to_copy(element);
        let nothing = Expr::zero(&value.ty, value.span);
        let slot = ordered.number.clone().op_literal(Op::WrappingAdd, 1);
        let slot = self.slot_of(mailbox, slot);
        Some(Stmt::Store(slot, is_in_range.select(value, nothing)))
    }

    pub(super) fn slot_of(&mut self, array: ArrayId, slot: Expr) -> Access {
        let span = slot.span;
        self.function.access(array, slot, span)
    }

    /// The element's value, for a copy. A position that is below the base has none, and faults only where the loop reads it.
    pub(in crate::extract) fn value_to_copy(&self, element: Access) -> Expr {
        let has_positions = self.function.arrays[element.array].storage == Storage::Positions;
        let value = self.function.load(element);
        if !has_positions {
            return value;
        }
        let none = Expr::usize(NO_POSITION, value.span);
        value
            .clone()
            .op(Op::Ne, none.clone())
            .holds()
            .select(value, none)
    }

    /// The value of a load, which may have come through a copy.
    fn copied_value(&self, value: Expr, shared: &Shared, load: &Access) -> Expr {
        if self.function.arrays[load.array].storage != Storage::Positions {
            return value;
        }
        let past = Box::new(self.function.length(shared.array, load.span));
        let fault = self.function.load(Access {
            index: past,
            ..load.clone()
        });
        value
            .clone()
            .op_literal(Op::Ne, NO_POSITION)
            .select(value, fault)
    }
}

impl Reading<'_, '_> {
    /// Moves what loads it can ahead of the first statement that waits, as that of the diagonal in a triangular solve.
    /// Otherwise their latency would add to that of every level.
    fn load_before_waiting(&mut self, body: &mut Block) {
        let Some(first) = body.iter().position(|stmt| self.ordered.may_wait(stmt)) else {
            return;
        };
        let later = Effects::of(&body[first..]);
        let is_early = |load: &Expr| {
            !later.disturbs(load) && !later.declared.iter().any(|&var| load.reads(var))
        };
        let mut loads = Block::new();
        for stmt in &mut body[first..] {
            self.bind_loads(stmt, &is_early, &mut loads);
            // A print should come out, and the message of an assertion should win.
            let function = &self.extractor.function;
            if function.prints_or_asserts(std::slice::from_ref(stmt)) {
                break;
            }
        }
        body.splice(first..first, loads);
    }

    /// Binds the certain loads of the statement's own expressions that never wait, and that are `wanted`.
    fn bind_loads(&mut self, stmt: &mut Stmt, wanted: &dyn Fn(&Expr) -> bool, out: &mut Block) {
        if !matches!(stmt, Stmt::While(..)) {
            for expr in stmt.exprs_mut() {
                self.bind_loads_of(expr, wanted, out);
            }
        }
    }

    fn bind_loads_of(&mut self, expr: &mut Expr, wanted: &dyn Fn(&Expr) -> bool, out: &mut Block) {
        if let ExprKind::Load(load) = &expr.kind
            && !self.effects.stored.contains(&load.array)
            && !self.ordered.may_wait(&Stmt::Discard(expr.clone()))
            && wanted(expr)
        {
            let function = &mut self.extractor.function;
            let name = format!("{}_value", function.arrays[load.array].name);
            *expr = function.bind(&name, expr.clone(), out);
            return;
        }
        let certain = expr.certain_operands();
        for operand in expr.children_mut().into_iter().take(certain) {
            self.bind_loads_of(operand, wanted, out);
        }
    }

    /// Appends to `out` what the statement can do ahead.
    fn statement(&mut self, stmt: &mut Stmt, out: &mut Block) {
        let own = stmt.exprs().into_iter().cloned();
        if !own
            .map(Stmt::Discard)
            .any(|own| self.ordered.may_wait(&own))
        {
            return;
        }
        self.bind_loads(stmt, &|_| true, out);
        let is_certain = !matches!(stmt, Stmt::While(..));
        for expr in stmt.exprs_mut() {
            self.expr(expr, is_certain.then_some(&mut *out));
        }
    }

    /// There is a block to append to if the expression is certain to be evaluated.
    fn expr(&mut self, expr: &mut Expr, mut out: Option<&mut Block>) {
        let certain = expr.certain_operands();
        for (place, operand) in expr.children_mut().into_iter().enumerate() {
            self.expr(operand, out.as_deref_mut().filter(|_| place < certain));
        }
        if let ExprKind::Load(load) = &expr.kind
            && let Some(shared) = self.ordered.shared_by(load)
        {
            *expr = self.load(shared, load.clone(), out);
        }
    }

    fn load(&mut self, shared: &Shared, mut load: Access, mut out: Option<&mut Block>) -> Expr {
        let (extractor, ordered) = (&mut *self.extractor, self.ordered);
        let mut named = |extractor: &mut Extractor<'_>, name: &str, value: Expr| match &mut out {
            Some(out) => extractor.function.simplify(name, value, out),
            None => value,
        };
        *load.index = named(extractor, "at", *load.index);
        let writer = extractor.writer_of(ordered, shared, &load);
        let writer = named(extractor, "writer", writer);
        let mut is_earlier = writer.clone().op(Op::Lt, ordered.number.clone());
        if shared.table().is_none() && matches!(self.waiting, Waiting::IfEarlier(_)) {
            is_earlier = is_earlier.op(Op::BitAnd, extractor.is_in_range(shared, &load.index));
        }
        let is_later = ordered.is_later(&writer);
        // Products have no branch, so all three loads can go out with the iteration's others, before it waits.
        let or_zero = |index: &Expr, is_wanted: &Expr| {
            index
                .clone()
                .op(Op::WrappingMul, is_wanted.clone().cast(Ty::USIZE))
        };
        let slot = or_zero(&writer.op_literal(Op::WrappingAdd, 1), &is_earlier);
        let slot = named(extractor, "slot", slot);
        let old = Access {
            array: shared.before,
            ..load.clone()
        };
        let value = match (&shared.writers, self.waiting) {
            (&Writers::ByIndex { mailbox }, Waiting::OnlyForNew) => {
                let new = extractor.slot_of(mailbox, slot);
                let new = extractor.function.load(new);
                named(extractor, "new", new)
            }
            (&Writers::ByIndex { mailbox }, _) => {
                let is_in_place = is_earlier
                    .clone()
                    .op(Op::BitOr, is_later.clone())
                    .negation();
                let [mut in_place, mut old] = [load.clone(), old];
                *old.index = or_zero(&load.index, &is_later);
                // Element zero is there if another iteration writes this one, but as a position it might fault.
                let in_place =
                    if extractor.function.arrays[load.array].storage == Storage::Positions {
                        extractor.function.load(in_place)
                    } else {
                        *in_place.index = or_zero(&load.index, &is_in_place);
                        let value = extractor.function.load(in_place);
                        named(extractor, "in_place", value)
                    };
                let new = extractor.slot_of(mailbox, slot.clone());
                let [old, new] = [("old", old), ("new", new)].map(|(name, access)| {
                    let value = extractor.function.load(access);
                    named(extractor, name, value)
                });
                // After the wait, this test is quicker than the one that it stands for.
                let is_earlier = slot.op_literal(Op::Ne, 0);
                is_earlier.select(new, is_later.select(old, in_place))
            }
            (Writers::Table(_), waiting) => {
                let Waiting::IfEarlier(Some(flags)) = waiting else {
                    unreachable!("tables come with flags")
                };
                let flag = extractor.slot_of(flags, slot);
                let zero = extractor.function.load(flag).cast(Ty::USIZE);
                let mut in_place = load.clone();
                *in_place.index = in_place.index.op(Op::WrappingAdd, zero);
                is_later.select(
                    extractor.function.load(old),
                    extractor.function.load(in_place),
                )
            }
        };
        extractor.copied_value(value, shared, &load)
    }
}
