//! Types as the user writes them.
//!
//! The type of a reference says what place it refers to, which no written type does. So `&T` and `&[T]` are checked against a
//! value where there is one, and are left to inference elsewhere.

use super::arithmetic::evaluate;
use super::infer::Literal;
use super::kind::Kind;
use super::path::last_name;
use super::place::Place;
use super::{Lowered, Lowering, text};
use crate::limits;
use crate::serial::{Class, Expr, ExprKind, Generic, Len, Prim, Ty};
use syn::{GenericArgument, PathArguments, PathSegment, Type};

pub const UNKNOWN: &str = "this is not a type of the kernel language: write a number type, `bool`, a tuple, `[T; N]`, a reference, \
    an `Option`, or a struct or an alias marked `#[sparse_type]`";
const ALLOCATES: &str = "a kernel cannot allocate: write a slice `&[T]`, or a local array `[T; N]`";
const UNORDERED: &str = "write `BTreeMap` or `BTreeSet`, whose order is the same on every device";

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

/// Whether the type is written as a number type, or as one of the function's type parameters.
pub fn is_number(ty: &Type, generics: &[Generic]) -> bool {
    let Type::Path(ty) = bare(ty) else {
        return false;
    };
    let name = last_name(&ty.path);
    let is_parameter = |generic: &Generic| {
        ty.path
            .segments
            .iter()
            .any(|segment| segment.ident == generic.ident)
    };
    ty.qself.is_some()
        || generics.iter().any(is_parameter)
        || name == "Complex"
        || Prim::named(&name).is_some()
}

/// What stands between the angle brackets of the path's last segment, but for lifetimes.
pub fn arguments_of(path: &syn::Path) -> Vec<&GenericArgument> {
    let Some(PathArguments::AngleBracketed(list)) =
        path.segments.last().map(|last| &last.arguments)
    else {
        return Vec::new();
    };
    let all = list.args.iter();
    all.filter(|argument| !matches!(argument, GenericArgument::Lifetime(_)))
        .collect()
}

