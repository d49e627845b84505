//! Turns `return`, and `break` and `continue` with any label, into `if`s and jumps out of the innermost loop.
//!
//! Each place that can be jumped to has a flag. Until the construct that it belongs to is complete, a jump is written as
//! `flag = true`, with the meaning that nothing after it runs. The functions here then make that so.
//!
//! ```text
//! if done { return }           if done {} else {
//! for k in 0..n {                  for k in 0..n {
//!     if x[k] < 0 { return }           if x[k] < 0 { returned = true; break }
//! }                                }
//! y[0] = 1                         if !returned { y[0] = 1 }
//!                              }
//! ```
//!
//! The first `return` needs no flag, so a condition that the host knows is still one.

use crate::limits;
use crate::serial::{Block, Expr, Stmt, VarId, visit};

/// More jumps follow each other than [`limits::EXITS`].
pub struct TooMany;

/// A jump to the place that `flag` stands for.
pub fn jump(flag: &Expr) -> Stmt {
    Stmt::Assign(flag.clone(), Expr::bool(true, flag.span))
}

/// Resolves the jumps to the end of `block`.
pub fn leave_block(block: &mut Block, flag: &Expr) -> Result<(), TooMany> {
    skip_rest(block, flag, false, limits::EXITS)?;
    declare(block, flag);
    Ok(())
}

/// Resolves the jumps that mean `exit`, a `break` or `continue` of the loop with this body.
pub fn leave_loop(body: &mut Block, flag: &Expr, exit: &Stmt) {
    replace_jumps(body, flag, std::slice::from_ref(exit));
    declare(body, flag);
}

/// Declares the flag, if a jump still sets it.
fn declare(block: &mut Block, flag: &Expr) {
    if let Some(var) = flag.as_var().filter(|_| has_jump(block, flag)) {
        block.insert(0, Stmt::Let(var, Some(Expr::bool(false, flag.span))));
    }
}

/// Makes each jump skip the rest of `block`. `is_tested` says that code after the block asks for the flag.
fn skip_rest(block: &mut Block, flag: &Expr, is_tested: bool, room: usize) -> Result<(), TooMany> {
    let jumps = |stmt: &Stmt| has_jump(std::slice::from_ref(stmt), flag);
    let Some(first) = block.iter().position(jumps) else {
        return Ok(());
    };
    let room = room.checked_sub(1).ok_or(TooMany)?;
    let mut rest = block.split_off(first + 1);
    match &mut block[first] {
        Stmt::If(_, then, otherwise) => {
            match (always_jumps(then, flag), always_jumps(otherwise, flag)) {
                (true, true) => rest.clear(),
                (true, false) => otherwise.append(&mut rest),
                (false, true) => then.append(&mut rest),
                (false, false) => {}
            }
            let is_tested = is_tested || !rest.is_empty();
            skip_rest(then, flag, is_tested, room)?;
            skip_rest(otherwise, flag, is_tested, room)?;
        }
        Stmt::For(inner) => end_loop(&mut inner.body, flag, is_tested || !rest.is_empty()),
        Stmt::While(_, body) => end_loop(body, flag, is_tested || !rest.is_empty()),
        _ => {
            rest.clear();
            if !is_tested {
                block.pop();
            }
        }
    }
    if !rest.is_empty() {
        skip_rest(&mut rest, flag, is_tested, room)?;
        block.push(Stmt::If(flag.clone().negation(), rest, Vec::new()));
    }
    Ok(())
}

/// Makes each jump end the loop with this body.
fn end_loop(body: &mut Block, flag: &Expr, is_tested: bool) {
    let mut exit = Vec::from_iter(is_tested.then(|| jump(flag)));
    exit.push(Stmt::Break(flag.span));
    replace_jumps(body, flag, &exit);
}

/// Puts `exit` in the place of each jump. One in an inner loop first leaves that.
fn replace_jumps(block: &mut Block, flag: &Expr, exit: &[Stmt]) {
    for mut stmt in std::mem::take(block) {
        if is_jump(&stmt, flag.as_var()) {
            block.extend_from_slice(exit);
            return;
        }
        let is_loop = matches!(stmt, Stmt::For(_) | Stmt::While(..));
        let leaves_loop = is_loop && has_jump(std::slice::from_ref(&stmt), flag);
        for inner in stmt.blocks_mut() {
            if leaves_loop {
                end_loop(inner, flag, true);
            } else if !is_loop {
                replace_jumps(inner, flag, exit);
            }
        }
        block.push(stmt);
        if leaves_loop {
            let last = Vec::from_iter(exit.last().cloned());
            block.push(Stmt::If(flag.clone(), last, Vec::new()));
        }
    }
}

fn is_jump(stmt: &Stmt, flag: Option<VarId>) -> bool {
    matches!(stmt, Stmt::Assign(target, _) if target.as_var() == flag)
}

fn has_jump(block: &[Stmt], flag: &Expr) -> bool {
    let mut found = false;
    visit(block, &mut |stmt| found |= is_jump(stmt, flag.as_var()));
    found
}

fn always_jumps(block: &[Stmt], flag: &Expr) -> bool {
    block.iter().any(|stmt| match stmt {
        Stmt::If(_, then, otherwise) => always_jumps(then, flag) && always_jumps(otherwise, flag),
        _ => is_jump(stmt, flag.as_var()),
    })
}
