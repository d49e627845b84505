//! `min_by` and `max_by`. Most comparisons that people hand them compare one key of each item:
//!
//! ```text
//! .max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))      .max_by_key(|a| a.1.abs().rank())
//! ```
//!
//! The loop of `max_by_key` is an argmax, which can run in parallel. Any other comparison is called as it stands, in order.

use super::Call;
use crate::syntax::expr::bare;
use crate::syntax::{Lowered, Lowering};
use proc_macro2::{Delimiter, TokenTree};
use quote::ToTokens;
use syn::{Expr as E, ExprClosure};

/// As `partial_cmp(..).unwrap()` does, this faults at a NaN only if there is another item.
const PARTIAL: &str = r#"{
    let (mut has_nan, mut count) = (false, 0usize);
    let best = items.BY_KEY(|item| {
        let key = *f(item);
        has_nan |= key != key;
        count += 1;
        key
    });
    assert!(!has_nan || count < 2, "`partial_cmp` finds an order");
    best
}"#;

impl Lowering<'_> {
    // Of several equal items, the first is the least and the last is the greatest.
    pub(super) fn least_by(&mut self, call: &Call) -> Lowered {
        let text = "{ items.reduce(|best, item| if f(best, item).is_gt() { item } else { best }) }";
        self.best_by(call, "min_by_key", text)
    }

    pub(super) fn greatest_by(&mut self, call: &Call) -> Lowered {
        let text = "{ items.reduce(|best, item| if f(best, item).is_gt() { best } else { item }) }";
        self.best_by(call, "max_by_key", text)
    }

    fn best_by(&mut self, call: &Call, by_key: &str, in_order: &str) -> Lowered {
        let mut text = in_order;
        let key = self.rewritten(&call.arguments[1], |comparison| {
            let (key, method) = key_of(comparison)?;
            text = match method.as_str() {
                "cmp" => "{ items.BY_KEY(f) }",
                "total_cmp" => "{ items.BY_KEY(|item| f(item).rank()) }",
                "partial_cmp" => PARTIAL,
                _ => return None,
            };
            Some(key)
        });
        let mut call = call.clone();
        if let Some(key) = key {
            call.arguments[1] = key;
        }
        self.inline_text(&text.replace("BY_KEY", by_key), &["items", "f"], &call)
    }
}

/// For `|a, b| KEY(a).method(KEY(b))`, the closure `|a| KEY(a)` and the method's name.
fn key_of(comparison: &ExprClosure) -> Option<(ExprClosure, String)> {
    let E::MethodCall(outer) = bare(&comparison.body) else {
        return None;
    };
    let call = match bare(&outer.receiver) {
        E::MethodCall(inner) if outer.method == "unwrap" || outer.method == "expect" => inner,
        _ => outer,
    };
    let ([first, second], [argument]) = (
        &Vec::from_iter(&comparison.inputs)[..],
        &Vec::from_iter(&call.args)[..],
    ) else {
        return None;
    };
    let (first_words, second_words) = (words(first)?, words(second)?);
    let renamed = Vec::from_iter(
        first_words
            .iter()
            .zip(&second_words)
            .filter(|(old, new)| old != new),
    );
    let (left, right) = (referent(&call.receiver), referent(argument));
    let rename = |word: &String| match renamed
        .iter()
        .find(|(old, new)| word == *old || word == *new)
    {
        Some((old, new)) => (word == *old).then(|| (*new).clone()),
        None => Some(word.clone()),
    };
    let mirror = |words: &[String]| words.iter().map(rename).collect::<Option<Vec<_>>>();
    let is_mirrored =
        mirror(&first_words)? == second_words && mirror(&words(left)?)? == words(right)?;
    if !is_mirrored || matches!(left, E::Tuple(_)) {
        return None;
    }
    let key = ExprClosure {
        inputs: [(*first).clone()].into_iter().collect(),
        output: syn::ReturnType::Default,
        body: Box::new(left.clone()),
        ..comparison.clone()
    };
    Some((key, call.method.to_string()))
}

/// The expression without the `&` and `*` before it.
fn referent(expr: &E) -> &E {
    match bare(expr) {
        E::Reference(reference) => referent(&reference.expr),
        E::Unary(unary) if matches!(unary.op, syn::UnOp::Deref(_)) => referent(&unary.expr),
        other => other,
    }
}

/// Each token, in order. `None` if a block or a `&mut` is among them, which might have an effect.
fn words(tokens: impl ToTokens) -> Option<Vec<String>> {
    let mut all = Vec::new();
    for token in tokens.into_token_stream() {
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => return None,
            TokenTree::Group(group) => {
                all.push(format!("{:?}", group.delimiter()));
                all.extend(words(group.stream())?);
                all.push(")".to_owned());
            }
            TokenTree::Ident(word) if word == "mut" => return None,
            other => all.push(other.to_string()),
        }
    }
    Some(all)
}
