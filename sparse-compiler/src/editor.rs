//! What rust-analyzer gets in place of a compiled body.
//!
//! It finds what a token means by looking for that token in the expansion, and a compiled body keeps few of the user's. So
//! it is given the body as it was written, beside a kernel or a helper that only faults:
//!
//! ```text
//! #[sparse_kernel] fn half<T: Real, I: SparseIndex>(x: &[T], at: &[I]) -> T { panic!() }
//! const _: () = { fn __body<T: Real, I: SparseIndex>(x: &[f64], at: &[usize]) -> f64 { x[at[0]] / 2.0 } };
//! ```
//!
//! The types are concrete since plain Rust has no literal or cast of a type `T`, and cannot index by an `I`. rustc never sees
//! any of this. The editor still shows the compiler's own errors, since it has them from `cargo check`.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::env;
use std::sync::LazyLock;

const INDEX_BOUNDS: &[&str] = &["SparseIndex"];
const NUMBER_BOUNDS: &[&str] = &["Element", "Scalar", "Real"];

/// Whether the macros run in rust-analyzer's server for them. Unlike a variable of the environment, the program's name
/// cannot pass from there to a real build.
pub fn is_asking() -> bool {
    static IS_ASKING: LazyLock<bool> = LazyLock::new(|| {
        let program = env::current_exe().unwrap_or_default();
        let name = program.file_name().unwrap_or_default();
        name.to_string_lossy().starts_with("rust-analyzer")
    });
    *IS_ASKING
}

/// The kernel with a body that only faults, from which to make its launcher.
pub fn kernel_without_body(kernel: &syn::ItemFn) -> TokenStream {
    let syn::ItemFn {
        attrs, vis, sig, ..
    } = kernel;
    quote!(#(#attrs)* #vis #sig { panic!() })
}

/// The helper as the plain bodies call it.
pub fn helper_without_body(helper: &syn::ItemFn) -> TokenStream {
    let syn::ItemFn {
        attrs, vis, sig, ..
    } = helper;
    let (name, generics) = (&sig.ident, &sig.generics);
    let (inputs, output, clause) = (&sig.inputs, &sig.output, &generics.where_clause);
    let indices = bounded_by(generics, INDEX_BOUNDS);
    let header = replace(quote!((#inputs) #output), &indices, "usize");
    quote!(#(#attrs)* #vis fn #name #generics #header #clause { loop {} })
}

/// The function as plain Rust, where nothing can name it.
pub fn plain_body(function: &syn::ItemFn) -> TokenStream {
    let syn::Signature {
        generics,
        inputs,
        output,
        ..
    } = &function.sig;
    let (body, clause) = (&function.block, &generics.where_clause);
    let concrete = |tokens| {
        let tokens = replace(tokens, &bounded_by(generics, INDEX_BOUNDS), "usize");
        replace(tokens, &bounded_by(generics, NUMBER_BOUNDS), "f64")
    };
    let header = concrete(quote!((#inputs) #output));
    let body = concrete(quote!(#body));
    quote!(const _: () = { fn __body #generics #header #clause #body };)
}

/// The type parameters that have one of these bounds, beside their names or after `where`.
fn bounded_by(generics: &syn::Generics, traits: &[&str]) -> Vec<String> {
    let is_wanted = |bound: &syn::TypeParamBound| match bound {
        syn::TypeParamBound::Trait(bound) => {
            let last = bound.path.segments.last();
            last.is_some_and(|segment| traits.iter().any(|name| segment.ident == name))
        }
        _ => false,
    };
    let mut names = Vec::new();
    for parameter in generics.type_params() {
        if parameter.bounds.iter().any(is_wanted) {
            names.push(parameter.ident.to_string());
        }
    }
    for predicate in generics
        .where_clause
        .iter()
        .flat_map(|clause| &clause.predicates)
    {
        if let syn::WherePredicate::Type(predicate) = predicate
            && predicate.bounds.iter().any(is_wanted)
        {
            names.push(predicate.bounded_ty.to_token_stream().to_string());
        }
    }
    names
}

/// Puts `concrete` in place of each `T` and `T::Real`, for every `T` among the parameters.
fn replace(tokens: TokenStream, parameters: &[String], concrete: &str) -> TokenStream {
    let tokens = Vec::from_iter(tokens);
    let mut rest = &tokens[..];
    let mut replaced = Vec::new();
    while let [token, after @ ..] = rest {
        rest = after;
        replaced.push(match token {
            TokenTree::Ident(name) if parameters.iter().any(|parameter| name == parameter) => {
                if let [
                    TokenTree::Punct(_),
                    TokenTree::Punct(second),
                    TokenTree::Ident(part),
                    after @ ..,
                ] = rest
                    && second.as_char() == ':'
                    && part == "Real"
                {
                    rest = after;
                }
                TokenTree::Ident(Ident::new(concrete, Span::call_site()))
            }
            TokenTree::Group(group) => {
                let inside = replace(group.stream(), parameters, concrete);
                let mut new = Group::new(group.delimiter(), inside);
                new.set_span(group.span());
                TokenTree::Group(new)
            }
            other => other.clone(),
        });
    }
    TokenStream::from_iter(replaced)
}

#[cfg(test)]
mod tests {
    use super::*;
    use syn::parse_quote;

    #[test]
    fn a_body_stays_as_written_but_for_its_generic_types() {
        let kernel = parse_quote! {
            pub fn pick<T: Scalar, I>(x: &[T], at: &[[I; 2]]) -> T::Real where I: SparseIndex {
                (x[at[0][1]] + T::ONE).abs() + T::Real::ONE
            }
        };
        let wanted = quote! {
            const _: () = {
                fn __body<T: Scalar, I>(x: &[f64], at: &[[usize; 2]]) -> f64 where I: SparseIndex {
                    (x[at[0][1]] + f64::ONE).abs() + f64::ONE
                }
            };
        };
        assert_eq!(plain_body(&kernel).to_string(), wanted.to_string());
        let listing = crate::list(&kernel_without_body(&kernel).to_string());
        assert_eq!(listing.err(), None);
    }

    #[test]
    fn a_helper_stays_generic_in_its_numbers() {
        let helper = parse_quote!(
            pub fn at<T: Real, I: SparseIndex>(x: &[T], at: &[I]) -> T {
                x[at[0]]
            }
        );
        let wanted = quote!(
            pub fn at<T: Real, I: SparseIndex>(x: &[T], at: &[usize]) -> T {
                loop {}
            }
        );
        assert_eq!(helper_without_body(&helper).to_string(), wanted.to_string());
    }

    #[test]
    fn no_other_program_is_taken_for_the_editor() {
        assert!(!is_asking());
    }
}
