//! The proof that no two iterations touch the same element of an array.

use super::poly::{Atom, Poly};
use super::values::Values;
use crate::serial::{ArrayId, ExprKind, Function, Promise, Ty, VarId};

/// What differs from one iteration to the next, and never takes a value twice.
#[derive(PartialEq)]
pub enum Owner {
    Iteration,
    /// The variable of a ragged loop over these offsets, whose row is the iteration plus this.
    Entry(ArrayId, Poly),
    /// An element of a `#[distinct]` array, at another owner plus this.
    Distinct(ArrayId, Box<Owner>, Poly),
}

pub struct Proof {
    pub owner: Owner,
    /// For each index, the loop variable that its owner comes from.
    pub counters: Vec<VarId>,
    /// What is left to check: that the leading dimension is at least each span.
    pub stride: Poly,
    pub spans: Vec<Poly>,
    /// Whether the indices look as much like an overlap that is meant, for which another form is better.
    pub weak: bool,
}

pub struct Prover<'a> {
    pub function: &'a Function,
    pub values: &'a Values,
    /// The parallel loop's.
    pub var: VarId,
}

impl Owner {
    pub fn is_entry(&self) -> bool {
        match self {
            Self::Iteration => false,
            Self::Entry(..) => true,
            Self::Distinct(_, inner, _) => inner.is_entry(),
        }
    }
}

