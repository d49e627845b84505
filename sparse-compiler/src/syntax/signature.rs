//! A function's type parameters, parameters and result.

use super::{Binding, Findings, Lowered, Lowering};
use crate::errors::Errors;
use crate::import::Request;
use crate::limits;
use crate::serial::{Array, Bound, Class, Function, Generic, Param, Promise, Storage, Ty};
use syn::ext::IdentExt;
use syn::{FnArg, GenericParam, Pat, Type, TypeParamBound, WherePredicate};

/// Bounds that every number has, and that may therefore be written beside the one that counts.
const IMPLIED_BOUNDS: [&str; 8] = [
    "Copy",
    "Clone",
    "Send",
    "Sync",
    "Debug",
    "Default",
    "PartialEq",
    "Sized",
];

/// The function with an empty body.
pub fn signature(request: &Request, item: &syn::ItemFn, errors: &mut Errors) -> Lowered<Function> {
    let sig = &item.sig;
    if sig.constness.is_some()
        || sig.asyncness.is_some()
        || sig.unsafety.is_some()
        || sig.abi.is_some()
        || sig.variadic.is_some()
    {
        errors.on(
            sig,
            "write a plain `fn`: not `const`, `async`, `unsafe`, `extern` or variadic",
        );
    }
    if sig.inputs.len() > limits::PARAMETERS {
        return Err(errors.on(
            &sig.ident,
            format!("a function takes at most {} parameters", limits::PARAMETERS),
        ));
    }
    let function = Function {
        role: request.role,
        attrs: item.attrs.clone(),
        vis: item.vis.clone(),
        syntax: sig.clone(),
        generics: generics(&sig.generics, errors)?,
        params: Vec::new(),
        result: Ty::UNIT,
        vars: Vec::new(),
        arrays: Vec::new(),
        constants: Vec::new(),
        operators: Vec::new(),
        sites: Vec::new(),
        holes: 0,
        imported: Vec::new(),
        body: Vec::new(),
    };
    let mut findings = Findings::default();
    let mut lowering = Lowering::new(function, item, request, &mut findings, errors);
    let mut outcome = Ok(());
    for input in &sig.inputs {
        outcome = lowering.parameter(input).and(outcome);
    }
    if let syn::ReturnType::Type(_, ty) = &sig.output {
        outcome = lowering.result(ty).and(outcome);
    }
    outcome
        .inspect(|()| lowering.check_attribute())
        .and_then(|()| lowering.count_variants())
        .map(|()| lowering.function)
}

pub fn generics(generics: &syn::Generics, errors: &mut Errors) -> Lowered<Vec<Generic>> {
    let mut written = Vec::new();
    for param in &generics.params {
        match param {
            GenericParam::Type(param) => {
                written.push((&param.ident, Vec::from_iter(&param.bounds)))
            }
            other => return Err(errors.on(
                other,
                "only type parameters are allowed; for a size, use a `const` item or a parameter",
            )),
        }
    }
    for predicate in generics
        .where_clause
        .iter()
        .flat_map(|clause| &clause.predicates)
    {
        if let WherePredicate::Type(clause) = predicate
            && let Type::Path(ty) = &clause.bounded_ty
            && let Some((_, bounds)) = written
                .iter_mut()
                .find(|(ident, _)| ty.path.is_ident(*ident))
        {
            bounds.extend(&clause.bounds);
        } else {
            return Err(errors.on(
                predicate,
                "a `where` clause may only give the type parameters their bounds",
            ));
        }
    }
    let choices = "one of `Real`, `Scalar`, `Element` and `SparseIndex`";
    let mut resolve = |ident: &syn::Ident, bounds: Vec<&TypeParamBound>| {
        let mut found = Vec::new();
        for bound in bounds {
            let name = match bound {
                TypeParamBound::Trait(bound) => bound
                    .path
                    .segments
                    .last()
                    .filter(|last| last.arguments.is_none())
                    .map(|last| last.ident.to_string()),
                TypeParamBound::Lifetime(_) => continue,
                _ => None,
            };
            match name
                .as_deref()
                .map(|name| (Bound::named(name), IMPLIED_BOUNDS.contains(&name)))
            {
                Some((Some(bound), _)) => found.push(bound),
                Some((None, true)) => {}
                _ => return Err(errors.on(
                    bound,
                    format!(
                        "this bound has no meaning in a kernel: write {choices}, by its own name"
                    ),
                )),
            }
        }
        let narrowest = found
            .iter()
            .copied()
            .min_by_key(|bound| bound.members().len());
        let includes = |wide: &Bound, narrow: Bound| {
            narrow
                .members()
                .iter()
                .all(|prim| wide.members().contains(prim))
        };
        match narrowest.filter(|&narrow| found.iter().all(|wide| includes(wide, narrow))) {
            Some(bound) => Ok(Generic {
                ident: ident.clone(),
                bound,
            }),
            None => Err(errors.on(ident, format!("`{ident}` needs {choices} as its bound"))),
        }
    };
    written
        .into_iter()
        .map(|(ident, bounds)| resolve(ident, bounds))
        .collect()
}

