//! Each rule, broken in a function that keeps the others.

use crate::serial::{Expr, ExprKind, Function, Operator, Stmt, parse, visit_exprs_mut};
use proc_macro2::Span;

const SUM: &str = "fn sum(x: &[i32], y: &mut [i32], n: usize) -> i32 {
    let mut total = 0;
    for i in 0..n {
        let term = x[i];
        total = total + term;
        y[i] = total;
    }
    total
}";

#[track_caller]
fn assert_refused(damage: impl FnOnce(&mut Function), reason: &str) {
    let mut function = parse(SUM);
    assert_eq!(super::function(&function), Ok(()));
    damage(&mut function);
    assert_eq!(super::function(&function), Err(reason.to_owned()));
}

fn loop_body(function: &mut Function) -> &mut Vec<Stmt> {
    function.body[1].blocks_mut().remove(0)
}

#[test]
fn a_variable_is_declared_once_and_used_in_its_scope() {
    let twice = |function: &mut Function| function.body.insert(0, function.body[0].clone());
    assert_refused(twice, "`total` is declared twice");
    let early = |function: &mut Function| loop_body(function).swap(0, 1);
    assert_refused(early, "`term` is used out of its scope");
    let late = |function: &mut Function| {
        let addition = loop_body(function).remove(1);
        function.body.insert(2, addition);
    };
    assert_refused(late, "`term` is used out of its scope");
}

#[test]
fn only_what_may_change_is_written() {
    let read_only = |function: &mut Function| function.arrays[1].mutable = false;
    assert_refused(read_only, "`y` is written, but is read-only");
    let unmarked = |function: &mut Function| {
        for var in &mut function.vars {
            var.assigned = false;
        }
    };
    assert_refused(unmarked, "`total` is assigned to, but is not marked so");
}

#[test]
fn operands_have_their_operation_s_type() {
    let mixed = |function: &mut Function| {
        visit_exprs_mut(&mut function.body, &mut |expr| {
            if let ExprKind::Op(_, operands) = &mut expr.kind {
                operands[1] = Expr::usize(7, expr.span);
            }
        });
    };
    assert_refused(mixed, "`7` is `usize`, where `i32` is due");
}

#[test]
fn jumps_stand_where_they_can_be_taken() {
    let outside = |function: &mut Function| function.body.insert(2, Stmt::Continue);
    assert_refused(outside, "a `break` or `continue` is outside any loop");
    let early = |function: &mut Function| function.body.swap(1, 2);
    assert_refused(early, "a `return` is not the kernel's last statement");
}

#[test]
fn an_operator_keeps_to_its_own_variables() {
    let reads_n = |function: &mut Function| {
        let span = Span::call_site();
        let result = function.read(0, span);
        let earlier = function.temporary("a", result.ty.clone(), span);
        let later = function.temporary("b", result.ty.clone(), span);
        function.operators.push(Operator {
            name: "join".to_owned(),
            span,
            earlier,
            later,
            body: Vec::new(),
            result,
            is_lopsided: false,
        });
    };
    assert_refused(
        reads_n,
        "`n` is used out of its scope, in the operator `join`",
    );
}
