//! Names: variables, the types' own constants, and the user's.

use super::{Binding, Lowered, Lowering};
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
            _ if class == Class::Real => among(&OF_ELEMENT).or_else(|| among(&OF_REAL)),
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
        let text = |path: &syn::Path| quote::quote!(#path).to_string();
        let wanted = text(path);
        let known = self
            .function
            .constants
            .iter()
            .position(|constant| text(&constant.path) == wanted);
        let constant = known.unwrap_or_else(|| {
            self.function.constants.push(Constant {
                path: path.clone(),
                ty: self.types.foreign(),
            });
            self.function.constants.len() - 1
        });
        Expr::new(
            ExprKind::Constant(constant),
            self.function.constants[constant].ty.clone(),
            path.span(),
        )
    }
}
