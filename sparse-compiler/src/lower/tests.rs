//! The serial IR that the front end gives for each construct.

use crate::serial::{Stmt, parse, print, verify, visit};

/// The kernel's body, on one line.
fn lowered(text: &str) -> String {
    let function = parse(text);
    verify::function(&function).unwrap();
    let body = print::block(&function, &function.body, 0);
    Vec::from_iter(body.split_whitespace()).join(" ")
}

#[test]
fn a_return_under_an_if_needs_no_flag() {
    let text =
        "fn k(done: bool, y: &mut [u32]) { if done { return; } for i in 0..9 { y[i] = 1; } }";
    assert_eq!(
        lowered(text),
        "if done { } else { for i in 0..9 { y[i] = 1; } }"
    );
}

#[test]
fn simple_arguments_stay_themselves() {
    let text = "fn at(x: &[f32], i: usize, by: f32) -> f32 { x[i] * by }
        fn k(v: &[f32], n: usize) -> f32 { at(v, n, 2.0) + at(v, n + 1, 3.0) }";
    assert!(lowered(text).contains("v[n] * 2.0"));
    assert!(lowered(text).contains("let i: usize = n + 1;"));
}

#[test]
fn an_associative_helper_is_one_operator_for_each_type() {
    let function = parse(
        "#[sparse_fn(associative)] fn plus<T: Real>(a: T, b: T) -> T { a + b }
        fn k(a: f32, b: f64) -> (f32, f64) { (plus(plus(a, a), a), plus(b, b)) }",
    );
    verify::function(&function).unwrap();
    assert_eq!(function.operators.len(), 2);
}

#[test]
fn only_the_kernels_own_loops_are_outermost() {
    let function = parse(
        "fn spin(n: usize) { for h in 0..n {} }
        fn k(n: usize) { if n == 0 { return; } spin(n); #[serial] for i in 0..n - 1 { for j in 0..i {} } }",
    );
    let mut loops = Vec::new();
    visit(&function.body, &mut |stmt| {
        if let Stmt::For(inner) = stmt {
            let source = &inner.source;
            loops.push(format!(
                "{} {:?} {}",
                source.header, source.mark, source.is_outermost
            ));
        }
    });
    let wanted = [
        "for h in 0..n None false",
        "for i in 0..n - 1 Some(Serial) true",
        "for j in 0..i None false",
    ];
    assert_eq!(loops, wanted);
}

#[test]
#[should_panic(expected = "this function is too large")]
fn inlining_that_doubles_each_time_is_refused() {
    let mut text = "fn h0(n: u32) -> u32 { n }".to_owned();
    for n in 1..40 {
        let last = n - 1;
        text += &format!("fn h{n}(n: u32) -> u32 {{ let a = h{last}(n); h{last}(a) }}");
    }
    parse(&text);
}
