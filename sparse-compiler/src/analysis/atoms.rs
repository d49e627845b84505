//! From integer expressions to polynomials, and back.
//!
//! `(i + 1) * n + col[k]` becomes `i·n + n + a`, where the atom `a` stands for `col[k]`. An atom is any expression that is
//! not a plain sum or product.

use super::definitions::same_tree;
use super::poly::{Atom, Poly};
use crate::serial::{Expr, ExprKind, Op, SiteId, Ty, VarId};
use proc_macro2::Span;
use std::collections::HashMap;

/// How often a value changes while the analysed loop runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Invariant,
    /// It follows from the loop's variable and from arrays that the loop does not write.
    Iteration,
    /// It changes within an iteration, or cannot be computed ahead of it.
    Inner,
}

#[derive(Default)]
pub struct Atoms {
    atoms: Vec<(Expr, Level)>,
    /// Any other variable is invariant.
    pub variables: HashMap<VarId, Level>,
}

/// The operands of a plain `+`, `-` or `*` on integers.
pub fn arithmetic(expr: &Expr) -> Option<(Op, &Expr, &Expr)> {
    match &expr.kind {
        ExprKind::Op(op @ (Op::Add | Op::Sub | Op::Mul), both)
        | ExprKind::Checked(op @ (Op::Add | Op::Sub | Op::Mul), both, _)
            if expr.ty.range().is_some() =>
        {
            Some((*op, &both[0], &both[1]))
        }
        _ => None,
    }
}

/// The operand of a cast between integers that loses no bits.
pub fn widened(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Cast(operand) = &expr.kind else {
        return None;
    };
    let width = |ty: &Ty| ty.range().map(|(least, greatest)| greatest - least);
    (width(&operand.ty)? <= width(&expr.ty)?).then_some(operand)
}

pub fn is_unsigned(ty: &Ty) -> bool {
    ty.range().is_some_and(|(least, _)| least == 0)
}

/// Whether the two are sure to be equal, whatever the order of their sums and products.
pub fn same_number(a: &Expr, b: &Expr) -> bool {
    if (arithmetic(a).is_none() && arithmetic(b).is_none()) || a.ty != b.ty {
        return same_tree(a, b, same_number);
    }
    let mut atoms = Atoms::default();
    let mut poly = |expr: &Expr| atoms.expand(expr, &|_, _| false, false);
    poly(a).is_some_and(|a| poly(b) == Some(a))
}

/// Tells whether a polynomial is known not to be negative.
type Signs<'a> = &'a dyn Fn(&Atoms, &Poly) -> bool;

impl Atoms {
    /// The polynomial that `expr` equals if none of its plain arithmetic overflows.
    pub fn poly(&mut self, expr: &Expr, is_nonnegative: Signs<'_>) -> Poly {
        self.expand(expr, is_nonnegative, true)
            .unwrap_or_else(|| Poly::atom(self.intern(expr)))
    }

    /// `None` if the polynomial would be too large.
    fn expand(
        &mut self,
        expr: &Expr,
        is_nonnegative: Signs<'_>,
        through_casts: bool,
    ) -> Option<Poly> {
        if let ExprKind::Int(value) = expr.kind {
            return Some(Poly::number(value));
        }
        if let Some((op, left, right)) = arithmetic(expr) {
            let left = self.expand(left, is_nonnegative, through_casts)?;
            let right = self.expand(right, is_nonnegative, through_casts)?;
            let result = match op {
                Op::Add => left.plus(&right),
                Op::Sub => left.minus(&right),
                _ => left.times(&right)?,
            };
            return result.is_small().then_some(result);
        }
        if let Some(operand) = widened(expr).filter(|_| through_casts) {
            let poly = self.expand(operand, is_nonnegative, true)?;
            let ((from_least, from_most), (least, most)) = (operand.ty.range()?, expr.ty.range()?);
            if from_most <= most && (from_least >= least || is_nonnegative(self, &poly)) {
                return Some(poly);
            }
        }
        Some(Poly::atom(self.intern(expr)))
    }

