//! Types, and the witnesses that stand for those that only rustc knows.

use super::{Printer, own};
use crate::serial::{Constant, Len, Prim, Ty};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote};

pub fn prim(prim: Prim) -> TokenStream {
    let name = Ident::new(&prim.rust_name(), Span::call_site());
    if prim.is_imported() {
        quote!(__sk::#name)
    } else {
        quote!(#name)
    }
}

pub fn hole(hole: usize) -> Ident {
    own(&format!("__hole{hole}"))
}

impl Printer<'_> {
    pub(super) fn ty(&self, ty: &Ty) -> TokenStream {
        match ty {
            Ty::Prim(known) => prim(*known),
            Ty::Param(param) => self.function.generics[*param].ident.to_token_stream(),
            Ty::RealOf(param) => {
                let whole = &self.function.generics[*param].ident;
                quote!(<#whole as __sk::Scalar>::Real)
            }
            Ty::Tuple(members) => {
                let members = members.iter().map(|member| self.ty(member));
                quote!((#(#members,)*))
            }
            Ty::Array(element, Len::Growing) => {
                let element = self.ty(element);
                quote!(__sk::List<#element>)
            }
            Ty::Array(element, len) => {
                let (element, len) = (self.ty(element), self.len(*len));
                quote!([#element; #len])
            }
            Ty::Hole(_) | Ty::Never => quote!(_),
        }
    }

    pub(super) fn len(&self, len: Len) -> TokenStream {
        match len {
            Len::Literal(len) => Literal::u64_unsuffixed(len).to_token_stream(),
            Len::Constant(constant) => self.function.constants[constant].path.to_token_stream(),
            Len::Growing => unreachable!("a list has a type of its own"),
        }
    }

    pub(super) fn witness(&self, ty: &Ty) -> TokenStream {
        match ty {
            Ty::Hole(number) => hole(*number).to_token_stream(),
            Ty::Tuple(members) if ty.has_hole() => {
                let members = members.iter().map(|member| self.witness(member));
                quote!((#(#members,)*))
            }
            Ty::Array(element, Len::Growing) if ty.has_hole() => {
                let element = self.witness(element);
                quote!(__sk::ListOf(#element))
            }
            Ty::Array(element, len) if ty.has_hole() => {
                let (element, len) = (self.witness(element), self.len(*len));
                quote!([#element; #len])
            }
            _ => {
                let ty = self.ty(ty);
                quote!(__sk::Hole::<#ty>::NEW)
            }
        }
    }

    pub(super) fn declare_holes(&self, is_used: impl Fn(&Ident) -> bool) -> TokenStream {
        let holes = (0..self.function.holes).map(hole).filter(is_used);
        quote!(#(let #holes = __sk::Hole::NEW;)*)
    }

    /// The type parameters and then the const parameters: with their bounds, and alone.
    pub(super) fn generics(&self) -> (TokenStream, TokenStream) {
        let names: Vec<&Ident> = self
            .function
            .generics
            .iter()
            .map(|generic| &generic.ident)
            .collect();
        let bounds = self
            .function
            .generics
            .iter()
            .map(|generic| own(&format!("{:?}", generic.bound)));
        let constants = || self.function.syntax.generics.const_params();
        let values = Vec::from_iter(constants().map(|param| &param.ident));
        let types = constants().map(|param| &param.ty);
        (
            quote!(#(#names: __sk::#bounds,)* #(const #values: #types,)*),
            quote!(#(#names,)* #(#values,)*),
        )
    }

    /// If so, its variants cannot be listed: each launch brings its own.
    pub(super) fn has_const_parameters(&self) -> bool {
        self.function
            .syntax
            .generics
            .const_params()
            .next()
            .is_some()
    }

    /// The value of a constant, with a tuple for each struct in it.
    pub(super) fn constant(&self, constant: &Constant) -> TokenStream {
        fn has_tuple(ty: &Ty) -> bool {
            matches!(ty, Ty::Tuple(_)) || ty.members().iter().any(has_tuple)
        }
        let path = &constant.path;
        if has_tuple(&constant.ty) {
            return quote!(__sk::Parts::split(#path));
        }
        path.to_token_stream()
    }
}
