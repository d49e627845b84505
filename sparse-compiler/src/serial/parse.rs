//! Gives a function of the serial IR from its text, with no rustc to fetch its helpers.

use super::{Function, Role};
use crate::errors::Errors;
use crate::import::{Definition, Request};
use crate::syntax::{self, Findings};
use quote::ToTokens;
use std::rc::Rc;

/// As [`try_parse`], for a text that the front end should accept.
#[cfg(test)]
pub fn parse(text: &str) -> Function {
    try_parse(text).unwrap_or_else(|errors| panic!("{errors}\nin {text}"))
}

/// The kernel that `text` defines, as the front end leaves it. That is the function marked `#[sparse_kernel]`, or else the
/// last, and the other items are its helpers and types. `Err` holds the errors of the first that is refused.
pub fn try_parse(text: &str) -> Result<Function, String> {
    let file = syn::parse_file(text).map_err(|error| error.to_string())?;
    let mut source = Source::default();
    for item in file.items {
        match item {
            syn::Item::Fn(function) => source.functions.push(function),
            other => source.types.push(other),
        }
    }
    let is_marked = |function: &&syn::ItemFn| {
        let mut paths = function.attrs.iter().map(syn::Attribute::path);
        paths.any(|path| path.is_ident("sparse_kernel"))
    };
    let kernel = source.functions.iter().find(is_marked);
    let kernel = kernel.or(source.functions.last()).cloned();
    source.lower(Role::Kernel, &kernel.ok_or("there is no function")?)
}

/// Does what rustc would for each import that a function asks for.
#[derive(Default)]
struct Source {
    functions: Vec<syn::ItemFn>,
    types: Vec<syn::Item>,
    defined: Vec<Rc<Definition>>,
}

impl Source {
    fn lower(&mut self, role: Role, item: &syn::ItemFn) -> Result<Function, String> {
        let attribute = item.attrs.iter().find_map(|attr| match &attr.meta {
            syn::Meta::List(list) if list.path.is_ident("sparse_fn") => Some(list.tokens.clone()),
            _ => None,
        });
        let mut request = Request::new(role, attribute.unwrap_or_default(), item.to_token_stream());
        loop {
            let mut errors = Errors::default();
            let mut findings = Findings::default();
            let function = syntax::signature(&request, item, &mut errors)
                .and_then(|empty| syntax::body(empty, item, &request, &mut findings, &mut errors));
            if findings.wanted.is_empty() {
                self.define(&item.sig.ident, item.clone().into(), &request);
                return function.map_err(|_| errors.into_text());
            }
            self.import(&mut request, findings)?;
        }
    }

    fn define_type(&mut self, name: &syn::Ident, item: syn::Item) -> Result<(), String> {
        let mut request = Request::new(Role::Type, Default::default(), item.to_token_stream());
        // A type that holds itself then finds nothing.
        self.types
            .retain(|other| other.to_token_stream().to_string() != request.item.to_string());
        loop {
            let mut errors = Errors::default();
            let mut findings = Findings::default();
            let outcome = syntax::marked(&request, &item, &mut findings, &mut errors);
            if findings.wanted.is_empty() {
                self.define(name, item, &request);
                return outcome.map_err(|_| errors.into_text());
            }
            self.import(&mut request, findings)?;
        }
    }

    fn define(&mut self, name: &syn::Ident, item: syn::Item, request: &Request) {
        self.defined.push(Rc::new(Definition {
            id: name.clone(),
            attribute: request.attribute.clone(),
            item: Some(item),
            uses: request.links(),
            constants: Vec::new(),
        }));
    }

    fn import(&mut self, request: &mut Request, findings: Findings) -> Result<(), String> {
        for import in findings.wanted {
            request.bundles.push(self.bundle(&import.path)?);
            request.imports.push(import);
        }
        Ok(())
    }

    fn bundle(&mut self, path: &syn::Path) -> Result<Vec<Rc<Definition>>, String> {
        if let Some(found) = self.defined.iter().find(|known| path.is_ident(&known.id)) {
            return Ok([std::slice::from_ref(found), &self.defined].concat());
        }
        let is_named = |item: &&syn::Item| match item {
            syn::Item::Struct(item) => path.is_ident(&item.ident),
            syn::Item::Type(item) => path.is_ident(&item.ident),
            _ => false,
        };
        if let Some((item, name)) = self
            .types
            .iter()
            .find(is_named)
            .cloned()
            .zip(path.get_ident())
        {
            self.define_type(name, item)?;
            return self.bundle(path);
        }
        let mut functions = self.functions.iter();
        let Some(helper) = functions.find(|helper| path.is_ident(&helper.sig.ident)) else {
            return Ok(Vec::new());
        };
        self.lower(Role::Helper, &helper.clone())?;
        self.bundle(path)
    }
}
