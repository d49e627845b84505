//! The methods of `BTreeMap`, of its entries, and of `BTreeSet`. Those that take a map by reference get it so.

use super::{Call, Method};
use crate::serial::{Expr, ListOp, Ty};
use crate::syntax::kind::{Kind, blank};
use crate::syntax::map::{INDEX, KEYS, VALUES, element};
use crate::syntax::place::Place;
use crate::syntax::{Lowered, Lowering};
use proc_macro2::Ident;

/// The methods that need `&mut self`.
const CHANGING: [&str; 7] = [
    "clear",
    "entry",
    "extend",
    "get_mut",
    "insert",
    "iter_mut",
    "values_mut",
];

/// Of maps and of sets.
pub const EITHER: &[Method] = methods! {
    len(map) = native(map_len);
    is_empty(map) = text { map.len() == 0 };
    clear(map) = text { *map = R::ZERO; };
    iter(map) = native(iter);
    into_iter(map) = native(iter);
    // The key's slot, or the map's length if it has none.
    slot(map, key) = native(slot);
    push_key(map, key) = native(push_key);
};

pub const MAP: &[Method] = methods! {
    contains_key(map, key) = text { map.slot(key) < map.len() };
    get(map, key) = text {
        let slot = map.slot(key);
        if slot < map.len() { Some(*map.value_at(slot)) } else { None }
    };
    get_mut(map, key) = text {
        let slot = map.slot(key);
        if slot < map.len() { Some(map.value_at(slot)) } else { None }
    };
    insert(map, key, value) = text {
        let slot = map.slot(key);
        let mut old = None;
        if slot < map.len() {
            old = Some(*map.value_at(slot));
            *map.value_at(slot) = value;
        } else {
            map.push_key(key);
            map.push_value(value);
        }
        old
    };
    entry(map, key) = native(entry);
    extend(map, items) = text { for (key, value) in items { map.insert(key, value); } };
    iter_mut(map) = native(iter);
    keys(map) = text { map.iter().map(|entry| entry.0) };
    values(map) = text { map.iter().map(|entry| entry.1) };
    values_mut(map) = text { map.iter_mut().map(|entry| entry.1) };
    into_keys(map) = text { map.into_iter().map(|entry| entry.0) };
    into_values(map) = text { map.into_iter().map(|entry| entry.1) };
    first_key_value(map) = text { map.iter().next() };
    last_key_value(map) = text { map.iter().rev().next() };
    value_at(map, slot) = native(value_at);
    push_value(map, value) = native(push_value);
};

pub const SET: &[Method] = methods! {
    contains(set, key) = text { set.slot(key) < set.len() };
    insert(set, key) = text {
        let is_new = !set.contains(key);
        if is_new { set.push_key(key); }
        is_new
    };
    extend(set, items) = text { for key in items { set.insert(key); } };
    first(set) = text { set.iter().next() };
    last(set) = text { set.iter().rev().next() };
};

/// An entry's members are its map, its key, and what `slot` gave.
pub const ENTRY: &[Method] = methods! {
    or_insert(entry, value) = text { entry.or_insert_with(|| value) };
    or_default(entry) = text { entry.or_insert(R::default()) };
    or_insert_with(entry, f) = text {
        if entry.2 == entry.0.len() {
            entry.0.push_value(f());
            entry.0.push_key(entry.1);
        }
        entry.0.value_at(entry.2)
    };
    and_modify(entry, f) = text {
        if entry.2 < entry.0.len() { f(entry.0.value_at(entry.2)); }
        entry
    };
    key(entry) = text { entry.1 };
};

const COLLECT: &str = "{ let mut collected = R::ZERO; collected.extend(items); collected }";

/// What an iterator has if its turbofish names a map or a set.
pub const COLLECTING: &[Method] = &[Method {
    name: "collect",
    parameters: &["items"],
    need: None,
    body: super::Body::Text(COLLECT),
}];

impl Lowering<'_> {
    /// The map in `place` as the method `name` takes it. `is_borrowed` says that a reference led there.
    pub(super) fn map_receiver(
        &mut self,
        mut place: Place,
        is_borrowed: bool,
        name: &str,
        written: &syn::Expr,
    ) -> Lowered {
        if CHANGING.contains(&name) {
            self.check_mutable(&place, written)?;
        } else if name.starts_with("into_") && !is_borrowed {
            return Ok(self.read(&place));
        } else if name != "into_iter" && !super::PRIVATE.contains(&name) {
            place.is_mutable = false;
        }
        Ok(self.borrow_map(place))
    }

    /// `BTreeMap::new()` and the other functions of a map's type.
    pub(in crate::syntax) fn map_function(
        &mut self,
        ty: Ty,
        name: &Ident,
        arguments: Vec<Expr>,
    ) -> Lowered {
        let text = name.to_string();
        match (text.as_str(), arguments.len()) {
            ("new" | "default", 0) => Ok(blank(ty, name.span())),
            ("from" | "from_iter", 1) => {
                let call = Call::new(arguments, ty, &text, name.span());
                self.inline_text(COLLECT, &["items"], &call)
            }
            _ => {
                let message = "make a map or a set with `new()`, `default()`, `from(array)` or `from_iter(items)`";
                Err(self.errors.on(name, message))
            }
        }
    }

    /// `map[key]`.
    pub(in crate::syntax) fn look_up(&mut self, map: Place, key: Expr) -> Lowered {
        let text = r#"{ map.get(key).expect("the map has the key") }"#;
        let span = map.span;
        let call = Call::new(vec![self.borrow_map(map), key], Ty::UNIT, "", span);
        self.inline_text(text, &["map", "key"], &call)
    }

    fn map_len(&mut self, call: &Call) -> Lowered {
        let keys = self.read_list(&call.arguments[0], KEYS);
        Ok(ListOp::Len.of(vec![keys]))
    }

    /// The call's second argument, as a key of its first.
    fn key_of(&mut self, call: &Call) -> Lowered {
        let keys = self.list_of(&call.arguments[0], KEYS);
        let key = self.data(call.arguments[1].clone());
        self.coerce(key, &keys.ty().members()[0])
    }

    fn slot(&mut self, call: &Call) -> Lowered {
        let key = self.key_of(call)?;
        let [keys, index] = [KEYS, INDEX].map(|list| self.read_list(&call.arguments[0], list));
        Ok(ListOp::Find.of(vec![keys, index, key]))
    }

    fn push_key(&mut self, call: &Call) -> Lowered {
        let key = self.key_of(call)?;
        let [keys, index] = [KEYS, INDEX].map(|list| self.read_list(&call.arguments[0], list));
        self.change_list(keys.clone(), ListOp::Push, key);
        self.change_list(index, ListOp::EnterLast, keys);
        Ok(Expr::unit(call.span))
    }

    fn push_value(&mut self, call: &Call) -> Lowered {
        let values = self.read_list(&call.arguments[0], VALUES);
        let value = self.coerce(call.arguments[1].clone(), &values.ty.members()[0])?;
        self.change_list(values, ListOp::Push, value);
        Ok(Expr::unit(call.span))
    }

    fn value_at(&mut self, call: &Call) -> Lowered {
        let values = self.list_of(&call.arguments[0], VALUES);
        Ok(self.borrow(element(&values, call.arguments[1].clone())))
    }

    fn entry(&mut self, call: &Call) -> Lowered {
        let mut call = call.clone();
        let key = self.key_of(&call)?;
        call.arguments[1] = self.stable("key", key);
        let slot = self.slot(&call)?;
        call.arguments.push(self.stable("slot", slot));
        Ok(self.make(Kind::Entry, call.arguments, call.span))
    }
}
