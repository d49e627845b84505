//! By how much an index grows from one iteration of a loop to the next.
//!
//! With `i` as the loop's variable, `base + 4 * i` has the stride 4, `col[k] * d` has 0, and `i * d` has none that is known.

use crate::serial::{Expr, ExprKind, Op, Stmt, VarId, visit};
use std::collections::HashMap;

/// The operator and the operands of a sum, a difference or a product in an index, plain or wrapping.
pub fn modular(index: &Expr) -> Option<(Op, &Expr, &Expr)> {
    let (ExprKind::Op(op, both) | ExprKind::Checked(op, both, _)) = &index.kind else {
        return None;
    };
    matches!(op.plain(), Op::Add | Op::Sub | Op::Mul).then(|| (op.plain(), &both[0], &both[1]))
}

/// The stride of an index whose names are resolved, if it is a literal.
pub fn stride(index: &Expr, var: VarId) -> Option<i128> {
    if !index.reads(var) {
        return Some(0);
    }
    if index.as_var().is_some() {
        return Some(1);
    }
    let (op, left, right) = modular(index)?;
    combine(op, [left, right], &|operand| stride(operand, var))
}

/// Whether a resolved index moves by the same amount in each iteration, known or not, as `first - i * step` does.
pub fn runs_along(index: &Expr, var: VarId) -> bool {
    let Some((_, left, right)) = modular(index) else {
        return index.as_var() == Some(var);
    };
    let moves = |moving, fixed: &Expr| runs_along(moving, var) && !fixed.reads(var);
    moves(left, right) || moves(right, left)
}

fn combine(
    op: Op,
    [left, right]: [&Expr; 2],
    stride: &dyn Fn(&Expr) -> Option<i128>,
) -> Option<i128> {
    match (op, &left.kind, &right.kind) {
        (Op::Add, ..) => stride(left)?.checked_add(stride(right)?),
        (Op::Sub, ..) => stride(left)?.checked_sub(stride(right)?),
        (_, ExprKind::Int(scale), _) => stride(right)?.checked_mul(*scale),
        (_, _, ExprKind::Int(scale)) => stride(left)?.checked_mul(*scale),
        _ => (stride(left)? == 0 && stride(right)? == 0).then_some(0),
    }
}

/// The strides between most neighbouring iterations, which are only good for choosing a schedule. Here `i / d` has the
/// stride 0, and `i % d` has 1.
pub struct UsualStrides(HashMap<VarId, Option<i128>>);

impl UsualStrides {
    /// In the `body` of the loop over `var`.
    pub fn of(body: &[Stmt], var: VarId) -> Self {
        let mut strides = Self(HashMap::from([(var, Some(1))]));
        visit(body, &mut |stmt| {
            let (named, stride) = match stmt {
                Stmt::Let(named, Some(value)) => (Some(*named), strides.get(value)),
                Stmt::For(inner) => (Some(inner.var), strides.get(&inner.start)),
                Stmt::Assign(target, _) => (target.root(), None),
                _ => return,
            };
            strides.0.extend(named.map(|named| (named, stride)));
        });
        strides
    }

    pub fn get(&self, expr: &Expr) -> Option<i128> {
        let is_steady = |operand: &Expr| self.get(operand) == Some(0);
        match &expr.kind {
            ExprKind::Var(var) => self.0.get(var).copied().unwrap_or(Some(0)),
            ExprKind::Cast(value) => self.get(value),
            ExprKind::Select(parts) if is_steady(&parts[0]) => self.get(&parts[1]),
            ExprKind::Op(op, both) | ExprKind::Checked(op, both, _) if both.len() == 2 => {
                match op.plain() {
                    op @ (Op::Add | Op::Sub | Op::Mul) => {
                        combine(op, [&both[0], &both[1]], &|operand| self.get(operand))
                    }
                    Op::Div | Op::Shr if is_steady(&both[1]) => self.get(&both[0]).map(|_| 0),
                    Op::Rem if is_steady(&both[1]) => self.get(&both[0]),
                    _ => both.iter().all(is_steady).then_some(0),
                }
            }
            _ => expr.children().into_iter().all(is_steady).then_some(0),
        }
    }
}
