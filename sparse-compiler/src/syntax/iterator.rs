//! Iterators. A whole chain of adapters is one counted loop, and a rule that makes the item from the loop's variable.
//!
//! | chain | loop | item |
//! |---|---|---|
//! | `val[a..b].iter()` | `k in a..b` | `val[k]` |
//! | `.zip(&x[c..d])` | `k in a..a + min(b - a, d - c)` | `(val[k], x[c + (k - a)])` |
//! | `.enumerate()` | the same | `(k - a, ..)` |
//! | `.filter(f)` | the same | `if !f(item) { continue }`, then the item |
//!
//! After a `filter` the variable no longer tells an item's position, so adapters that need it count in a variable of their own.

use super::arithmetic::{known_difference, literal, minus, plus, times};
use super::kind::Kind;
use super::place::Place;
use super::slice::Slice;
use super::{Lowered, Lowering};
use crate::serial::{Adapter, Expr, Need, Op, Ty};
use std::rc::Rc;

/// Adds the statements that lead from one value to another.
type Rule = Rc<dyn Fn(&mut Lowering<'_>, Expr) -> Lowered>;

#[derive(Clone)]
pub struct Iter {
    pub start: Expr,
    pub end: Expr,
    pub is_inclusive: bool,
    pub adapters: Vec<Adapter>,
    /// Makes the item from the loop's variable. With none, the variable is the item.
    pub item: Option<Rule>,
    /// Whether `start <= end` is known.
    pub is_ordered: bool,
    /// Whether each round gives an item.
    pub is_counted: bool,
    /// Whether making an item may have an effect, so that it cannot be passed over.
    pub has_effects: bool,
    /// Whether an item depends on the rounds before it.
    pub has_state: bool,
}

impl Iter {
    pub fn over(start: Expr, end: Expr) -> Self {
        Self {
            is_ordered: literal(&start) == Some(0),
            start,
            end,
            is_inclusive: false,
            adapters: Vec::new(),
            item: None,
            is_counted: true,
            has_effects: false,
            has_state: false,
        }
    }

    pub fn item_at(&self, this: &mut Lowering<'_>, counter: Expr) -> Lowered {
        match &self.item {
            Some(rule) => this.deeper(|this| rule(this, counter)),
            None => Ok(counter),
        }
    }

    /// The same loop, with `rule` applied to each item.
    pub fn then(self, rule: impl Fn(&mut Lowering<'_>, Expr) -> Lowered + 'static) -> Self {
        let inner = self.clone();
        self.with_item(move |this, counter| {
            let item = inner.item_at(this, counter)?;
            rule(this, item)
        })
    }

    pub fn with_item(
        mut self,
        rule: impl Fn(&mut Lowering<'_>, Expr) -> Lowered + 'static,
    ) -> Self {
        self.item = Some(Rc::new(rule));
        self
    }

    /// The same items from a loop over `0..count`, whose variable `original` turns into this loop's.
    fn recounted(self, count: Expr, original: impl Fn(Expr) -> Expr + 'static) -> Self {
        let recounted = Self {
            start: Expr::usize(0, count.span),
            end: count,
            is_inclusive: false,
            is_ordered: true,
            ..self.clone()
        };
        recounted.with_item(move |this, counter| {
            let counter = this.stable("at", original(counter));
            self.item_at(this, counter)
        })
    }

    /// The number of rounds, for a loop that [`Lowering::straighten`] gave.
    pub fn rounds(&self) -> Expr {
        if self.is_ordered {
            return minus(&self.end, &self.start);
        }
        minus(
            &self.end.clone().op(Op::Max, self.start.clone()),
            &self.start,
        )
    }
}

impl Lowering<'_> {
    /// What `for` makes of a value.
    pub(super) fn iterate(&mut self, value: Expr) -> Lowered<Iter> {
        let span = value.span;
        match self.kind(&value) {
            Some(Kind::Iterator(iter)) => Ok((*iter).clone()),
            Some(kind @ (Kind::Range | Kind::RangeInclusive)) => {
                let ends = self.members(value);
                self.require(&ends[0].ty, Need::Integer, "a loop's range", ends[1].span);
                Ok(Iter {
                    is_inclusive: matches!(kind, Kind::RangeInclusive),
                    ..Iter::over(ends[0].clone(), ends[1].clone())
                })
            }
            Some(Kind::RangeFrom) => {
                let first = self.members(value).remove(0);
                let first = self.stable("first", first);
                self.require(&first.ty, Need::Integer, "a loop's range", span);
                let endless = Iter::over(Expr::usize(0, span), Expr::usize(u64::MAX.into(), span));
                Ok(endless.with_item(move |_, n| {
                    Ok(first.clone().op(Op::WrappingAdd, n.cast(first.ty.clone())))
                }))
            }
            _ if self.leads_to_map(&value.ty) => Ok(self.entries(value)),
            Some(Kind::Slice(..) | Kind::Reference(_)) => {
                let slice = self.slice_in(Place::of(value))?;
                Ok(self.elements(slice))
            }
            _ if self.is_sequence(&value.ty) || self.types.is_foreign(&value.ty) => {
                let copy = self.stable("items", value);
                let slice = self.slice_in(Place::of(copy))?;
                Ok(self.elements(slice).then(|this, item| Ok(this.data(item))))
            }
            _ => {
                let found = self.types.describe(&value.ty);
                let message =
                    format!("expected a range, a slice, an array or an iterator, found {found}");
                Err(self.errors.at(span, message))
            }
        }
    }

    /// References to the elements. The loop's variable is the array's own index, unless all such slices are equally long.
    fn elements(&mut self, mut slice: Slice) -> Iter {
        self.pin(&mut slice.whole);
        let span = slice.whole.span;
        let (mut iter, offset) = match known_difference(&slice.end, &slice.start) {
            Some(len) => (Iter::over(Expr::usize(0, span), len), slice.start.clone()),
            None => (
                Iter::over(slice.start.clone(), slice.end.clone()),
                Expr::usize(0, span),
            ),
        };
        iter.is_ordered = true;
        iter.with_item(move |this, counter| Ok(this.borrow(slice.at(plus(&offset, &counter)))))
    }

    /// The same items from a plain loop `start..end` over `usize`.
    pub(super) fn straighten(&mut self, mut iter: Iter) -> Iter {
        let span = iter.start.span;
        let number = move |value| Expr::usize(value, span);
        let adapters = std::mem::take(&mut iter.adapters);
        if iter.is_inclusive || self.types.head(&iter.start.ty) != Ty::USIZE {
            let (first, end) = (iter.start.clone(), iter.end.clone());
            let extra = i128::from(iter.is_inclusive);
            let count = if let (Some(first), Some(end)) = (literal(&first), literal(&end)) {
                number(
                    end.saturating_add(extra)
                        .saturating_sub(first)
                        .clamp(0, u64::MAX.into()),
                )
            } else {
                let wide = |value: &Expr| value.clone().cast(Ty::USIZE);
                let distance = wide(&end).op(Op::WrappingSub, wide(&first));
                let has_any = first.clone().op(Op::Le, end);
                has_any.select(plus(&distance, &number(extra)), number(0))
            };
            let count = self.stable("count", count);
            iter = iter.recounted(count, move |n| {
                first.clone().op(Op::WrappingAdd, n.cast(first.ty.clone()))
            });
        }
        for adapter in adapters {
            let count = self.stable("count", iter.rounds());
            let (start, end) = (iter.start.clone(), iter.end.clone());
            iter = match adapter {
                Adapter::Rev => iter.recounted(count, move |n| minus(&minus(&end, &number(1)), &n)),
                Adapter::StepBy(step) => {
                    let whole = count.clone().op(Op::Div, step.clone());
                    let has_rest = count.op(Op::Rem, step.clone()).op(Op::Ne, number(0));
                    let count = self.stable("count", whole.op(Op::Add, has_rest.cast(Ty::USIZE)));
                    iter.recounted(count, move |n| plus(&start, &times(&n, &step)))
                }
            };
        }
        iter
    }
}
