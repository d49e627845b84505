//! How one macro gets the tokens of items that stand elsewhere, such as the helpers that a kernel calls.
//!
//! A macro sees only its own item. So `#[sparse_fn] fn square` leaves a `macro_rules!`, `square::tokens`, that appends the
//! function's [`Definition`] to whatever it is given, and passes that on. A kernel that calls `square` and `cube` expands to
//!
//! ```text
//! square::tokens! { (cube::tokens) (resume) REQUEST }
//! ```
//!
//! which rustc turns into `cube::tokens! { (resume) REQUEST { square } }` and then `resume! { REQUEST { square } { cube } }`.
//! `resume` is a procedural macro that reads the [`Request`] and compiles the kernel.
//!
//! A helper imports its own callees in the same way before it defines its macro, and hands them on with itself. Each path is
//! therefore resolved where it was written, and a private callee is as good as a public one.
//!
//! A `#[sparse_type]` does the same. No module can share its name, so its macro has the name itself: `Point!`.

use crate::serial::Role;
use crate::syntax::text;
use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};

/// An item as other macros get it.
pub struct Definition {
    /// Differs from that of every other item, in any crate.
    pub id: Ident,
    pub attribute: TokenStream,
    /// `None` if it has a mistake, which was reported where it stands.
    pub item: Option<syn::Item>,
    /// The items that it names, each with its id.
    pub uses: Vec<Link>,
    /// The constants that it names, each with the name that it exports them by.
    pub constants: Vec<Link>,
}

/// What a path in a definition means.
pub struct Link {
    pub path: String,
    pub target: Ident,
}

/// A path to a marked item.
#[derive(Clone)]
pub struct Import {
    pub path: syn::Path,
}

/// An annotated item, with what has been imported for it so far.
pub struct Request {
    pub role: Role,
    pub attribute: TokenStream,
    pub item: TokenStream,
    pub imports: Vec<Import>,
    /// For each import that has arrived, its definition and then all that it needs. Empty if the item is not marked.
    pub bundles: Vec<Vec<Rc<Definition>>>,
}

impl Definition {
    /// A new id. The count tells apart equal items of one crate.
    pub fn fresh_id(name: &Ident, item: &TokenStream) -> Ident {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let mut hasher = DefaultHasher::new();
        for variable in ["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME"] {
            std::env::var_os(variable).hash(&mut hasher);
        }
        item.to_string().hash(&mut hasher);
        COUNT.fetch_add(1, Relaxed).hash(&mut hasher);
        let hash = hasher.finish();
        let mut id = quote::format_ident!("__sparse_{name}_{hash:016x}");
        id.set_span(Span::call_site());
        id
    }

    /// The id as a number.
    pub fn key(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.id.to_string().hash(&mut hasher);
        hasher.finish()
    }
}

/// Whether the path is written as that of a type, whose macro has its very name. A macro can only go by Rust's conventions.
pub fn is_type(path: &syn::Path) -> bool {
    let last = path.segments.last();
    last.is_some_and(|last| {
        last.ident
            .unraw()
            .to_string()
            .starts_with(char::is_uppercase)
    })
}

impl Request {
    pub fn new(role: Role, attribute: TokenStream, item: TokenStream) -> Self {
        Self {
            role,
            attribute,
            item,
            imports: Vec::new(),
            bundles: Vec::new(),
        }
    }

    /// The place of a path among the imports.
    pub fn position(&self, path: &syn::Path) -> Option<usize> {
        let wanted = text::of(path);
        self.imports
            .iter()
            .position(|import| text::of(&import.path) == wanted)
    }

    pub fn definition(&self, id: &Ident) -> Option<&Rc<Definition>> {
        self.bundles.iter().flatten().find(|known| known.id == *id)
    }

    /// Every definition that has arrived, once.
    pub fn definitions(&self) -> Vec<&Definition> {
        let mut all: Vec<&Definition> = Vec::new();
        for definition in self.bundles.iter().flatten() {
            if all.iter().all(|known| known.id != definition.id) {
                all.push(definition);
            }
        }
        all
    }

    /// What the item's own paths mean.
    pub fn links(&self) -> Vec<Link> {
        let arrived = self.imports.iter().zip(&self.bundles);
        arrived
            .filter_map(|(import, bundle)| {
                Some(Link {
                    path: text::of(&import.path),
                    target: bundle.first()?.id.clone(),
                })
            })
            .collect()
    }
}

impl ToTokens for Link {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { path, target } = self;
        tokens.extend(quote!(#path #target));
    }
}

impl Parse for Link {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Ok(Self {
            path: input.parse::<syn::LitStr>()?.value(),
            target: input.parse()?,
        })
    }
}

impl ToTokens for Definition {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            id,
            attribute,
            item,
            uses,
            constants,
        } = self;
        tokens.extend(quote!(#id (#attribute) { #item } [#(#uses)*] [#(#constants)*]));
    }
}

impl Parse for Definition {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Ok(Self {
            id: input.parse()?,
            attribute: input.parse::<Group>()?.stream(),
            item: bracketed_list(input)?.pop(),
            uses: bracketed_list(input)?,
            constants: bracketed_list(input)?,
        })
    }
}

impl ToTokens for Import {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let path = &self.path;
        tokens.extend(quote!((#path)));
    }
}

impl Parse for Import {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let path = syn::parse2(input.parse::<Group>()?.stream())?;
        Ok(Self { path })
    }
}

impl ToTokens for Request {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            role,
            attribute,
            item,
            imports,
            bundles,
        } = self;
        let role = match role {
            Role::Kernel => quote!(kernel),
            Role::Helper => quote!(helper),
            Role::Type => quote!(marked),
        };
        tokens.extend(quote!(#role (#attribute) { #item } [#(#imports)*] #({ #(#bundles)* })*));
    }
}

impl Parse for Request {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let role = match input.parse::<Ident>()?.to_string().as_str() {
            "kernel" => Role::Kernel,
            "helper" => Role::Helper,
            _ => Role::Type,
        };
        let attribute = input.parse::<Group>()?.stream();
        let item = input.parse::<Group>()?.stream();
        let mut request = Self::new(role, attribute, item);
        request.imports = bracketed_list(input)?;
        while !input.is_empty() {
            let bundle = bracketed_list(input)?;
            request
                .bundles
                .push(bundle.into_iter().map(Rc::new).collect());
        }
        Ok(request)
    }
}

/// All that stands between the next pair of brackets, of any kind.
fn bracketed_list<T: Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
    let all = |inside: ParseStream| {
        let mut list = Vec::new();
        while !inside.is_empty() {
            list.push(inside.parse()?);
        }
        Ok(list)
    };
    syn::parse::Parser::parse2(all, input.parse::<Group>()?.stream())
}
