//! Lanes count past a loop's end before they stop, so an inner loop whose end may be near 2^64 counts from zero.

use crate::analysis::Definitions;
use crate::parallel::{self, Node, Program, serialize};
use crate::serial::{Block, Expr, ExprKind, Function, Op, Stmt, Storage, Ty};

pub fn inner_loops(function: &mut Function, program: &mut Program) {
    for node in program {
        match node {
            Node::Loop(outer) => {
                let definitions = Definitions::of(&serialize(&outer.body));
                rebase_in(function, &mut outer.body, &definitions);
            }
            other => other
                .programs_mut()
                .into_iter()
                .for_each(|inner| inner_loops(function, inner)),
        }
    }
}

fn rebase_in(function: &mut Function, body: &mut Program, definitions: &Definitions) {
    for mut node in std::mem::take(body) {
        for inner in node.programs_mut() {
            rebase_in(function, inner, definitions);
        }
        if let Node::Loop(inner) = &mut node
            && !matches!(inner.start.kind, ExprKind::Int(..=0xffff_ffff))
            && !is_size(function, &definitions.resolve(&inner.end))
        {
            let mut before = Block::new();
            let count = function.bind("rounds", inner.count(), &mut before);
            let round = function.temporary("round", Ty::USIZE, inner.span);
            let value = inner
                .start
                .clone()
                .op(Op::WrappingAdd, function.read(round, inner.span));
            let own = vec![Stmt::Let(inner.var, Some(value))];
            inner.body = parallel::join([
                parallel::serial(own.clone()),
                std::mem::take(&mut inner.body),
            ]);
            if let Some(scan) = &mut inner.scan {
                scan.count.splice(..0, own);
            }
            inner.var = round;
            inner.start = Expr::usize(0, inner.span);
            inner.end = count;
            parallel::append(body, [Node::Serial(before)]);
        }
        parallel::append(body, [node]);
    }
}

/// Whether the value is known to be below 2^63.
fn is_size(function: &Function, value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Len(_) => true,
        ExprKind::Load(access) => function.arrays[access.array].storage == Storage::Positions,
        ExprKind::Cast(narrow) => narrow
            .ty
            .range()
            .is_some_and(|range| range.0 == 0 && range.1 <= u32::MAX.into()),
        ExprKind::Op(Op::Min, both) => both.iter().any(|side| is_size(function, side)),
        _ => false,
    }
}
