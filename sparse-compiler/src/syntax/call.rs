//! Methods, the types' own functions, and calls of helpers.

use super::expr::bare;
use super::path::last_name;
use super::{Lowered, Lowering};
use crate::serial::{Expr, ExprKind, Len, Need, Op, Ty};
use proc_macro2::Span;
use syn::Expr as E;

impl Lowering<'_> {
    pub(super) fn method(&mut self, call: &syn::ExprMethodCall, span: Span) -> Lowered {
        let name = call.method.to_string();
        if call.args.is_empty() && (name == "len" || name == "is_empty") {
            let len = self.length(&call.receiver, span)?;
            return Ok(if name == "len" {
                len
            } else {
                len.op(Op::Eq, Expr::usize(0, span))
            });
        }
        if self.slice_named(&call.receiver).is_some() {
            let message = "iterators and slice methods are not in the kernel language: write `for i in 0..a.len()`, and index";
            return Err(self.errors.on(&call.method, message));
        }
        let Some((op, arguments)) = Op::method(&name) else {
            self.value(&call.receiver)?;
            return Err(self.errors.on(
                &call.method,
                format!(
                    "`{name}` is not in the kernel language; its methods are {}",
                    Op::method_names()
                ),
            ));
        };
        if call.args.len() != arguments || call.turbofish.is_some() {
            return Err(self.errors.on(
                &call.method,
                format!(
                    "`{name}` takes {}",
                    ["no argument", "one argument", "two arguments"][arguments]
                ),
            ));
        }
        let operands = self.operands([&*call.receiver].into_iter().chain(&call.args))?;
        if name.starts_with("wrapping_") {
            self.require(&operands[0].ty, Need::Integer, &format!("`{name}`"), span);
            return self.operation(op, operands, span);
        }
        self.apply(op, operands, span)
    }

    fn length(&mut self, receiver: &E, span: Span) -> Lowered {
        if let Some(array) = self.slice_named(receiver) {
            return Ok(Expr::new(ExprKind::Len(array), Ty::USIZE, span));
        }
        let value = self.value(receiver)?;
        let kind = match self.types.head(&value.ty) {
            Ty::Array(_, Len::Literal(len)) => ExprKind::Int(len.into()),
            Ty::Array(_, Len::Constant(constant)) => ExprKind::Constant(constant),
            _ if self.types.is_foreign(&value.ty) => {
                return Ok(Expr::new(
                    ExprKind::Op(Op::Len, vec![value]),
                    Ty::USIZE,
                    span,
                ));
            }
            _ => return Err(self.errors.on(receiver, "only an array has a `len()`")),
        };
        if value.may_fault() {
            self.discard(value);
        }
        Ok(Expr::new(kind, Ty::USIZE, span))
    }

    pub(super) fn call(&mut self, call: &syn::ExprCall, span: Span) -> Lowered {
        let path = match bare(&call.func) {
            E::Path(path)
                if path
                    .path
                    .get_ident()
                    .is_none_or(|ident| self.lookup(ident).is_none()) =>
            {
                path
            }
            other => {
                return Err(self.errors.on(
                    other,
                    "only a `#[sparse_fn]` can be called, by its name or path",
                ));
            }
        };
        match self.owner(path)? {
            Some(ty) => self.associated_call(ty, path, call, span),
            None => self.helper_call(&path.path, call),
        }
    }

    /// `T::from_parts(re, im)`, `Complex64::new(re, im)`, and methods written as `f32::max(a, b)`.
    fn associated_call(
        &mut self,
        ty: Ty,
        path: &syn::ExprPath,
        call: &syn::ExprCall,
        span: Span,
    ) -> Lowered {
        let name = last_name(&path.path);
        let operands = self.operands(&call.args)?;
        let real = self.real_part(&ty, span);
        if operands.len() == 2
            && (name == "from_parts" || (name == "new" && real != ty && matches!(ty, Ty::Prim(_))))
        {
            self.require(&ty, Need::Scalar, "`from_parts`", span);
            operands
                .iter()
                .try_for_each(|part| self.expect(part, &real))?;
            return Ok(Expr::new(ExprKind::Op(Op::FromParts, operands), ty, span));
        }
        match Op::method(&name).filter(|&(_, arguments)| arguments + 1 == operands.len()) {
            Some((op, _)) => self.expect(&operands[0], &ty).and_then(|()| self.apply(op, operands, span)),
            None => Err(self.errors.on(call, "this function is not in the kernel language: convert with `as`, or write `T::from_parts(re, im)`")),
        }
    }
}
