//! Blocks, `let` and `assert!`.

use super::infer::Literal;
use super::{Lowered, Lowering};
use crate::serial::{Cause, Expr, ExprKind, Stmt, Ty};
use syn::Pat;
use syn::parse::ParseStream;
use syn::spanned::Spanned;

impl Lowering<'_> {
    /// Adds the block's statements to the current ones, and gives its value. Goes on after a mistake, to find the next.
    pub(super) fn block(&mut self, block: &syn::Block) -> Lowered {
        let (names, span) = (self.frame.names.len(), block.brace_token.span.join());
        let (mut value, mut diverges) = (Ok(Expr::unit(span)), false);
        for (n, stmt) in block.stmts.iter().enumerate() {
            match stmt {
                syn::Stmt::Expr(last, None) if n + 1 == block.stmts.len() => {
                    value = self.expr(last)
                }
                _ => diverges |= self.statement(stmt).unwrap_or(true),
            }
        }
        self.frame.names.truncate(names);
        value.map(|value| {
            if diverges && value.ty == Ty::UNIT && matches!(value.kind, ExprKind::Nothing) {
                never(span)
            } else {
                value
            }
        })
    }

    /// Tells whether the statement never ends normally.
    fn statement(&mut self, stmt: &syn::Stmt) -> Lowered<bool> {
        match stmt {
            syn::Stmt::Local(local) => self.local(local).map(|()| false),
            syn::Stmt::Macro(stmt) => self
                .no_attributes(&stmt.attrs)
                .and_then(|()| self.macro_call(&stmt.mac))
                .map(|_| false),
            syn::Stmt::Item(item) => Err(self.errors.on(item, "declare this outside the function")),
            syn::Stmt::Expr(expr, semicolon) => {
                let value = self.expr(expr)?;
                if semicolon.is_none() {
                    self.expect(&value, &Ty::UNIT)?;
                }
                let diverges = value.ty == Ty::Never;
                self.discard(value);
                Ok(diverges)
            }
        }
    }

    /// Refuses an attribute such as `cfg`, which would change the meaning if it were passed over.
    pub(super) fn no_attributes(&mut self, attrs: &[syn::Attribute]) -> Lowered<()> {
        let harmless = |attr: &&syn::Attribute| {
            ["allow", "expect", "doc"]
                .iter()
                .any(|name| attr.path().is_ident(name))
        };
        match attrs.iter().find(|attr| !harmless(attr)) {
            Some(attr) if super::loops::mark(attr).is_some() => {
                Err(self.errors.on(attr, "this mark belongs on a `for` loop"))
            }
            Some(attr) => Err(self.errors.on(
                attr,
                "attributes have no effect inside a kernel: test a `const` with `if` instead",
            )),
            None => Ok(()),
        }
    }

    fn local(&mut self, local: &syn::Local) -> Lowered<()> {
        self.no_attributes(&local.attrs)?;
        let value = match &local.init {
            Some(syn::LocalInit {
                diverge: Some((word, _)),
                ..
            }) => Err(self.errors.on(
                word,
                "`let ... else` is not in the kernel language: use `if`",
            )),
            Some(init) => self.value(&init.expr).map(Some),
            None => Ok(None),
        };
        // After a mistake the names are still declared, so that their uses give no further errors.
        let ty = match &value {
            Ok(Some(value)) => value.ty.clone(),
            Ok(None) => self.types.fresh(Literal::None),
            Err(_) => self.types.foreign(),
        };
        self.pattern(&local.pat, ty, value.clone().unwrap_or(None))?;
        value.map(drop)
    }

    fn pattern(&mut self, pattern: &Pat, ty: Ty, value: Option<Expr>) -> Lowered<()> {
        match pattern {
            Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
                let var = self.declare(&name.ident, name.mutability.is_some(), ty);
                if value.is_none() {
                    self.deferred.push(var);
                }
                self.out.push(Stmt::Let(var, value));
            }
            Pat::Wild(_) => value.into_iter().for_each(|value| self.discard(value)),
            Pat::Paren(inner) => self.pattern(&inner.pat, ty, value)?,
            Pat::Type(typed) => {
                let span = value
                    .as_ref()
                    .map_or_else(|| typed.span(), |value| value.span);
                let written = self
                    .local_type(&typed.ty)
                    .unwrap_or_else(|_| self.types.foreign());
                let outcome = self.unify(&ty, &written, span);
                self.pattern(&typed.pat, written, value.filter(|_| outcome.is_ok()))?;
            }
            Pat::Tuple(tuple) => {
                let types: Vec<Ty> = tuple
                    .elems
                    .iter()
                    .map(|_| self.types.fresh(Literal::None))
                    .collect();
                if self
                    .unify(&ty, &Ty::Tuple(types.clone()), tuple.span())
                    .is_err()
                {
                    types
                        .iter()
                        .for_each(|member| self.types.mark_foreign(member));
                }
                let mut members = value
                    .map(|value| self.members(value, &types))
                    .unwrap_or_default()
                    .into_iter();
                for (pattern, ty) in tuple.elems.iter().zip(types) {
                    self.pattern(pattern, ty, members.next())?;
                }
            }
            _ => {
                return Err(self
                    .errors
                    .on(pattern, "a `let` binds a name, `_`, or a tuple of those"));
            }
        }
        Ok(())
    }

    /// The members of a tuple. Those of a written-out one stay themselves, so that the planner sees what names are bound to.
    pub(super) fn members(&mut self, tuple: Expr, types: &[Ty]) -> Vec<Expr> {
        if let ExprKind::Tuple(members) = tuple.kind {
            return members;
        }
        let tuple = self.reusable("tuple", tuple);
        let field = |(n, ty): (u32, &Ty)| {
            Expr::new(
                ExprKind::Field(Box::new(tuple.clone()), n),
                ty.clone(),
                tuple.span,
            )
        };
        (0..).zip(types).map(field).collect()
    }

    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> Lowered {
        if !call.path.is_ident("assert") {
            return Err(self.errors.on(
                &call.path,
                "the only macro in the kernel language is `assert!(condition)`",
            ));
        }
        let arguments = |input: ParseStream| {
            let condition: syn::Expr = input.parse()?;
            let message = if input.parse::<Option<syn::Token![,]>>()?.is_some() {
                input.parse::<Option<syn::LitStr>>()?
            } else {
                None
            };
            input.parse::<Option<syn::Token![,]>>()?;
            Ok((condition, message))
        };
        let Ok((condition, message)) = call.parse_body_with(arguments) else {
            return Err(self.errors.on(
                call,
                "write `assert!(condition)` or `assert!(condition, \"a fixed message\")`",
            ));
        };
        let text = message.map_or_else(
            || quote::quote!(#condition).to_string(),
            |message| message.value(),
        );
        let (condition, span) = (self.condition(&condition)?, call.path.span());
        let site = self.function.site(Cause::Assertion, &text, span);
        self.out.push(Stmt::Check(condition, Vec::new(), site));
        Ok(Expr::unit(span))
    }
}

pub fn never(span: proc_macro2::Span) -> Expr {
    Expr::new(ExprKind::Nothing, Ty::Never, span)
}
