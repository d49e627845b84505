//! Loops whose indices were checked ahead. Each such access gets the part of its array that the loop runs along, and the loop
//! counts from zero to the parts' one length. The optimiser then drops the checks, and can vectorise.

use super::expr::site;
use super::{Printer, own};
use crate::serial::{Access, Expr, ExprKind, Stmt, VarId, accesses};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::collections::BTreeMap;

/// A hoisted index: the variable of a loop plus a shift.
struct Along<'a> {
    var: VarId,
    shift: Option<&'a Expr>,
}

fn along(access: &Access) -> Option<Along<'_>> {
    match &access.index.kind {
        _ if !access.is_hoisted => None,
        ExprKind::Var(var) => Some(Along {
            var: *var,
            shift: None,
        }),
        ExprKind::Op(_, both) => match both[0].as_var() {
            Some(var) => Some(Along {
                var,
                shift: Some(&both[1]),
            }),
            None => Some(Along {
                var: both[1].as_var()?,
                shift: Some(&both[0]),
            }),
        },
        _ => None,
    }
}

/// Whether the loop over `var` runs along an array, and so is no longer than that.
pub fn has_parts(var: VarId, body: &[Stmt]) -> bool {
    accesses(body)
        .iter()
        .filter_map(along)
        .any(|along| along.var == var)
}

impl Printer<'_> {
    /// `for var in range { code }`, where `code` is that of `body`.
    pub(super) fn counted_loop(
        &self,
        var: VarId,
        range: &TokenStream,
        body: &[Stmt],
        code: &TokenStream,
    ) -> TokenStream {
        let name = self.var(var, self.function.vars[var].span);
        let (first, count, offset) = (own("__first"), own("__count"), offset(var));
        let mut parts = BTreeMap::new();
        for access in accesses(body) {
            if let Some(along) = along(&access).filter(|along| along.var == var) {
                let (part, array, site) = (
                    self.part(&access, &along),
                    self.array(access.array),
                    site(access.site),
                );
                let shift = along.shift.map_or(quote!(0), |shift| self.expr(shift));
                let binding =
                    quote!(let #part = __sk::Source::part(#array, #first, #shift, #count, #site)?;);
                parts.entry(part.to_string()).or_insert(binding);
            }
        }
        if parts.is_empty() {
            return quote!(for #name in #range { #code });
        }
        let parts = parts.values();
        quote!({
            let (#first, #count) = __sk::ops::first_and_count(#range);
            #(#parts)*
            for #offset in 0..#count { let #name = __sk::ops::add(#first, #offset); #code }
        })
    }

    /// The view that an access goes through, and its index there.
    pub(super) fn view_and_index(&self, access: &Access) -> (Ident, TokenStream) {
        match along(access) {
            Some(along) => {
                let offset = offset(along.var);
                (self.part(access, &along), quote!(#offset))
            }
            None => (self.array(access.array), self.subscript(access)),
        }
    }

    fn part(&self, access: &Access, along: &Along<'_>) -> Ident {
        let shift = match along.shift.map(|shift| &shift.kind) {
            Some(ExprKind::Var(shift)) => format!("var{shift}"),
            Some(ExprKind::Int(shift)) => shift.to_string(),
            _ => "0".to_owned(),
        };
        self.of_array(access.array, &format!("along{}_{shift}", along.var))
    }
}

fn offset(var: VarId) -> Ident {
    Ident::new(&format!("__offset{var}"), Span::mixed_site())
}
