//! The interpreter against results that rustc computes, or that are plain to see.

use super::{Inputs, Outputs, Stop, Value};
use crate::serial::{Cause, ExprKind, Op, Operator, Prim, parse, visit_exprs_mut};
use proc_macro2::Span;

fn ints(values: impl IntoIterator<Item = i128>) -> Value {
    Value::List(values.into_iter().map(Value::Int).collect())
}

fn run(text: &str, types: &[Prim], arguments: &[Value]) -> Result<Outputs, Stop> {
    let inputs = Inputs {
        types: types.to_vec(),
        arguments: arguments.to_vec(),
        ..Inputs::default()
    };
    super::function(&parse(text), &inputs)
}

/// Runs a body both in the interpreter and as Rust.
macro_rules! assert_as_rust {
    ($ty:ident, $value:path, $body:block) => {{
        let text = stringify!(fn f() -> $ty $body);
        let expected: $ty = $body;
        assert_eq!(run(text, &[], &[]).unwrap().result, $value(expected.into()), "{text}");
    }};
}

#[test]
fn numbers_wrap_round_and_convert_as_in_rust() {
    assert_as_rust!(i8, Value::Int, { 100i8.wrapping_mul(3) >> 1 });
    assert_as_rust!(u64, Value::Int, { u64::MAX.wrapping_mul(u64::MAX - 6) });
    assert_as_rust!(i32, Value::Int, { -7 / 2 * 10 + -7 % 2 + (!5u8) as i32 });
    assert_as_rust!(u8, Value::Int, { 300.7f32 as u8 - (-2i32) as u8 });
    assert_as_rust!(f32, Value::Float, { 0.1f32 + 0.2 + 16777217 as f32 });
    assert_as_rust!(f32, Value::Float, { 0.1f32.mul_add(10.0, -1.0) });
    assert_as_rust!(f64, Value::Float, { f64::NAN.max(2.0).sqrt() });
}

#[test]
fn loops_visit_what_rust_s_do() {
    assert_as_rust!(i64, Value::Int, {
        let mut digits = 0;
        for i in (1..=9u8).step_by(3).rev() {
            digits = digits * 10 + i as i64;
        }
        for i in (0..9i64).rev().step_by(2) {
            if i == 6 {
                continue;
            } else if i == 2 {
                break;
            }
            digits = digits * 10 + i;
        }
        while digits % 7 != 0 {
            digits += 1;
        }
        digits
    });
}

#[test]
fn parts_of_tuples_and_local_arrays_are_assigned_to() {
    assert_as_rust!(i32, Value::Int, {
        let mut pair = (1, [2; 3]);
        pair.1[2] += 5;
        pair.0 = pair.1[2] * pair.1[0];
        pair.0
    });
}

const SCATTER: &str = "fn f<T: Element, I: SparseIndex>(key: &[I], x: &[T], y: &mut [T]) {
    for k in 0..key.len() {
        y[key[k]] = x[k];
    }
}";

#[test]
fn the_last_store_stays() {
    let arguments = [ints([1, 0, 1]), ints([7, 8, 9]), ints([0, 0, 0])];
    let outputs = run(SCATTER, &[Prim::U8, Prim::I32], &arguments).unwrap();
    assert_eq!(Value::List(outputs.arrays[2].clone()), ints([8, 9, 0]));
}

#[test]
fn a_fault_gives_its_site() {
    for (key, cause, subject) in [(3, Cause::Index, "y"), (-1, Cause::BelowBase, "key")] {
        let arguments = [ints([key]), ints([7]), ints([0, 0, 0])];
        let Err(Stop::Fault(site)) = run(SCATTER, &[Prim::U8, Prim::I32], &arguments) else {
            panic!("the key {key} should fault");
        };
        let site = parse(SCATTER).sites.remove(site);
        assert_eq!((site.cause, site.subject.as_str()), (cause, subject));
    }
    let remainder = "fn f(a: i8, b: i8) -> i8 { a % b }";
    for (a, b) in [(1, 0), (-128, -1)] {
        let outcome = run(remainder, &[], &[Value::Int(a), Value::Int(b)]);
        assert_eq!(outcome, Err(Stop::Fault(0)));
    }
}

#[test]
fn an_operator_takes_the_earlier_value_first() {
    let mut function = parse("fn f(a: i32, b: i32) -> i32 { a + (b + a) }");
    let span = Span::call_site();
    let earlier = function.temporary("earlier", function.result.clone(), span);
    let later = function.temporary("later", function.result.clone(), span);
    function.operators.push(Operator {
        name: "difference".to_owned(),
        span,
        earlier,
        later,
        body: Vec::new(),
        result: (function.read(earlier, span)).op(Op::Sub, function.read(later, span)),
        is_lopsided: false,
    });
    visit_exprs_mut(&mut function.body, &mut |expr| {
        if let ExprKind::Op(_, both) = &expr.kind {
            expr.kind = ExprKind::Combine(0, Box::new([both[0].clone(), both[1].clone()]));
        }
    });
    let inputs = Inputs {
        arguments: vec![Value::Int(10), Value::Int(3)],
        ..Inputs::default()
    };
    let outputs = super::function(&function, &inputs).unwrap();
    assert_eq!(outputs.result, Value::Int(10 - (3 - 10)));
}

#[test]
fn what_cannot_be_run_is_named() {
    let complex = run("fn f<T: Scalar>() -> T { T::ONE }", &[Prim::C64], &[]);
    assert_eq!(complex, Err(Stop::Unsupported("the type `T`".to_owned())));
    let endless = run("fn f() { while true {} }", &[], &[]);
    assert_eq!(endless, Err(Stop::TooManyRounds));
}