impl Lowering<'_> {
    pub(super) fn written_type(&mut self, ty: &Type) -> Lowered<Ty> {
        let known = match bare(ty) {
            Type::Path(path) => match &path.qself {
                None => return self.named_type(&path.path),
                Some(qself) if last_name(&path.path) == "Real" => {
                    let whole = self.written_type(&qself.ty)?;
                    self.real_of(&whole)
                }
                Some(_) => None,
            },
            Type::Tuple(tuple) if tuple.elems.len() <= limits::TUPLE => {
                let members = tuple.elems.iter().map(|member| self.written_type(member));
                Some(Ty::Tuple(members.collect::<Lowered<_>>()?))
            }
            Type::Array(array) => {
                let element = self.written_type(&array.elem)?;
                Some(Ty::Array(Box::new(element), self.array_len(&array.len)?))
            }
            Type::Reference(_) => {
                self.written_type(element_type(ty))?;
                Some(self.types.spare())
            }
            Type::Infer(_) | Type::ImplTrait(_) => Some(self.types.fresh(Literal::None)),
            _ => None,
        };
        known.ok_or_else(|| self.errors.on(ty, UNKNOWN))
    }

    /// The value, held to a written type.
    pub(super) fn annotated(&mut self, value: Expr, ty: &Type) -> Lowered {
        let Type::Reference(reference) = bare(ty) else {
            let ty = self.written_type(ty)?;
            return self.coerce(value, &ty);
        };
        let span = value.span;
        let wants_mutable = reference.mutability.is_some();
        let mut place = self.through_references(Place::of(value));
        let is_sequence = self.is_sequence(&place.ty()) || self.types.is_foreign(&place.ty());
        let referent = match bare(&reference.elem) {
            Type::Slice(written) if is_sequence => {
                let element = self.written_type(&written.elem)?;
                let mut slice = self.slice_in(place)?;
                self.unify(&slice.element, &element, span)?;
                let suits = slice.whole.is_mutable || !wants_mutable;
                slice.whole.is_mutable = wants_mutable;
                suits.then(|| self.slice_value(slice))
            }
            Type::Slice(_) => None,
            Type::Reference(_) => {
                let value = self.borrow(place);
                return self.annotated(value, &reference.elem);
            }
            written => {
                let written = self.written_type(written)?;
                self.unify(&place.ty(), &written, span)?;
                let suits = place.is_mutable || !wants_mutable;
                place.is_mutable = wants_mutable;
                suits.then(|| self.borrow(place))
            }
        };
        referent.ok_or_else(|| self.errors.at(span, format!("expected `{}`", text::of(ty))))
    }

    fn real_of(&mut self, whole: &Ty) -> Option<Ty> {
        matches!(
            self.types.class(whole),
            Class::Real | Class::Scalar | Class::Hole
        )
        .then(|| self.real_part(whole, proc_macro2::Span::call_site()))
    }

    pub(super) fn named_type(&mut self, path: &syn::Path) -> Lowered<Ty> {
        if let Some(number) = self.number_type(path) {
            return Ok(number);
        }
        let is_of_parameter = self
            .frame
            .types
            .iter()
            .any(|(name, _)| *name == path.segments[0].ident);
        let name = last_name(path);
        let kind = match (name.as_str(), arguments_of(path).len()) {
            _ if is_of_parameter => return Err(self.errors.on(path, UNKNOWN)),
            ("Option", 1) => Kind::Option,
            ("Result", 2) => Kind::Result,
            ("Ordering", 0) => Kind::Ordering,
            ("Range", 1) => Kind::Range,
            ("RangeInclusive", 1) => Kind::RangeInclusive,
            ("BTreeMap" | "BTreeSet", _) => return self.map_type(path),
            ("HashMap" | "HashSet", _) => return Err(self.errors.on(path, UNORDERED)),
            ("Vec" | "VecDeque" | "Box" | "String", _) => {
                return Err(self.errors.on(path, ALLOCATES));
            }
            _ => return self.marked_type(path),
        };
        let mut members = Vec::new();
        for argument in arguments_of(path) {
            let GenericArgument::Type(ty) = argument else {
                return Err(self.errors.on(argument, "expected a type"));
            };
            members.push(self.written_type(ty)?);
        }
        match kind {
            Kind::Option | Kind::Result => members.insert(0, Ty::BOOL),
            Kind::Ordering => members.push(Ty::Prim(Prim::I8)),
            _ => members.push(members[0].clone()),
        }
        if !matches!(kind, Kind::Option | Kind::Result) {
            let mut mentioned = path.clone();
            if let Some(last) = mentioned
                .segments
                .last_mut()
                .filter(|last| !last.arguments.is_none())
            {
                last.arguments = PathArguments::AngleBracketed(syn::parse_quote!(<usize>));
            }
            self.mention(mentioned);
        }
        Ok(self.types.named(kind, members))
    }

    /// The type, if the path is that of a number type or of a type parameter.
    pub(super) fn number_type(&mut self, path: &syn::Path) -> Option<Ty> {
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
            (None, PathArguments::None) => Prim::named(&last.ident.to_string())?,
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
        if prim.is_imported() {
            self.mention(path.clone());
        }
        (cfg!(feature = "half") || !matches!(prim, Prim::F16 | Prim::Bf16))
            .then_some(Ty::Prim(prim))
    }

    pub(super) fn array_len(&mut self, len: &syn::Expr) -> Lowered<Len> {
        let (statements, value) = self.nested(|this| this.typed(len, &Ty::USIZE));
        let value = value?;
        match (evaluate(&value), value.kind) {
            (Some(literal), _)
                if statements.is_empty() && (1..=limits::LOCAL_ARRAY.into()).contains(&literal) =>
            {
                Ok(Len::Literal(literal as u64))
            }
            (_, ExprKind::Constant(constant)) if statements.is_empty() => {
                Ok(Len::Constant(constant))
            }
            _ => {
                let most = limits::LOCAL_ARRAY;
                let message = format!(
                    "a local array's length is a literal from 1 to {most}, or the name of a `const`"
                );
                Err(self.errors.on(len, message))
            }
        }
    }
}
