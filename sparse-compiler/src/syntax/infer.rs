//! Type inference by unification.
//!
//! A [`Ty::Hole`] is a number in a table here. It stands for a type that is not known yet, or for one of the [`Kind`]s that
//! the serial IR has no name for. [`Inference::resolve`] turns those into tuples.

use super::kind::Kind;
use super::map::{KEYS, VALUES};
use crate::limits;
use crate::serial::{Class, Generic, Len, Prim, Ty};
use std::collections::BTreeSet;

/// What is known of a type that has no name yet.
#[derive(Clone, Copy, PartialEq)]
pub enum Literal {
    None,
    Integer,
    Float,
}

#[derive(Clone)]
struct Unknown {
    bound_to: Option<Ty>,
    literal: Literal,
    /// It meets a constant, so rustc may know more of it than the body shows.
    foreign: bool,
    /// The kind and the members, if it is known after all.
    named: Option<(Kind, Vec<Ty>)>,
}

const DIFFERENT_TARGETS: &str = "one variable or result cannot stand for two different arrays, closures or iterators: \
    use each in a branch of its own";

pub struct Inference {
    generics: Vec<Generic>,
    unknowns: Vec<Unknown>,
    /// Types that need not become known, such as the `T` of a `None`.
    spares: Vec<Ty>,
}

impl Inference {
    pub fn new(generics: Vec<Generic>) -> Self {
        Self {
            generics,
            unknowns: Vec::new(),
            spares: Vec::new(),
        }
    }

    pub fn fresh(&mut self, literal: Literal) -> Ty {
        self.unknowns.push(Unknown {
            bound_to: None,
            literal,
            foreign: false,
            named: None,
        });
        Ty::Hole(self.unknowns.len() - 1)
    }

    /// A type to be inferred, which is `()` if nothing tells it.
    pub fn spare(&mut self) -> Ty {
        let ty = self.fresh(Literal::None);
        self.spares.push(ty.clone());
        ty
    }

    pub fn named(&mut self, kind: Kind, members: Vec<Ty>) -> Ty {
        let number = self.unknowns.len();
        let ty = self.fresh(Literal::None);
        self.unknowns[number].named = Some((kind, members));
        ty
    }

    fn entry(&self, ty: &Ty) -> Option<&(Kind, Vec<Ty>)> {
        match self.head(ty) {
            Ty::Hole(number) => self.unknowns[number].named.as_ref(),
            _ => None,
        }
    }

    pub fn kind(&self, ty: &Ty) -> Option<&Kind> {
        self.entry(ty).map(|(kind, _)| kind)
    }

    /// Those of a tuple, or of any [`Kind`].
    pub fn members(&self, ty: &Ty) -> Vec<Ty> {
        match (self.head(ty), self.entry(ty)) {
            (Ty::Tuple(members), _) => members,
            (_, Some((_, members))) => members.clone(),
            _ => Vec::new(),
        }
    }

    /// Whether `test` holds for the type or for any part of it. One that is larger than the limit has no parts.
    pub fn any_part(&self, ty: &Ty, test: &dyn Fn(&Ty) -> bool) -> bool {
        let parts = match self.head(ty) {
            _ if self.resolve(ty).is_none() => Vec::new(),
            Ty::Array(element, _) => vec![*element],
            _ => self.members(ty),
        };
        test(&self.head(ty)) || parts.iter().any(|part| self.any_part(part, test))
    }

    /// Whether it holds no reference, slice, closure or iterator.
    pub fn is_data(&self, ty: &Ty) -> bool {
        !self.any_part(ty, &|part| {
            self.kind(part).is_some_and(|kind| !kind.is_data())
        })
    }

    pub fn class(&self, ty: &Ty) -> Class {
        match self.kind(ty) {
            Some(_) => Class::Compound,
            None => self.head(ty).class(&self.generics),
        }
    }

    pub fn foreign(&mut self) -> Ty {
        let ty = self.fresh(Literal::None);
        self.mark_foreign(&ty);
        ty
    }

    pub fn mark_foreign(&mut self, ty: &Ty) {
        if self.resolve(ty).is_none() {
            return;
        }
        match self.head(ty) {
            Ty::Hole(unknown) if self.kind(ty).is_none() => self.unknowns[unknown].foreign = true,
            Ty::Array(element, _) => self.mark_foreign(&element),
            known => {
                for member in self.members(&known) {
                    self.mark_foreign(&member);
                }
            }
        }
    }

    pub fn is_foreign(&self, ty: &Ty) -> bool {
        matches!(self.head(ty), Ty::Hole(unknown) if self.unknowns[unknown].foreign)
    }

