//! From syntax to the typed IR: names are resolved, types inferred, and values that need statements flattened.

mod assign;
mod branch;
mod call;
mod compound;
mod expr;
mod finish;
mod infer;
mod inline;
mod jump;
mod loops;
mod path;
mod scope;
mod signature;
mod stmt;
pub mod text;
mod types;

pub use inline::not_marked;
pub use scope::Guess;
pub use signature::signature;
pub use types::element_type;

use crate::errors::{Errors, Failed};
use crate::import::{Import, Request};
use crate::serial::{
    Block, Effects, Expr, ExprKind, Function, Param, Role, Stmt, Ty, VarId, visit_mut,
};
use infer::Inference;
use jump::Construct;
use proc_macro2::{Ident, Span};
use scope::{Binding, Frame};

type Lowered<T = Expr> = Result<T, Failed>;

/// What a function's text needs of its expansion, beside its code.
#[derive(Default)]
pub struct Findings {
    /// Items that must be imported first. While there are any, the errors mean nothing.
    pub wanted: Vec<Import>,
    /// The constants that it names, not counting those of its helpers.
    pub constants: Vec<syn::Path>,
    pub guesses: Vec<Guess>,
}

/// Fills in the body of a function that [`signature`] made.
pub fn body(
    function: Function,
    item: &syn::ItemFn,
    request: &Request,
    findings: &mut Findings,
    errors: &mut Errors,
) -> Lowered<Function> {
    let result = function.result.clone();
    let mut lowering = Lowering::new(function, item, request, findings, errors);
    lowering.bind_parameters();
    // The signature may have named some.
    for constant in &lowering.function.constants {
        lowering.findings.constants.push(constant.path.clone());
    }
    let value = lowering.leavable(Construct::Function, None, &result, |this| {
        let value = this.block(&item.block);
        for inner in this.out.iter_mut().flat_map(Stmt::blocks_mut) {
            visit_mut(inner, &mut |stmt| {
                if let Stmt::For(nested) = stmt {
                    nested.source.is_outermost = false;
                }
            });
        }
        value
    });
    match value {
        Ok(value) if result.is_void() => lowering.discard(value),
        Ok(value) if value.ty != Ty::Never => lowering.out.push(Stmt::Return(value)),
        _ => {}
    }
    lowering.finish()
}

struct Lowering<'e> {
    function: Function,
    request: &'e Request,
    findings: &'e mut Findings,
    errors: &'e mut Errors,
    types: Inference,
    frame: Frame,
    /// The block that statements are being added to.
    out: Block,
    /// The variables that were declared with no value, so that an assignment may be their first.
    deferred: Vec<VarId>,
    /// What can be judged only once types are known.
    postponed: Vec<finish::Postponed>,
    /// Whether a call of an associative helper stays a call.
    keeps_operators: bool,
    /// For each of the function's operators, the id of its helper.
    operator_ids: Vec<Ident>,
    /// How many expressions are open.
    depth: usize,
    /// How many expressions have been read.
    size: usize,
}

impl<'e> Lowering<'e> {
    fn new(
        function: Function,
        item: &syn::ItemFn,
        request: &'e Request,
        findings: &'e mut Findings,
        errors: &'e mut Errors,
    ) -> Self {
        let mut frame = Frame::of(item);
        for (number, generic) in function.generics.iter().enumerate() {
            frame.types.push((generic.ident.clone(), Ty::Param(number)));
        }
        Self {
            types: Inference::new(function.generics.clone()),
            keeps_operators: function.role == Role::Kernel,
            function,
            request,
            findings,
            errors,
            frame,
            out: Vec::new(),
            deferred: Vec::new(),
            postponed: Vec::new(),
            operator_ids: Vec::new(),
            depth: 0,
            size: 0,
        }
    }

    fn bind_parameters(&mut self) {
        let inputs = self.function.syntax.inputs.clone();
        for (input, param) in inputs.iter().zip(self.function.params.clone()) {
            let syn::FnArg::Typed(input) = input else {
                continue;
            };
            let syn::Pat::Ident(syn::PatIdent { ident, .. }) = &*input.pat else {
                continue;
            };
            match param {
                Param::Array(array) => self.frame.bind(ident, Binding::Array(array)),
                // A parameter never changes, so that bounds can be made of it; a `mut` one is copied.
                Param::Value(var) if self.function.vars[var].mutable => {
                    let value = self.function.read(var, ident.span());
                    let copy = self.declare(ident, true, value.ty.clone());
                    self.out.push(Stmt::Let(copy, Some(value)));
                }
                Param::Value(var) => self.frame.bind(ident, Binding::Var(var)),
            }
        }
    }

    fn is_kernel(&self) -> bool {
        self.function.role == Role::Kernel
    }

    /// Runs `lower` in a scope of its own, and hands back the statements that it made.
    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let (outer, names) = (std::mem::take(&mut self.out), self.frame.names.len());
        let result = lower(self);
        self.frame.names.truncate(names);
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