impl Prover<'_> {
    pub fn prove(&self, indices: &[Poly]) -> Option<Proof> {
        indices
            .first()?
            .atoms()
            .filter_map(|atom| self.owner(atom))
            .find_map(|(owner, _)| self.prove_for(owner, indices))
    }

    fn prove_for(&self, owner: Owner, indices: &[Poly]) -> Option<Proof> {
        let find = |index: &Poly| {
            index.atoms().find_map(|atom| {
                self.owner(atom)
                    .filter(|found| found.0 == owner)
                    .map(|found| (atom, found.1))
            })
        };
        let (atoms, counters): (Vec<Atom>, Vec<VarId>) = indices
            .iter()
            .map(find)
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .unzip();
        let (strides, offsets): (Vec<Poly>, Vec<Poly>) = indices
            .iter()
            .zip(&atoms)
            .map(|(index, &atom)| index.split(atom))
            .unzip();
        let stride = &strides[0];
        if !(strides.iter().all(|other| other == stride)
            && self.values.all_fixed(stride)
            && stride.terms().any(|term| term.1 > 0))
        {
            return None;
        }
        let (stride, mut spans, weak) = match stride.is_one() {
            true if offsets.iter().all(|offset| *offset == offsets[0])
                && self.values.all_fixed(&offsets[0]) =>
            {
                (stride.clone(), Vec::new(), false)
            }
            true if owner == Owner::Iteration => self.column_major(atoms[0], &offsets)?,
            true => return None,
            false => (stride.clone(), self.row_major(stride, &offsets)?, false),
        };
        spans.retain(|span| stride.minus(span).terms().any(|term| term.1 < 0));
        // What no leading dimension can mend is a dependence, not a check.
        let can_hold = |span: &Poly| {
            let slack = stride.minus(span);
            slack.atoms().next().is_some()
                && stride.terms().all(|(atoms, coefficient)| {
                    atoms.is_empty() || slack.coefficient(atoms).signum() == coefficient.signum()
                })
        };
        let weak = weak || (!spans.is_empty() && self.is_constant(&stride));
        spans.iter().all(can_hold).then_some(Proof {
            owner,
            counters,
            stride,
            spans,
            weak,
        })
    }

    /// `owner * stride + offset`: gives the distances between any two offsets.
    fn row_major(&self, stride: &Poly, offsets: &[Poly]) -> Option<Vec<Poly>> {
        let origin = |offset: &Poly| {
            offset.filter(|atoms, _| atoms.iter().all(|&atom| self.values.is_fixed(atom)))
        };
        if self.is_constant(stride)
            && offsets
                .iter()
                .any(|offset| !self.is_constant(&origin(offset).minus(&origin(&offsets[0]))))
        {
            return None;
        }
        let extremes = |upper: bool| {
            Some(distinct(
                offsets
                    .iter()
                    .map(|offset| self.values.extreme(offset, upper))
                    .collect::<Option<Vec<_>>>()?,
            ))
        };
        let (lows, highs) = (extremes(false)?, extremes(true)?);
        let (lows, highs) = (outermost(&lows, -1), outermost(&highs, 1));
        Some(distinct(highs.iter().flat_map(|high| {
            lows.iter()
                .map(|low| high.minus(low).plus(&Poly::number(1)))
        })))
    }

    /// `j * ld + i`: all offsets leave the same remainder by `ld`, whatever `j` is.
    fn column_major(&self, iteration: Atom, offsets: &[Poly]) -> Option<(Poly, Vec<Poly>, bool)> {
        let varying = |offset: &Poly| {
            offset
                .atoms()
                .filter(|&atom| !self.values.is_fixed(atom))
                .collect::<Vec<_>>()
        };
        let first = offsets.iter().find(|offset| !varying(offset).is_empty())?;
        let origin = first.filter(|atoms, _| atoms.iter().all(|&atom| self.values.is_fixed(atom)));
        let suits = |ld: &Poly| {
            self.values.all_fixed(ld)
                && !ld.is_one()
                && offsets
                    .iter()
                    .all(|offset| offset.minus(&origin).is_multiple_of(ld))
        };
        let positive = |ld: Poly| {
            if ld.terms().any(|term| term.1 > 0) {
                ld
            } else {
                Poly::default().minus(&ld)
            }
        };
        let ld = varying(first)
            .into_iter()
            .map(|atom| positive(first.split(atom).0))
            .find(suits)?;
        let iteration = Poly::atom(iteration);
        let count = self
            .values
            .extreme(&iteration, true)?
            .minus(&self.values.extreme(&iteration, false)?)
            .plus(&Poly::number(1));
        let weak = offsets
            .iter()
            .flat_map(varying)
            .any(|atom| self.values.counter(atom).is_none());
        Some((ld, vec![count], weak))
    }

    fn owner(&self, atom: Atom) -> Option<(Owner, VarId)> {
        match self.values.counter(atom) {
            Some(var) if var == self.var => Some((Owner::Iteration, var)),
            Some(var) => {
                let ragged = self.values.ragged(var)?;
                Some((
                    Owner::Entry(
                        ragged.offsets,
                        self.shift_of_row(&self.values.poly(&ragged.row))?,
                    ),
                    var,
                ))
            }
            None => {
                let mut expr = self.values.expr(atom);
                if let (ExprKind::Cast(value), true) = (&expr.kind, expr.ty == Ty::USIZE) {
                    expr = (**value).clone();
                }
                let ExprKind::Load(access) = expr.kind else {
                    return None;
                };
                if self.function.arrays[access.array].promise != Some(Promise::Distinct)
                    || self.values.effects.stored.contains(&access.array)
                {
                    return None;
                }
                let (inner, shift) = self.shifted(&self.values.poly(&access.index))?;
                self.owner(inner).map(|(inner, var)| {
                    (Owner::Distinct(access.array, Box::new(inner), shift), var)
                })
            }
        }
    }

    /// `c`, if the row is the iteration plus a fixed `c`.
    pub fn shift_of_row(&self, row: &Poly) -> Option<Poly> {
        self.shifted(row)
            .filter(|&(atom, _)| self.values.counter(atom) == Some(self.var))
            .map(|found| found.1)
    }

    /// `(atom, c)`, if it is `atom + c` for a fixed `c`.
    pub fn shifted(&self, poly: &Poly) -> Option<(Atom, Poly)> {
        let atom = poly.atoms().find(|&atom| !self.values.is_fixed(atom))?;
        let (scale, shift) = poly.split(atom);
        (scale.is_one() && self.values.all_fixed(&shift)).then_some((atom, shift))
    }

    fn is_constant(&self, poly: &Poly) -> bool {
        poly.atoms()
            .all(|atom| self.values.expr(atom).is_constant())
    }
}

fn distinct(polys: impl IntoIterator<Item = Poly>) -> Vec<Poly> {
    let mut kept = Vec::new();
    for poly in polys {
        if !kept.contains(&poly) {
            kept.push(poly);
        }
    }
    kept
}

/// Those that no other is sure to lie beyond, in the direction of `sign`.
fn outermost(polys: &[Poly], sign: i128) -> Vec<&Poly> {
    let beyond = |other: &Poly, poly: &Poly| {
        other != poly
            && other
                .minus(poly)
                .terms()
                .all(|term| term.1.signum() == sign)
    };
    polys
        .iter()
        .filter(|poly| !polys.iter().any(|other| beyond(other, poly)))
        .collect()
}
