//! From syntax to the typed IR: names are resolved, types inferred, and values that need statements flattened.

mod assign;
mod branch;
mod call;
mod compound;
mod expr;
mod finish;
mod infer;
mod loops;
mod path;
mod signature;
mod stmt;
mod types;

pub use signature::signature;
pub use types::element_type;

use crate::errors::{Errors, Failed};
use crate::serial::{
    ArrayId, Block, Effects, Expr, ExprKind, Function, Param, Role, Stmt, Ty, Var, VarId,
};
use infer::Inference;
use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;

type Lowered<T = Expr> = Result<T, Failed>;

/// Fills in the body of a function that [`signature`] made.
pub fn body(function: Function, block: &syn::Block, errors: &mut Errors) -> Lowered<Function> {
    let mut lowering = Lowering::new(function, errors);
    lowering.bind_parameters();
    if let Ok(value) = lowering.block(block) {
        let result = lowering.function.result.clone();
        let _ = lowering.expect(&value, &result);
        if result.is_void() {
            lowering.discard(value);
        } else if value.ty != Ty::Never {
            lowering.out.push(Stmt::Return(value));
        }
    }
    lowering.finish()
}

#[derive(Clone, Copy)]
enum Binding {
    Var(VarId),
    Array(ArrayId),
}

#[derive(PartialEq)]
struct Name {
    text: String,
    /// Tells apart the expansions that wrote it. If rustc does not say, all names have the same.
    author: Option<String>,
}

impl Name {
    fn new(text: &str, span: Span) -> Self {
        // Stable Rust shows a span's hygiene only in its debug form, such as `#4 bytes(10..11)`.
        let shown = format!("{span:?}");
        Self {
            text: text.to_owned(),
            author: shown.split_once(" bytes(").map(|parts| parts.0.to_owned()),
        }
    }

    fn of(ident: &Ident) -> Self {
        Self::new(&ident.unraw().to_string(), ident.span())
    }
}

struct Lowering<'e> {
    function: Function,
    errors: &'e mut Errors,
    types: Inference,
    /// Innermost last.
    scope: Vec<(Name, Binding)>,
    /// The block that statements are being added to.
    out: Block,
    /// How many loops are open.
    loops: usize,
    /// The variables that were declared with no value, so that an assignment may be their first.
    deferred: Vec<VarId>,
    /// What can be judged only once types are known.
    postponed: Vec<finish::Postponed>,
}

impl<'e> Lowering<'e> {
    fn new(function: Function, errors: &'e mut Errors) -> Self {
        let types = Inference::new(function.generics.clone());
        Self {
            function,
            errors,
            types,
            scope: Vec::new(),
            out: Vec::new(),
            loops: 0,
            deferred: Vec::new(),
            postponed: Vec::new(),
        }
    }

    fn bind_parameters(&mut self) {
        for param in self.function.params.clone() {
            match param {
                Param::Array(array) => {
                    let declared = &self.function.arrays[array];
                    self.scope.push((
                        Name::new(&declared.name, declared.span),
                        Binding::Array(array),
                    ));
                }
                Param::Value(mut var) => {
                    let Var {
                        name,
                        span,
                        ty,
                        mutable,
                        ..
                    } = self.function.vars[var].clone();
                    // A parameter never changes, so that bounds can be made of it; a `mut` one is copied.
                    if mutable {
                        let value = self.function.read(var, span);
                        var = self.function.temporary(&name, ty, span);
                        self.function.vars[var].mutable = true;
                        self.out.push(Stmt::Let(var, Some(value)));
                    }
                    self.scope.push((Name::new(&name, span), Binding::Var(var)));
                }
            }
        }
    }

    fn is_kernel(&self) -> bool {
        self.function.role == Role::Kernel
    }

    fn declare(&mut self, ident: &Ident, mutable: bool, ty: Ty) -> VarId {
        let name = ident.unraw().to_string();
        let var = self.function.temporary(&name, ty, ident.span());
        self.function.vars[var].mutable = mutable;
        self.scope.push((Name::of(ident), Binding::Var(var)));
        var
    }

    /// As in Rust, a name that a `macro_rules!` wrote does not hide the same name of its caller.
    fn lookup(&self, ident: &Ident) -> Option<Binding> {
        let name = Name::of(ident);
        let mut alike = self
            .scope
            .iter()
            .rev()
            .filter(|entry| entry.0.text == name.text);
        let exact = alike.clone().find(|entry| entry.0.author == name.author);
        exact.or_else(|| alike.next()).map(|entry| entry.1)
    }

    /// Runs `lower` in a scope of its own, and hands back the statements that it made.
    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let (outer, names) = (std::mem::take(&mut self.out), self.scope.len());
        let result = lower(self);
        self.scope.truncate(names);
        (std::mem::replace(&mut self.out, outer), result)
    }

    /// Lowers one more operand. If it needs statements, the `earlier` ones are evaluated before them, as in Rust.
    fn after<T>(
        &mut self,
        earlier: &mut [Expr],
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let (statements, result) = self.nested(lower);
        if !statements.is_empty() {
            let effects = Effects::of(&statements);
            for operand in earlier
                .iter_mut()
                .filter(|operand| operand.may_fault() || effects.disturbs(operand))
            {
                *operand = self
                    .function
                    .bind("operand", operand.clone(), &mut self.out);
            }
            self.out.extend(statements);
        }
        result
    }

    fn operands<'s>(&mut self, all: impl IntoIterator<Item = &'s syn::Expr>) -> Lowered<Vec<Expr>> {
        let (mut values, mut outcome) = (Vec::new(), Ok(()));
        for operand in all {
            match self.after(&mut values, |this| this.value(operand)) {
                Ok(value) => values.push(value),
                Err(failed) => outcome = Err(failed),
            }
        }
        outcome.map(|()| values)
    }

    /// `value` as something that can be read many times.
    fn reusable(&mut self, name: &str, value: Expr) -> Expr {
        match value.kind {
            ExprKind::Int(_) | ExprKind::Constant(_) => value,
            ExprKind::Var(var) if !self.function.vars[var].mutable => value,
            _ => self.function.bind(name, value, &mut self.out),
        }
    }

    fn discard(&mut self, value: Expr) {
        if !matches!(value.kind, ExprKind::Nothing) {
            self.out.push(Stmt::Discard(value));
        }
    }

    fn expect(&mut self, value: &Expr, ty: &Ty) -> Lowered<()> {
        self.unify(&value.ty, ty, value.span)
    }

    fn unify(&mut self, found: &Ty, expected: &Ty, span: Span) -> Lowered<()> {
        self.types
            .unify(found, expected)
            .map_err(|message| self.errors.at(span, message))
    }
}