    pub fn literal(&self, ty: &Ty) -> Literal {
        if let Ty::Hole(unknown) = self.head(ty) {
            self.unknowns[unknown].literal
        } else {
            Literal::None
        }
    }

    /// The type with its outermost layer resolved.
    pub fn head(&self, ty: &Ty) -> Ty {
        let mut ty = ty;
        while let Ty::Hole(unknown) = ty
            && let Some(next) = &self.unknowns[*unknown].bound_to
        {
            ty = next;
        }
        ty.clone()
    }

    /// The type of the serial IR, with all that is known filled in; `None` if it is larger than the limit.
    pub fn resolve(&self, ty: &Ty) -> Option<Ty> {
        self.resolve_within(ty, &mut { limits::TYPE_SIZE })
    }

    fn resolve_within(&self, ty: &Ty, room: &mut usize) -> Option<Ty> {
        *room = room.checked_sub(1)?;
        Some(match self.head(ty) {
            whole if matches!(whole, Ty::Tuple(_)) || self.kind(&whole).is_some() => Ty::Tuple(
                self.members(&whole)
                    .iter()
                    .map(|member| self.resolve_within(member, room))
                    .collect::<Option<_>>()?,
            ),
            Ty::Array(element, len) => {
                Ty::Array(Box::new(self.resolve_within(&element, room)?), len)
            }
            other => other,
        })
    }

    /// Makes the two types one, or words why they differ.
    pub fn unify(&mut self, found: &Ty, expected: &Ty) -> Result<(), String> {
        if self.resolve(found).is_none() || self.resolve(expected).is_none() {
            return Err(too_large());
        }
        let (found, expected) = (self.head(found), self.head(expected));
        if found == Ty::Never || self.join(&found, &expected) {
            return Ok(());
        }
        if !self.is_data(&found) && self.show(&found) == self.show(&expected) {
            return Err(DIFFERENT_TARGETS.to_owned());
        }
        let class = |ty: &Ty| self.class(ty);
        let either = |test: &dyn Fn(&Ty) -> bool| test(&found) || test(&expected);
        let hint = if either(&|ty| matches!(class(ty), Class::Compound | Class::Bool)) {
            ""
        } else if either(&|ty| self.literal(ty) != Literal::None)
            && either(&|ty| matches!(ty, Ty::Param(_)) && class(ty) == Class::Element)
        {
            ": an `Element` takes no literal; write `T::ZERO` or `T::ONE`, convert with `as`, or make it a `Scalar`"
        } else if either(&|ty| self.literal(ty) == Literal::Integer) {
            ": write a float literal such as `2.0`, or convert with `as`"
        } else {
            ": convert with `as`"
        };
        Err(format!(
            "expected {}, found {}{hint}",
            self.describe(&expected),
            self.describe(&found)
        ))
    }

    pub fn describe(&self, ty: &Ty) -> String {
        match self.literal(ty) {
            Literal::Integer => "an integer".to_owned(),
            Literal::Float => "a float".to_owned(),
            Literal::None if self.resolve(ty).is_none() => "`_`".to_owned(),
            Literal::None => format!("`{}`", self.show(ty)),
        }
    }

    /// As the user would write it.
    fn show(&self, ty: &Ty) -> String {
        let members = Vec::from_iter(self.members(ty).iter().map(|member| self.show(member)));
        match (self.head(ty), self.kind(ty)) {
            (_, Some(Kind::Struct(known))) => known.name.clone(),
            (_, Some(Kind::Option)) => format!("Option<{}>", members[1]),
            (_, Some(Kind::Result)) => format!("Result<{}, {}>", members[1], members[2]),
            (_, Some(Kind::Ordering)) => "Ordering".to_owned(),
            (_, Some(Kind::Range)) => format!("Range<{}>", members[0]),
            (_, Some(Kind::RangeInclusive)) => format!("RangeInclusive<{}>", members[0]),
            (_, Some(Kind::RangeFrom)) => format!("RangeFrom<{}>", members[0]),
            (_, Some(Kind::Map)) => format!("BTreeMap<{}, {}>", members[KEYS], members[VALUES]),
            (_, Some(Kind::Set)) => format!("BTreeSet<{}>", members[KEYS]),
            (_, Some(Kind::Entry)) => "Entry".to_owned(),
            (_, Some(Kind::Reference(place))) => format!("&{}", self.show_element(&place.ty())),
            (_, Some(Kind::Slice(_, element))) => format!("&[{}]", self.show_element(element)),
            (_, Some(Kind::Callable(_))) => "impl Fn".to_owned(),
            (_, Some(Kind::Iterator(_))) => "impl Iterator".to_owned(),
            (Ty::Tuple(_), _) => format!("({})", members.join(", ")),
            (Ty::Array(element, Len::Literal(len)), _) => {
                format!("[{}; {len}]", self.show(&element))
            }
            (Ty::Array(element, Len::Growing), _) => self.show(&element),
            (Ty::Array(element, _), _) => format!("[{}; _]", self.show(&element)),
            (number, _) => number.show(&self.generics),
        }
    }

