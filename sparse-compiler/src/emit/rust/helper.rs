//! The expansion of a `#[sparse_fn]`: its tokens and constants for kernels and, if it has only values, a function for the host.

use super::{Printer, at, import, own, support};
use crate::import::{Definition, Link, Request, is_type};
use crate::serial::{Function, Param, Stmt};
use crate::syntax::{bare, names_map, text};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

/// `item` is `None` if it has a mistake. `constants` are those that its own text names.
pub fn helper(
    function: &Function,
    item: Option<syn::ItemFn>,
    request: &Request,
    constants: &[syn::Path],
) -> TokenStream {
    let printer = Printer::new(function);
    let Function { vis, syntax, .. } = function;
    let mut name = syntax.ident.clone();
    name.set_span(at(name.span()));
    let without_attributes = |item| syn::ItemFn {
        attrs: Vec::new(),
        ..item
    };
    let definition = Definition {
        id: Definition::fresh_id(&name.unraw(), &request.item),
        attribute: request.attribute.clone(),
        item: item.map(without_attributes).map(syn::Item::Fn),
        uses: request.links(),
        constants: exported_names(constants),
    };
    let id = &definition.id;
    let mut tokens = import::export(&definition, request, vis);
    if is_type(&name.clone().into()) {
        tokens.extend(import::export_by_name(&definition, &name, vis));
    }
    let reach = match vis {
        syn::Visibility::Public(_) => quote!(pub),
        _ => quote!(pub(crate)),
    };
    let exports = quote!(#name::Exports);
    let mut items = exports_of(&exports, constants, &definition, request);
    let mut attributes = quote!(#[doc(hidden)]);
    let mut on_host = TokenStream::new();
    if has_only_values(function) {
        let is_right = definition.item.is_some();
        items.extend(is_right.then(|| printer.run_on_host(&exports)));
        on_host = printer.on_host(is_right.then_some(&exports));
    } else {
        // With no function to keep the signature, this keeps the imports that it needs in use.
        let (generics, clause) = (&syntax.generics, &syntax.generics.where_clause);
        items.extend(quote!(fn __bounds #generics() #clause {}));
        let docs = function
            .attrs
            .iter()
            .filter(|attr| attr.path().is_ident("doc"));
        attributes = quote!(#(#docs)*);
    }
    let items = printer.private_items(&items);
    quote! {
        #tokens
        #attributes
        #[allow(unreachable_pub, unused_imports, dead_code, clippy::redundant_pub_crate, clippy::module_inception)]
        #vis mod #name {
            #[doc(hidden)]
            #reach use #id as tokens;
            #[doc(hidden)]
            #[non_exhaustive]
            pub enum Exports {}
        }
        #on_host
        #items
    }
}

/// Whether it takes and gives no reference, closure, iterator or map.
fn has_only_values(function: &Function) -> bool {
    let gives_value = match &function.syntax.output {
        syn::ReturnType::Type(_, ty) => {
            !matches!(bare(ty), syn::Type::Reference(_) | syn::Type::ImplTrait(_))
        }
        syn::ReturnType::Default => true,
    };
    let signature = &function.syntax;
    gives_value
        && function.arrays.is_empty()
        && !names_map(&signature.inputs)
        && !names_map(&signature.output)
}

/// Each constant keeps its last name, with a number if that is taken.
fn exported_names(constants: &[syn::Path]) -> Vec<Link> {
    let mut links: Vec<Link> = Vec::new();
    for path in constants {
        let last = path.segments.last().map(|last| &last.ident);
        let mut target: Ident = last.cloned().unwrap_or_else(|| own("CONSTANT"));
        while links.iter().any(|link| link.target == target) {
            target = format_ident!("{}_{}", target, links.len());
        }
        target.set_span(at(target.span()));
        let path = text::of(path);
        links.push(Link { path, target });
    }
    links
}

/// Lets a kernel reach the helper's constants, and those of its callees, however private they are.
fn exports_of(
    exports: &TokenStream,
    constants: &[syn::Path],
    definition: &Definition,
    request: &Request,
) -> TokenStream {
    let constants = constants
        .iter()
        .zip(&definition.constants)
        .map(|(path, link)| {
            let name = &link.target;
            quote_spanned!(at(path.span())=> pub const #name: __sk::type_of!(#path) = #path;)
        });
    let arrived = request.imports.iter().zip(&request.bundles);
    let marked = arrived.filter(|(_, bundle)| !bundle.is_empty());
    let helpers = marked
        .enumerate()
        .filter(|(_, (_, bundle))| matches!(bundle[0].item, Some(syn::Item::Fn(_))));
    let callees = helpers.map(|(number, (import, _))| {
        let path = &import.path;
        quote!(impl __sk::Uses<#number> for #exports { type Exports = #path::Exports; })
    });
    quote! {
        #[doc(hidden)]
        #[allow(dead_code, nonstandard_style)]
        impl #exports { #(#constants)* }
        #(#callees)*
    }
}

impl Printer<'_> {
    /// The helper's body, which gives a fault where a kernel would have one.
    fn run_on_host(&self, exports: &TokenStream) -> TokenStream {
        let function = self.function;
        let params = function.params.iter().filter_map(|param| {
            let Param::Value(var) = *param else {
                return None;
            };
            let name = self.var(var, function.vars[var].span);
            let ty = self.ty(&function.vars[var].ty);
            Some(quote!(#name: #ty))
        });
        let (statements, end) = match function.body.split_last() {
            Some((Stmt::Return(value), statements)) => (statements, self.expr(value)),
            _ if function.result.is_void() => (&function.body[..], quote!(())),
            _ => (&function.body[..], quote!(::core::unreachable!())),
        };
        let operators = self.operators(&function.operators_of(&function.body));
        let statements = self.serial(statements);
        let lane = own("__lane");
        let (generics, _) = self.generics();
        let sites = self.sites();
        let has_message = function.sites.iter().any(|site| site.message.is_some());
        let output = has_message.then(|| own("__output")).into_iter();
        let result = self.ty(&function.result);
        let body = quote! {
            #(let #output = __sk::HelperOutput;)*
            #operators
            #statements
            Ok(#end)
        };
        // Nothing would tell rustc the type of a hole whose code was dead.
        let holes = self.declare_holes(|hole| text::has_name(&body, &|name| name == hole));
        quote! {
            impl #exports {
                const __SITES: &'static [__sk::Site] = #sites;

                #[inline(always)]
                fn __run<#generics>(#lane: &__sk::Lane, #(#params),*) -> __sk::Result<#result, __sk::Fault> {
                    #holes
                    #body
                }
            }
        }
    }

    /// The ordinary function, which panics at a fault. With no `exports` the helper has a mistake, and is never run.
    fn on_host(&self, exports: Option<&TokenStream>) -> TokenStream {
        let Function { attrs, vis, .. } = self.function;
        let mut sig = self.function.syntax.clone();
        let mut args = Vec::new();
        for input in &mut sig.inputs {
            if let syn::FnArg::Typed(input) = input
                && let syn::Pat::Ident(pattern) = &mut *input.pat
            {
                pattern.mutability = None;
                args.push(pattern.ident.to_token_stream());
            }
        }
        let support = support();
        let (_, types) = self.generics();
        let fault = own("__fault");
        let body = match exports {
            Some(exports) => quote! {
                let #fault = |#fault: #support::Fault| #fault.panic(#exports::__SITES);
                #support::Parts::join(#exports::__run::<#types>(&#support::Lane::new(), #(#support::Parts::split(#args)),*).unwrap_or_else(#fault))
            },
            None => quote!(let _ = (#(#args,)*); ::core::unreachable!()),
        };
        quote! {
            #(#attrs)*
            #[allow(dead_code, clippy::used_underscore_binding, clippy::used_underscore_items)]
            #vis #sig { #body }
        }
    }
}
