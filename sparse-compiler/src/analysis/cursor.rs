//! The rule for appending: a running total that only grows gives each of its steps elements of its own.
//!
//! In `if x[i] > 0 { y[n] = x[i]; n += 1; }` the store lies between the values of `n` before and after a step that is made
//! whenever the store is, and no other step covers those values. The same holds for `y[n * d + j]` with `j < d`, and for a
//! total that only falls.

use super::atoms::{Atoms, Level, widened};
use super::poly::Poly;
use super::uses::{Advance, Use};

pub fn follows_a_total(atoms: &mut Atoms, uses: &[Use], advances: &[Advance]) -> bool {
    let indices: Vec<Poly> = uses
        .iter()
        .map(|used| without_cast(atoms, &used.index))
        .collect();
    advances.iter().any(|first| {
        let steps: Vec<&Advance> = advances
            .iter()
            .filter(|step| step.var == first.var)
            .collect();
        let Some(symbol) = indices.first().and_then(|index| {
            first
                .from
                .atoms()
                .find(|&atom| index.atoms().any(|own| own == atom))
        }) else {
            return false;
        };
        let (scale, _) = indices[0].split(symbol);
        let shift = atoms.invariant_part(&indices[0]);
        let shifts = [shift.filter(|atoms, _| !atoms.is_empty()), shift];
        atoms.poly_level(&scale) == Level::Invariant
            && shifts.iter().any(|shift| {
                let layout = Layout {
                    atoms,
                    steps: &steps,
                    scale: &scale,
                    shift,
                };
                [true, false].into_iter().any(|grows| {
                    layout.is_monotonic(grows)
                        && uses
                            .iter()
                            .zip(&indices)
                            .all(|(used, index)| layout.covers(used, index, grows))
                })
            })
    })
}

/// A total of a signed type is cast to make an index, which keeps different values apart.
fn without_cast(atoms: &mut Atoms, index: &Poly) -> Poly {
    let only = index
        .atoms()
        .next()
        .filter(|&atom| *index == Poly::atom(atom));
    match only.and_then(|atom| widened(atoms.expr(atom)).cloned()) {
        Some(operand) => atoms.poly(&operand, &|_, _| false),
        None => index.clone(),
    }
}

/// The total `n` stands at element `scale * n + shift`.
struct Layout<'a> {
    atoms: &'a Atoms,
    steps: &'a [&'a Advance],
    scale: &'a Poly,
    shift: &'a Poly,
}

impl Layout<'_> {
    fn is_monotonic(&self, grows: bool) -> bool {
        self.steps.iter().all(|step| {
            let (low, high) = ends(step, grows);
            step.context.facts.proves(self.atoms, &high.minus(low))
        })
    }

    fn covers(&self, used: &Use, index: &Poly, grows: bool) -> bool {
        let element = |total: &Poly| Some(self.scale.times(total)?.plus(self.shift));
        let proves = |margin: Poly| used.context.facts.proves(self.atoms, &margin);
        let is_covered_by = |step: &&Advance| {
            let (low, high) = ends(step, grows);
            used.context.path.starts_with(&step.context.path)
                && element(low).is_some_and(|low| proves(index.minus(&low)))
                && element(high).is_some_and(|high| proves(high.minus(index).plus_number(-1)))
        };
        proves(self.scale.clone()) && self.steps.iter().any(is_covered_by)
    }
}

/// The lower and the higher of the total's values around a step.
fn ends(step: &Advance, grows: bool) -> (&Poly, &Poly) {
    if grows {
        (&step.from, &step.to)
    } else {
        (&step.to, &step.from)
    }
}
