//! Finds the subscripts that are loaded positions, which a fault shows as they are stored.

use crate::serial::{
    Cause, Expr, ExprKind, Function, Param, Stmt, Storage, visit, visit_accesses_mut,
};

pub fn name_subscripts(function: &mut Function) {
    let mut holds_position = vec![true; function.vars.len()];
    for param in &function.params {
        if let Param::Value(var) = param {
            holds_position[*var] = false;
        }
    }
    let is_position = |expr: &Expr, holds_position: &[bool]| match &expr.kind {
        ExprKind::Load(access) => function.arrays[access.array].storage == Storage::Positions,
        ExprKind::Var(var) => holds_position[*var],
        _ => false,
    };
    // The second round sees what a loop assigns after a use.
    for _ in 0..2 {
        visit(&function.body, &mut |stmt| match stmt {
            Stmt::Let(var, Some(value))
            | Stmt::Assign(
                Expr {
                    kind: ExprKind::Var(var),
                    ..
                },
                value,
            ) => holds_position[*var] &= is_position(value, &holds_position),
            Stmt::For(inner) => holds_position[inner.var] = false,
            _ => {}
        });
    }
    visit_accesses_mut(&mut function.body, &mut |access| {
        if is_position(&access.index, &holds_position) {
            function.sites[access.site].cause = Cause::Position;
        }
    });
}
