//! Slices and indexing. A slice is an array with a start and an end, which are checked once, where it is made.
//!
//! ```text
//! let row = &val[p[i]..p[i + 1]];      let start = p[i]; let end = p[i + 1];
//!                                      check(start <= end); check(end <= val.len());
//! row[j]                               check(j < end - start); val[start + j]
//! ```

use super::arithmetic::{literal, minus, plus, same};
use super::kind::Kind;
use super::place::{Place, Root, Selector};
use super::{Lowered, Lowering, text};
use crate::serial::{Cause, Expr, ExprKind, Len, ListOp, Op, Stmt, Ty};
use proc_macro2::Span;
use std::rc::Rc;

#[derive(Clone)]
pub struct Slice {
    pub whole: Place,
    pub element: Ty,
    pub start: Expr,
    pub end: Expr,
}

/// What an open loop counts with, which is below `end`.
pub struct Counter {
    pub value: Expr,
    pub end: Expr,
}

impl Slice {
    pub fn len(&self) -> Expr {
        minus(&self.end, &self.start)
    }

    /// The element with this index in the whole array.
    pub fn at(&self, index: Expr) -> Place {
        self.whole
            .then(Selector::Index(index), self.element.clone())
    }

    /// The elements `start..end` of this slice, unchecked.
    pub fn part(&self, start: &Expr, end: &Expr) -> Self {
        Self {
            start: plus(&self.start, start),
            end: plus(&self.start, end),
            ..self.clone()
        }
    }
}

pub fn length_as_value(len: Len, span: Span) -> Expr {
    match len {
        Len::Literal(len) => Expr::usize(len.into(), span),
        Len::Constant(constant) => Expr::new(ExprKind::Constant(constant), Ty::USIZE, span),
        Len::Growing => unreachable!("no written type stands for a list"),
    }
}

