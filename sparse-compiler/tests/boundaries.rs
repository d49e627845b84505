//! Loops whose iterations meet in a single element. That race is too rare for a run to show, so these ask the compiler.

fn is_parallel(header: &str, body: &str) -> bool {
    let text = format!("fn k(n: usize, x: &mut [f32]) {{ for {header} {{ {body} }} }}");
    sparse_compiler::list(&text)
        .is_ok_and(|listing| listing.explanation.contains("`x`: owned by the iteration"))
}

#[test]
fn two_ranges_may_touch_and_not_overlap() {
    assert!(is_parallel("i in 0..n", "x[n + i] = x[i].sqrt();"));
    assert!(!is_parallel("i in 0..=n", "x[n + i] = x[i].sqrt();"));
}

#[test]
fn two_blocks_may_touch_and_not_overlap() {
    let update = "{ x[i * n + j] = x[i * n + j].sqrt(); }";
    assert!(is_parallel(
        "i in 0..100",
        &format!("#[serial] for j in 0..n {update}")
    ));
    assert!(!is_parallel(
        "i in 0..100",
        &format!("#[serial] for j in 0..=n {update}")
    ));
}
