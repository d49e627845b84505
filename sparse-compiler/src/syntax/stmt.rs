//! Blocks and `let`.

use super::infer::Literal;
use super::map::with_collection_named;
use super::pattern::Aliases;
use super::{Lowered, Lowering};
use crate::serial::{Expr, ExprKind, Stmt, Ty};
use syn::Pat;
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
                .map(|value| {
                    let diverges = value.ty == Ty::Never;
                    self.discard(value);
                    diverges
                }),
            syn::Stmt::Item(syn::Item::Const(item)) => self.local_constant(item).map(|()| false),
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
        let Some(init) = &local.init else {
            let ty = self.types.fresh(Literal::None);
            return self.declare_for_later(&local.pat, ty);
        };
        let collecting = with_collection_named(&local.pat, &init.expr);
        let value = match (&local.pat, element_function(&init.expr)) {
            (Pat::Type(typed), Some(function)) => self.array_from_fn(&typed.ty, function),
            _ => self.value(collecting.as_ref().unwrap_or(&init.expr)),
        };
        let value = value.inspect_err(|_| self.bind_after_mistake(&local.pat))?;
        match &init.diverge {
            Some((_, otherwise)) => self.let_else(&local.pat, value, otherwise),
            None => self.bind_always(&local.pat, value, Aliases::Never),
        }
    }

    fn let_else(&mut self, pattern: &Pat, value: Expr, otherwise: &syn::Expr) -> Lowered<()> {
        let subject = self.stable("matched", value);
        let tested = self.test(pattern, &subject);
        let (matches, _) = tested.inspect_err(|_| self.bind_after_mistake(pattern))?;
        let (exit, ending) = self.nested(|this| this.expr(otherwise));
        self.out
            .push(Stmt::If(matches.negation(), exit, Vec::new()));
        self.bind(pattern, subject, Aliases::OfStableValues)?;
        if ending?.ty != Ty::Never {
            let message = "this `else` must end in `return`, `break`, `continue` or `panic!`";
            return Err(self.errors.on(otherwise, message));
        }
        Ok(())
    }

    /// A `let` with no value.
    fn declare_for_later(&mut self, pattern: &Pat, ty: Ty) -> Lowered<()> {
        match pattern {
            Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
                let var = self.declare(&name.ident, name.mutability.is_some(), ty);
                self.deferred.push(var);
                self.out.push(Stmt::Let(var, None));
            }
            Pat::Wild(_) => {}
            Pat::Paren(inner) => self.declare_for_later(&inner.pat, ty)?,
            Pat::Type(typed) => {
                let written = self.written_type(&typed.ty);
                let written = written.unwrap_or_else(|_| self.types.foreign());
                self.declare_for_later(&typed.pat, written)?;
            }
            Pat::Tuple(tuple) => {
                let members = tuple.elems.iter().map(|_| self.types.fresh(Literal::None));
                let members = Vec::from_iter(members);
                let outcome = self.unify(&ty, &Ty::Tuple(members.clone()), tuple.span());
                outcome.inspect_err(|_| self.bind_after_mistake(pattern))?;
                for (pattern, ty) in tuple.elems.iter().zip(members) {
                    self.declare_for_later(pattern, ty)?;
                }
            }
            _ => {
                self.bind_after_mistake(pattern);
                let message = "a `let` with no value binds a name, `_`, or a tuple of those";
                return Err(self.errors.on(pattern, message));
            }
        }
        Ok(())
    }

    /// A `const` in a block, which is known from there on.
    fn local_constant(&mut self, item: &syn::ItemConst) -> Lowered<()> {
        self.no_attributes(&item.attrs)?;
        let value = self.value(&item.expr);
        let outcome = value.and_then(|value| self.annotated(value, &item.ty));
        let mut value = outcome
            .clone()
            .unwrap_or_else(|_| self.placeholder(item.ident.span()));
        let range = self.types.head(&value.ty).range();
        let known = super::arithmetic::evaluate(&value).zip(range);
        if let Some((known, _)) =
            known.filter(|(known, (least, greatest))| (least..=greatest).contains(&known))
        {
            value.kind = ExprKind::Int(known);
        }
        self.bind_name(&item.ident, false, value, Aliases::OfStableValues);
        outcome.map(drop)
    }
}

/// The `f` of `std::array::from_fn(f)`.
fn element_function(expr: &syn::Expr) -> Option<&syn::Expr> {
    let syn::Expr::Call(call) = super::expr::bare(expr) else {
        return None;
    };
    let name = super::text::of(&call.func);
    let is_from_fn = name == "std::array::from_fn" || name == "core::array::from_fn";
    (is_from_fn && call.args.len() == 1).then(|| &call.args[0])
}

pub fn never(span: proc_macro2::Span) -> Expr {
    Expr::new(ExprKind::Nothing, Ty::Never, span)
}
