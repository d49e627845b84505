//! Follows names to their values, so that code is compared by what it computes.

use super::same_number;
use crate::serial::{ArrayId, Effects, Expr, ExprKind, Op, Stmt, VarId, visit};
use std::collections::HashMap;

/// A name with a larger value than this stays a name, so that chains of `let` cannot grow without end.
pub const MOST_NODES: usize = 64;

/// The names in a block whose values would be the same wherever in the block they were computed.
pub struct Definitions {
    pub effects: Effects,
    values: HashMap<VarId, Expr>,
}

/// The range `offsets[row]..offsets[row + 1]`.
pub struct Row {
    pub offsets: ArrayId,
    pub row: Expr,
}

impl Definitions {
    pub fn of(block: &[Stmt]) -> Self {
        let mut definitions = Self {
            effects: Effects::of(block),
            values: HashMap::new(),
        };
        visit(block, &mut |stmt| {
            if let Stmt::Let(var, Some(value)) = stmt
                && !definitions.effects.assigned.contains(var)
                && !definitions.effects.disturbs(value)
            {
                let value = definitions.resolve(value);
                if value.nodes() <= MOST_NODES {
                    definitions.values.insert(*var, value);
                }
            }
        });
        definitions
    }

    pub fn resolve(&self, expr: &Expr) -> Expr {
        expr.substituted(&|var| self.values.get(&var).cloned())
    }

    /// Whether two expressions, evaluated one right after the other, are sure to be equal.
    pub fn same(&self, a: &Expr, b: &Expr) -> bool {
        same_number(&self.resolve(a), &self.resolve(b))
    }

    /// The expression in terms of what is outside the block, if it has one value all through the loop over `counter`.
    pub fn invariant(&self, expr: &Expr, counter: VarId) -> Option<Expr> {
        let resolved = self.resolve(expr);
        let is_inside = |var: VarId| var == counter || self.effects.declared.contains(&var);
        let varies = self.effects.disturbs(&resolved)
            || resolved.any(&mut |node| node.as_var().is_some_and(is_inside));
        (!varies).then_some(resolved)
    }

    /// The row that `start..end` spans, if its ends are neighbours in an array that the block does not write.
    pub fn row(&self, start: &Expr, end: &Expr) -> Option<Row> {
        let ExprKind::Load(first) = self.resolve(start).kind else {
            return None;
        };
        let ExprKind::Load(past) = self.resolve(end).kind else {
            return None;
        };
        let next = (*first.index).clone().op_literal(Op::Add, 1);
        let is_row = first.array == past.array
            && !self.effects.stored.contains(&first.array)
            && same_number(&next, &past.index);
        is_row.then_some(Row {
            offsets: first.array,
            row: *first.index,
        })
    }
}

/// Whether the two are the same tree, whatever checks they have.
pub fn identical(a: &Expr, b: &Expr) -> bool {
    same_tree(a, b, identical)
}

/// Whether the two have the same root, and operands that are alike by `same`.
pub(super) fn same_tree(a: &Expr, b: &Expr, same: fn(&Expr, &Expr) -> bool) -> bool {
    use ExprKind as E;
    let same_root = match (&a.kind, &b.kind) {
        (E::Bool(x), E::Bool(y)) => x == y,
        (E::Int(x), E::Int(y)) => x == y,
        (E::Float(x), E::Float(y)) => x == y,
        (E::Named(x), E::Named(y)) => x == y,
        (E::Constant(x), E::Constant(y))
        | (E::Var(x), E::Var(y))
        | (E::Len(x), E::Len(y))
        | (E::Combine(x, _), E::Combine(y, _)) => x == y,
        (E::Op(x, _) | E::Checked(x, ..), E::Op(y, _) | E::Checked(y, ..)) => x == y,
        (E::Field(_, x), E::Field(_, y)) => x == y,
        (E::Load(x), E::Load(y)) => x.array == y.array,
        (E::Cast(_), E::Cast(_))
        | (E::Repeat(_), E::Repeat(_))
        | (E::Select(_), E::Select(_))
        | (E::Tuple(_), E::Tuple(_))
        | (E::List(_), E::List(_))
        | (E::Holds(_), E::Holds(_))
        | (E::Element(..), E::Element(..)) => true,
        _ => false,
    };
    if !same_root || a.ty != b.ty {
        return false;
    }
    let (left, right) = (a.children(), b.children());
    left.len() == right.len() && left.iter().zip(right).all(|(a, b)| same(a, b))
}
