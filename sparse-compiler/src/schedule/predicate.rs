//! Turns an `if` around parallel loops into straight code with a flag, since all threads must reach such a loop.
//!
//! `if c { let a = ..; for .. { } b }` becomes `let taken = c; let mut a; if taken { a = ..; } for .. { } if taken { b }`,
//! where the loop has no iterations unless `taken`.

use crate::serial::{Block, Expr, Function, Op, Stmt};

/// The flag under which some code runs, if there is one.
pub type Guard = Option<Expr>;

/// Appends the statements under their guard. Their variables stay in scope, and are zero where they do not run.
pub fn append_guarded(function: &mut Function, guard: &Guard, block: Block, out: &mut Block) {
    let Some(guard) = guard else {
        return out.extend(block);
    };
    let mut guarded = Block::new();
    for stmt in block {
        let (var, value) = match stmt {
            Stmt::Let(var, value) => (var, value),
            Stmt::Try(body, passed) => {
                let declared = function.vars[passed].clone();
                let own = function.temporary(&declared.name, declared.ty, declared.span);
                guarded.push(Stmt::Try(body, own));
                (passed, Some(function.read(own, declared.span)))
            }
            other => {
                guarded.push(other);
                continue;
            }
        };
        let declared = &mut function.vars[var];
        declared.mutable = true;
        declared.assigned = true;
        out.push(Stmt::Let(var, None));
        guarded.extend(value.map(|value| Stmt::Assign(function.read(var, value.span), value)));
    }
    if !guarded.is_empty() {
        out.push(Stmt::when(guard.clone(), guarded));
    }
}

/// Appends the flags of an `if`'s two branches, and gives them. The second is left out if there is no `else`.
pub fn branches(
    function: &mut Function,
    guard: &Guard,
    condition: Expr,
    has_else: bool,
    out: &mut Block,
) -> [Guard; 2] {
    let under_guard = |condition: Expr| {
        guard
            .iter()
            .fold(condition, |own, guard| guard.clone().op(Op::And, own))
    };
    let taken = function.bind("taken", under_guard(condition), out);
    let other =
        has_else.then(|| function.bind("not_taken", under_guard(taken.clone().negation()), out));
    [Some(taken), other]
}