impl Lowering<'_> {
    fn parameter(&mut self, input: &FnArg) -> Lowered<()> {
        let (input, pattern) = match input {
            FnArg::Typed(input) => match &*input.pat {
                Pat::Ident(pattern) if pattern.by_ref.is_none() && pattern.subpat.is_none() => {
                    (input, pattern)
                }
                other => return Err(self.errors.on(other, "give this parameter a plain name")),
            },
            FnArg::Receiver(receiver) => {
                return Err(self
                    .errors
                    .on(receiver, "write a free function, not a method"));
            }
        };
        if self.frame.has(&pattern.ident) {
            return Err(self
                .errors
                .on(&pattern.ident, "another parameter has this name"));
        }
        let param = if let Type::Reference(reference) = super::types::bare(&input.ty) {
            let array = self.array_parameter(&pattern.ident, reference)?;
            let binding = Binding::Array(self.function.arrays.len());
            self.frame.bind(&pattern.ident, binding);
            self.function.arrays.push(array);
            Param::Array(self.function.arrays.len() - 1)
        } else {
            let ty = self.written_type(&input.ty)?;
            if self.is_kernel() && ty.class(&self.function.generics) == Class::Compound {
                return Err(self.errors.on(
                    &input.ty,
                    "a kernel takes numbers one by one, or as an array `&[T]`",
                ));
            }
            Param::Value(self.declare(&pattern.ident, pattern.mutability.is_some(), ty))
        };
        self.function.params.push(param);
        input
            .attrs
            .iter()
            .try_for_each(|attr| self.promise(attr, param))
    }

    fn array_parameter(
        &mut self,
        ident: &syn::Ident,
        reference: &syn::TypeReference,
    ) -> Lowered<Array> {
        let (element, storage) = match super::types::bare(&reference.elem) {
            Type::Slice(slice) => match self.index_type(&slice.elem) {
                Some(index) => (index, Storage::Positions),
                None => (self.written_type(&slice.elem)?, Storage::Elements),
            },
            scalar => (self.written_type(scalar)?, Storage::Scalar),
        };
        let mutable = reference.mutability.is_some();
        let mistake = if element.class(&self.function.generics) == Class::Compound {
            Some("a reference is to a slice of numbers, `&[T]`, or to one number, `&T`")
        } else if storage == Storage::Elements && (element == Ty::USIZE || element == Ty::BOOL) {
            Some(
                "arrays do not hold `usize` or `bool`: use a `SparseIndex` for positions, and `u8` for flags",
            )
        } else if !self.is_kernel() && (mutable || storage == Storage::Scalar) {
            Some(
                "a `#[sparse_fn]` takes values and `&[T]`: return what it computes, and store that in the kernel",
            )
        } else {
            None
        };
        match mistake {
            Some(message) => Err(self.errors.on(reference, message)),
            None => Ok(Array {
                name: ident.unraw().to_string(),
                element,
                storage,
                mutable,
                promise: None,
            }),
        }
    }

    fn promise(&mut self, attr: &syn::Attribute, param: Param) -> Lowered<()> {
        let is_kernel = self.is_kernel();
        let array = match param {
            Param::Array(array) => Some(&mut self.function.arrays[array])
                .filter(|array| is_kernel && array.storage != Storage::Scalar),
            Param::Value(_) => None,
        };
        let (promise, array, place) =
            match &attr.meta {
                syn::Meta::Path(path) if path.is_ident("distinct") => {
                    let indices = array.filter(|array| {
                        array.storage == Storage::Positions || array.element.range().is_some()
                    });
                    (
                        Promise::Distinct,
                        indices,
                        "`#[distinct]` belongs on a kernel's array of indices",
                    )
                }
                syn::Meta::Path(path) if path.is_ident("independent") => (
                    Promise::Independent,
                    array.filter(|array| array.mutable),
                    "`#[independent]` belongs on a kernel's `&mut [T]`",
                ),
                meta if meta.path().is_ident("allow") => return Ok(()),
                _ => return Err(self.errors.on(
                    attr,
                    "a parameter may be marked `#[distinct]` or `#[independent]`, and nothing else",
                )),
            };
        array.ok_or_else(|| self.errors.on(attr, place))?.promise = Some(promise);
        Ok(())
    }

    fn result(&mut self, ty: &Type) -> Lowered<()> {
        self.function.result = self.written_type(ty)?;
        if self.is_kernel()
            && self
                .function
                .result
                .leaves()
                .is_none_or(|leaves| leaves > limits::RESULTS)
        {
            let message = format!(
                "a kernel returns a number, a `bool` or a tuple of at most {}: write the rest to a `&mut [T]`",
                limits::RESULTS
            );
            return Err(self.errors.on(ty, message));
        }
        Ok(())
    }

    fn check_attribute(&mut self) {
        let attribute = &self.request.attribute;
        let function = &self.function;
        let is_like_result = |param: &Param| matches!(*param, Param::Value(var) if function.vars[var].ty == function.result);
        let message = if attribute.is_empty() {
            return;
        } else if self.is_kernel() {
            "this attribute takes no arguments"
        } else if attribute.to_string() != "associative" {
            "write `#[sparse_fn]` or `#[sparse_fn(associative)]`"
        } else if function.params.len() != 2 || !function.params.iter().all(is_like_result) {
            "an associative helper takes two values of the type that it returns"
        } else {
            return;
        };
        self.errors.on(attribute, message);
    }

    fn count_variants(&mut self) -> Lowered<()> {
        let bases = 1 + usize::from(self.function.has_base());
        let variants = self.function.generics.iter().fold(bases, |count, generic| {
            count.saturating_mul(generic.bound.members().len())
        });
        if self.is_kernel() && variants > limits::VARIANTS {
            let message = format!(
                "these type parameters give more than {} variants: narrow a bound, or use a concrete type",
                limits::VARIANTS
            );
            return Err(self.errors.on(&self.function.syntax.generics, message));
        }
        Ok(())
    }
}
