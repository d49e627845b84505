//! `BTreeMap` and `BTreeSet`: their types, and how they are iterated. `serial/list.rs` says what they are made of, and
//! `library/maps.rs` has their methods.

use super::infer::Literal;
use super::iterator::Iter;
use super::judge::Postponed;
use super::kind::Kind;
use super::path::last_name;
use super::place::{Place, Root, Selector};
use super::types::{arguments_of, bare};
use super::{Lowered, Lowering};
use crate::serial::{Expr, ListOp, Need, Param, Prim, Role, Stmt, Ty};
use proc_macro2::Span;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{GenericArgument, PathArguments};

pub const KEYS: usize = 0;
pub const INDEX: usize = 1;
pub const ORDER: usize = 2;
pub const VALUES: usize = 3;

pub const ONLY_LOCAL: &str =
    "a map or a set is a variable inside a kernel: pass its keys and values as slices";

/// Whether the tokens have the name `BTreeMap` or `BTreeSet` in them.
pub fn names_map(written: &impl ToTokens) -> bool {
    super::text::has_name(written, &|name| name == "BTreeMap" || name == "BTreeSet")
}

/// `items.collect::<Type>()`, for `let name: Type = items.collect()` with the type of a map.
pub fn with_collection_named(pattern: &syn::Pat, value: &syn::Expr) -> Option<syn::Expr> {
    let (syn::Pat::Type(typed), syn::Expr::MethodCall(call)) = (pattern, super::expr::bare(value))
    else {
        return None;
    };
    let ty = &typed.ty;
    (call.method == "collect" && call.turbofish.is_none() && names_map(ty)).then(|| {
        let mut call = call.clone();
        call.turbofish = Some(syn::parse_quote!(::<#ty>));
        call.into()
    })
}

impl Lowering<'_> {
    /// `BTreeMap` or `BTreeSet`, with or without its arguments.
    pub(super) fn map_type(&mut self, path: &syn::Path) -> Lowered<Ty> {
        if self.function.role == Role::Type {
            let message =
                "a `#[sparse_type]` cannot hold a map or a set: give that a variable of its own";
            return Err(self.errors.on(path, message));
        }
        if self.is_in_operator || !(self.is_kernel() || self.request.attribute.is_empty()) {
            let message = "an associative helper cannot have a map or a set: use a local array";
            return Err(self.errors.on(path, message));
        }
        let is_set = last_name(path) == "BTreeSet";
        let wanted = if is_set { 1 } else { 2 };
        let mut types = Vec::new();
        for argument in arguments_of(path) {
            let GenericArgument::Type(ty) = argument else {
                return Err(self.errors.on(argument, "expected a type"));
            };
            types.push(self.written_type(ty)?);
        }
        if types.is_empty() {
            types.resize_with(wanted, || self.types.fresh(Literal::None));
        } else if types.len() != wanted {
            return Err(self
                .errors
                .on(path, "write `BTreeMap<K, V>` or `BTreeSet<K>`"));
        }

        let mut mentioned = path.clone();
        let last = mentioned.segments.last_mut().expect("it has a last name");
        last.arguments = PathArguments::AngleBracketed(if is_set {
            syn::parse_quote!(<u8>)
        } else {
            syn::parse_quote!(<u8, u8>)
        });
        let span = last.ident.span();
        self.mention(mentioned);

        let key = types.remove(0);
        let value = types.pop();
        let slot = Ty::Prim(Prim::U32);
        let elements = [key.clone(), slot.clone(), slot].into_iter();
        let lists = elements.chain(value.clone()).map(Ty::list).collect();
        self.postponed.push(Postponed::Map { key, value, span });
        let kind = if is_set { Kind::Set } else { Kind::Map };
        Ok(self.types.named(kind, lists))
    }

    /// Declares a parameter whose type names a map, and gives its value. A helper is read this way only to find its mistakes.
    pub(super) fn map_parameter(&mut self, name: &syn::Ident, written: &syn::Type) -> Lowered {
        if self.is_kernel() {
            return Err(self.errors.on(written, ONLY_LOCAL));
        }
        let (referent, is_mutable) = match bare(written) {
            syn::Type::Reference(to) => (Some(&*to.elem), to.mutability.is_some()),
            _ => (None, false),
        };
        let ty = self.written_type(referent.unwrap_or(written))?;
        let var = self
            .function
            .temporary(&name.unraw().to_string(), ty, name.span());
        self.function.vars[var].mutable = is_mutable;
        self.function.params.push(Param::Value(var));
        let place = Place {
            is_mutable,
            ..Place::of(self.function.read(var, name.span()))
        };
        Ok(match referent {
            Some(_) => self.borrow(place),
            None => self.read(&place),
        })
    }

    /// Reports keys or values that a map cannot have. A map's type may be written in many places, so only once.
    pub(super) fn judge_map(&mut self, key: &Ty, value: Option<&Ty>, span: Span) {
        if self.errors.check().is_err() {
            return;
        }
        if !Need::Integer.is_met_by(self.types.class(key)) {
            let found = self.types.describe(key);
            let message = format!(
                "the keys of a map or a set are integers, and these are {found}: make one integer of each, as in `i * n + j`"
            );
            self.errors.at(span, message);
        } else if value.is_some_and(|value| !self.types.is_data(value) || self.holds_map(value)) {
            let message = "the values of a map are numbers, or tuples, arrays and structs of those: \
                           in place of a map of maps, join the two keys into one";
            self.errors.at(span, message);
        }
    }

    /// Whether it is a map or a set.
    pub(super) fn is_map(&self, ty: &Ty) -> bool {
        matches!(self.types.kind(ty), Some(Kind::Map | Kind::Set))
    }

    /// The same, or a reference to one.
    pub(super) fn leads_to_map(&self, ty: &Ty) -> bool {
        match self.types.kind(ty) {
            Some(Kind::Reference(place)) => self.leads_to_map(&place.ty()),
            _ => self.is_map(ty),
        }
    }

    pub(super) fn holds_map(&self, ty: &Ty) -> bool {
        self.types.any_part(ty, &|part| self.is_map(part))
    }

    /// A reference to the map in `place`. One that is in no variable yet gets one.
    pub(super) fn borrow_map(&mut self, mut place: Place) -> Expr {
        if matches!(&place.root, Root::Local(value) if value.root().is_none()) {
            let map = self.read(&place);
            place = Place {
                is_mutable: true,
                ..Place::of(self.new_variable("map", map))
            };
        }
        self.borrow(place)
    }

    /// One of the lists of the map that `map` is, or refers to.
    pub(super) fn list_of(&mut self, map: &Expr, member: usize) -> Place {
        let map = self.through_references(Place::of(map.clone()));
        let ty = self.types.members(&map.ty()).remove(member);
        map.then(Selector::Member(member), ty)
    }

    pub(super) fn read_list(&mut self, map: &Expr, member: usize) -> Expr {
        let list = self.list_of(map, member);
        self.read(&list)
    }

    /// `list = op(list, operand)`.
    pub(super) fn change_list(&mut self, list: Expr, op: ListOp, operand: Expr) {
        if let Some(var) = list.root() {
            self.function.vars[var].assigned = true;
        }
        let changed = op.of(vec![list.clone(), operand]);
        self.out.push(Stmt::Assign(list, changed));
    }

    /// The keys of a set, or the pairs of a map, by rising key. `map` is one of those, or a reference to one.
    pub(super) fn entries(&mut self, map: Expr) -> Iter {
        let span = map.span;
        let is_moved = self.is_map(&map.ty);
        // The variable that it was moved from may get another map during the loop. `lower::tidy` drops needless copies.
        let map = if is_moved {
            self.stable("entries", map)
        } else {
            map
        };
        let keys = self.list_of(&map, KEYS);
        let mut order = self.read_list(&map, ORDER);
        if is_moved || order.root().is_none() {
            order = self.new_variable("order", order);
        }
        let all_keys = self.read(&keys);
        self.change_list(order.clone(), ListOp::Sort, all_keys.clone());
        let count = self.stable("count", ListOp::Len.of(vec![all_keys]));

        let whole = self.through_references(Place::of(map.clone()));
        let has_values = matches!(self.types.kind(&whole.ty()), Some(Kind::Map));
        let values = has_values.then(|| self.list_of(&map, VALUES));
        Iter::over(Expr::usize(0, span), count).with_item(move |this, rank| {
            let slot = this.read(&element(&Place::of(order.clone()), rank));
            let slot = this.stable("slot", slot.cast(Ty::USIZE));
            let key = this.read(&element(&keys, slot.clone()));
            Ok(match &values {
                Some(values) => {
                    let value = this.borrow(element(values, slot));
                    Expr::tuple(vec![key, value], span)
                }
                None => key,
            })
        })
    }
}

/// `list[index]`.
pub fn element(list: &Place, index: Expr) -> Place {
    list.then(Selector::Index(index), list.ty().members()[0].clone())
}
