//! Lists: local arrays that grow. A `BTreeMap` is four of them, and a `BTreeSet` the first three.
//!
//! After `7`, `-2` and `5` have been inserted, and the map has been iterated:
//!
//! | list | holds | here |
//! |---|---|---|
//! | `keys` | the keys as they came. A key's place in it is its *slot*, which never changes | `7, -2, 5` |
//! | `index` | a hash table of slots, in a form that is each back end's own | |
//! | `order` | the slots by rising key, as far as they have been sorted | `1, 2, 0` |
//! | `values` | the value of each slot | |
//!
//! A list is a value like any other: `Nothing` is the empty one, `Element` reaches into one, and `let` copies one. Each of the
//! four is a variable of its own, so a pass that only counts keys computes no value and sorts nothing.

use super::{Expr, ExprKind, Len, Op, Stmt, Ty, visit_exprs};

/// The names of a map's lists, in the order of its members.
pub const MAP_MEMBERS: [&str; 4] = ["keys", "index", "order", "values"];

/// The first operand is a list. Those that change it give its next value, and stand only in `list = op(list, ..)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListOp {
    /// `list.len()`.
    Len,
    /// `keys.find(index, key)` is the key's slot, or `keys.len()` if it has none.
    Find,
    /// `list.push(element)`.
    Push,
    /// `index.enter_last(keys)` adds the slot that was pushed last.
    EnterLast,
    /// `order.sort(keys)` takes in the slots that it lacks.
    Sort,
}

impl ListOp {
    /// The method that does it, in Rust and in HIP alike.
    pub fn name(self) -> &'static str {
        match self {
            Self::Len => "len",
            Self::Find => "find",
            Self::Push => "push",
            Self::EnterLast => "enter_last",
            Self::Sort => "sort",
        }
    }

    pub fn changes_list(self) -> bool {
        !matches!(self, Self::Len | Self::Find)
    }

    pub fn of(self, operands: Vec<Expr>) -> Expr {
        let ty = if self.changes_list() {
            operands[0].ty.clone()
        } else {
            Ty::USIZE
        };
        let span = operands[0].span;
        Expr::new(ExprKind::Op(Op::List(self), operands), ty, span)
    }
}

impl Ty {
    pub fn list(element: Self) -> Self {
        Self::Array(Box::new(element), Len::Growing)
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::Array(_, Len::Growing))
    }

    pub fn holds_list(&self) -> bool {
        self.is_list() || self.members().iter().any(Self::holds_list)
    }
}

impl Expr {
    /// The operation and its operands, if it gives the next value of a list.
    pub fn list_change(&self) -> Option<(ListOp, &[Self])> {
        match &self.kind {
            ExprKind::Op(Op::List(op), operands) if op.changes_list() => Some((*op, operands)),
            _ => None,
        }
    }

    pub fn uses_list(&self) -> bool {
        self.any(&mut |node| node.ty.holds_list())
    }
}

pub fn uses_list(block: &[Stmt]) -> bool {
    let mut found = false;
    visit_exprs(block, &mut |expr| found |= expr.ty.holds_list());
    found
}
