//! Assignments: plain, compound and destructuring.

use super::expr::bare;
use super::infer::Literal;
use super::place::{Place, Root, Selector};
use super::{Lowered, Lowering};
use crate::serial::{Expr, Len, Op, Ty};
use proc_macro2::Span;
use syn::Expr as E;

impl Lowering<'_> {
    pub(super) fn assign(&mut self, target: &E, op: Option<Op>, value: &E, span: Span) -> Lowered {
        let value = self.value(value)?;
        match op {
            Some(_) => self.assign_to_place(target, op, value)?,
            None => self.destructure(target, value)?,
        }
        Ok(Expr::unit(span))
    }

    /// All parts of the value are computed before the first is assigned.
    fn destructure(&mut self, target: &E, value: Expr) -> Lowered<()> {
        let mut parts = Vec::new();
        let ty = match bare(target) {
            E::Infer(_) => {
                self.discard(value);
                return Ok(());
            }
            E::Tuple(tuple) => {
                let mut members = Vec::new();
                for (number, target) in tuple.elems.iter().enumerate() {
                    let ty = self.types.fresh(Literal::None);
                    members.push(ty.clone());
                    parts.push((target, Selector::Member(number), ty));
                }
                Ty::Tuple(members)
            }
            E::Array(list) => {
                let element = self.types.fresh(Literal::None);
                for (number, target) in (0..).zip(&list.elems) {
                    let index = Expr::usize(number, value.span);
                    parts.push((target, Selector::Index(index), element.clone()));
                }
                Ty::Array(Box::new(element), Len::Literal(list.elems.len() as u64))
            }
            E::Struct(fields) => {
                let ty = self.marked_type(&fields.path)?;
                for field in &fields.fields {
                    let number = self.field_number(&ty, &field.member)?;
                    let member = self.types.members(&ty).remove(number);
                    parts.push((&field.expr, Selector::Member(number), member));
                }
                ty
            }
            _ => return self.assign_to_place(target, None, value),
        };
        let value = self.coerce(value, &ty)?;
        let whole = Place::of(self.stable("value", value));
        for (target, selector, ty) in parts {
            let part = self.read(&whole.then(selector, ty));
            self.destructure(target, part)?;
        }
        Ok(())
    }

    fn assign_to_place(&mut self, target: &E, op: Option<Op>, value: Expr) -> Lowered<()> {
        let mut value = [value];
        let place = self.after(&mut value, |this| this.place(target))?;
        let is_deferred = |root: &Expr| {
            root.as_var()
                .is_some_and(|var| self.deferred.contains(&var))
        };
        let initialises =
            place.steps.is_empty() && matches!(&place.root, Root::Local(root) if is_deferred(root));
        if !initialises {
            self.check_mutable(&place, target)?;
        }
        let [value] = value;
        self.write(&place, op, value)
    }
}
