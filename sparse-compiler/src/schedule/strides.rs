//! Which loop of a nest moves along memory, so that neighbouring lanes should take its neighbouring iterations.

use crate::analysis::Definitions;
use crate::parallel::{Loop, serialize};
use crate::serial::{Expr, ExprKind, Op, VarId, visit_accesses_mut};

/// Lanes this many elements apart still share their cache lines.
const NEAR: i128 = 16;

/// Whether the accesses of `inner` move along memory with the outer loop only. `definitions` are those of the outer body.
pub fn runs_along_outer(outer: &Loop, inner: &Loop, definitions: &Definitions) -> bool {
    let mut indices = Vec::new();
    visit_accesses_mut(&mut serialize(&inner.body), &mut |access| {
        indices.push(definitions.resolve(&access.index))
    });
    let is_near = |stride: i128| stride != 0 && stride.abs() <= NEAR;
    let runs_along = |var: VarId| {
        indices
            .iter()
            .any(|index| stride(index, var).is_some_and(is_near))
    };
    !runs_along(inner.var) && runs_along(outer.var)
}

/// By how much the index grows with the variable, if that is a literal.
fn stride(index: &Expr, var: VarId) -> Option<i128> {
    if !index.reads(var) {
        return Some(0);
    }
    match &index.kind {
        ExprKind::Var(_) => Some(1),
        ExprKind::Cast(value) => stride(value, var),
        ExprKind::Op(op, both) | ExprKind::Checked(op, both, _) => {
            match (op, &both[0].kind, &both.last()?.kind) {
                (Op::Add | Op::WrappingAdd, ..) => {
                    stride(&both[0], var)?.checked_add(stride(&both[1], var)?)
                }
                (Op::Sub | Op::WrappingSub, ..) => {
                    stride(&both[0], var)?.checked_sub(stride(&both[1], var)?)
                }
                (Op::Mul | Op::WrappingMul, ExprKind::Int(scale), _) => {
                    stride(&both[1], var)?.checked_mul(*scale)
                }
                (Op::Mul | Op::WrappingMul, _, ExprKind::Int(scale)) => {
                    stride(&both[0], var)?.checked_mul(*scale)
                }
                _ => None,
            }
        }
        _ => None,
    }
}
