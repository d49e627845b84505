//! Makes one loop of a parallel loop and a dense one inside it, so that threads share out all their iterations evenly,
//! however few the outer ones are.
//!
//! ```text
//! for i in 0..m { let at = ind[i]; for j in 0..n { .. } }
//! for cell in 0..m * n { let i = cell / n; let j = cell - i * n; let at = ind[i]; .. }
//! ```
//!
//! Neighbouring cells differ in the variable that moves along memory, whichever loop that belongs to.

use super::strides::runs_along;
use crate::analysis::Definitions;
use crate::parallel::{self, Combiner, Loop, Node, Program, Reason, join, serial, serialize};
use crate::serial::{Block, Cause, Effects, Expr, Function, Op, Stmt, Ty};

pub fn dense_nests(function: &mut Function, program: &mut Program) {
    for mut node in std::mem::take(program) {
        for inner in node.programs_mut() {
            dense_nests(function, inner);
        }
        let collapsed = match &node {
            Node::Loop(outer) => collapse(function, outer),
            _ => None,
        };
        parallel::append(program, collapsed.unwrap_or_else(|| vec![node]));
    }
}

fn collapse(function: &mut Function, outer: &Loop) -> Option<Program> {
    let (head, inner): (&[Stmt], &Loop) = match &outer.body[..] {
        [Node::Loop(inner)] => (&[], inner),
        [Node::Serial(head), Node::Loop(inner)] => (head, inner),
        _ => return None,
    };
    if !outer.order.is_any() || !inner.order.is_any() {
        return None;
    }
    let definitions = Definitions::of(&serialize(&outer.body));
    let start = definitions.invariant(&inner.start, outer.var)?;
    let end = definitions.invariant(&inner.end, outer.var)?;
    if !can_repeat(head, inner) || !have_one_reduction(outer, inner) {
        return None;
    }

    let span = outer.span;
    let mut before = Block::new();
    let height = function.simplify("height", outer.count(), &mut before);
    // The inner bounds are evaluated only if the outer loop runs.
    let [start, end] = [("first", start), ("past", end)].map(|(name, bound)| {
        let runs = height.clone().op_literal(Op::Ne, 0);
        let bound = if bound.may_fault() {
            runs.select(bound, Expr::usize(0, span))
        } else {
            bound
        };
        function.simplify(name, bound, &mut before)
    });
    let count = function.simplify("width", parallel::count(&start, &end), &mut before);
    // Beside an empty inner loop, each row still has one cell for the checks of its head.
    let has_checks = head
        .iter()
        .any(|stmt| !matches!(stmt, Stmt::Let(_, Some(value)) if !value.may_fault()));
    let (width, body) = if has_checks {
        let width = function.bind("width", count.clone().op_literal(Op::Max, 1), &mut before);
        (width, when(count.op_literal(Op::Ne, 0), inner.body.clone()))
    } else {
        (count, inner.body.clone())
    };
    let site = function.site(Cause::BoundOverflow, "", inner.span);
    let cells = function.bind(
        "cells",
        height.clone().checked(Op::Mul, width.clone(), site),
        &mut before,
    );

    let var = function.temporary("cell", Ty::USIZE, span);
    let cell = function.read(var, span);
    let is_swapped = !runs_along(inner, inner) && runs_along(outer, inner);
    let length = if is_swapped { height } else { width };
    let mut counting = Block::new();
    let quotient = function.apply(cell.clone(), Op::Div, length.clone());
    let slow = function.bind("slow", quotient, &mut counting);
    let fast = cell.op(Op::Sub, slow.clone().op(Op::Mul, length));
    let (row, column) = if is_swapped {
        (fast, slow)
    } else {
        (slow, fast)
    };
    counting.push(Stmt::Let(outer.var, Some(counted_from(&outer.start, row))));
    counting.push(Stmt::Let(inner.var, Some(counted_from(&start, column))));

    let mut whole = Loop {
        var,
        start: Expr::usize(0, span),
        end: cells,
        body: join([serial(counting), serial(head.to_vec()), body]),
        ..outer.clone()
    };
    whole.accumulated.extend(&inner.accumulated);
    let [outer_header, inner_header] = [outer, inner].map(|own| match &own.source.header {
        quoted if quoted.contains('`') => quoted.clone(),
        plain => format!("`{plain}`"),
    });
    whole.source.header = format!("{outer_header} with {inner_header}");
    for &array in &inner.accumulated {
        let name = &function.arrays[array].name;
        let is_about_it = |reason: &Reason| reason.subject == *name;
        whole.reasons.retain(|reason| !is_about_it(reason));
        whole.reasons.extend(
            inner
                .reasons
                .iter()
                .find(|reason| is_about_it(reason))
                .cloned(),
        );
    }
    Some(join([serial(before), vec![Node::Loop(Box::new(whole))]]))
}

/// Whether each cell of a row can run the row's head for itself.
fn can_repeat(head: &[Stmt], inner: &Loop) -> bool {
    let effects = Effects::of(head);
    let written = Effects::of(&serialize(&inner.body)).stored;
    let changes_nothing = !effects.writes() && effects.assigned_outside().next().is_none();
    changes_nothing && !effects.loops && effects.loaded.is_disjoint(&written)
}

/// Whether both loops reduce only what the whole nest does, in any order.
fn have_one_reduction(outer: &Loop, inner: &Loop) -> bool {
    let is_fold = |own: &parallel::Reduction| matches!(own.operator, Combiner::Fold(_));
    let is_shared =
        |own: &parallel::Reduction| outer.reductions.iter().any(|other| other.var == own.var);
    outer.scan.is_none()
        && inner.scan.is_none()
        && outer.reductions.iter().all(is_fold)
        && inner.reductions.iter().all(is_shared)
}

fn when(condition: Expr, program: Program) -> Program {
    if parallel::has_loop(&program) {
        return vec![Node::If(condition, program, Program::new())];
    }
    serial(vec![Stmt::when(condition, serialize(&program))])
}

fn counted_from(start: &Expr, count: Expr) -> Expr {
    if start.is_zero() {
        count
    } else {
        start.clone().op(Op::Add, count)
    }
}
