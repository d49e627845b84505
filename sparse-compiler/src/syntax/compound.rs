//! Making tuples, local arrays and ranges.

use super::infer::too_large;
use super::kind::Kind;
use super::{Lowered, Lowering};
use crate::limits;
use crate::serial::{Expr, ExprKind, Len, Ty};
use proc_macro2::Span;

impl Lowering<'_> {
    /// A range with no start begins at zero.
    pub(super) fn range(&mut self, range: &syn::ExprRange, span: Span) -> Lowered {
        let written = [&range.start, &range.end].into_iter().flatten();
        let written = self.operands(written.map(|end| &**end))?;
        let mut ends = Vec::from_iter(range.start.is_none().then(|| Expr::usize(0, span)));
        ends.extend(written.into_iter().map(|end| self.data(end)));
        let kind = match (&ends[..], range.limits) {
            ([_], _) => Kind::RangeFrom,
            (_, syn::RangeLimits::HalfOpen(_)) => Kind::Range,
            (_, syn::RangeLimits::Closed(_)) => Kind::RangeInclusive,
        };
        self.expect(&ends[ends.len() - 1], &ends[0].ty)?;
        Ok(self.make(kind, ends, span))
    }

    pub(super) fn tuple(&mut self, tuple: &syn::ExprTuple, span: Span) -> Lowered {
        let members = self.operands(&tuple.elems)?;
        match members.len() {
            0 => Ok(Expr::unit(span)),
            1..=limits::TUPLE => {
                let ty = Ty::Tuple(members.iter().map(|member| member.ty.clone()).collect());
                self.compound(ExprKind::Tuple(members), ty, span)
            }
            _ => Err(self.errors.on(
                tuple,
                format!(
                    "a tuple has at most {} members: use a local array",
                    limits::TUPLE
                ),
            )),
        }
    }

    pub(super) fn list(&mut self, list: &syn::ExprArray, span: Span) -> Lowered {
        if !(1..=limits::LOCAL_ARRAY).contains(&(list.elems.len() as u64)) {
            return Err(self.errors.at(
                span,
                format!(
                    "a local array has from 1 to {} elements",
                    limits::LOCAL_ARRAY
                ),
            ));
        }
        let elements = self.operands(&list.elems)?;
        elements
            .iter()
            .try_for_each(|element| self.expect(element, &elements[0].ty))?;
        let ty = Ty::Array(
            Box::new(elements[0].ty.clone()),
            Len::Literal(elements.len() as u64),
        );
        self.compound(ExprKind::List(elements), ty, span)
    }

    pub(super) fn compound(&mut self, kind: ExprKind, ty: Ty, span: Span) -> Lowered {
        if self.types.resolve(&ty).is_none() {
            return Err(self.errors.at(span, too_large()));
        }
        if matches!(ty, Ty::Array(..)) && self.holds_map(&ty) {
            let message = "an array cannot hold maps or sets: use one map, with the array's index in its keys";
            return Err(self.errors.at(span, message));
        }
        Ok(Expr::new(kind, ty, span))
    }
}
