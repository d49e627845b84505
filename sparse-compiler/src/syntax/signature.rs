//! A function's type parameters, parameters and result.

use super::kind::Kind;
use super::map::{ONLY_LOCAL, names_map};
use super::pattern::Aliases;
use super::types::bare;
use super::{Binding, Findings, Lowered, Lowering, generics};
use crate::errors::Errors;
use crate::import::Request;
use crate::limits;
use crate::serial::{
    Bound, Class, Constant, Expr, ExprKind, Function, Generic, Len, Param, Promise, Role, Storage,
    Ty,
};
use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::{FnArg, Pat, Type};

const SINGLE_POSITION: &str = "a `SparseIndex` is only for arrays: a single position is a `usize`";
const NO_DATA: &str = "a parameter is a value or one reference, `&T` or `&[T]`, and holds no other reference, closure or iterator";

/// The outline of the function: its body is empty, and a marked type counts as a number, since it is not imported yet.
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
    let function = empty(
        request.role,
        item,
        generics::declared(&sig.generics, errors)?,
    );
    let mut findings = Findings::default();
    let mut lowering = Lowering::new(function, item, request, &mut findings, errors);
    lowering.is_outline = true;
    lowering.signature()?;
    lowering.check_attribute();
    lowering.count_variants()?;
    Ok(lowering.outline())
}

/// A function with no parameter, result or statement.
pub fn empty(role: Role, item: &syn::ItemFn, generics: Vec<Generic>) -> Function {
    Function {
        role,
        attrs: item.attrs.clone(),
        vis: item.vis.clone(),
        syntax: item.sig.clone(),
        generics,
        params: Vec::new(),
        result: Ty::UNIT,
        vars: Vec::new(),
        own_vars: Default::default(),
        arrays: Vec::new(),
        constants: Vec::new(),
        operators: Vec::new(),
        sites: Vec::new(),
        holes: 0,
        imported: Vec::new(),
        body: Vec::new(),
    }
}

