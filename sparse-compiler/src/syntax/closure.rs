//! Closures. Like a helper's, a closure's text is read anew at each call, among the names of the place where it stands.

use super::expr::bare;
use super::infer::Literal;
use super::jump::Construct;
use super::kind::Kind;
use super::pattern::Aliases;
use super::scope::{Binding, Frame};
use super::{Lowered, Lowering};
use crate::serial::{Expr, Stmt};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use std::rc::Rc;

pub struct Callable {
    code: Code,
    frame: Frame,
}

enum Code {
    Closure(syn::ExprClosure),
    /// Such as `f64::max`, or the name of a helper.
    Function(syn::ExprPath),
}

impl Lowering<'_> {
    pub(super) fn closure(&mut self, closure: &syn::ExprClosure, span: Span) -> Lowered {
        if closure.asyncness.is_some() || closure.constness.is_some() {
            return Err(self.errors.on(closure, "write a plain closure"));
        }
        let names = self.frame.names.len();
        if closure.capture.is_some() {
            self.copy_variables(closure.body.to_token_stream(), &mut Vec::new());
        }
        let callable = self.callable(Code::Closure(closure.clone()), span);
        self.frame.names.truncate(names);
        Ok(callable)
    }

    /// Gives a `move` closure its own copy of each mutable variable that it names.
    fn copy_variables(&mut self, tokens: TokenStream, copies: &mut Vec<usize>) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => self.copy_variables(group.stream(), copies),
                TokenTree::Ident(name) => {
                    let value = match self.frame.innermost(&name) {
                        Some(Binding::Var(var)) => self.function.read(var, name.span()),
                        Some(Binding::Value(value)) => value,
                        None => continue,
                    };
                    if let Some(var) = value.root()
                        && self.function.vars[var].mutable
                        && !copies.contains(&var)
                    {
                        let copy = self.declare(&name, true, value.ty.clone());
                        self.out.push(Stmt::Let(copy, Some(value)));
                        copies.push(copy);
                    }
                }
                _ => {}
            }
        }
    }

    fn callable(&mut self, code: Code, span: Span) -> Expr {
        let mut frame = self.frame.clone();
        frame.targets.clear();
        let callable = Rc::new(Callable { code, frame });
        self.make(Kind::Callable(callable), Vec::new(), span)
    }

    /// The closure that `rewrite` makes of another, among the same names.
    pub(super) fn rewritten(
        &mut self,
        callable: &Expr,
        rewrite: impl FnOnce(&syn::ExprClosure) -> Option<syn::ExprClosure>,
    ) -> Option<Expr> {
        let Some(Kind::Callable(known)) = self.kind(callable) else {
            return None;
        };
        let Code::Closure(closure) = &known.code else {
            return None;
        };
        let code = Code::Closure(rewrite(closure)?);
        Some(self.in_frame(known.frame.clone(), |this| {
            this.callable(code, callable.span)
        }))
    }

    /// An argument that will be called: a closure, or the path of a function.
    pub(super) fn function_argument(&mut self, argument: &syn::Expr) -> Lowered {
        match bare(argument) {
            syn::Expr::Path(path) if !self.is_variable(path) => {
                let span = super::expr::start_of(argument);
                Ok(self.callable(Code::Function(path.clone()), span))
            }
            _ => self.value(argument),
        }
    }

    /// Whether the library wrote it. Such a closure has no effect and cannot fault.
    pub(super) fn is_pure(&self, callable: &Expr) -> bool {
        matches!(self.kind(callable), Some(Kind::Callable(known)) if known.frame.library.is_some())
    }

    pub(super) fn invoke(&mut self, callee: &Expr, arguments: Vec<Expr>) -> Lowered {
        let span = callee.span;
        let Some(Kind::Callable(callable)) = self.kind(callee) else {
            if self.types.is_foreign(&callee.ty) {
                self.errors.check()?;
            }
            let message = "only a closure or a `#[sparse_fn]` can be called";
            return Err(self.errors.at(span, message));
        };
        // A closure cannot reach the library's variables, so it need not copy them.
        let aliases = match self.frame.library {
            Some(_) if callable.frame.library.is_none() => Aliases::OfVariables,
            _ => Aliases::OfStableValues,
        };
        let sites = self.function.sites.len();
        let value = self.in_frame(callable.frame.clone(), |this| match &callable.code {
            Code::Function(path) => this.call_function(path, arguments, span),
            Code::Closure(closure) => this.inline_closure(closure, arguments, aliases),
        });
        if callable.frame.library.is_none() {
            self.checks_in_closures += self.function.sites.len() - sites;
        }
        value
    }

    fn inline_closure(
        &mut self,
        closure: &syn::ExprClosure,
        arguments: Vec<Expr>,
        aliases: Aliases,
    ) -> Lowered {
        if closure.inputs.len() != arguments.len() {
            let message = format!(
                "this closure is called with {}",
                super::call::count(arguments.len())
            );
            return Err(self.errors.on(closure, message));
        }
        for (pattern, argument) in closure.inputs.iter().zip(arguments) {
            self.bind_always(pattern, argument, aliases)?;
        }
        let result = match &closure.output {
            syn::ReturnType::Type(_, ty) => self.written_type(ty)?,
            syn::ReturnType::Default => self.types.fresh(Literal::None),
        };
        self.leavable(Construct::Function, None, &result, |this| {
            this.expr(&closure.body)
        })
    }
}
