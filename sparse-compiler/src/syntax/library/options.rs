//! The methods of `Option`, `Result`, `Ordering` and tuples.

use super::{Call, Method};
use crate::syntax::{Lowered, Lowering};

pub const OPTION: &[Method] = methods! {
    is_some(o) = text { o.0 };
    is_none(o) = text { !o.0 };
    is_some_and(o, f) = text { o.0 && f(o.1) };
    is_none_or(o, f) = text { !o.0 || f(o.1) };
    unwrap_or_else(o, f) = text { if o.0 { o.1 } else { f() } };
    map(o, f) = text { if o.0 { Some(f(o.1)) } else { None } };
    and_then(o, f) = text { if o.0 { f(o.1) } else { None } };
    map_or_else(o, otherwise, f) = text { if !o.0 { otherwise() } else { f(o.1) } };
    flatten(o) = text { if o.0 { o.1 } else { None } };
    and(o, other) = text { if o.0 { other } else { None } };
    filter(o, f) = text { if o.0 && f(o.1) { o } else { None } };
    or(o, other) = text { if o.0 { o } else { other } };
    or_else(o, f) = text { if o.0 { o } else { f() } };
    zip(o, other) = text { (o.0 && other.0).then_some((o.1, other.1)) };
    ok_or(o, error) = text { if o.0 { Ok(o.1) } else { Err(error) } };
    as_ref(o) = text { o };
    copied(o) = text { if o.0 { Some(*o.1) } else { None } };
    cloned(o) = text { o.copied() };
};

pub const RESULT: &[Method] = methods! {
    is_ok(r) = text { r.0 };
    is_err(r) = text { !r.0 };
    is_ok_and(r, f) = text { r.0 && f(r.1) };
    ok(r) = text { r.0.then_some(r.1) };
    err(r) = text { (!r.0).then_some(r.2) };
    unwrap_err(r) = text { assert!(!r.0, "`unwrap_err` finds an error"); r.2 };
    unwrap_or_else(r, f) = text { if r.0 { r.1 } else { f(r.2) } };
    map(r, f) = text { if r.0 { Ok(f(r.1)) } else { Err(r.2) } };
    map_err(r, f) = text { if r.0 { Ok(r.1) } else { Err(f(r.2)) } };
    and_then(r, f) = text { if r.0 { f(r.1) } else { Err(r.2) } };
};

/// Of both.
pub const EITHER: &[Method] = methods! {
    unwrap(o) = text { assert!(o.0, "`unwrap` finds a value"); o.1 };
    expect(o, message) = native(expect_value);
    unwrap_or(o, other) = text { if o.0 { o.1 } else { other } };
    unwrap_or_default(o) = text { if o.0 { o.1 } else { R::default() } };
    map_or(o, other, f) = text { if !o.0 { other } else { f(o.1) } };
};

pub const ORDERING: &[Method] = methods! {
    is_lt(order) = text { order.0 < 0 };
    is_le(order) = text { order.0 <= 0 };
    is_eq(order) = text { order.0 == 0 };
    is_ne(order) = text { order.0 != 0 };
    is_ge(order) = text { order.0 >= 0 };
    is_gt(order) = text { order.0 > 0 };
    reverse(order) = text { 0.cmp(&order.0) };
    then(order, other) = text { if order.0 == 0 { other } else { order } };
    then_with(order, f) = text { if order.0 == 0 { f() } else { order } };
};

/// Also of a struct that derives `PartialOrd`.
pub const TUPLE: &[Method] = methods! {
    min(a, b) = text { if b < a { b } else { a } };
    max(a, b) = text { if b < a { a } else { b } };
    cmp(a, b) = text { if a < b { Ordering::Less } else if a > b { Ordering::Greater } else { Ordering::Equal } };
    partial_cmp(a, b) = text { (a <= b || a > b).then_some(a.cmp(b)) };
};

impl Lowering<'_> {
    fn expect_value(&mut self, call: &Call) -> Lowered {
        let whole = self.stable("expected", call.arguments[0].clone());
        self.assert(self.member(&whole, 0), &call.header, call.span);
        Ok(self.member(&whole, 1))
    }
}
