//! A row's map once it is made: its entries side by side, by rising key. An entry's rank stands for its slot.

use crate::serial::{Access, Block, Expr, ExprKind, Function, ListOp, Op, Stmt, rewrite};

pub struct Entries {
    pub count: Expr,
    /// Those of the first entry.
    pub first_key: Access,
    pub first_value: Access,
}

impl Entries {
    pub fn key(&self, function: &Function, rank: Expr) -> Expr {
        load_after(function, &self.first_key, rank)
    }

    pub fn value(&self, function: &Function, rank: Expr) -> Expr {
        load_after(function, &self.first_value, rank)
    }

    /// Puts a binary search before each statement that looks for a key, if it may run there.
    pub fn replace_searches(&self, function: &mut Function, block: &mut Block) {
        rewrite(block, &mut |mut stmt, out| {
            if !matches!(stmt, Stmt::While(..)) {
                for expr in stmt.exprs_mut() {
                    expr.each_mut(&mut |node| {
                        if is_search(node) && !node.children()[2].may_fault() {
                            *node = self.search(function, node.children()[2].clone(), out);
                        }
                    });
                }
            }
            out.push(stmt);
        });
    }

    /// The rank of `key`, or the count if it is missing.
    fn search(&self, function: &mut Function, key: Expr, out: &mut Block) -> Expr {
        let count = self.count.clone();
        let low = function.bind_mutable("low", Expr::usize(0, key.span), out);
        let high = function.bind_mutable("high", count.clone(), out);
        let mut step = Block::new();
        let sum = low.clone().op(Op::WrappingAdd, high.clone());
        let middle = function.bind("middle", sum.op_literal(Op::Shr, 1), &mut step);
        let above = middle.clone().op_literal(Op::WrappingAdd, 1);
        step.push(Stmt::If(
            self.key(function, middle.clone()).op(Op::Lt, key.clone()),
            vec![Stmt::Assign(low.clone(), above)],
            vec![Stmt::Assign(high.clone(), middle)],
        ));
        out.push(Stmt::While(low.clone().op(Op::Lt, high), step));

        let is_there = self.key(function, low.clone()).op(Op::Eq, key);
        let is_there = low.clone().op(Op::Lt, count.clone()).op(Op::And, is_there);
        function.bind("rank", is_there.select(low, count), out)
    }
}

pub fn is_search(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Op(Op::List(ListOp::Find), _))
}

fn load_after(function: &Function, first: &Access, distance: Expr) -> Expr {
    function.load(Access {
        index: Box::new((*first.index).clone().op(Op::Add, distance)),
        ..first.clone()
    })
}
