//! What a kernel's callers see: the function that launches it, and the type that holds its `KERNEL`.

use super::{Printer, at, own, root};
use crate::editor;
use crate::serial::{Bound, Function, Generic};
use crate::syntax::{bare, element_type, is_number, text};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// One of the kernel's own parameters, as the launcher has it.
struct Parameter<'a> {
    name: &'a Ident,
    ty: TokenStream,
    /// What must be done with it before the launch.
    preparation: Option<TokenStream>,
    /// The call that makes it an `Argument`, without the type or the list that it is called on.
    conversion: TokenStream,
    /// Whether it is a number, or refers to numbers.
    holds_numbers: bool,
}

/// A parameter that the launcher adds.
///
/// Hygiene would not keep a user's constant `stream` or `base` from turning a parameter of that name into a pattern. So
/// only rustdoc and the editor, which compile no body, get the plain name.
struct Added {
    name: Ident,
    documented: Ident,
}

impl Added {
    fn new(name: &str, signature: &syn::Signature) -> Added {
        let taken = Vec::from_iter(signature.inputs.iter().filter_map(name_and_type));
        let mut documented = name.to_owned();
        while taken.iter().any(|&(other, _)| *other == documented) {
            documented.push('_');
        }
        let name = if editor::is_asking() {
            documented.clone()
        } else {
            format!("__{name}")
        };
        Added {
            name: own(&name),
            documented: own(&documented),
        }
    }

    fn declaration(&self, ty: TokenStream) -> TokenStream {
        let Added { name, documented } = self;
        quote!(#[cfg(doc)] #documented: #ty, #[cfg(not(doc))] #name: #ty)
    }
}

fn name_and_type(input: &syn::FnArg) -> Option<(&Ident, &syn::Type)> {
    let syn::FnArg::Typed(syn::PatType { pat, ty, .. }) = input else {
        return None;
    };
    let syn::Pat::Ident(syn::PatIdent { ident, .. }) = &**pat else {
        return None;
    };
    Some((ident, ty))
}

impl Printer<'_> {
    pub(super) fn launcher(&self) -> TokenStream {
        let Function {
            attrs, vis, syntax, ..
        } = self.function;
        let root = root();
        let support = quote!(#root::__private);
        let stream = Added::new("stream", syntax);
        let inputs = syntax.inputs.iter().filter_map(name_and_type);
        let parameters =
            Vec::from_iter(inputs.map(|(name, ty)| self.parameter(name, ty, &stream.name)));

        let mut declarations = vec![stream.declaration(quote!(&#root::Stream))];
        let declaration = |Parameter { name, ty, .. }: &Parameter<'_>| quote!(#name: #ty);
        declarations.extend(parameters.iter().map(declaration));
        let base = if self.function.has_base() {
            let base = Added::new("base", syntax);
            declarations.push(base.declaration(quote!(#root::IndexBase)));
            let name = base.name;
            quote!(::core::option::Option::Some(#name))
        } else {
            quote!(::core::option::Option::None)
        };

        let preparations = parameters
            .iter()
            .flat_map(|parameter| &parameter.preparation);
        let conversions = parameters.iter().map(|parameter| &parameter.conversion);
        let arguments = if parameters.iter().all(|parameter| parameter.holds_numbers) {
            quote!(&[#(#support::Argument::#conversions),*])
        } else {
            quote!(<#support::Flattened<'_> as ::core::default::Default>::default() #(.#conversions)*.all())
        };
        let (result, method) = match &syntax.output {
            syn::ReturnType::Type(_, ty) if !self.function.result.is_void() => {
                (quote!(#ty), own("evaluate"))
            }
            _ => (quote!(()), own("launch")),
        };

        let syn::Signature {
            fn_token,
            ident: name,
            generics,
            ..
        } = syntax;
        let clause = &generics.where_clause;
        let types = self.function.generics.iter().map(|generic| &generic.ident);
        let (_, all_generics) = self.generics();
        let link = self.link_to_constant();
        let stream = stream.name;
        quote! {
            #(#attrs)*
            #link
            #[track_caller]
            #[allow(dead_code, clippy::too_many_arguments, clippy::missing_errors_doc, clippy::used_underscore_binding, clippy::used_underscore_items)]
            #vis #fn_token #name #generics(#(#declarations),*) -> ::core::result::Result<#result, #root::Error> #clause {
                #(#preparations)*
                #name::KERNEL.#method(#stream, &[#(<#types as #support::Value>::TYPE),*], #base, #arguments, #name::__host::<false, #all_generics>)
            }
        }
    }

    /// The type of the kernel's name. It is hidden from rustdoc if the launcher is.
    pub(super) fn namesake(&self) -> TokenStream {
        let Function { attrs, vis, .. } = self.function;
        let mut name = self.function.syntax.ident.clone();
        name.set_span(at(name.span()));
        let summary = format!("Holds the `KERNEL` of [`{}()`].", self.function.name());
        let hidden = attrs.iter().filter(|attr| {
            attr.path().is_ident("doc")
                && attr
                    .parse_args::<Ident>()
                    .is_ok_and(|word| word == "hidden")
        });
        quote! {
            #[doc = #summary]
            #(#hidden)*
            #[non_exhaustive]
            #vis enum #name {}
        }
    }

    /// A last paragraph for the launcher's documentation. One that has none gets none, so that `missing_docs` sees it.
    fn link_to_constant(&self) -> Option<TokenStream> {
        let is_text = |attr: &syn::Attribute| {
            attr.path().is_ident("doc") && matches!(attr.meta, syn::Meta::NameValue(_))
        };
        let text = format!(
            " [`{}::KERNEL`] has this kernel's HIP, and tells how each loop is run.",
            self.function.name()
        );
        let has_text = self.function.attrs.iter().any(is_text);
        has_text.then(|| quote!(#[doc = ""] #[doc = #text]))
    }

    fn parameter<'a>(&self, name: &'a Ident, ty: &syn::Type, stream: &Ident) -> Parameter<'a> {
        let root = root();
        let generics = &self.function.generics;
        let element = element_type(ty);
        let is_index = |generic: &Generic| {
            generic.bound == Bound::SparseIndex && generic.ident == text::of(element)
        };
        let mut preparation = None;
        let (ty, kind) = match bare(ty) {
            syn::Type::Reference(reference) => {
                match (bare(&reference.elem), reference.mutability) {
                    (syn::Type::Slice(_), Some(_)) => {
                        (quote!(&mut impl #root::ArrayMut<#element>), "array_mut")
                    }
                    (syn::Type::Slice(_), None) if generics.iter().any(is_index) => {
                        (quote!(&impl #root::Array<#element>), "positions")
                    }
                    (syn::Type::Slice(_), None) => (quote!(&impl #root::Array<#element>), "array"),
                    (_, Some(_)) => (quote!(&mut #root::DeviceScalar<#element>), "scalar_mut"),
                    (_, None) => {
                        let on_device = quote!(#root::ScalarArgument::<#element>::on_device);
                        preparation = Some(quote!(let #name = &#on_device(&#name, #stream)?;));
                        (quote!(impl #root::ScalarArgument<#element>), "scalar")
                    }
                }
            }
            _ => (quote!(#ty), "value"),
        };
        let kind = own(kind);
        Parameter {
            name,
            ty,
            preparation,
            conversion: quote!(#kind(#name)),
            holds_numbers: is_number(element, generics),
        }
    }
}
