//! Arrays and tuples: making them, and reaching their elements and fields.

use super::expr::bare;
use super::infer::too_large;
use super::{Binding, Lowered, Lowering};
use crate::limits;
use crate::serial::{Access, ArrayId, Cause, Expr, ExprKind, Len, Op, Storage, Ty};
use proc_macro2::Span;
use syn::Expr as E;

impl Lowering<'_> {
    /// The array parameter that `expr` names, if it names one.
    pub(super) fn array_named(&mut self, expr: &E) -> Option<ArrayId> {
        let E::Path(path) = bare(expr) else {
            return None;
        };
        if let Binding::Array(array) = self.lookup(path.path.get_ident()?)? {
            Some(array)
        } else {
            None
        }
    }

    pub(super) fn slice_named(&mut self, expr: &E) -> Option<ArrayId> {
        self.array_named(expr)
            .filter(|&array| self.function.arrays[array].storage != Storage::Scalar)
    }

    pub(super) fn scalar_access(&mut self, deref: &syn::ExprUnary, span: Span) -> Lowered<Access> {
        match self
            .array_named(&deref.expr)
            .filter(|&array| self.function.arrays[array].storage == Storage::Scalar)
        {
            Some(array) => Ok(self.function.access(array, Expr::usize(0, span), span)),
            None => Err(self
                .errors
                .on(deref, "`*` is for a parameter of type `&T` or `&mut T`")),
        }
    }

    pub(super) fn index(&mut self, index: &syn::ExprIndex, span: Span) -> Lowered {
        if let Some(array) = self.slice_named(&index.expr) {
            let subscript = self.typed(&index.index, &Ty::USIZE)?;
            let access = self.function.access(array, subscript, span);
            return Ok(self.function.load(access));
        }
        // A variable is read after its index is evaluated, so it is never copied.
        let mut whole = [self.value(&index.expr)?];
        let earlier = if whole[0].as_var().is_some() {
            &mut []
        } else {
            &mut whole[..]
        };
        let subscript = self.after(earlier, |this| this.typed(&index.index, &Ty::USIZE))?;
        let [whole] = whole;
        self.element(whole, subscript, span)
    }

    pub(super) fn element(&mut self, whole: Expr, subscript: Expr, span: Span) -> Lowered {
        let ty = match self.types.head(&whole.ty) {
            Ty::Array(element, _) => *element,
            _ if self.types.is_foreign(&whole.ty) => self.types.foreign(),
            _ => {
                return Err(self.errors.at(
                    span,
                    format!(
                        "only an array can be indexed, and this is {}",
                        self.types.describe(&whole.ty)
                    ),
                ));
            }
        };
        let name = match (whole.root(), &whole.kind) {
            (Some(var), _) => self.function.vars[var].name.clone(),
            (_, ExprKind::Constant(constant)) => {
                super::path::last_name(&self.function.constants[*constant].path)
            }
            _ => "[..]".to_owned(),
        };
        let site = self.function.site(Cause::Index, &name, span);
        Ok(Expr::new(
            ExprKind::Element(Box::new([whole, subscript]), site),
            ty,
            span,
        ))
    }

    pub(super) fn field(&mut self, field: &syn::ExprField, span: Span) -> Lowered {
        let whole = self.value(&field.base)?;
        match &field.member {
            syn::Member::Named(name) if name == "re" => {
                self.apply(Op::Part("re"), vec![whole], span)
            }
            syn::Member::Named(name) if name == "im" => {
                self.apply(Op::Part("im"), vec![whole], span)
            }
            member => self.member(whole, member, span),
        }
    }

    pub(super) fn member(&mut self, whole: Expr, member: &syn::Member, span: Span) -> Lowered {
        let found = match (member, self.types.head(&whole.ty)) {
            (syn::Member::Unnamed(n), Ty::Tuple(members)) => members
                .get(n.index as usize)
                .map(|ty| (n.index, ty.clone())),
            (syn::Member::Unnamed(n), _) if self.types.is_foreign(&whole.ty) => {
                Some((n.index, self.types.foreign()))
            }
            _ => None,
        };
        let (n, ty) = found.ok_or_else(|| {
            self.errors.on(
                member,
                format!("{} has no such field", self.types.describe(&whole.ty)),
            )
        })?;
        Ok(Expr::new(ExprKind::Field(Box::new(whole), n), ty, span))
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
        let ty = self
            .types
            .resolve(&ty)
            .ok_or_else(|| self.errors.at(span, too_large()))?;
        Ok(Expr::new(kind, ty, span))
    }
}
