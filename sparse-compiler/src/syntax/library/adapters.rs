//! The methods of iterators that shape the loop itself. `syntax::iterator` says what a chain of them becomes.

use super::Call;
use crate::serial::{Adapter, Cause, Effects, Expr, ExprKind, Op, Stmt, Ty, visit_exprs};
use crate::syntax::arithmetic::{is_division, least, literal, minus, plus, same};
use crate::syntax::iterator::Iter;
use crate::syntax::kind::Kind;
use crate::syntax::{Lowered, Lowering};
use proc_macro2::Span;
use std::rc::Rc;

fn pair(first: Expr, second: Expr) -> Expr {
    let ty = Ty::Tuple(vec![first.ty.clone(), second.ty.clone()]);
    let span = first.span;
    Expr::new(ExprKind::Tuple(vec![first, second]), ty, span)
}

impl Lowering<'_> {
    /// The iterator that is an argument of a method, with bounds that can be read many times.
    fn argument(&mut self, call: &Call, number: usize) -> Lowered<Iter> {
        let mut iter = self.iterate(call.arguments[number].clone())?;
        iter.start = self.stable("start", iter.start);
        iter.end = self.stable("end", iter.end);
        Ok(iter)
    }

    /// The second argument of a method, which is a number of items.
    fn amount(&mut self, call: &Call) -> Lowered {
        let amount = self.coerce(call.arguments[1].clone(), &Ty::USIZE)?;
        Ok(self.stable("count", amount))
    }

    fn iterator(&mut self, iter: Iter, call: &Call) -> Lowered {
        Ok(self.make(Kind::Iterator(Rc::new(iter)), Vec::new(), call.span))
    }

    /// Counts the items in a variable, and hands `rule` each with the number of those before it.
    fn counting(
        &mut self,
        mut iter: Iter,
        span: Span,
        rule: impl Fn(&mut Lowering<'_>, Expr, Expr) -> Lowered + 'static,
    ) -> Iter {
        let seen = self.new_variable("seen", Expr::usize(0, span));
        iter.has_state = true;
        iter.is_counted = false;
        iter.then(move |this, item| {
            let item = this.stable("item", item);
            let position = this.stable("position", seen.clone());
            let next = plus(&seen, &Expr::usize(1, span));
            this.out.push(Stmt::Assign(seen.clone(), next));
            rule(this, item, position)
        })
    }

    fn jump_if(&mut self, condition: Expr, jump: Stmt) {
        self.out.push(Stmt::If(condition, vec![jump], Vec::new()));
    }

    fn test_item(&mut self, test: &Expr, item: &Expr) -> Lowered {
        let verdict = self.invoke(test, vec![item.clone()])?;
        self.coerce(verdict, &Ty::BOOL)
    }

    pub(super) fn iter(&mut self, call: &Call) -> Lowered {
        let iter = self.argument(call, 0)?;
        self.iterator(iter, call)
    }

    pub(super) fn clone_iterator(&mut self, call: &Call) -> Lowered {
        let iter = self.argument(call, 0)?;
        if iter.has_state {
            return Err(self.errors.at(
                call.span,
                "this iterator cannot be cloned: write the chain again",
            ));
        }
        self.iterator(iter, call)
    }

    pub(super) fn map(&mut self, call: &Call) -> Lowered {
        let mut iter = self.argument(call, 0)?;
        let function = call.arguments[1].clone();
        iter.has_effects |= !self.is_pure(&function);
        let iter = iter.then(move |this, item| this.invoke(&function, vec![item]));
        self.iterator(iter, call)
    }

    pub(super) fn filter(&mut self, call: &Call) -> Lowered {
        self.sift(call, Stmt::Continue)
    }

    pub(super) fn take_while(&mut self, call: &Call) -> Lowered {
        self.sift(call, Stmt::Break(call.span))
    }

    /// Takes `jump` at each item that fails the test.
    fn sift(&mut self, call: &Call, jump: Stmt) -> Lowered {
        let mut iter = self.argument(call, 0)?;
        let test = call.arguments[1].clone();
        iter.is_counted = false;
        iter.has_state |= matches!(jump, Stmt::Break(_));
        let iter = iter.then(move |this, item| {
            let item = this.stable("item", item);
            let passes = this.test_item(&test, &item)?;
            this.jump_if(passes.negation(), jump.clone());
            Ok(item)
        });
        self.iterator(iter, call)
    }

    pub(super) fn enumerate(&mut self, call: &Call) -> Lowered {
        let iter = self.argument(call, 0)?;
        let iter = if iter.is_counted {
            let inner = self.straighten(iter);
            inner.clone().with_item(move |this, counter| {
                let position = minus(&counter, &inner.start);
                Ok(pair(position, inner.item_at(this, counter)?))
            })
        } else {
            self.counting(iter, call.span, |_, item, position| {
                Ok(pair(position, item))
            })
        };
        self.iterator(iter, call)
    }

    pub(super) fn zip(&mut self, call: &Call) -> Lowered {
        let first = self.argument(call, 0)?;
        let second = self.argument(call, 1)?;
        if !second.is_counted {
            let message = "only the first of two zipped iterators may leave items out: swap them";
            return Err(self.errors.at(call.arguments[1].span, message));
        }
        let second = self.straighten(second);
        let span = call.span;
        if !first.is_counted {
            let iter = self.counting(first, span, move |this, item, position| {
                this.jump_if(
                    position.clone().op(Op::Ge, second.rounds()),
                    Stmt::Break(span),
                );
                Ok(pair(
                    item,
                    second.item_at(this, plus(&second.start, &position))?,
                ))
            });
            return self.iterator(iter, call);
        }
        let first = self.straighten(first);
        let mut both = first.clone();
        both.has_effects |= second.has_effects;
        if !(same(&first.start, &second.start) && same(&first.end, &second.end)) {
            let rounds = least(&first.rounds(), &second.rounds());
            both.end = self.stable("end", plus(&first.start, &rounds));
            both.is_ordered = true;
        }
        let both = both.with_item(move |this, counter| {
            let other = plus(&second.start, &minus(&counter, &first.start));
            let mut item = [first.item_at(this, counter)?];
            let other = this.after(&mut item, |this| second.item_at(this, other))?;
            let [item] = item;
            Ok(pair(item, other))
        });
        self.iterator(both, call)
    }

    pub(super) fn rev(&mut self, call: &Call) -> Lowered {
        let mut iter = self.argument(call, 0)?;
        if iter.has_state {
            let message = "this iterator cannot run backwards: put `rev()` earlier in the chain";
            return Err(self.errors.at(call.span, message));
        }
        iter.adapters.push(Adapter::Rev);
        self.iterator(iter, call)
    }

    pub(super) fn step_by(&mut self, call: &Call) -> Lowered {
        let mut iter = self.argument(call, 0)?;
        let step = self.amount(call)?;
        let zero = Expr::usize(0, call.span);
        let site = self.function.site(Cause::ZeroStep, "", call.span);
        self.out.push(Stmt::Check(
            step.clone().op(Op::Ne, zero.clone()),
            Vec::new(),
            site,
        ));
        if iter.is_counted && !iter.has_effects {
            iter.adapters.push(Adapter::StepBy(step));
        } else {
            iter = self.counting(iter, call.span, move |this, item, position| {
                let is_between = position.op(Op::Rem, step.clone()).op(Op::Ne, zero.clone());
                this.jump_if(is_between, Stmt::Continue);
                Ok(item)
            });
        }
        self.iterator(iter, call)
    }

    pub(super) fn skip(&mut self, call: &Call) -> Lowered {
        let mut iter = self.argument(call, 0)?;
        let count = self.amount(call)?;
        if iter.is_counted && !iter.has_effects {
            iter = self.straighten(iter);
            if literal(&iter.start) == Some(0) {
                iter.start = count;
                iter.is_ordered = false;
            } else {
                let start = plus(&iter.start, &least(&count, &iter.rounds()));
                iter.start = self.stable("start", start);
            }
        } else {
            iter = self.counting(iter, call.span, move |this, item, position| {
                this.jump_if(position.op(Op::Lt, count.clone()), Stmt::Continue);
                Ok(item)
            });
        }
        self.iterator(iter, call)
    }

    pub(super) fn take(&mut self, call: &Call) -> Lowered {
        let mut iter = self.argument(call, 0)?;
        let count = self.amount(call)?;
        let span = call.span;
        if iter.is_counted {
            iter = self.straighten(iter);
            let end = plus(&iter.start, &least(&iter.rounds(), &count));
            iter.end = self.stable("end", end);
            iter.is_ordered = true;
            return self.iterator(iter, call);
        }
        // The loop ends before it makes an item too many, which might fault.
        let taken = self.new_variable("taken", Expr::usize(0, span));
        iter.has_state = true;
        let iter = iter.clone().with_item(move |this, counter| {
            this.jump_if(taken.clone().op(Op::Eq, count.clone()), Stmt::Break(span));
            let item = iter.item_at(this, counter)?;
            let next = plus(&taken, &Expr::usize(1, span));
            this.out.push(Stmt::Assign(taken.clone(), next));
            Ok(item)
        });
        self.iterator(iter, call)
    }

    /// `len()` of an iterator.
    pub(super) fn exact_len(&mut self, call: &Call) -> Lowered {
        let iter = self.argument(call, 0)?;
        if !iter.is_counted {
            return Err(self.errors.at(
                call.span,
                "this iterator's length is not known: write `count()`",
            ));
        }
        Ok(self.straighten(iter).rounds())
    }

    /// Where the first item can be taken out of the loop, the rest is a plain `fold`.
    pub(super) fn reduce(&mut self, call: &Call) -> Lowered {
        let iter = self.argument(call, 0)?;
        let text = if iter.is_counted {
            "{ if items.len() == 0 { None } else { Some(items.tail().fold(items.head(), f)) } }"
        } else {
            "{
                let (mut reduced, mut found) = (R::ZERO, false);
                for item in items {
                    let next: R = item;
                    reduced = if found { f(reduced, next) } else { next };
                    found = true;
                }
                found.then_some(reduced)
            }"
        };
        self.inline_text(text, &["items", "f"], call)
    }

    pub(super) fn head(&mut self, call: &Call) -> Lowered {
        let iter = self.argument(call, 0)?;
        let iter = self.straighten(iter);
        iter.item_at(self, iter.start.clone())
    }

    pub(super) fn tail(&mut self, call: &Call) -> Lowered {
        let iter = self.argument(call, 0)?;
        let mut iter = self.straighten(iter);
        iter.start = plus(&iter.start, &Expr::usize(1, call.span));
        self.iterator(iter, call)
    }

    /// Stops at the first item that passes, unless nothing can tell: then it is a plain reduction.
    pub(super) fn any(&mut self, call: &Call) -> Lowered {
        let span = call.span;
        let iter = self.argument(call, 0)?;
        let found = self.new_variable("found", Expr::bool(false, span));
        let checks = self.checks_in_closures;
        let var = self.function.temporary("k", iter.start.ty.clone(), span);
        let (mut body, passes) = self.nested(|this| {
            let counter = this.function.read(var, span);
            let item = iter.item_at(this, counter)?;
            this.test_item(&call.arguments[1], &item)
        });
        let passes = passes?;
        let effects = Effects::of(&body);
        let mut divides = passes.any(&mut is_division);
        visit_exprs(&body, &mut |node| divides |= is_division(node));
        let may_go_on = checks == self.checks_in_closures
            && !divides
            && !effects.loops
            && !effects.writes()
            && effects.assigned_outside().next().is_none()
            && literal(&iter.end).is_none_or(|end| end < u32::MAX.into());
        let mut then = vec![Stmt::Assign(found.clone(), Expr::bool(true, span))];
        then.extend((!may_go_on).then_some(Stmt::Break(span)));
        body.push(Stmt::If(passes, then, Vec::new()));
        self.push_loop(iter, var, body, self.library_source(call), span);
        Ok(found)
    }
}
