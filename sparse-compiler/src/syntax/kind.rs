//! The types that Rust has and the serial IR has not. Each is a tuple there.
//!
//! What is known while compiling, such as the array that a slice is part of, is in the type. The rest is in the tuple:
//!
//! | type | members |
//! |---|---|
//! | a struct | its fields |
//! | `Option<T>`, `Result<T, E>` | whether it is `Some` or `Ok`, then a `T`, then an `E` |
//! | `Ordering` | -1, 0 or 1 |
//! | `a..b`, `a..=b`, `a..` | its ends |
//! | `BTreeMap<K, V>`, `BTreeSet<K>` | the lists that `serial/list.rs` describes |
//! | an entry of a map | a reference to the map, the key, and its slot |
//! | a reference | the indices on the way to its place |
//! | a slice | the same for its array, then where it starts and ends in that |
//! | a closure, an iterator | none |
//!
//! So `if`, `return` and mutable variables treat them all as tuples, and `lower::split` gives each member a variable.

use super::closure::Callable;
use super::iterator::Iter;
use super::path::{last_name, owner_of};
use super::place::Place;
use super::{Lowering, arithmetic};
use crate::serial::{Expr, ExprKind, Len, Named, Prim, Ty};
use proc_macro2::{Ident, Span};
use std::rc::Rc;

pub const ORDERINGS: [&str; 3] = ["Less", "Equal", "Greater"];

#[derive(Clone)]
pub enum Kind {
    Struct(Rc<Struct>),
    Option,
    Result,
    Ordering,
    Range,
    RangeInclusive,
    RangeFrom,
    Map,
    Set,
    Entry,
    Reference(Rc<Place>),
    /// The array, and the type of its elements.
    Slice(Rc<Place>, Ty),
    Callable(Rc<Callable>),
    Iterator(Rc<Iter>),
}

pub struct Struct {
    pub id: Ident,
    pub name: String,
    /// Their names, or for a tuple struct their numbers.
    pub fields: Vec<String>,
    /// The names of the traits that it derives.
    pub derived: Vec<String>,
    /// For each of its parameters, the value if that is a length.
    pub lengths: Vec<Option<Len>>,
}

impl Struct {
    pub fn derives(&self, name: &str) -> bool {
        self.derived.iter().any(|derived| derived == name)
    }
}

impl Kind {
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Struct(a), Self::Struct(b)) => a.id == b.id,
            (Self::Reference(a), Self::Reference(b)) | (Self::Slice(a, _), Self::Slice(b, _)) => {
                a.differs_in_indices_alone(b)
            }
            (Self::Callable(a), Self::Callable(b)) => Rc::ptr_eq(a, b),
            (Self::Iterator(a), Self::Iterator(b)) => Rc::ptr_eq(a, b),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Whether a value of it holds all that it means, and refers to nothing.
    pub fn is_data(&self) -> bool {
        !matches!(
            self,
            Self::Entry
                | Self::Reference(_)
                | Self::Slice(..)
                | Self::Callable(_)
                | Self::Iterator(_)
        )
    }
}

/// A value of the type whose numbers are all zero, also where the type is not known yet.
pub fn blank(ty: Ty, span: Span) -> Expr {
    Expr::new(ExprKind::Named(Named::Associated("ZERO")), ty, span)
}

impl Lowering<'_> {
    pub(super) fn kind(&self, value: &Expr) -> Option<Kind> {
        self.types.kind(&value.ty).cloned()
    }

    pub(super) fn make(&mut self, kind: Kind, members: Vec<Expr>, span: Span) -> Expr {
        let types = members.iter().map(|member| member.ty.clone()).collect();
        let ty = self.types.named(kind, types);
        Expr::new(ExprKind::Tuple(members), ty, span)
    }

    /// Stands in for a value with a mistake, so that what uses it gives no further errors.
    pub(super) fn placeholder(&mut self, span: Span) -> Expr {
        blank(self.types.foreign(), span)
    }

    /// `Some(value)`, or `None`.
    pub(super) fn option(&mut self, value: Option<Expr>, span: Span) -> Expr {
        let is_some = Expr::bool(value.is_some(), span);
        let value = value.unwrap_or_else(|| blank(self.types.spare(), span));
        self.make(Kind::Option, vec![is_some, value], span)
    }

    /// `Ok(value)` or `Err(value)`.
    pub(super) fn result(&mut self, is_ok: bool, value: Expr, span: Span) -> Expr {
        let other = blank(self.types.spare(), span);
        let flag = Expr::bool(is_ok, span);
        let members = if is_ok {
            vec![flag, value, other]
        } else {
            vec![flag, other, value]
        };
        self.make(Kind::Result, members, span)
    }

    /// The variant of `Ordering` that the path names, as -1, 0 or 1.
    pub(super) fn ordering_named(&mut self, path: &syn::Path) -> Option<i128> {
        let owner = owner_of(path);
        let name = last_name(path);
        let number = ORDERINGS.iter().position(|own| *own == name)?;
        match last_name(&owner).as_str() {
            "Ordering" => self.mention(owner),
            "" if self.frame.is_annotated() => self
                .findings
                .standard
                .push((path.clone(), format!("cmp::Ordering::{name}"))),
            "" => {}
            _ => return None,
        }
        Some(number as i128 - 1)
    }

    pub(super) fn ordering(&mut self, sign: i128, span: Span) -> Expr {
        let sign = Expr::new(ExprKind::Int(sign), Ty::Prim(Prim::I8), span);
        self.make(Kind::Ordering, vec![sign], span)
    }

    /// Member `n` of a tuple, or of any of these kinds.
    pub(super) fn member(&self, whole: &Expr, n: usize) -> Expr {
        if let ExprKind::Tuple(members) = &whole.kind
            && !members.iter().any(arithmetic::can_fault)
        {
            return members[n].clone();
        }
        let ty = self.types.members(&whole.ty)[n].clone();
        let kind = ExprKind::Field(Box::new(whole.clone()), n as u32);
        Expr::new(kind, ty, whole.span)
    }

    /// All members, to be evaluated once each and in order. Those of a written-out tuple stay themselves.
    pub(super) fn members(&mut self, whole: Expr) -> Vec<Expr> {
        if let ExprKind::Tuple(members) = whole.kind {
            return members;
        }
        let whole = self.stable("tuple", whole);
        let count = self.types.members(&whole.ty).len();
        (0..count).map(|n| self.member(&whole, n)).collect()
    }
}
