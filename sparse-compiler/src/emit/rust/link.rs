//! The code that tells the runtime what the HIP text leaves open: inferred types and constants.

use super::ty::hole;
use super::{Printer, at, own};
use crate::emit::hip::Names;
use crate::serial::{Class, Expr, ExprKind, Named, Stmt, Ty, visit_exprs};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

impl Printer<'_> {
    /// Empty if the HIP text leaves nothing open. `written` is the kernel's body, and `device` all that a GPU runs.
    pub(super) fn links(&self, names: &Names, written: &[Stmt], device: &[Stmt]) -> TokenStream {
        let (links, function) = (own("__links"), self.function);
        let mut code = self.count_local_arrays(&[written]);
        let mut asks_for_build = false;
        visit_exprs(device, &mut |expr| {
            asks_for_build |= matches!(expr.kind, ExprKind::Named(Named::DebugBuild))
        });
        if asks_for_build {
            code.extend(quote!(#links.integer("DEBUG_BUILD", ::core::cfg!(debug_assertions));));
        }
        for (witness, name) in (0..).map(hole).zip(&names.holes) {
            code.extend(quote!(#links.typedef(#name, #witness);));
        }
        for (constant, name) in function.constants.iter().zip(&names.constants) {
            let value = self.constant(constant);
            let (path, witness, method) = (
                &constant.path,
                self.witness(&constant.ty),
                own(if constant.is_integer() {
                    "integer"
                } else {
                    "constant"
                }),
            );
            code.extend(
                quote_spanned!(at(path.span())=> #links.#method(#name, __sk::tie(#witness, #value));),
            );
        }
        let mut casts: Vec<(Ty, Ty)> = Vec::new();
        for block in [written, device] {
            visit_exprs(block, &mut |expr| {
                casts.extend(
                    self.doubtful_cast(expr)
                        .filter(|cast| !casts.contains(cast)),
                )
            });
        }
        for (from, to) in casts {
            let (from, to) = (self.witness(&from), self.witness(&to));
            code.extend(quote!(#links.cast(#from, #to);));
        }
        code
    }

    /// The types of a cast that may drop an imaginary part in some variant.
    fn doubtful_cast(&self, expr: &Expr) -> Option<(Ty, Ty)> {
        let ExprKind::Cast(value) = &expr.kind else {
            return None;
        };
        let is_doubtful = value.ty != expr.ty && value.ty.may_be_complex(&self.function.generics);
        let is_complex = matches!(expr.ty, Ty::Prim(_))
            && expr.ty.class(&self.function.generics) == Class::Scalar;
        (is_doubtful && !is_complex).then(|| (value.ty.clone(), expr.ty.clone()))
    }
}