impl Lowering<'_> {
    /// Whether it is a slice or an array, as far as that is known.
    pub(super) fn is_sequence(&self, ty: &Ty) -> bool {
        matches!(self.types.kind(ty), Some(Kind::Slice(..)))
            || matches!(self.types.head(ty), Ty::Array(..))
    }

    /// The elements of the slice or array that `place` holds or refers to.
    pub(super) fn slice_in(&mut self, place: Place) -> Lowered<Slice> {
        let whole = self.through_references(place);
        let ty = self.types.head(&whole.ty());
        let span = whole.span;
        if let Some(Kind::Slice(template, element)) = self.types.kind(&ty).cloned() {
            let value = self.read(&whole);
            let (whole, ends) = self.relocate(&template, value);
            return Ok(Slice {
                whole,
                element,
                start: ends[0].clone(),
                end: ends[1].clone(),
            });
        }
        let element = match &ty {
            Ty::Array(element, _) => (**element).clone(),
            _ if self.types.is_foreign(&ty) => self.types.foreign(),
            _ => {
                let found = self.types.describe(&ty);
                let message = format!("expected a slice or an array, found {found}");
                return Err(self.errors.at(span, message));
            }
        };
        Ok(Slice {
            start: Expr::usize(0, span),
            end: self.length_of(&whole),
            whole,
            element,
        })
    }

    fn length_of(&mut self, array: &Place) -> Expr {
        match (&array.root, self.types.head(&array.ty())) {
            (_, Ty::Array(_, Len::Growing)) => ListOp::Len.of(vec![self.read(array)]),
            (_, Ty::Array(_, len)) => length_as_value(len, array.span),
            (Root::Memory(memory), _) => self.memories[*memory].len.clone(),
            (Root::Local(_), _) => {
                let kind = ExprKind::Op(Op::Len, vec![self.read(array)]);
                Expr::new(kind, Ty::USIZE, array.span)
            }
        }
    }

    /// The slice as a value that can be named or passed.
    pub(super) fn slice_value(&mut self, mut slice: Slice) -> Expr {
        let span = slice.whole.span;
        let mut members = self.pin(&mut slice.whole);
        members.push(self.stable("start", slice.start));
        members.push(self.stable("end", slice.end));
        let kind = Kind::Slice(Rc::new(slice.whole), slice.element);
        self.make(kind, members, span)
    }

    pub(super) fn index(&mut self, index: &syn::ExprIndex, span: Span) -> Lowered<Place> {
        let base = self.place(&index.expr)?;
        let mut base = self.through_references(base);
        // A variable is read after its index is evaluated, so it is never copied.
        let (statements, subscript) = self.apart(|this| this.value(&index.index));
        if !statements.is_empty() {
            if !matches!(self.types.kind(&base.ty()), Some(Kind::Slice(..))) {
                self.pin(&mut base);
            } else if base.is_mutable {
                let slice = self.read(&base);
                base = Place::of(self.stable("slice", slice));
            }
            self.out.extend(statements);
        }
        let subscript = self.data(subscript?);
        if let Some(Kind::Map) = self.types.kind(&base.ty()) {
            return self
                .look_up(Place { span, ..base }, subscript)
                .map(Place::of);
        }
        let slice = self.slice_in(Place { span, ..base })?;
        // The library's names would mean nothing to the user.
        let name = |this: &Self| match this.frame.library {
            Some(_) => this.name_of(&slice.whole),
            None => text::of(&index.expr),
        };
        if let Some((start, end)) = self.range_in(&slice, subscript.clone())? {
            let name = name(self);
            if literal(&start) != Some(0) {
                self.check_order(&start, Op::Le, &end, Cause::SliceOrder, &name, span);
            }
            self.check_order(&end, Op::Le, &slice.len(), Cause::SliceEnd, &name, span);
            return Ok(Place::of(self.slice_value(slice.part(&start, &end))));
        }
        let mut subscript = self.coerce(subscript, &Ty::USIZE)?;
        if !self.is_checked_by_access(&slice) {
            let name = name(self);
            subscript = self.stable("index", subscript);
            if self.is_part_of_written(&slice) && self.varies(&subscript) {
                let (element, is_inside) = self.between_ends(&slice, subscript.clone());
                let site = self.function.site(Cause::Index, &name, span);
                self.out
                    .push(Stmt::Check(is_inside, vec![subscript, slice.len()], site));
                return Ok(element);
            }
            self.check_order(&subscript, Op::Lt, &slice.len(), Cause::Index, &name, span);
        }
        Ok(slice.at(plus(&slice.start, &subscript)))
    }

    /// Whether iterations may own such slices: it lies in a `&mut` parameter, and where it starts is not fixed.
    pub(super) fn is_part_of_written(&self, slice: &Slice) -> bool {
        let is_written =
            matches!(slice.whole.root, Root::Memory(memory) if self.memories[memory].is_mutable);
        is_written && literal(&slice.start).is_none()
    }

    /// The element, and the condition that it is in the slice. The condition says outright that the access lies between the
    /// slice's ends, so the analyses need not follow the subscript, which in a sort they could not.
    pub(super) fn between_ends(&mut self, slice: &Slice, subscript: Expr) -> (Place, Expr) {
        let at = slice.start.clone().op(Op::WrappingAdd, subscript);
        let at = self.stable("at", at);
        let from_start = slice.start.clone().op(Op::Le, at.clone());
        let before_end = at.clone().op(Op::Lt, slice.end.clone());
        (slice.at(at), from_start.op(Op::BitAnd, before_end))
    }

    /// The start and the end that a subscript selects of the slice, if it is a range.
    pub(super) fn range_in(&mut self, slice: &Slice, range: Expr) -> Lowered<Option<(Expr, Expr)>> {
        let kind = self.kind(&range);
        if !matches!(
            kind,
            Some(Kind::Range | Kind::RangeInclusive | Kind::RangeFrom)
        ) {
            return Ok(None);
        }
        let ends = self.members(range);
        self.expect(&ends[0], &Ty::USIZE)?;
        let start = self.stable("start", ends[0].clone());
        let end = match kind {
            Some(Kind::Range) => ends[1].clone(),
            Some(Kind::RangeInclusive) => {
                // The greatest `usize` must not wrap to zero. It is past the end in any case.
                let last = self.stable("last", ends[1].clone());
                let most = Expr::usize(i128::from(u64::MAX) - 1, last.span);
                plus(&last.op(Op::Min, most), &Expr::usize(1, start.span))
            }
            _ => slice.len(),
        };
        Ok(Some((start, self.stable("end", end))))
    }

    /// Whether the slice is a whole array of the serial IR, whose accesses check themselves.
    fn is_checked_by_access(&mut self, slice: &Slice) -> bool {
        let is_flat =
            matches!(slice.whole.root, Root::Memory(memory) if self.memories[memory].is_flat);
        let is_foreign = matches!(slice.end.kind, ExprKind::Op(Op::Len, _));
        !is_flat
            && literal(&slice.start) == Some(0)
            && (is_foreign || same(&slice.end, &self.length_of(&slice.whole)))
    }

    /// Faults now if an access to the place would, without making one.
    pub(super) fn check_bounds(&mut self, place: &Place) {
        let mut array = Place {
            steps: Vec::new(),
            ..place.clone()
        };
        let name = self.name_of(place);
        for step in &place.steps {
            if let Selector::Index(index) = &step.selector {
                let len = self.length_of(&array);
                self.check_order(index, Op::Lt, &len, Cause::Index, &name, place.span);
            }
            array.steps.push(step.clone());
        }
    }

    /// Faults unless `low < high` or `low <= high`, if that is not plain already.
    fn check_order(
        &mut self,
        low: &Expr,
        op: Op,
        high: &Expr,
        cause: Cause,
        name: &str,
        span: Span,
    ) {
        let is_counter = |counter: &Counter| same(low, &counter.value) && same(&counter.end, high);
        let is_plain = match (literal(low), literal(high)) {
            (Some(low), Some(high)) => low < high || (low == high && op == Op::Le),
            _ => (op == Op::Le && same(low, high)) || self.counters.iter().any(is_counter),
        };
        if !is_plain {
            let site = self.function.site(cause, name, span);
            let condition = low.clone().op(op, high.clone());
            let shown = vec![low.clone(), high.clone()];
            self.out.push(Stmt::Check(condition, shown, site));
        }
    }
}
