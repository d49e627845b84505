//! Gives a first value to each variable that is not plainly assigned before it is read.
//!
//! In `let at = loop { .. break k }` the variable has a value wherever it is read, but once the jumps have become flags
//! neither rustc nor a later pass can see that.

use crate::serial::{Block, Effects, Expr, ExprKind, Function, Stmt, Ty, VarId};
use proc_macro2::Span;

pub fn run(function: &mut Function, block: &mut Block) {
    for n in 0..block.len() {
        for inner in block[n].blocks_mut() {
            run(function, inner);
        }
        if let Stmt::Let(var, None) = block[n]
            && !assigns_first(&block[n + 1..], var)
        {
            let declared = &mut function.vars[var];
            declared.mutable = true;
            block[n] = Stmt::Let(var, Some(zero(&declared.ty, declared.span)));
        }
    }
}

/// Whether every path through the block gives the variable a value before any other use, or leaves the loop's round.
fn assigns_first(block: &[Stmt], var: VarId) -> bool {
    for stmt in block {
        if matches!(stmt, Stmt::Break(_) | Stmt::Continue) {
            return true;
        }
        if Effects::of(std::slice::from_ref(stmt)).used.contains(&var) {
            return match stmt {
                Stmt::Assign(target, _) => target.as_var() == Some(var),
                Stmt::If(_, then, other) => assigns_first(then, var) && assigns_first(other, var),
                _ => false,
            };
        }
    }
    false
}

/// A value of the type, for where any will do.
pub fn zero(ty: &Ty, span: Span) -> Expr {
    let kind = match ty {
        Ty::Tuple(members) => ExprKind::Tuple(members.iter().map(|ty| zero(ty, span)).collect()),
        Ty::Array(element, _) => ExprKind::Repeat(Box::new(zero(element, span))),
        Ty::Hole(_) | Ty::Never => ExprKind::Nothing,
        _ if *ty == Ty::BOOL => ExprKind::Bool(false),
        _ if ty.range().is_some() => ExprKind::Int(0),
        _ => ExprKind::Named(crate::serial::Named::Associated("ZERO")),
    };
    Expr::new(kind, ty.clone(), span)
}
