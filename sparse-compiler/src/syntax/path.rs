//! Names that are no variables: variants, the types' own constants, and the user's.

use super::kind::blank;
use super::{Binding, Lowered, Lowering, text};
use crate::serial::{Class, Constant, Expr, ExprKind, Fold, Named, Need, Ty};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

const OF_ELEMENT: [&str; 2] = ["ZERO", "ONE"];
const OF_REAL: [&str; 7] = [
    "INFINITY",
    "NEG_INFINITY",
    "NAN",
    "EPSILON",
    "MAX",
    "MIN",
    "MIN_POSITIVE",
];
/// What only the library's own text may name.
const IDENTITIES: [(&str, Fold); 3] = [
    ("EMPTY_SUM", Fold::Sum),
    ("EMPTY_MIN", Fold::Min),
    ("EMPTY_MAX", Fold::Max),
];

pub fn last_name(path: &syn::Path) -> String {
    path.segments
        .last()
        .map(|last| last.ident.unraw().to_string())
        .unwrap_or_default()
}

/// The path without its last segment.
pub fn owner_of(path: &syn::Path) -> syn::Path {
    let mut owner = path.clone();
    owner.segments.pop();
    owner.segments.pop_punct();
    owner
}

/// `Some`, `None`, `Ok` or `Err`, if the path is one of those.
pub fn variant(path: &syn::Path) -> Option<&'static str> {
    let name = last_name(path);
    let is_standard = ["", "Option", "Result"].contains(&last_name(&owner_of(path)).as_str());
    ["Some", "None", "Ok", "Err"]
        .into_iter()
        .find(|known| is_standard && *known == name)
}

impl Lowering<'_> {
    /// The number type that the path's last segment belongs to, as in `T::ZERO` or `<f32>::MAX`.
    pub(super) fn owner(&mut self, path: &syn::ExprPath) -> Lowered<Option<Ty>> {
        match &path.qself {
            Some(qself) => self.written_type(&qself.ty).map(Some),
            None => Ok(self.number_type(&owner_of(&path.path))),
        }
    }

    pub(super) fn path(&mut self, path: &syn::ExprPath) -> Lowered {
        let span = path.span();
        match self.local_named(path) {
            Some(Binding::Var(var)) => return Ok(self.function.read(var, span)),
            Some(Binding::Value(value)) => return Ok(Expr { span, ..value }),
            None => {}
        }
        if variant(&path.path) == Some("None") {
            return Ok(self.option(None, span));
        }
        if let Some(sign) = self.ordering_named(&path.path) {
            return Ok(self.ordering(sign, span));
        }
        if let Some(ty) = self.owner(path)? {
            let ty = self.types.head(&ty);
            if let Some(kind) = self.associated(&ty, &last_name(&path.path)) {
                return Ok(Expr::new(kind, ty, span));
            }
            if path.qself.is_some() || !matches!(ty, Ty::Prim(_)) {
                let message = format!(
                    "{} has no such constant: an `Element` has {}, and a `Real` also {}",
                    self.types.describe(&ty),
                    OF_ELEMENT.join(" and "),
                    OF_REAL.join(", ")
                );
                return Err(self.errors.on(path, message));
            }
        }
        Ok(self.constant(&path.path))
    }

    fn associated(&self, ty: &Ty, name: &str) -> Option<ExprKind> {
        let class = self.types.class(ty);
        let among = |names: &[&'static str]| {
            let known = names.iter().find(|known| **known == name)?;
            Some(ExprKind::Named(Named::Associated(known)))
        };
        let is_library = self.frame.library.is_some();
        let identity = IDENTITIES
            .iter()
            .find(|(known, _)| is_library && *known == name);
        match (ty.range(), name, identity) {
            (_, _, Some((_, fold))) => Some(ExprKind::Named(Named::Identity(*fold))),
            (Some((min, _)), "MIN", _) => Some(ExprKind::Int(min)),
            (Some((_, max)), "MAX", _) => Some(ExprKind::Int(max)),
            (_, "ZERO", _) if is_library => {
                Some(blank(ty.clone(), proc_macro2::Span::call_site()).kind)
            }
            _ if matches!(class, Class::Real | Class::Hole) => {
                among(&OF_ELEMENT).or_else(|| among(&OF_REAL))
            }
            _ if Need::Element.is_met_by(class) => among(&OF_ELEMENT),
            _ => None,
        }
    }

    /// Any name that is not the function's own is taken for a `const`; if it is none, rustc says so.
    pub(super) fn constant(&mut self, path: &syn::Path) -> Expr {
        let span = path.span();
        let path = &self.reachable(path);
        let wanted = text::of(path);
        let constants = &mut self.function.constants;
        let known = constants
            .iter()
            .position(|constant| text::of(&constant.path) == wanted);
        let constant = known.unwrap_or_else(|| {
            constants.push(Constant {
                path: path.clone(),
                ty: self.types.foreign(),
            });
            if self.frame.inlined.is_none() {
                self.findings.constants.push(path.clone());
            }
            constants.len() - 1
        });
        Expr::new(
            ExprKind::Constant(constant),
            self.function.constants[constant].ty.clone(),
            span,
        )
    }

    /// The path by which the annotated function reaches a constant. That of an imported item is among its exports.
    fn reachable(&self, path: &syn::Path) -> syn::Path {
        let exported = self.frame.inlined.as_ref().and_then(|helper| {
            let wanted = text::of(path);
            let constants = &helper.definition.constants;
            let number = constants.iter().position(|link| link.path == wanted)?;
            let name = &constants[number].target;
            let key = helper.definition.key();
            let exports = match helper.definition.item {
                Some(syn::Item::Fn(_)) => &helper.exports,
                _ => &quote::quote!(__sk::LengthOf::<#key, #number, _>),
            };
            syn::parse2(quote::quote!(#exports::#name)).ok()
        });
        exported.unwrap_or_else(|| path.clone())
    }

    /// Notes a type that the user had to import, so that the import stays in use.
    pub(super) fn mention(&mut self, ty: syn::Path) {
        if self.frame.is_annotated() {
            self.function.imported.push(ty);
        }
    }
}
