//! Names: variables, the types' own constants, and the user's.

use super::{Binding, Lowered, Lowering, text};
use crate::serial::{Class, Constant, Expr, ExprKind, Named, Need, Prim, Storage, Ty};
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

pub fn last_name(path: &syn::Path) -> String {
    path.segments
        .last()
        .map(|last| last.ident.unraw().to_string())
        .unwrap_or_default()
}

impl Lowering<'_> {
    /// The number type that the path's last segment belongs to, as in `T::ZERO` or `<f32>::MAX`.
    pub(super) fn owner(&mut self, path: &syn::ExprPath) -> Lowered<Option<Ty>> {
        if let Some(qself) = &path.qself {
            return self.written_type(&qself.ty).map(Some);
        }
        let mut owner = path.path.clone();
        owner.segments.pop();
        owner.segments.pop_punct();
        Ok(self.named_type(&owner))
    }

    pub(super) fn path(&mut self, path: &syn::ExprPath) -> Lowered {
        let span = path.span();
        match path
            .path
            .get_ident()
            .and_then(|ident| self.lookup(ident))
            .filter(|_| path.qself.is_none())
        {
            Some(Binding::Var(var)) => return Ok(self.function.read(var, span)),
            Some(Binding::Value(value)) => return Ok(Expr { span, ..value }),
            Some(Binding::Array(array)) => {
                let array = &self.function.arrays[array];
                let message = match array.storage {
                    Storage::Scalar => format!("`{0}` is a reference: write `*{0}`", array.name),
                    _ => format!(
                        "`{0}` is an array: write `{0}[index]` or `{0}.len()`",
                        array.name
                    ),
                };
                return Err(self.errors.on(path, message));
            }
            None => {}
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
        let class = ty.class(&self.function.generics);
        let among = |names: &[&'static str]| {
            names
                .iter()
                .find(|known| **known == name)
                .map(|known| ExprKind::Named(Named::Associated(known)))
        };
        match (ty.range(), name) {
            (Some((min, _)), "MIN") => Some(ExprKind::Int(min)),
            (Some((_, max)), "MAX") => Some(ExprKind::Int(max)),
            _ if matches!(class, Class::Real | Class::Hole) => {
                among(&OF_ELEMENT).or_else(|| among(&OF_REAL))
            }
            _ if Need::Element.is_met_by(class)
                && *ty != Ty::Prim(Prim::Usize)
                && !self.is_index(ty) =>
            {
                among(&OF_ELEMENT)
            }
            _ => None,
        }
    }

    fn is_index(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Param(param) if self.function.generics[*param].bound == crate::serial::Bound::SparseIndex)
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

    /// The path by which the annotated function reaches a constant. That of a helper is among the helper's exports.
    fn reachable(&self, path: &syn::Path) -> syn::Path {
        let exported = self.frame.inlined.as_ref().and_then(|helper| {
            let wanted = text::of(path);
            let constants = &helper.definition.constants;
            let name = &constants.iter().find(|link| link.path == wanted)?.target;
            let exports = &helper.exports;
            syn::parse2(quote::quote!(#exports::#name)).ok()
        });
        exported.unwrap_or_else(|| path.clone())
    }
}
