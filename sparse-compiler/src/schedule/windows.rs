//! Finds the arrays of which each run of a loop's iterations can have its own part, as plain memory.
//!
//! For `for i in 0..m { for j in 0..d { y[i * d + j] = ..; } }` the run `a..b` touches only `y[a * d..b * d]`. The runtime
//! computes such a window by interval arithmetic, and gives it to one thread at a time. So a window rests on no proof: if
//! those of two runs overlapped, one would only have to wait. This picks the arrays where that is not to be expected.

use crate::analysis::{Definitions, modular, same_number, touches};
use crate::parallel::{self, Loop, Window, serialize};
use crate::serial::{Expr, ExprKind, Op, Stmt, VarId, visit};
use std::collections::BTreeMap;
use std::ops::Range;

pub fn find(outer: &Loop) -> Vec<Window> {
    let body = serialize(&outer.body);
    let definitions = Definitions::of(&body);
    let from_outside = |value: &Expr| {
        definitions
            .invariant(value, outer.var)
            .filter(|value| !value.may_fault())
    };
    let mut ranges = BTreeMap::new();
    visit(&body, &mut |stmt| {
        if let Stmt::For(inner) = stmt
            && !inner.inclusive
            && let (Some(start), Some(end)) = (from_outside(&inner.start), from_outside(&inner.end))
        {
            ranges.insert(inner.var, start..end);
        }
    });
    let indexing = Indexing {
        counter: outer.var,
        ranges: &ranges,
        is_from_outside: &|value| from_outside(value).is_some(),
    };

    let accumulated = [
        outer.accumulated.clone(),
        parallel::accumulated(&outer.body),
    ]
    .concat();
    let mut windows = Vec::new();
    for &array in definitions
        .effects
        .stored
        .iter()
        .filter(|array| !accumulated.contains(array))
    {
        let mut indices: Vec<Expr> = Vec::new();
        for touch in touches(&body, array) {
            let index = definitions.resolve(&touch.access.index);
            if !indices.iter().any(|known| same_number(known, &index)) {
                indices.push(index);
            }
        }
        let start = indexing.start_of_iteration(&indices[0]);
        let keeps_together = |index: &Expr| {
            index.reads(outer.var)
                && indexing.is_in_order(index)
                && same_number(&indexing.start_of_iteration(index), &start)
        };
        if indices.iter().all(keeps_together) {
            windows.push(Window {
                array,
                indices,
                ranges: ranges.clone(),
            });
        }
    }
    windows
}

struct Indexing<'a> {
    counter: VarId,
    ranges: &'a BTreeMap<VarId, Range<Expr>>,
    is_from_outside: &'a dyn Fn(&Expr) -> bool,
}

impl Indexing<'_> {
    /// Whether it is a sum of products in which no inner loop takes longer strides than the outer one.
    fn is_in_order(&self, index: &Expr) -> bool {
        if index
            .as_var()
            .is_some_and(|var| var == self.counter || self.ranges.contains_key(&var))
        {
            return true;
        }
        let Some((op, left, right)) = modular(index) else {
            return (self.is_from_outside)(index);
        };
        let is_inner_alone = |factor: &Expr| {
            !factor.reads(self.counter) && self.ranges.keys().any(|&var| factor.reads(var))
        };
        let is_scaled =
            |factor: &Expr, scale: &Expr| is_inner_alone(factor) && !scale.is_constant();
        let has_long_stride = op == Op::Mul && (is_scaled(left, right) || is_scaled(right, left));
        !has_long_stride && self.is_in_order(left) && self.is_in_order(right)
    }

    /// The index with the inner loops at zero, and without the literals at its end.
    fn start_of_iteration(&self, index: &Expr) -> Expr {
        match modular(index) {
            Some((Op::Add | Op::Sub, rest, last)) if matches!(last.kind, ExprKind::Int(_)) => {
                self.start_of_iteration(rest)
            }
            _ => index.substituted(&|var| {
                self.ranges
                    .contains_key(&var)
                    .then(|| Expr::usize(0, index.span))
            }),
        }
    }
}