impl Lowering<'_> {
    /// Declares the parameters and binds their names.
    pub(super) fn signature(&mut self) -> Lowered<()> {
        let sig = self.function.syntax.clone();
        self.frame.types = self.type_parameters(|_| Ty::USIZE);
        for param in sig.generics.const_params() {
            self.const_parameter(param)?;
        }
        let mut outcome = Ok(());
        for input in &sig.inputs {
            outcome = self.parameter(input).and(outcome);
        }
        if let syn::ReturnType::Type(_, ty) = &sig.output {
            outcome = self.result_type_of(ty).and(outcome);
        }
        if self.function.params.len() > limits::PARAMETERS {
            let most = limits::PARAMETERS;
            let message = format!(
                "the parameters hold more than {most} numbers and arrays: pass a long array as `&[T]`"
            );
            return Err(self.errors.on(&sig.ident, message));
        }
        outcome
    }

    /// What each stands for, with `index` for one that is a `SparseIndex`.
    fn type_parameters(&self, index: fn(usize) -> Ty) -> Vec<(syn::Ident, Ty)> {
        let meaning = |(number, generic): (usize, &Generic)| match generic.bound {
            Bound::SparseIndex => (generic.ident.clone(), index(number)),
            _ => (generic.ident.clone(), Ty::Param(number)),
        };
        self.function
            .generics
            .iter()
            .enumerate()
            .map(meaning)
            .collect()
    }

    /// The type as memory holds it, where a `SparseIndex` is not a `usize`.
    pub(super) fn stored_type(&mut self, ty: &Type) -> Lowered<Ty> {
        let stored = self.type_parameters(Ty::Param);
        let seen = std::mem::replace(&mut self.frame.types, stored);
        let ty = self.written_type(ty);
        self.frame.types = seen;
        ty
    }

    pub(super) fn is_index(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Param(param) if self.function.generics[*param].bound == Bound::SparseIndex)
    }

    /// The type of something that is passed by value.
    pub(super) fn passed_type(&mut self, written: &Type) -> Lowered<Ty> {
        let ty = self.stored_type(written)?;
        if self.types.any_part(&ty, &|part| self.is_index(part)) {
            return Err(self.errors.on(written, SINGLE_POSITION));
        }
        if self.types.resolve(&ty).is_none() {
            return Err(self.errors.on(written, super::infer::too_large()));
        }
        Ok(ty)
    }

    /// It is a constant like any other, which only the function itself can name.
    pub(super) fn const_parameter(&mut self, param: &syn::ConstParam) -> Lowered<()> {
        let ty = self.written_type(&param.ty)?;
        if !matches!(
            self.types.class(&ty),
            Class::Signed | Class::Unsigned | Class::Bool
        ) {
            return Err(self
                .errors
                .on(&param.ty, "a const parameter is an integer or a `bool`"));
        }
        let kind = ExprKind::Constant(self.function.constants.len());
        let value = Expr::new(kind, ty.clone(), param.ident.span());
        let path = param.ident.clone().into();
        self.function.constants.push(Constant { path, ty });
        self.frame.bind(&param.ident, Binding::Value(value));
        Ok(())
    }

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
        let name = &pattern.ident;
        if self.frame.has(name) {
            return Err(self.errors.on(name, "another parameter has this name"));
        }
        let first = self.function.params.len();
        let value = match bare(&input.ty) {
            written if names_map(written) => self.map_parameter(name, written)?,
            Type::Reference(reference) => self.memory_parameter(name, reference)?,
            written => {
                let ty = self.passed_type(written)?;
                if self
                    .types
                    .any_part(&ty, &|part| self.types.class(part) == Class::Hole)
                {
                    return Err(self.errors.on(written, NO_DATA));
                }
                self.value_parameter(&name.unraw().to_string(), ty, name.span(), written)?
            }
        };
        // A parameter never changes, so that bounds can be made of it; a `mut` one is copied.
        match value.as_var() {
            Some(var) if pattern.mutability.is_none() => self.frame.bind(name, Binding::Var(var)),
            _ => self.bind_name(name, pattern.mutability.is_some(), value, Aliases::Never),
        }
        let params = self.function.params[first..].to_vec();
        for attr in &input.attrs {
            params
                .iter()
                .try_for_each(|&param| self.promise(attr, param))?;
        }
        Ok(())
    }

    /// A kernel gets each number in the value as a parameter of its own.
    fn value_parameter(&mut self, name: &str, ty: Ty, span: Span, written: &Type) -> Lowered {
        if !self.is_kernel() || self.types.class(&ty) != Class::Compound {
            let var = self.function.temporary(name, ty, span);
            self.function.params.push(Param::Value(var));
            return Ok(self.function.read(var, span));
        }
        let types = match self.types.head(&ty) {
            // `signature` reports that.
            _ if self.function.params.len() > limits::PARAMETERS => Vec::new(),
            Ty::Array(element, Len::Literal(len)) => vec![*element; len as usize],
            Ty::Array(..) => {
                let message = "an array that is passed by value has a literal length: pass this one as `&[T]`";
                return Err(self.errors.on(written, message));
            }
            _ => self.types.members(&ty),
        };
        let mut parts = Vec::new();
        for (number, part) in types.into_iter().enumerate() {
            let field = match self.types.kind(&ty) {
                Some(Kind::Struct(known)) => known.fields[number].clone(),
                _ => number.to_string(),
            };
            parts.push(self.value_parameter(&format!("{name}_{field}"), part, span, written)?);
        }
        let kind = match self.types.head(&ty) {
            Ty::Array(..) => ExprKind::List(parts),
            _ => ExprKind::Tuple(parts),
        };
        Ok(Expr::new(kind, ty, span))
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

    fn result_type_of(&mut self, written: &Type) -> Lowered<()> {
        if self.is_kernel() && names_map(written) {
            return Err(self.errors.on(written, ONLY_LOCAL));
        }
        if !self.is_kernel() && (names_map(written) || !self.memories.is_empty()) {
            self.function.result = self.written_type(written)?;
            return Ok(());
        }
        self.function.result = self.passed_type(written)?;
        let erased = self
            .types
            .resolve(&self.function.result)
            .filter(|ty| !ty.has_hole());
        if self.is_kernel()
            && erased
                .and_then(|ty| ty.leaves())
                .is_none_or(|leaves| leaves > limits::RESULTS)
        {
            let most = limits::RESULTS;
            let message = format!(
                "a kernel returns at most {most} numbers, and no array: write the rest to a `&mut [T]`"
            );
            return Err(self.errors.on(written, message));
        }
        Ok(())
    }

    /// The function with the types of the serial IR. What is left to inference is `()`.
    fn outline(mut self) -> Function {
        let types = &self.types;
        let erase = |ty: &mut Ty| {
            *ty = types
                .resolve(ty)
                .filter(|ty| !ty.has_hole())
                .unwrap_or(Ty::UNIT)
        };
        erase(&mut self.function.result);
        self.function
            .vars
            .iter_mut()
            .for_each(|var| erase(&mut var.ty));
        self.function
            .constants
            .iter_mut()
            .for_each(|constant| erase(&mut constant.ty));
        self.function
    }

    fn check_attribute(&mut self) {
        let attribute = &self.request.attribute;
        let function = &self.function;
        let result = self.types.resolve(&function.result);
        let is_like_result = |param: &Param| matches!(*param, Param::Value(var) if self.types.resolve(&function.vars[var].ty) == result);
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
