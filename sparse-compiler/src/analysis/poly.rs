//! Polynomials with integer coefficients, in which indices are compared.

use std::collections::BTreeMap;

/// Numbers an expression that is not a sum or a product.
pub type Atom = usize;

/// Past these sizes an expression is taken whole, as an atom.
const MAX_TERMS: usize = 32;
const MAX_DEGREE: usize = 8;
const MAX_COEFFICIENT: i128 = u64::MAX as i128;

/// Each product of atoms, sorted, with its coefficient, which is never zero.
#[derive(Clone, Default, PartialEq)]
pub struct Poly(BTreeMap<Vec<Atom>, i128>);

impl Poly {
    pub fn number(value: i128) -> Self {
        Self::term(Vec::new(), value)
    }

    pub fn atom(atom: Atom) -> Self {
        Self::term(vec![atom], 1)
    }

    pub fn term(atoms: Vec<Atom>, coefficient: i128) -> Self {
        Self(
            (coefficient != 0)
                .then_some((atoms, coefficient))
                .into_iter()
                .collect(),
        )
    }

    pub fn terms(&self) -> impl Iterator<Item = (&[Atom], i128)> {
        self.0
            .iter()
            .map(|(atoms, &coefficient)| (atoms.as_slice(), coefficient))
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.0.keys().flatten().copied()
    }

    pub fn coefficient(&self, atoms: &[Atom]) -> i128 {
        self.0.get(atoms).copied().unwrap_or(0)
    }

    /// Its value, if it has no atom.
    pub fn constant(&self) -> Option<i128> {
        self.atoms().next().is_none().then(|| self.coefficient(&[]))
    }

    pub fn negated(&self) -> Self {
        Self::default().minus(self)
    }

    pub fn plus_number(&self, number: i128) -> Self {
        self.plus(&Self::number(number))
    }

    pub fn is_one(&self) -> bool {
        *self == Self::number(1)
    }

    pub fn is_small(&self) -> bool {
        self.0.len() <= MAX_TERMS
            && self.terms().all(|(atoms, coefficient)| {
                atoms.len() <= MAX_DEGREE && coefficient.abs() <= MAX_COEFFICIENT
            })
    }

    /// The terms for which `keep` holds.
    pub fn filter(&self, keep: impl Fn(&[Atom], i128) -> bool) -> Self {
        Self(
            self.0
                .clone()
                .into_iter()
                .filter(|(atoms, coefficient)| keep(atoms, *coefficient))
                .collect(),
        )
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.plus_multiple(other, 1)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus_multiple(other, -1)
    }

    fn plus_multiple(&self, other: &Self, sign: i128) -> Self {
        let mut sum = self.0.clone();
        for (atoms, coefficient) in other.terms() {
            *sum.entry(atoms.to_vec()).or_default() += sign * coefficient;
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Self(sum)
    }

    /// `None` if it is not small.
    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut product = Self::default();
        for (left, a) in self.terms() {
            for (right, b) in other.terms() {
                let mut atoms = [left, right].concat();
                atoms.sort_unstable();
                product = Some(product.plus(&Self::term(
                    atoms,
                    a.checked_mul(b).filter(|c| c.abs() <= MAX_COEFFICIENT)?,
                )))
                .filter(Self::is_small)?;
            }
        }
        Some(product)
    }

    /// `(a, b)` such that it is `a * atom + b`, and `b` is free of the atom.
    pub fn split(&self, atom: Atom) -> (Self, Self) {
        let with = self
            .0
            .iter()
            .filter_map(|(atoms, &coefficient)| Some((without(atoms, &[atom])?, coefficient)));
        (
            Self(with.collect()),
            self.filter(|atoms, _| !atoms.contains(&atom)),
        )
    }

    /// `(quotient, remainder)`, by long division.
    pub fn divided_by(&self, divisor: &Self) -> (Self, Self) {
        let mut quotient = Self::default();
        let mut remainder = self.clone();
        let Some((lead, scale)) = divisor.leading() else {
            return (quotient, remainder);
        };
        for _ in 0..MAX_TERMS {
            let divide = |(atoms, coefficient): (&[Atom], i128)| {
                let atoms = without(atoms, lead).filter(|_| coefficient % scale == 0)?;
                let part = Self::term(atoms, coefficient / scale);
                Some((part.times(divisor)?, part))
            };
            let Some((taken, part)) = remainder.terms().find_map(divide) else {
                break;
            };
            quotient = quotient.plus(&part);
            remainder = remainder.minus(&taken);
        }
        (quotient, remainder)
    }

    fn leading(&self) -> Option<(&[Atom], i128)> {
        self.terms().max_by_key(|&(atoms, _)| (atoms.len(), atoms))
    }
}

/// The quotient of two products, if there is one.
fn without(atoms: &[Atom], divisor: &[Atom]) -> Option<Vec<Atom>> {
    let mut left = atoms.to_vec();
    for atom in divisor {
        left.remove(left.iter().position(|other| other == atom)?);
    }
    Some(left)
}
