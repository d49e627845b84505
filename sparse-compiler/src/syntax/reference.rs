//! References. The type of one holds its place, and its value holds the indices on the way there: `&mut grid[i][j]` is `(i, j)`.
//!
//! A shared reference to a number is simply that number, since nothing can change it while the reference lives.

use super::expr::bare;
use super::kind::Kind;
use super::place::{Place, Root};
use super::{Lowered, Lowering};
use crate::serial::{Class, Expr, ExprKind, Ty};
use std::rc::Rc;
use syn::Expr as E;

impl Lowering<'_> {
    /// What the reference in `place` refers to. Anything else is its own referent.
    pub(super) fn referent(&mut self, place: Place) -> Place {
        let Some(Kind::Reference(target)) = self.types.kind(&place.ty()).cloned() else {
            return place;
        };
        let reference = self.read(&place);
        let (target, _) = self.relocate(&target, reference);
        target
    }

    pub(super) fn through_references(&mut self, mut place: Place) -> Place {
        while let Some(Kind::Reference(_)) = self.types.kind(&place.ty()) {
            place = self.referent(place);
        }
        place
    }

    /// The value, or what it refers to.
    pub(super) fn data(&mut self, value: Expr) -> Expr {
        let place = self.through_references(Place::of(value));
        self.read(&place)
    }

    /// `template` with the indices that a reference or a slice holds. Also gives the members after those.
    pub(super) fn relocate(&mut self, template: &Place, value: Expr) -> (Place, Vec<Expr>) {
        let mut place = template.clone();
        place.span = value.span;
        let value = self.stable("at", value);
        let mut members = self.members(value).into_iter();
        for (index, member) in place.indices().into_iter().zip(&mut members) {
            *index = member;
        }
        (place, members.collect())
    }

    /// Evaluates all that decides where the place is, and gives its indices.
    pub(super) fn pin(&mut self, place: &mut Place) -> Vec<Expr> {
        if let Root::Local(value) = &mut place.root
            && !matches!(value.kind, ExprKind::Var(_) | ExprKind::Constant(_))
        {
            *value = self.stable("items", value.clone());
        }
        let mut indices = Vec::new();
        for index in place.indices() {
            *index = self.stable("at", index.clone());
            indices.push(index.clone());
        }
        indices
    }

    /// `&place`, or `&mut place` if it is mutable.
    pub(super) fn borrow(&mut self, mut place: Place) -> Expr {
        let ty = self.types.head(&place.ty());
        let is_in_parts = match place.root {
            Root::Memory(_) => self.types.class(&ty) == Class::Compound,
            Root::Local(_) => self.types.resolve(&ty).is_some_and(|ty| holds_array(&ty)),
        };
        if !place.is_mutable && !is_in_parts {
            return self.read(&place);
        }
        let span = place.span;
        let indices = self.pin(&mut place);
        self.make(Kind::Reference(Rc::new(place)), indices, span)
    }

    pub(super) fn reference(&mut self, reference: &syn::ExprReference) -> Lowered {
        let mut place = self.place(&reference.expr)?;
        let is_mutable = reference.mutability.is_some();
        if let Some(Kind::Slice(..)) = self.types.kind(&place.ty()) {
            let mut slice = self.slice_in(place)?;
            slice.whole.is_mutable &= is_mutable;
            return Ok(self.slice_value(slice));
        }
        if !is_mutable {
            place.is_mutable = false;
            return Ok(self.borrow(place));
        }
        if matches!(self.types.kind(&place.ty()), Some(kind) if !kind.is_data()) {
            return Ok(self.read(&place));
        }
        if let (Root::Local(value), []) = (&place.root, &place.steps[..])
            && !matches!(bare(&reference.expr), E::Path(_) | E::Unary(_))
        {
            let temporary = self.new_variable("temporary", value.clone());
            place.root = Root::Local(temporary);
            place.is_mutable = true;
        }
        self.check_mutable(&place, &reference.expr)?;
        self.pin(&mut place);
        // As in Rust, an index out of range faults even if the reference is never used.
        self.check_bounds(&place);
        Ok(self.borrow(place))
    }
}

fn holds_array(ty: &Ty) -> bool {
    matches!(ty, Ty::Array(..)) || ty.members().iter().any(holds_array)
}