    pub fn find(&self, expr: &Expr) -> Option<Atom> {
        self.atoms
            .iter()
            .position(|(known, _)| same_tree(known, expr, same_number))
    }

    pub fn intern(&mut self, expr: &Expr) -> Atom {
        self.find(expr).unwrap_or_else(|| {
            self.atoms.push((expr.clone(), self.level_of(expr)));
            self.atoms.len() - 1
        })
    }

    pub fn count(&self) -> usize {
        self.atoms.len()
    }

    pub fn expr(&self, atom: Atom) -> &Expr {
        &self.atoms[atom].0
    }

    pub fn level(&self, atom: Atom) -> Level {
        self.atoms[atom].1
    }

    pub fn level_of(&self, expr: &Expr) -> Level {
        let mut level = Level::Invariant;
        expr.each(&mut |node| {
            let own = node.as_var().and_then(|var| self.variables.get(&var));
            level = own.map_or(level, |&own| level.max(own));
        });
        level
    }

    /// The atom that changes most often, and among those the one that was met last.
    pub fn innermost(&self, poly: &Poly) -> Option<Atom> {
        poly.atoms().max_by_key(|&atom| (self.level(atom), atom))
    }

    pub fn poly_level(&self, poly: &Poly) -> Level {
        self.innermost(poly)
            .map_or(Level::Invariant, |atom| self.level(atom))
    }

    /// The terms that do not change while the loop runs.
    pub fn invariant_part(&self, poly: &Poly) -> Poly {
        poly.filter(|atoms, _| {
            atoms
                .iter()
                .all(|&atom| self.level(atom) == Level::Invariant)
        })
    }

    /// The condition that the polynomial is not negative. It faults, at `site`, if it cannot be computed in `usize`.
    pub fn nonnegative(&self, poly: &Poly, site: SiteId, span: Span) -> Expr {
        let is_strict = poly.coefficient(&[]) < 0;
        let poly = poly.plus_number(is_strict.into());
        let op = if is_strict { Op::Lt } else { Op::Le };
        let positive = self.positive_terms(&poly, site, span);
        let compared = self
            .positive_terms(&poly.negated(), site, span)
            .op(op, positive);
        self.unless_signed(&poly, compared)
    }

    /// The condition that a `usize` is below the polynomial, which faults likewise.
    pub fn is_below(&self, value: Expr, poly: &Poly, site: SiteId) -> Expr {
        let span = value.span;
        let mut bound = self.positive_terms(poly, site, span);
        if poly.terms().any(|(_, coefficient)| coefficient < 0) {
            let negative = self.positive_terms(&poly.negated(), site, span);
            bound = bound.checked(Op::Sub, negative, site);
        }
        self.unless_signed(poly, value.op(Op::Lt, bound))
    }

    /// Makes the condition false where an atom is negative, since it was computed as a `usize`.
    fn unless_signed(&self, poly: &Poly, condition: Expr) -> Expr {
        let signed = poly.atoms().map(|atom| self.expr(atom));
        signed
            .filter(|atom| !is_unsigned(&atom.ty))
            .map(|atom| atom.clone().op(Op::Ge, Expr::zero(&atom.ty, atom.span)))
            .fold(condition, |condition, sign| sign.op(Op::And, condition))
    }

    fn positive_terms(&self, poly: &Poly, site: SiteId, span: Span) -> Expr {
        let product = |(atoms, coefficient): (&[Atom], i128)| {
            let factors = atoms
                .iter()
                .map(|&atom| self.expr(atom).clone().cast(Ty::USIZE));
            let scale = Expr::usize(coefficient.min(u64::MAX.into()), span);
            let scale = (coefficient != 1 || atoms.is_empty()).then_some(scale);
            scale
                .into_iter()
                .chain(factors)
                .reduce(|a, b| a.checked(Op::Mul, b, site))
        };
        poly.terms()
            .filter(|&(_, coefficient)| coefficient > 0)
            .filter_map(product)
            .reduce(|a, b| a.checked(Op::Add, b, site))
            .unwrap_or(Expr::usize(0, span))
    }
}
