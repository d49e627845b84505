//! Types as the user writes them.

use super::{Lowered, Lowering};
use crate::limits;
use crate::serial::{Bound, Class, ExprKind, Len, Prim, Ty};
use syn::{PathSegment, Type};

/// The type without brackets, or the invisible ones that `macro_rules!` leaves.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(inner) => bare(&inner.elem),
        Type::Paren(inner) => bare(&inner.elem),
        _ => ty,
    }
}

/// `T`, for a parameter of type `&[T]` or `&T`.
pub fn element_type(ty: &Type) -> &Type {
    match bare(ty) {
        Type::Reference(syn::TypeReference { elem, .. })
        | Type::Slice(syn::TypeSlice { elem, .. }) => element_type(elem),
        element => element,
    }
}

impl Lowering<'_> {
    /// The type, if it is a parameter bound by `SparseIndex`.
    pub(super) fn index_type(&self, ty: &Type) -> Option<Ty> {
        let Type::Path(ty) = bare(ty) else {
            return None;
        };
        let (_, ty) = self
            .frame
            .types
            .iter()
            .find(|(name, _)| ty.path.is_ident(name))?;
        let generics = &self.function.generics;
        matches!(ty, Ty::Param(param) if generics[*param].bound == Bound::SparseIndex)
            .then(|| ty.clone())
    }

    pub(super) fn written_type(&mut self, ty: &Type) -> Lowered<Ty> {
        if self.index_type(ty).is_some() {
            return Err(self.errors.on(
                ty,
                "a `SparseIndex` is only for arrays: a single position is a `usize`",
            ));
        }
        let known = match bare(ty) {
            Type::Path(path) => match &path.qself {
                None => self.named_type(&path.path),
                Some(qself)
                    if path
                        .path
                        .segments
                        .last()
                        .is_some_and(|last| last.ident == "Real") =>
                {
                    self.written_type(&qself.ty)
                        .map(|whole| self.real_of(&whole))?
                }
                Some(_) => None,
            },
            Type::Tuple(tuple) if tuple.elems.len() <= limits::TUPLE => Some(Ty::Tuple(
                tuple
                    .elems
                    .iter()
                    .map(|member| self.written_type(member))
                    .collect::<Lowered<_>>()?,
            )),
            Type::Array(array) => Some(Ty::Array(
                Box::new(self.written_type(&array.elem)?),
                self.array_len(&array.len)?,
            )),
            _ => None,
        };
        let message = "this is not a type of the kernel language: write f32, f64, Complex32, Complex64, i8, u8, i32, u32, i64, u64, \
                       usize, bool, a type parameter, a tuple or `[T; N]`, by its own name";
        known.ok_or_else(|| self.errors.on(ty, message))
    }

    /// The same, where `_` asks for inference.
    pub(super) fn local_type(&mut self, ty: &Type) -> Lowered<Ty> {
        match bare(ty) {
            Type::Infer(_) => Ok(self.types.fresh(super::infer::Literal::None)),
            _ => self.written_type(ty),
        }
    }

    fn real_of(&mut self, whole: &Ty) -> Option<Ty> {
        let class = self.types.head(whole).class(&self.function.generics);
        matches!(class, Class::Real | Class::Scalar | Class::Hole)
            .then(|| self.real_part(whole, proc_macro2::Span::call_site()))
    }

    pub(super) fn named_type(&mut self, path: &syn::Path) -> Option<Ty> {
        let last: &PathSegment = path.segments.last()?;
        let mut params = self.frame.types.iter();
        let param = params.find(|(name, _)| *name == path.segments[0].ident);
        let prim = match (param.map(|(_, ty)| self.types.head(ty)), &last.arguments) {
            (Some(ty), _) if path.segments.len() == 1 => return Some(ty),
            (Some(ty), _) => {
                return self
                    .real_of(&ty)
                    .filter(|_| path.segments.iter().skip(1).all(|s| s.ident == "Real"));
            }
            (None, syn::PathArguments::None) => Prim::named(&last.ident.to_string())?,
            (None, arguments) => match quote::quote!(#arguments)
                .to_string()
                .replace([' ', ':'], "")
                .as_str()
            {
                "<f32>" if last.ident == "Complex" => Prim::C32,
                "<f64>" if last.ident == "Complex" => Prim::C64,
                _ => return None,
            },
        };
        if prim.is_imported() && self.frame.inlined.is_none() {
            self.function.imported.push(path.clone());
        }
        (cfg!(feature = "half") || !matches!(prim, Prim::F16 | Prim::Bf16))
            .then_some(Ty::Prim(prim))
    }

    pub(super) fn array_len(&mut self, len: &syn::Expr) -> Lowered<Len> {
        let value = self.value(len)?;
        self.expect(&value, &Ty::USIZE)?;
        match value.kind {
            ExprKind::Int(literal) if (1..=limits::LOCAL_ARRAY.into()).contains(&literal) => {
                Ok(Len::Literal(literal as u64))
            }
            ExprKind::Constant(constant) => {
                self.function.constants[constant].ty = Ty::USIZE;
                Ok(Len::Constant(constant))
            }
            _ => Err(self.errors.on(
                len,
                format!(
                    "a local array's length is a literal from 1 to {}, or the name of a `const`",
                    limits::LOCAL_ARRAY
                ),
            )),
        }
    }
}
