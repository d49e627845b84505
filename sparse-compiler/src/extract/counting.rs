//! Makes any loop count upwards in `usize`, in the order of its iterations.
//!
//! `for i in (a..b).step_by(2).rev() { .. }` becomes `for round in 0..rounds { let i = first - round * 2; .. }`.

use crate::serial::{Adapter, Block, Cause, Effects, Expr, For, Function, Op, Stmt, Ty, VarId};

#[derive(Clone)]
pub struct Counting {
    pub var: VarId,
    pub start: Expr,
    pub end: Expr,
    /// The value of the loop's own variable, if that is not `var`.
    value: Option<Expr>,
}

impl Counting {
    /// Appends to `before` what computes the bounds. Those of `written` then have one value all through the loop.
    pub fn new(function: &mut Function, written: &mut For, before: &mut Block) -> Self {
        let effects = Effects::of(&written.body);
        let start = function.simplify("first", written.start.clone(), before);
        let end = function.simplify("past", written.end.clone(), before);
        for (bound, simple) in [(&mut written.start, &start), (&mut written.end, &end)] {
            if effects.disturbs(bound) {
                *bound = simple.clone();
            }
        }
        if end.ty != Ty::USIZE || !written.adapters.is_empty() {
            return Self::from_zero(function, written, start, end, before);
        }
        let end = if written.inclusive {
            let past = successor(function, end);
            function.bind("past", past, before)
        } else {
            end
        };
        Self {
            var: written.var,
            start,
            end,
            value: None,
        }
    }

    /// Its arithmetic wraps, so that it is right for a range that spans its whole type.
    fn from_zero(
        function: &mut Function,
        written: &For,
        start: Expr,
        end: Expr,
        before: &mut Block,
    ) -> Self {
        let span = written.span;
        let number = |value| Expr::usize(value, span);
        let mut first = start.clone().cast(Ty::USIZE);
        let distance = end
            .clone()
            .cast(Ty::USIZE)
            .op(Op::WrappingSub, first.clone());
        let count = if written.inclusive {
            start
                .clone()
                .op(Op::Le, end)
                .select(successor(function, distance), number(0))
        } else {
            start.clone().op(Op::Lt, end).select(distance, number(0))
        };
        let mut count = function.bind("rounds", count, before);
        let mut stride: Option<Expr> = None;
        let mut direction = Op::WrappingAdd;
        let steps = |count: Expr, stride: &Option<Expr>| {
            stride.iter().fold(count, |count, stride| {
                count.op(Op::WrappingMul, stride.clone())
            })
        };
        for adapter in &written.adapters {
            let last = count.clone().op_literal(Op::WrappingSub, 1);
            match adapter {
                Adapter::Rev => {
                    first =
                        function.bind("first", first.op(direction, steps(last, &stride)), before);
                    direction = if direction == Op::WrappingAdd {
                        Op::WrappingSub
                    } else {
                        Op::WrappingAdd
                    };
                }
                Adapter::StepBy(step) => {
                    let taken = function
                        .apply(last, Op::Div, step.clone())
                        .op_literal(Op::WrappingAdd, 1);
                    let taken = count.op_literal(Op::Ne, 0).select(taken, number(0));
                    count = function.bind("rounds", taken, before);
                    stride =
                        Some(function.simplify("stride", steps(step.clone(), &stride), before));
                }
            }
        }
        let var = function.temporary("round", Ty::USIZE, span);
        let value = first.op(direction, steps(function.read(var, span), &stride));
        Self {
            var,
            start: number(0),
            end: count,
            value: Some(value.cast(start.ty)),
        }
    }

    /// `written`, counting in this way, with another body.
    pub fn apply(&self, written: &For, body: Block) -> For {
        let own = self
            .value
            .iter()
            .map(|value| Stmt::Let(written.var, Some(value.clone())));
        let body = own.chain(body).collect();
        For {
            source: written.source.clone(),
            ..For::plain(
                self.var,
                self.start.clone(),
                self.end.clone(),
                body,
                written.span,
            )
        }
    }

    /// The value of the loop's own variable in its first iteration.
    pub fn first_value(&self) -> Expr {
        match &self.value {
            Some(value) => value.substituted(&|var| (var == self.var).then(|| self.start.clone())),
            None => self.start.clone(),
        }
    }

    pub fn is_not_empty(&self) -> Expr {
        self.start.clone().op(Op::Lt, self.end.clone())
    }
}

fn successor(function: &mut Function, last: Expr) -> Expr {
    let site = function.site(Cause::BoundOverflow, "", last.span);
    let one = Expr::usize(1, last.span);
    last.checked(Op::Add, one, site)
}

/// How many iterations of a loop that counts upwards come before the current one.
pub fn iterations_before(function: &Function, var: VarId, start: &Expr) -> Expr {
    let counter = function.read(var, start.span);
    if start.is_zero() {
        counter
    } else {
        counter.op(Op::WrappingSub, start.clone())
    }
}
