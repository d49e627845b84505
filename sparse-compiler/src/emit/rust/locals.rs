//! Tells the runtime how much stack a function's local arrays take. Only rustc knows their sizes.

use super::{Printer, own};
use crate::serial::{Expr, ExprKind, Stmt, Ty, visit, visit_exprs};
use proc_macro2::TokenStream;
use quote::quote;

impl Printer<'_> {
    /// Counts each expression that makes or copies an array, since an unoptimised build gives each its own room.
    pub(super) fn count_local_arrays(&self, blocks: &[&[Stmt]]) -> TokenStream {
        let mut counts: Vec<(Ty, i64)> = Vec::new();
        let mut add = |ty: &Ty, change: i64| match counts.iter_mut().find(|(own, _)| own == ty) {
            Some((_, count)) => *count += change,
            None if may_hold_array(ty) => counts.push((ty.clone(), change)),
            None => {}
        };
        for block in blocks {
            visit_exprs(block, &mut |expr| {
                add(&expr.ty, 1);
                // A variable is not copied to reach a part of it, nor to be assigned to.
                if let Some(whole) = whole_of(expr).filter(|whole| is_place(whole)) {
                    add(&whole.ty, -1);
                }
            });
            visit(block, &mut |stmt| {
                if let Stmt::Assign(target, _) = stmt {
                    add(&target.ty, -1);
                }
            });
        }
        let links = own("__links");
        let note = |(ty, count): &(Ty, i64)| {
            let (witness, count) = (self.witness(ty), usize::try_from(*count).ok()?);
            Some(quote!(#links.locals(#witness, #count);))
        };
        counts.iter().filter_map(note).collect()
    }
}

fn may_hold_array(ty: &Ty) -> bool {
    let is_array = matches!(ty, Ty::Array(..) | Ty::Hole(_));
    !ty.is_list() && (is_array || ty.members().iter().any(may_hold_array))
}

/// The array or tuple of which the expression is a part.
fn whole_of(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Element(parts, _) => Some(&parts[0]),
        ExprKind::Field(whole, _) => Some(whole),
        _ => None,
    }
}

fn is_place(expr: &Expr) -> bool {
    expr.as_var().is_some() || whole_of(expr).is_some_and(is_place)
}