    /// What a reference refers to is not counted in its size, so further references are left out.
    fn show_element(&self, ty: &Ty) -> String {
        if self.is_data(ty) && self.resolve(ty).is_some() {
            return self.show(ty);
        }
        "_".to_owned()
    }

    fn join(&mut self, a: &Ty, b: &Ty) -> bool {
        match (self.kind(a), self.kind(b)) {
            (Some(first), Some(second)) => {
                let tuple = |ty: &Ty| Ty::Tuple(self.members(ty));
                return first.is_same(second) && self.join(&tuple(a), &tuple(b));
            }
            (Some(_), None) => return self.join(b, a),
            (None, Some(_)) => {
                return matches!(self.head(a), Ty::Hole(unknown) if self.bind(unknown, self.head(b)));
            }
            (None, None) => {}
        }
        match (self.head(a), self.head(b)) {
            (a, b) if a == b => true,
            // The younger unknown points at the older, which keeps chains short.
            (Ty::Hole(a), Ty::Hole(b)) => self.bind(a.max(b), Ty::Hole(a.min(b))),
            (Ty::Hole(unknown), known) | (known, Ty::Hole(unknown)) => self.bind(unknown, known),
            (Ty::Tuple(a), Ty::Tuple(b)) => {
                a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| self.join(a, b))
            }
            // Only rustc can compare a constant's value.
            (Ty::Array(a, m), Ty::Array(b, n)) => {
                (m == n || !matches!((m, n), (Len::Literal(_), Len::Literal(_))))
                    && self.join(&a, &b)
            }
            _ => false,
        }
    }

    fn bind(&mut self, unknown: usize, ty: Ty) -> bool {
        let Unknown {
            literal, foreign, ..
        } = self.unknowns[unknown];
        let fits = match (literal, &ty) {
            (Literal::None, _) => self.resolve(&ty).is_some() && !self.contains(&ty, unknown),
            _ if self.kind(&ty).is_some() => false,
            (_, Ty::Hole(other)) if self.unknowns[*other].literal == Literal::None => {
                self.unknowns[*other].literal = literal;
                true
            }
            (_, Ty::Hole(other)) => self.unknowns[*other].literal == literal,
            (Literal::Integer, _) => ty.range().is_some(),
            (Literal::Float, _) => matches!(ty.class(&self.generics), Class::Real | Class::Scalar),
        };
        if fits {
            if foreign {
                self.mark_foreign(&ty);
            }
            self.unknowns[unknown].bound_to = Some(ty);
        }
        fits
    }

    /// Whether the unknown is part of the type, or of what that refers to.
    fn contains(&self, ty: &Ty, unknown: usize) -> bool {
        let mut pending = vec![ty.clone()];
        let mut seen = BTreeSet::new();
        while let Some(ty) = pending.pop() {
            match self.head(&ty) {
                Ty::Hole(number) if number == unknown => return true,
                Ty::Hole(number) if !seen.insert(number) => continue,
                Ty::Array(element, _) => pending.push(*element),
                _ => pending.extend(self.members(&ty)),
            }
            match self.kind(&ty) {
                Some(Kind::Reference(place)) => pending.push(place.ty()),
                Some(Kind::Slice(_, element)) => pending.push(element.clone()),
                _ => {}
            }
        }
        false
    }

    /// Gives Rust's default to a literal that nothing else can type.
    pub fn default(&mut self, ty: &Ty) {
        if let Ty::Hole(unknown) = self.head(ty)
            && !self.unknowns[unknown].foreign
        {
            self.unknowns[unknown].bound_to = match self.unknowns[unknown].literal {
                Literal::Integer => Some(Ty::Prim(Prim::I32)),
                Literal::Float => Some(Ty::Prim(Prim::F64)),
                Literal::None => None,
            };
        }
    }

    pub fn default_all(&mut self) {
        (0..self.unknowns.len()).for_each(|unknown| self.default(&Ty::Hole(unknown)));
        for spare in std::mem::take(&mut self.spares) {
            if self.class(&spare) == Class::Hole && !self.is_foreign(&spare) {
                self.join(&spare, &Ty::UNIT);
            }
        }
    }
}

pub fn too_large() -> String {
    format!(
        "this type has more than {} parts: use a local array, or several variables",
        limits::TYPE_SIZE
    )
}
