//! Computes a loop bound on the host alone where the device could get another value.
//!
//! The host needs `n` in `let n = x.powf(y) as usize; for i in 0..n` to size the grid, and the device needs it for the
//! checks that are hoisted out of the loop. Each has its own `powf`. So `n` becomes a parameter, which the host fills in.
//! The same goes for the result of a helper, whose body is out of sight here.

use super::Parallel;
use crate::serial::{Block, Expr, ExprKind, Function, Op, Param, Stmt, Ty, visit_exprs};
use std::collections::BTreeSet;

/// Appends such variables to the parameters, in the order in which the host computes them, and deletes the device's `let`s.
pub fn pass_from_host(function: &mut Function, loops: &mut [(Block, Block, Parallel)]) {
    let on_host: Block = loops
        .iter()
        .flat_map(|(.., parallel)| parallel.sizes.clone())
        .collect();
    let (mut passed, mut inexact_compounds) = (BTreeSet::new(), BTreeSet::new());
    for stmt in &on_host {
        let Stmt::Let(var, Some(value)) = stmt else {
            continue;
        };
        let is_inexact = value.any(&mut |expr| match expr.kind {
            ExprKind::Combine(..)
            | ExprKind::Op(Op::Math("exp" | "ln" | "powf" | "sin" | "cos" | "tanh"), _) => true,
            ExprKind::Var(read) => inexact_compounds.contains(&read),
            _ => false,
        });
        if is_inexact && is_number(value, &on_host) {
            function.params.push(Param::Value(*var));
            passed.insert(*var);
        } else if is_inexact {
            inexact_compounds.insert(*var);
        }
    }
    for (scalars, checks, _) in loops {
        for block in [scalars, checks] {
            block.retain(|stmt| !matches!(stmt, Stmt::Let(var, _) if passed.contains(var)));
        }
    }
}

/// Only a number can be a parameter. A type that rustc infers is one if `code` converts it or computes with it.
fn is_number(value: &Expr, code: &Block) -> bool {
    let mut is_number =
        value.ty.members().is_empty() && !matches!(value.ty, Ty::Hole(_) | Ty::Tuple(_));
    visit_exprs(code, &mut |expr| {
        is_number |= match &expr.kind {
            ExprKind::Op(Op::Len | Op::Eq | Op::Ne, _) => false,
            ExprKind::Op(_, operands) | ExprKind::Checked(_, operands, _) => {
                operands[0].ty == value.ty
            }
            ExprKind::Cast(operand) => operand.ty == value.ty,
            _ => false,
        };
    });
    is_number
}
