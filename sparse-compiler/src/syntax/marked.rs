//! Structs and aliases that are marked `#[sparse_type]`. Like a helper's, their text is read anew at each use.

use super::kind::{Kind, Struct};
use super::path::last_name;
use super::scope::Frame;
use super::{Binding, Findings, Lowered, Lowering, signature, text};
use crate::errors::{Errors, Failed};
use crate::import::{Request, is_type};
use crate::limits;
use crate::serial::{Expr, ExprKind, Len, Prim, Role, Ty};
use proc_macro2::Span;
use std::rc::Rc;
use syn::punctuated::Punctuated;

/// Checks a marked item where it stands, and finds what it names.
pub fn marked(
    request: &Request,
    item: &syn::Item,
    findings: &mut Findings,
    errors: &mut Errors,
) -> Lowered<()> {
    let (name, generics, types) = match item {
        syn::Item::Struct(item) => {
            check_layout(item, errors)?;
            (
                &item.ident,
                &item.generics,
                Vec::from_iter(item.fields.iter().map(|field| &field.ty)),
            )
        }
        syn::Item::Type(item) => (&item.ident, &item.generics, vec![&*item.ty]),
        _ => return Err(errors.elsewhere()),
    };
    if !request.attribute.is_empty() {
        return Err(errors.on(&request.attribute, "this attribute takes no arguments"));
    }
    if !is_type(&name.clone().into()) {
        return Err(errors.on(name, "a marked type's name begins with a capital"));
    }
    let as_function: syn::ItemFn = syn::parse_quote!(fn #name() {});
    let function = signature::empty(Role::Type, &as_function, Vec::new());
    let mut lowering = Lowering::new(function, &as_function, request, findings, errors);
    for param in generics.type_params() {
        let ty = lowering.types.foreign();
        lowering.frame.types.push((param.ident.clone(), ty));
    }
    for param in generics.const_params() {
        lowering.const_parameter(param)?;
    }
    for ty in types {
        let _ = lowering.written_type(ty);
    }
    errors.check()
}

/// A kernel works out where the fields lie as C does, from the text.
fn check_layout(item: &syn::ItemStruct, errors: &mut Errors) -> Lowered<()> {
    if !(1..=limits::TUPLE).contains(&item.fields.len()) {
        let most = limits::TUPLE;
        errors.on(&item.ident, format!("a marked struct has from 1 to {most} fields: group some in an array or another struct"));
    }
    for attr in item
        .attrs
        .iter()
        .filter(|attr| attr.path().is_ident("repr"))
    {
        if !["repr(C)", "repr(transparent)"].contains(&text::of(&attr.meta).as_str()) {
            errors.on(
                attr,
                "a marked struct has C's layout: write `#[repr(C)]`, or nothing",
            );
        }
    }
    for attr in item.fields.iter().flat_map(|field| &field.attrs) {
        if attr.path().is_ident("cfg") {
            errors.on(
                attr,
                "a kernel cannot tell whether this field exists: put `cfg` on the whole struct",
            );
        }
    }
    errors.check()
}

fn field_name(member: &syn::Member) -> String {
    text::of(member).replace("r#", "")
}

/// The last names of the traits that the attributes derive.
fn derived(attrs: &[syn::Attribute]) -> Vec<String> {
    let lists = attrs.iter().filter(|attr| attr.path().is_ident("derive"));
    let parse = Punctuated::<syn::Path, syn::Token![,]>::parse_terminated;
    let paths = lists
        .filter_map(|attr| attr.parse_args_with(parse).ok())
        .flatten();
    paths.map(|path| last_name(&path)).collect()
}

impl Lowering<'_> {
    pub(super) fn marked_type(&mut self, path: &syn::Path) -> Lowered<Ty> {
        self.marked_type_of(path, &[])
    }

    /// `fields` may tell the struct's const parameters.
    pub(super) fn marked_type_of(
        &mut self,
        path: &syn::Path,
        fields: &[(String, Ty)],
    ) -> Lowered<Ty> {
        if !is_type(path) {
            return Err(self.errors.on(path, super::types::UNKNOWN));
        }
        if self.is_outline {
            return self.stand_in(path);
        }
        let mut plain = path.clone();
        plain.segments.last_mut().ok_or(Failed)?.arguments = syn::PathArguments::None;
        let imported = self.imported(&plain)?;
        let definition = imported.definition.clone();
        let mut frame = Frame::default();
        frame.inlined = Some(imported);
        match &definition.item {
            Some(syn::Item::Type(alias)) => {
                self.instantiate(&mut frame, &alias.generics, path, &[])?;
                self.in_frame(frame, |this| this.written_type(&alias.ty))
            }
            Some(syn::Item::Struct(item)) => {
                let known =
                    item.fields
                        .members()
                        .zip(&item.fields)
                        .filter_map(|(member, field)| {
                            let (_, ty) = fields
                                .iter()
                                .find(|(name, _)| *name == field_name(&member))?;
                            Some((&field.ty, ty.clone()))
                        });
                self.instantiate(&mut frame, &item.generics, path, &Vec::from_iter(known))?;
                self.in_frame(frame, |this| this.struct_type(item, &definition.id))
            }
            Some(_) => Err(self.errors.on(path, "expected a type, found a function")),
            None => Err(self.errors.elsewhere()),
        }
    }

    /// A number in place of a type that is not imported. It is a position if the type is made of those.
    fn stand_in(&mut self, path: &syn::Path) -> Lowered<Ty> {
        let arguments = Vec::from_iter(super::types::arguments_of(path).into_iter().map(text::of));
        let mut types = self.frame.types.iter();
        let index =
            types.find(|(name, ty)| self.is_index(ty) && arguments.contains(&name.to_string()));
        Ok(index.map_or(Ty::Prim(Prim::U8), |(_, ty)| ty.clone()))
    }

    fn struct_type(&mut self, item: &syn::ItemStruct, id: &syn::Ident) -> Lowered<Ty> {
        let members = item.fields.iter().map(|field| self.written_type(&field.ty));
        let members = members.collect::<Lowered<_>>()?;
        let length = |param: &syn::GenericParam| {
            let syn::GenericParam::Const(param) = param else {
                return None;
            };
            match self.frame.innermost(&param.ident)? {
                Binding::Value(Expr {
                    kind: ExprKind::Int(len),
                    ..
                }) => len.try_into().ok().map(Len::Literal),
                Binding::Value(Expr {
                    kind: ExprKind::Constant(constant),
                    ..
                }) => Some(Len::Constant(constant)),
                _ => None,
            }
        };
        let known = Struct {
            id: id.clone(),
            name: item.ident.to_string(),
            fields: item
                .fields
                .members()
                .map(|member| field_name(&member))
                .collect(),
            derived: derived(&item.attrs),
            lengths: item.generics.params.iter().map(length).collect(),
        };
        let ty = self.types.named(Kind::Struct(Rc::new(known)), members);
        if self.types.resolve(&ty).is_none() {
            return Err(self.errors.on(&item.ident, super::infer::too_large()));
        }
        Ok(ty)
    }

    pub(super) fn field_number(&mut self, ty: &Ty, member: &syn::Member) -> Lowered<usize> {
        let number = match self.types.kind(ty) {
            Some(Kind::Struct(known)) => known
                .fields
                .iter()
                .position(|own| *own == field_name(member)),
            _ => None,
        };
        number.ok_or_else(|| {
            self.errors.on(
                member,
                format!("{} has no such field", self.types.describe(ty)),
            )
        })
    }

    /// `Point { x, y: 0.0 }` and `Point { x, ..origin }`.
    pub(super) fn struct_literal(&mut self, literal: &syn::ExprStruct, span: Span) -> Lowered {
        let written = literal.fields.iter().map(|field| &field.expr);
        let values = self.operands(written.chain(literal.rest.as_deref()))?;
        let names = literal.fields.iter().map(|field| field_name(&field.member));
        let types = Vec::from_iter(names.zip(values.iter().map(|value| value.ty.clone())));
        if let Some(complex) = self.number_type(&literal.path) {
            let name = text::of(&literal.path);
            let message = format!(
                "{} is no struct here: write `{name}::new(re, im)`",
                self.types.describe(&complex)
            );
            return Err(self.errors.on(&literal.path, message));
        }
        let ty = self.marked_type_of(&literal.path, &types)?;
        let types = self.types.members(&ty);
        let mut members: Vec<Option<Expr>> = vec![None; types.len()];
        let mut values = values.into_iter();
        for (field, value) in literal.fields.iter().zip(&mut values) {
            self.no_attributes(&field.attrs)?;
            let number = self.field_number(&ty, &field.member)?;
            let value = self.coerce(value, &types[number])?;
            if members[number].replace(value).is_some() {
                return Err(self
                    .errors
                    .on(&field.member, "this field has a value already"));
            }
        }
        if let Some(rest) = values.next() {
            let rest = self.coerce(rest, &ty)?;
            let rest = self.stable("rest", rest);
            for (number, member) in members.iter_mut().enumerate() {
                member.get_or_insert_with(|| self.member(&rest, number));
            }
        }
        match (members.into_iter().collect(), self.types.kind(&ty)) {
            (Some(members), Some(Kind::Struct(_))) => {
                Ok(Expr::new(ExprKind::Tuple(members), ty, span))
            }
            _ => Err(self
                .errors
                .on(&literal.path, "give each field of the struct a value")),
        }
    }

    /// `Colour(r, g, b)`.
    pub(super) fn tuple_struct(
        &mut self,
        path: &syn::Path,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Lowered {
        let numbered = arguments.iter().enumerate();
        let fields =
            Vec::from_iter(numbered.map(|(number, value)| (number.to_string(), value.ty.clone())));
        let ty = self.marked_type_of(path, &fields)?;
        let names = fields.iter().map(|(name, _)| name);
        if !matches!(self.types.kind(&ty), Some(Kind::Struct(known)) if known.fields.iter().eq(names))
        {
            return Err(self
                .errors
                .on(path, "give each field of the struct a value"));
        }
        let types = self.types.members(&ty);
        let members = arguments
            .into_iter()
            .zip(&types)
            .map(|(value, ty)| self.coerce(value, ty));
        let members = members.collect::<Lowered<_>>()?;
        Ok(Expr::new(ExprKind::Tuple(members), ty, span))
    }
}
