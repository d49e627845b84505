//! Type parameters and const parameters: what an item declares, and what they stand for where it is used.

use super::infer::Literal;
use super::scope::Frame;
use super::slice::length_as_value;
use super::types::{arguments_of, bare};
use super::{Binding, Lowered, Lowering, text};
use crate::errors::Errors;
use crate::serial::{Bound, Generic, Len, Need, Ty};
use syn::spanned::Spanned;
use syn::{GenericArgument, GenericParam, Type, TypeParamBound, WherePredicate};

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

/// The type parameters of a function.
pub fn declared(generics: &syn::Generics, errors: &mut Errors) -> Lowered<Vec<Generic>> {
    let mut written = Vec::new();
    for param in &generics.params {
        match param {
            GenericParam::Type(param) => {
                written.push((&param.ident, Vec::from_iter(&param.bounds)))
            }
            GenericParam::Const(_) | GenericParam::Lifetime(_) => {}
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
    /// Gives `frame` what each of an item's parameters stands for where `path` names the item. One that is not written there
    /// is inferred: a const parameter at once, from `values`, which are pairs of a type in the item and the type that it meets.
    pub(super) fn instantiate(
        &mut self,
        frame: &mut Frame,
        generics: &syn::Generics,
        path: &syn::Path,
        values: &[(&Type, Ty)],
    ) -> Lowered<()> {
        let params = generics.params.iter();
        let params =
            Vec::from_iter(params.filter(|param| !matches!(param, GenericParam::Lifetime(_))));
        let written = arguments_of(path);
        if !written.is_empty() && written.len() != params.len() {
            let message = "give one argument for each type parameter and const parameter";
            return Err(self.errors.on(path, message));
        }
        for (number, param) in params.into_iter().enumerate() {
            let written = written.get(number).copied();
            let written = written
                .filter(|argument| !matches!(argument, GenericArgument::Type(Type::Infer(_))));
            match (param, written) {
                (GenericParam::Type(param), None) => frame
                    .types
                    .push((param.ident.clone(), self.types.fresh(Literal::None))),
                (GenericParam::Type(param), Some(GenericArgument::Type(ty))) => {
                    frame
                        .types
                        .push((param.ident.clone(), self.written_type(ty)?));
                }
                (GenericParam::Const(param), Some(written)) => {
                    let Ok(value) = syn::parse2(quote::quote!(#written)) else {
                        return Err(self.errors.on(written, "expected a constant"));
                    };
                    let ty = self.written_type(&param.ty)?;
                    let (statements, value) = self.nested(|this| this.typed(&value, &ty));
                    let value = value?;
                    if !statements.is_empty() || !value.is_constant() {
                        return Err(self.errors.on(written, "expected a constant"));
                    }
                    frame.bind(&param.ident, Binding::Value(value));
                }
                (GenericParam::Const(param), None) => {
                    let mut lengths = values
                        .iter()
                        .filter_map(|(written, ty)| self.length_for(&param.ident, written, ty));
                    let Some(len) = lengths.next() else {
                        let message = format!(
                            "nothing tells `{}` here: write it between `::<` and `>`",
                            param.ident
                        );
                        return Err(self.errors.on(path, message));
                    };
                    frame.bind(
                        &param.ident,
                        Binding::Value(length_as_value(len, path.span())),
                    );
                }
                (_, written) => return Err(self.errors.on(written, "expected a type")),
            }
        }
        Ok(())
    }

    /// The length of the array in `ty` that `written` calls `name`.
    fn length_for(&self, name: &syn::Ident, written: &Type, ty: &Ty) -> Option<Len> {
        use super::kind::Kind;
        match (bare(written), self.types.head(ty), self.types.kind(ty)) {
            (_, _, Some(Kind::Reference(place))) => self.length_for(name, written, &place.ty()),
            (Type::Reference(reference), ..) => self.length_for(name, &reference.elem, ty),
            (Type::Slice(slice), _, Some(Kind::Slice(_, element))) => {
                self.length_for(name, &slice.elem, element)
            }
            (Type::Array(array), Ty::Array(_, len), _) if *name == text::of(&array.len) => {
                Some(len)
            }
            (
                Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }),
                Ty::Array(element, _),
                _,
            ) => self.length_for(name, elem, &element),
            (Type::Tuple(tuple), Ty::Tuple(members), _) => {
                let mut pairs = tuple.elems.iter().zip(&members);
                pairs.find_map(|(written, ty)| self.length_for(name, written, ty))
            }
            (Type::Path(path), _, Some(Kind::Struct(known))) => {
                let number = arguments_of(&path.path)
                    .iter()
                    .position(|argument| *name == text::of(argument))?;
                *known.lengths.get(number)?
            }
            _ => None,
        }
    }

    /// Holds the types in a helper's frame to their bounds. In a body, a `SparseIndex` is a `usize`.
    pub(super) fn require_bounds(
        &mut self,
        frame: &Frame,
        item: &syn::ItemFn,
        path: &syn::Path,
    ) -> Lowered<()> {
        let generics = declared(&item.sig.generics, self.errors)?;
        for (generic, (_, ty)) in generics.iter().zip(&frame.types) {
            let what = format!("`{}` of `{}`", generic.ident, item.sig.ident);
            match generic.bound {
                Bound::Real => self.require(ty, Need::Real, &what, path.span()),
                Bound::Scalar => self.require(ty, Need::Scalar, &what, path.span()),
                Bound::Element => self.require(ty, Need::Number, &what, path.span()),
                Bound::SparseIndex => self.unify(ty, &Ty::USIZE, path.span())?,
            }
        }
        Ok(())
    }
}
