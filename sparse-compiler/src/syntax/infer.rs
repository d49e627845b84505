//! Type inference by unification.

use crate::limits;
use crate::serial::{Class, Generic, Len, Prim, Ty};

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
}

pub struct Inference {
    generics: Vec<Generic>,
    unknowns: Vec<Unknown>,
}

impl Inference {
    pub fn new(generics: Vec<Generic>) -> Self {
        Self {
            generics,
            unknowns: Vec::new(),
        }
    }

    pub fn fresh(&mut self, literal: Literal) -> Ty {
        self.unknowns.push(Unknown {
            bound_to: None,
            literal,
            foreign: false,
        });
        Ty::Hole(self.unknowns.len() - 1)
    }

    pub fn foreign(&mut self) -> Ty {
        let ty = self.fresh(Literal::None);
        self.mark_foreign(&ty);
        ty
    }

    pub fn mark_foreign(&mut self, ty: &Ty) {
        match self.head(ty) {
            Ty::Hole(unknown) => self.unknowns[unknown].foreign = true,
            known => known
                .members()
                .iter()
                .for_each(|member| self.mark_foreign(member)),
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

    /// The type with all that is known filled in; `None` if it is larger than the limit.
    pub fn resolve(&self, ty: &Ty) -> Option<Ty> {
        self.resolve_within(ty, &mut { limits::TYPE_SIZE })
    }

    fn resolve_within(&self, ty: &Ty, room: &mut usize) -> Option<Ty> {
        *room = room.checked_sub(1)?;
        Some(match self.head(ty) {
            Ty::Tuple(members) => Ty::Tuple(
                members
                    .iter()
                    .map(|m| self.resolve_within(m, room))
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
        let (Some(found), Some(expected)) = (self.resolve(found), self.resolve(expected)) else {
            return Err(too_large());
        };
        if found == Ty::Never || self.join(&found, &expected) {
            return Ok(());
        }
        let class = |ty: &Ty| ty.class(&self.generics);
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
            Literal::None => format!(
                "`{}`",
                self.resolve(ty).unwrap_or(Ty::Hole(0)).show(&self.generics)
            ),
        }
    }

    fn join(&mut self, a: &Ty, b: &Ty) -> bool {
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
            (Literal::None, _) => self
                .resolve(&ty)
                .is_some_and(|whole| !contains(&whole, unknown)),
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
    }
}

pub fn too_large() -> String {
    format!(
        "this type has more than {} parts: use a local array, or several variables",
        limits::TYPE_SIZE
    )
}

fn contains(ty: &Ty, unknown: usize) -> bool {
    *ty == Ty::Hole(unknown) || ty.members().iter().any(|member| contains(member, unknown))
}
