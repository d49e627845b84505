//! Turns `continue` into `if`, so that a loop's body runs from top to bottom.
//!
//! `if c { a; continue; } b` becomes `if c { a } else { b }`. Where the `continue` stands deeper, so that `b` would have to
//! be copied, it sets a flag that `b` is then guarded by.

use crate::serial::{Block, Expr, Function, Stmt};
use proc_macro2::Span;

/// Each one nests the rest of the body a level deeper. A body with more keeps them all, and its loop stays serial.
const MOST_CONTINUES: usize = 64;

/// Removes those that belong to the loop whose body this is.
pub fn remove_continues(function: &mut Function, body: &mut Block) {
    let mut count = 0;
    for stmt in body.iter() {
        stmt.jumps(&mut |jump| {
            count += usize::from(matches!(jump, Stmt::Continue));
            false
        });
    }
    if !(1..=MOST_CONTINUES).contains(&count) {
        return;
    }
    let mut removal = Removal {
        function,
        declaration: Vec::new(),
        skipped: None,
    };
    let structured = removal.block(std::mem::take(body), false);
    let has_flag = !removal.declaration.is_empty();
    *body = [removal.declaration, structured].concat();
    if has_flag {
        crate::lower::initialise::run(function, body);
    }
}

/// Replaces each block that ends in a `break` of the loop whose body this is by `with(the statements before it)`, and
/// skips the rest of the iteration.
pub fn replace_breaks(function: &mut Function, body: &mut Block, with: &dyn Fn(Block) -> Block) {
    fn replace(block: &mut Block, with: &dyn Fn(Block) -> Block) {
        for stmt in block.iter_mut() {
            if let Stmt::If(_, then, otherwise) = stmt {
                replace(then, with);
                replace(otherwise, with);
            }
        }
        if let Some(place) = block.iter().position(|stmt| matches!(stmt, Stmt::Break(_))) {
            // The statements up to an earlier jump also decide whether this one is reached.
            let last_jump = block[..place].iter().rposition(continues);
            let mut leaving = block.split_off(last_jump.map_or(0, |place| place + 1));
            leaving.truncate(place - block.len());
            block.extend(with(leaving));
            block.push(Stmt::Continue);
        }
    }
    replace(body, with);
    remove_continues(function, body);
}

fn continues(stmt: &Stmt) -> bool {
    stmt.jumps(&mut |jump| matches!(jump, Stmt::Continue))
}

fn always_jumps(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match stmt {
        Stmt::If(_, then, otherwise) => always_jumps(then) && always_jumps(otherwise),
        other => matches!(other, Stmt::Continue | Stmt::Break(_)),
    })
}

struct Removal<'a> {
    function: &'a mut Function,
    declaration: Block,
    skipped: Option<Expr>,
}

impl Removal<'_> {
    /// `is_followed` says that statements after the block test the flag.
    fn block(&mut self, mut block: Block, is_followed: bool) -> Block {
        let Some(place) = block.iter().position(continues) else {
            return block;
        };
        let mut rest = block.split_off(place + 1);
        let Some(Stmt::If(condition, mut then, mut otherwise)) = block.pop() else {
            if is_followed {
                let skipped = self.skipped();
                let span = skipped.span;
                block.push(Stmt::Assign(skipped, Expr::bool(true, span)));
            }
            return block;
        };
        if always_jumps(&then) {
            otherwise.append(&mut rest);
        } else if always_jumps(&otherwise) {
            then.append(&mut rest);
        }
        let is_tested = is_followed || !rest.is_empty();
        let then = self.block(then, is_tested);
        let otherwise = self.block(otherwise, is_tested);
        block.push(if then.is_empty() {
            Stmt::when(condition.opposite(), otherwise)
        } else {
            Stmt::If(condition, then, otherwise)
        });
        if !rest.is_empty() {
            let rest = self.block(rest, is_followed);
            block.push(Stmt::when(self.skipped().negation(), rest));
        }
        block
    }

    fn skipped(&mut self) -> Expr {
        let unset = Expr::bool(false, Span::call_site());
        let declare = || {
            self.function
                .bind_mutable("skipped", unset, &mut self.declaration)
        };
        self.skipped.get_or_insert_with(declare).clone()
    }
}
