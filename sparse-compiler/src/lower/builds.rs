//! Settles `debug_assert!` for one kind of build, so that a release build is planned as if it were not there.

use crate::serial::{ExprKind, Function, Named, Stmt, rewrite};

/// Takes the `if` from around each debug assertion, and drops those unless `is_debug`. Tells whether there was any.
pub fn settle(function: &mut Function, is_debug: bool) -> bool {
    let mut found = false;
    let operators = function.operators.iter_mut().map(|own| &mut own.body);
    for block in operators.chain([&mut function.body]) {
        rewrite(block, &mut |stmt, out| match stmt {
            Stmt::If(condition, checks, _)
                if matches!(condition.kind, ExprKind::Named(Named::DebugBuild)) =>
            {
                found = true;
                if is_debug {
                    out.extend(checks);
                }
            }
            other => out.push(other),
        });
    }
    found
}
