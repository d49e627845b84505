//! The loops that iterators become, which are those that a person would write with indices.

use crate::serial::{parse, print};

/// The kernel's body, on one line.
fn lowered(text: &str) -> String {
    let function = parse(text);
    let body = print::block(&function, &function.body, 0);
    Vec::from_iter(body.split_whitespace()).join(" ")
}

#[test]
fn zipped_rows_share_one_counter() {
    let text = "fn k(ptr: &[usize], a: &[f32], b: &[f32], y: &mut [f32]) {
        for i in 0..y.len() {
            y[i] = a[ptr[i]..ptr[i + 1]].iter().zip(&b[ptr[i]..ptr[i + 1]]).map(|(p, q)| p * q).sum();
        }
    }";
    let body = lowered(text);
    assert!(
        body.contains("for k in start..end { let p: f32 = a[k]; let q: f32 = b[k];"),
        "{body}"
    );
    assert_eq!(body.matches("SliceOrder").count(), 1, "{body}");
}

#[test]
fn a_numbered_item_is_the_loops_own_variable() {
    let text =
        "fn k(x: &[u32], y: &mut [u32]) { for (i, &v) in x.iter().enumerate() { y[i] = v; } }";
    assert_eq!(
        lowered(text),
        "for i in 0..x.len() { let v: u32 = x[i]; y[i] = v; }"
    );
}

#[test]
fn an_element_that_is_an_array_is_a_block_of_numbers() {
    let body = lowered(
        "fn k(y: &mut [[u8; 2]]) { for (i, pair) in y.iter_mut().enumerate() { pair[1] = 7; } }",
    );
    assert!(
        body.ends_with("for i in 0..y_len { y[(i * 2) + 1] = 7; }"),
        "{body}"
    );
}

#[test]
fn a_comparison_of_one_key_is_an_argmax() {
    let text =
        "fn k(x: &[i32]) -> usize { (0..x.len()).max_by(|&a, &b| x[a].cmp(&x[b])).unwrap_or(0) }";
    let body = lowered(text);
    assert!(
        body.contains("if (!found) || (key >= greatest) {"),
        "{body}"
    );
}
