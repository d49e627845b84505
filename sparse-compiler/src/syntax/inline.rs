//! Calls of helpers. A helper's text is read anew at each call, with its parameters bound to the arguments.

use super::jump::Construct;
use super::pattern::Aliases;
use super::scope::{Frame, Inlined};
use super::{Lowered, Lowering, text};
use crate::errors::Failed;
use crate::import::{Import, is_type};
use crate::limits;
use crate::serial::{Expr, ExprKind, Operator, Ty};
use proc_macro2::Span;
use quote::quote;
use syn::FnArg;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

impl Lowering<'_> {
    /// The item that a path names. Fails, and asks for it, if it has not been imported yet.
    pub(super) fn imported(&mut self, path: &syn::Path) -> Lowered<Inlined> {
        if let Some(caller) = &self.frame.inlined {
            let wanted = text::of(path);
            let uses = &caller.definition.uses;
            let number = uses.iter().position(|link| link.path == wanted);
            let found = number.and_then(|number| {
                let definition = self.request.definition(&uses[number].target)?.clone();
                let of_caller = &caller.exports;
                let exports = quote!(__sk::Used::<#of_caller, #number>);
                Some(Inlined {
                    definition,
                    exports,
                })
            });
            return found.ok_or_else(|| self.errors.on(path, "this was not imported"));
        }
        let Some(number) = self.request.position(path) else {
            return Err(self.want(path));
        };
        match self.request.bundles.get(number).and_then(|all| all.first()) {
            Some(definition) => Ok(Inlined {
                definition: definition.clone(),
                exports: quote!(#path::Exports),
            }),
            None => Err(self.errors.on(path, not_marked(path))),
        }
    }

    /// Whether the path was imported, and turned out to be a plain function.
    pub(super) fn is_unmarked(&self, path: &syn::Path) -> bool {
        let bundle = self
            .request
            .position(path)
            .and_then(|number| self.request.bundles.get(number));
        self.frame.inlined.is_none() && bundle.is_some_and(Vec::is_empty)
    }

    fn want(&mut self, path: &syn::Path) -> Failed {
        let wanted = &mut self.findings.wanted;
        let name = text::of(path);
        if wanted.iter().all(|other| text::of(&other.path) != name) {
            if self.request.imports.len() + wanted.len() == limits::IMPORTS {
                let most = limits::IMPORTS;
                let message = format!(
                    "a function names at most {most} helpers itself: call some through another"
                );
                return self.errors.on(path, message);
            }
            wanted.push(Import { path: path.clone() });
        }
        self.errors.elsewhere()
    }

    pub(super) fn helper_call(
        &mut self,
        helper: Inlined,
        path: &syn::Path,
        arguments: Vec<Expr>,
    ) -> Lowered {
        let definition = helper.definition.clone();
        let Some(syn::Item::Fn(item)) = &definition.item else {
            return Err(self.errors.elsewhere());
        };
        if arguments.len() != item.sig.inputs.len() {
            let wanted = super::call::count(item.sig.inputs.len());
            return Err(self
                .errors
                .on(path, format!("`{}` takes {wanted}", item.sig.ident)));
        }
        let types = arguments.iter().map(|argument| argument.ty.clone());
        let written = parameters(item).map(|input| &*input.ty);
        let mut frame = Frame::of(item);
        self.instantiate(
            &mut frame,
            &item.sig.generics,
            path,
            &Vec::from_iter(written.zip(types)),
        )?;
        self.require_bounds(&frame, item, path)?;
        frame.inlined = Some(helper);
        self.in_frame(frame, |this| {
            if !definition.attribute.is_empty() && this.keeps_operators {
                this.combine(item, &definition.id, arguments, path.span())
            } else {
                this.inline(item, arguments)
            }
        })
    }

    /// Binds the parameters and reads the body, in the helper's frame.
    fn inline(&mut self, item: &syn::ItemFn, arguments: Vec<Expr>) -> Lowered {
        // With no `&mut`, the helper cannot change its caller's variables, so it need not copy them.
        let is_shared = |input: &syn::PatType| match super::types::bare(&input.ty) {
            syn::Type::Reference(reference) => reference.mutability.is_none(),
            _ => true,
        };
        let aliases = if parameters(item).all(is_shared) {
            Aliases::OfVariables
        } else {
            Aliases::OfStableValues
        };
        for (input, argument) in parameters(item).zip(arguments) {
            let argument = self.annotated(argument, &input.ty)?;
            self.bind_always(&input.pat, argument, aliases)?;
        }
        let result = self.result_type(item)?;
        self.leavable(Construct::Function, None, &result, |this| {
            this.block(&item.block)
        })
    }

    fn result_type(&mut self, item: &syn::ItemFn) -> Lowered<Ty> {
        match &item.sig.output {
            syn::ReturnType::Type(_, ty) => self.written_type(ty),
            syn::ReturnType::Default => Ok(Ty::UNIT),
        }
    }

    /// A call of a `#[sparse_fn(associative)]`, which stays a function of its own.
    fn combine(
        &mut self,
        item: &syn::ItemFn,
        id: &syn::Ident,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Lowered {
        let ty = self.result_type(item)?;
        let Ok([first, second]) = <[Expr; 2]>::try_from(arguments) else {
            return Err(self.errors.at(span, "this takes two values"));
        };
        let first = self.coerce(first, &ty)?;
        let second = self.coerce(second, &ty)?;
        let earlier = self.function.temporary("earlier", ty.clone(), span);
        let later = self.function.temporary("later", ty.clone(), span);
        let parameters = [earlier, later].map(|var| self.function.read(var, span));
        self.keeps_operators = false;
        self.is_in_operator = true;
        let (body, result) = self.nested(|this| this.inline(item, parameters.into()));
        self.keeps_operators = true;
        self.is_in_operator = false;
        self.function.operators.push(Operator {
            name: item.sig.ident.unraw().to_string(),
            span: item.sig.ident.span(),
            earlier,
            later,
            body,
            result: result?,
            is_lopsided: false,
        });
        self.operator_ids.push(id.clone());
        let operator = self.function.operators.len() - 1;
        let both = Box::new([first, second]);
        Ok(Expr::new(ExprKind::Combine(operator, both), ty, span))
    }
}

fn parameters(item: &syn::ItemFn) -> impl Iterator<Item = &syn::PatType> {
    item.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(input) => Some(input),
        FnArg::Receiver(_) => None,
    })
}

/// The message for the use of a plain function or type.
pub fn not_marked(path: &syn::Path) -> String {
    let name = text::of(path);
    if name.ends_with("array::from_fn") {
        return "name the array's type: `let a: [T; N] = std::array::from_fn(..);`".to_owned();
    }
    if name.starts_with("std::") || name.starts_with("core::") {
        return format!(
            "`{name}` is not in the kernel language: write its loop or its arithmetic out"
        );
    }
    if is_type(path) {
        return format!(
            "a kernel can use `{name}` only if it is a struct or an alias marked `#[sparse_type]`"
        );
    }
    let standard =
        super::call::standard_named(&name).map(|known| format!(", or is written `std::{known}`"));
    format!(
        "a kernel can call `{name}` only if it is marked `#[sparse_fn]`{}",
        standard.unwrap_or_default()
    )
}
