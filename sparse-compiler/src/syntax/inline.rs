//! Calls of helpers. A helper's text is read anew at each call, with its parameters bound to the arguments.

use super::expr::bare;
use super::infer::Literal;
use super::jump::Construct;
use super::scope::{Binding, Frame, Inlined};
use super::{Lowered, Lowering, signature, text, types};
use crate::errors::Failed;
use crate::import::Import;
use crate::limits;
use crate::serial::{Bound, Expr, ExprKind, Need, Operator, Stmt, Storage, Ty};
use proc_macro2::Span;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Expr as E, FnArg, Pat};

impl Lowering<'_> {
    /// The item that a path names. Fails, and asks for it, if it has not been imported yet.
    fn imported(&mut self, path: &syn::Path) -> Lowered<Inlined> {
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

    pub(super) fn helper_call(&mut self, path: &syn::Path, call: &syn::ExprCall) -> Lowered {
        let mut path = path.clone();
        let last = path.segments.last_mut().ok_or(Failed)?;
        let turbofish = std::mem::take(&mut last.arguments);
        if self.frame.inlined.is_none() && path.is_ident(&self.function.syntax.ident) {
            let message = "recursion is not in the kernel language: write a loop";
            return Err(self.errors.on(path, message));
        }
        let helper = self.imported(&path);
        let arguments = self.arguments(call);
        let (helper, arguments) = (helper?, arguments?);
        let definition = helper.definition.clone();
        let Some(syn::Item::Fn(item)) = &definition.item else {
            return Err(self.errors.elsewhere());
        };
        if arguments.len() != item.sig.inputs.len() {
            let (name, count) = (text::of(&path), item.sig.inputs.len());
            let plural = if count == 1 { "" } else { "s" };
            let message = format!("`{name}` takes {count} argument{plural}");
            return Err(self.errors.on(call, message));
        }
        let span = syn::spanned::Spanned::span(&path);
        let mut frame = Frame::of(item);
        frame.types = self.type_arguments(item, &turbofish, span)?;
        frame.inlined = Some(helper);
        let caller = std::mem::replace(&mut self.frame, frame);
        let value = if !definition.attribute.is_empty() && self.keeps_operators {
            self.combine(item, &definition.id, arguments, span)
        } else {
            self.inline(item, arguments)
        };
        self.frame = caller;
        value
    }

    fn arguments(&mut self, call: &syn::ExprCall) -> Lowered<Vec<(Binding, Span)>> {
        let array_of = |arg: &E| match bare(arg) {
            E::Reference(reference) => self.slice_named(&reference.expr),
            _ => self.slice_named(arg),
        };
        let arrays: Vec<_> = call.args.iter().map(array_of).collect();
        let by_value = call.args.iter().zip(&arrays);
        let by_value = by_value.filter(|(_, array)| array.is_none());
        let mut values = self.operands(by_value.map(|(arg, _)| arg))?.into_iter();
        let binding = |(array, arg): (&Option<usize>, &E)| {
            let value = || values.next().map(Binding::Value);
            let binding = array.map(Binding::Array).or_else(value)?;
            Some((binding, syn::spanned::Spanned::span(arg)))
        };
        Ok(arrays.iter().zip(&call.args).filter_map(binding).collect())
    }

    /// What each of the helper's type parameters stands for at this call.
    fn type_arguments(
        &mut self,
        item: &syn::ItemFn,
        turbofish: &syn::PathArguments,
        span: Span,
    ) -> Lowered<Vec<(syn::Ident, Ty)>> {
        let generics = signature::generics(&item.sig.generics, self.errors)?;
        let mut written = Vec::new();
        if let syn::PathArguments::AngleBracketed(list) = turbofish {
            for arg in &list.args {
                let syn::GenericArgument::Type(ty) = arg else {
                    let message = "a `#[sparse_fn]` has only type parameters";
                    return Err(self.errors.on(arg, message));
                };
                written.push(
                    self.index_type(ty)
                        .map_or_else(|| self.local_type(ty), Ok)?,
                );
            }
            if written.len() != generics.len() {
                let message = "give one type for each of the helper's type parameters";
                return Err(self.errors.on(list, message));
            }
        }
        let mut written = written.into_iter();
        let mut types = Vec::new();
        for generic in generics {
            let ty = written.next();
            let ty = ty.unwrap_or_else(|| self.types.fresh(Literal::None));
            let need = match generic.bound {
                Bound::Real => Need::Real,
                Bound::Scalar => Need::Scalar,
                Bound::Element => Need::Element,
                Bound::SparseIndex => {
                    types.push((generic.ident, Ty::USIZE));
                    continue;
                }
            };
            let what = format!("`{}` of `{}`", generic.ident, item.sig.ident);
            self.require(&ty, need, &what, span);
            types.push((generic.ident, ty));
        }
        Ok(types)
    }

    /// Binds the parameters and reads the body, in the helper's frame.
    fn inline(&mut self, item: &syn::ItemFn, arguments: Vec<(Binding, Span)>) -> Lowered {
        for (input, (argument, span)) in item.sig.inputs.iter().zip(arguments) {
            let FnArg::Typed(input) = input else { continue };
            let Pat::Ident(name) = &*input.pat else {
                continue;
            };
            let takes_array = matches!(types::bare(&input.ty), syn::Type::Reference(_));
            let ty = self.written_type(types::element_type(&input.ty))?;
            match argument {
                Binding::Array(array) if takes_array => {
                    let declared = &self.function.arrays[array];
                    debug_assert!(declared.storage != Storage::Scalar);
                    self.unify(&declared.value_ty(), &ty, span)?;
                    self.frame.bind(&name.ident, argument);
                }
                Binding::Value(value) if !takes_array => {
                    self.expect(&value, &ty)?;
                    let is_literal = matches!(value.kind, ExprKind::Float(_) | ExprKind::Bool(_));
                    if name.mutability.is_none() && (is_literal || value.is_simple()) {
                        self.frame.bind(&name.ident, Binding::Value(value));
                    } else {
                        let var = self.declare(&name.ident, name.mutability.is_some(), ty);
                        self.out.push(Stmt::Let(var, Some(value)));
                    }
                }
                _ => {
                    let message = format!("expected `{}`", text::of(&input.ty));
                    return Err(self.errors.at(span, message));
                }
            }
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
        arguments: Vec<(Binding, Span)>,
        span: Span,
    ) -> Lowered {
        let ty = self.result_type(item)?;
        let [(Binding::Value(first), _), (Binding::Value(second), _)] = &arguments[..] else {
            return Err(self.errors.at(span, "this takes two values"));
        };
        self.expect(first, &ty)?;
        self.expect(second, &ty)?;
        let earlier = self.function.temporary("earlier", ty.clone(), span);
        let later = self.function.temporary("later", ty.clone(), span);
        let parameters =
            [earlier, later].map(|var| (Binding::Value(self.function.read(var, span)), span));
        self.keeps_operators = false;
        let (body, result) = self.nested(|this| this.inline(item, parameters.into()));
        self.keeps_operators = true;
        self.function.operators.push(Operator {
            name: item.sig.ident.unraw().to_string(),
            span: item.sig.ident.span(),
            earlier,
            later,
            body,
            result: result?,
        });
        self.operator_ids.push(id.clone());
        let operator = self.function.operators.len() - 1;
        let both = Box::new([first.clone(), second.clone()]);
        Ok(Expr::new(ExprKind::Combine(operator, both), ty, span))
    }
}

/// The message for a call of a plain function.
pub fn not_marked(path: &syn::Path) -> String {
    let name = text::of(path);
    format!("a kernel can call `{name}` only if it is marked `#[sparse_fn]`")
}
