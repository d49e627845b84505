//! Finds a use of a variable outside its block. A reference, a closure or an iterator can carry one there.

use crate::serial::{Stmt, VarId};
use proc_macro2::Span;

/// Where the first such use is. `in_scope` says for each variable whether it is declared before the block.
pub fn first_escape(block: &[Stmt], in_scope: &mut [bool]) -> Option<Span> {
    let mut declared: Vec<VarId> = Vec::new();
    for stmt in block {
        let mut escape = None;
        for expr in stmt.exprs() {
            expr.each(&mut |node| {
                if node.as_var().is_some_and(|var| !in_scope[var]) {
                    escape.get_or_insert(node.span);
                }
            });
        }
        let var = match stmt {
            Stmt::Let(var, _) => Some(*var),
            Stmt::For(inner) => Some(inner.var),
            _ => None,
        };
        if let Some(var) = var {
            in_scope[var] = true;
            declared.push(var);
        }
        let mut inner = stmt.blocks().into_iter();
        if let Some(span) = escape.or_else(|| inner.find_map(|inner| first_escape(inner, in_scope)))
        {
            return Some(span);
        }
        if let Stmt::For(inner) = stmt {
            in_scope[inner.var] = false;
        }
    }
    for var in declared {
        in_scope[var] = false;
    }
    None
}
