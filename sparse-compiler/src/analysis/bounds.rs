//! Inequalities that hold at some point of a loop, and what follows from them.
//!
//! A polynomial is bounded from below by replacing its innermost atom with one of that atom's own bounds, again and again.
//! Given `0 <= j < n`, the bounds of `n - 1 - j` are itself and then `0`, which proves that it is not negative.

use super::atoms::{Atoms, Level, is_unsigned};
use super::poly::{Atom, Poly};

/// Further facts are dropped, and further bounds not looked for. That only makes proofs fail.
const MOST_FACTS: usize = 96;
const MOST_BOUNDS: usize = 48;

/// `poly >= 0`, as a bound on its innermost atom.
#[derive(Clone, PartialEq)]
struct Fact {
    poly: Poly,
    atom: Atom,
    is_lower: bool,
}

#[derive(Clone, Default)]
pub struct Facts(Vec<Fact>);

impl Facts {
    /// Takes note that `poly >= 0`, and of what that implies for outer atoms: `a <= j` and `j < b` give `a < b`.
    pub fn add(&mut self, atoms: &Atoms, poly: Poly) {
        let Some(atom) = atoms.innermost(&poly) else {
            return;
        };
        let (scale, rest) = poly.split(atom);
        let Some(scale @ (1 | -1)) = scale.constant() else {
            return;
        };
        let fact = Fact {
            poly,
            atom,
            is_lower: scale > 0,
        };
        if self.0.len() >= MOST_FACTS || self.0.contains(&fact) {
            return;
        }
        let opposite = self
            .0
            .iter()
            .filter(|other| other.atom == atom && other.is_lower != fact.is_lower);
        let mut implied: Vec<Poly> = opposite.map(|other| other.poly.plus(&fact.poly)).collect();
        if !fact.is_lower && is_unsigned(&atoms.expr(atom).ty) {
            implied.push(rest);
        }
        self.0.push(fact);
        for poly in implied {
            self.add(atoms, poly);
        }
    }

    pub fn proves(&self, atoms: &Atoms, poly: &Poly) -> bool {
        is_plainly_nonnegative(atoms, poly)
            || self
                .lower_bounds(atoms, poly)
                .iter()
                .any(|bound| is_plainly_nonnegative(atoms, bound))
    }

    /// Polynomials that `poly` is never below, itself first and each before those that follow from it.
    pub fn lower_bounds(&self, atoms: &Atoms, poly: &Poly) -> Vec<Poly> {
        let mut bounds = vec![poly.clone()];
        let mut done = 0;
        while done < bounds.len() && bounds.len() < MOST_BOUNDS {
            for bound in self.without_innermost(atoms, &bounds[done]) {
                if !bounds.contains(&bound) {
                    bounds.push(bound);
                }
            }
            done += 1;
        }
        bounds
    }

    /// The tightest of those bounds that have no atom past `level`.
    pub fn lower_bounds_at(&self, atoms: &Atoms, poly: &Poly, level: Level) -> Vec<Poly> {
        let mut found = Vec::new();
        let mut pending = vec![poly.clone()];
        for _ in 0..MOST_BOUNDS {
            let Some(bound) = pending.pop() else { break };
            if atoms.poly_level(&bound) > level {
                pending.extend(self.without_innermost(atoms, &bound).into_iter().rev());
            } else if !found.contains(&bound) {
                found.push(bound);
            }
        }
        found
    }

    fn without_innermost(&self, atoms: &Atoms, poly: &Poly) -> Vec<Poly> {
        let Some(atom) = atoms.innermost(poly) else {
            return Vec::new();
        };
        let (scale, rest) = poly.split(atom);
        if scale.atoms().any(|other| other == atom) {
            return Vec::new();
        }
        let grows = self.proves(atoms, &scale);
        let weight = if grows { scale } else { scale.negated() };
        if !grows && !self.proves(atoms, &weight) {
            return Vec::new();
        }
        let own = self
            .0
            .iter()
            .rev()
            .filter(|fact| fact.atom == atom && fact.is_lower == grows);
        let mut bounds: Vec<Poly> = own
            .filter_map(|fact| Some(poly.minus(&weight.times(&fact.poly)?)))
            .collect();
        if grows && is_unsigned(&atoms.expr(atom).ty) {
            bounds.push(rest);
        }
        bounds
    }
}

fn is_plainly_nonnegative(atoms: &Atoms, poly: &Poly) -> bool {
    poly.terms().all(|(_, coefficient)| coefficient > 0)
        && poly.atoms().all(|atom| is_unsigned(&atoms.expr(atom).ty))
}
