//! Proves that no two iterations of a loop over `i` touch the same element of an array, if one of them writes it.
//!
//! Each pair of accesses is held apart by the cheapest of these rules:
//!
//! | rule | example | because |
//! |---|---|---|
//! | same index | `a[2 * i + c]` | it is another element for each `i` |
//! | guards | `a[i]` and `a[i - 1]` under `i % 2 == 0`; `a[i]` and `a[k]` under `i != k` | no iteration that gets there has that index |
//! | blocks | `a[i * n + j]`, `a[k]` for `k` in row `i` | see `blocks.rs` |
//! | ranges | `a[i]` and `a[n + i]` for `i < n` | all of one lies below all of the other |
//! | strides | `a[j * ld + i]` | the remainders by `ld` differ, or the quotients do |
//! | injection | `a[ind[i]]` for a `#[distinct] ind`, `a[i.wrapping_add(c)]` | the arguments differ |
//!
//! `uses.rs` gives each index as a polynomial in atoms, which are the values that cannot be taken apart (`atoms.rs`).
//! What a rule cannot prove may become a [`Condition`], as `m <= ld` does for `a[j * ld + i]` with `i` in `0..m`. One that
//! could hold only for a trivial loop, as for `a[i] = a[i - 1]`, is a dependence.

use super::atoms::{Atoms, Level, is_unsigned, widened};
use super::bounds::Facts;
use super::cursor::follows_a_total;
use super::poly::{Atom, Poly};
use super::proof::{Condition, Proof};
use super::uses::{Use, Uses};
use crate::serial::{ArrayId, Expr, ExprKind, For, Function, Op, Promise};
use proc_macro2::Span;
use std::collections::BTreeSet;

/// An array with more different accesses than this is not analysed, since every pair would be.
const MOST_USES: usize = 64;
/// How many strides and injections are taken off an index.
const MOST_PEELS: usize = 3;

/// Which conditions a proof may leave.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    Static,
    /// Those that need no pass over the data.
    Launch,
    /// Also those on offsets and positions that lay the array out.
    Layout,
    /// Also that plain keys rise. They often do not, so the loop must have another parallel version.
    Keys,
}

/// Two accesses that may meet. The first writes.
pub struct Conflict {
    pub write: Span,
    pub other: Option<Span>,
}

/// The ranges of the loops `around` it hold all through the `analysed` one.
pub fn ownership(
    function: &Function,
    around: &[For],
    analysed: &For,
    array: ArrayId,
    effort: Effort,
) -> Result<Proof, Conflict> {
    let Uses {
        mut atoms,
        uses,
        advances,
        always,
    } = Uses::of(function, around, analysed, array);
    if follows_a_total(&mut atoms, &uses, &advances) {
        return Ok(Proof::exact(None));
    }
    let mut different: Vec<&Use> = Vec::new();
    let writes_first = uses
        .iter()
        .filter(|used| used.is_write)
        .chain(uses.iter().filter(|used| !used.is_write));
    for used in writes_first {
        let covers = |earlier: &&Use| {
            earlier.index == used.index && used.context.path.starts_with(&earlier.context.path)
        };
        // A condition at an access is tested only there, so an index that cannot be followed covers no other.
        if atoms.poly_level(&used.index) == Level::Inner || !different.iter().any(covers) {
            different.push(used);
        }
    }
    let mut prover = Prover {
        function,
        analysed,
        effort,
        written_atoms: atoms.count(),
        atoms,
        always,
        uses: &different,
    };
    let mut proof = Proof::default();
    for (place, write) in different
        .iter()
        .enumerate()
        .filter(|(_, used)| used.is_write)
    {
        // The write comes last, so that a message shows two accesses if it can.
        for other in different[place + 1..].iter().chain([write]) {
            let apart = (different.len() <= MOST_USES)
                .then(|| prover.apart(Index::of(write), Index::of(other), 0));
            proof = proof.and(apart.flatten().ok_or(Conflict {
                write: write.access.span,
                other: (!std::ptr::eq(*write, *other)).then_some(other.access.span),
            })?);
        }
    }
    Ok(proof)
}

/// The index of a use, or a part of it.
#[derive(Clone)]
pub struct Index<'a> {
    pub poly: Poly,
    pub used: &'a Use,
}

impl<'a> Index<'a> {
    fn of(used: &'a Use) -> Self {
        Self {
            poly: used.index.clone(),
            used,
        }
    }

    fn part(&self, poly: Poly) -> Self {
        Self {
            poly,
            used: self.used,
        }
    }

    pub fn facts(&self) -> &'a Facts {
        &self.used.context.facts
    }
}

pub struct Prover<'a> {
    pub function: &'a Function,
    pub analysed: &'a For,
    pub effort: Effort,
    pub atoms: Atoms,
    /// How many of the atoms stand in the user's code.
    pub written_atoms: usize,
    pub always: Facts,
    pub uses: &'a [&'a Use],
}

impl Prover<'_> {
    /// Proves that the two differ whenever their iterations do.
    fn apart(&mut self, a: Index<'_>, b: Index<'_>, depth: usize) -> Option<Proof> {
        if let Some(proof) = self.same_index(&a, &b) {
            return Some(proof);
        }
        if self.differ_by_guard(&a, &b)
            || self.differ_by_guard(&b, &a)
            || self.differ_in_remainder(&a, &b)
        {
            return Some(Proof::exact(None));
        }
        let mut best = None;
        let is_settled = Proof::improve(&mut best, self.injection(&a, &b, depth))
            || Proof::improve(&mut best, self.blocks(&a, &b, depth == 0))
            || Proof::improve(
                &mut best,
                Proof::either(self.ranges(&a, &b), self.ranges(&b, &a)),
            );
        if !is_settled && depth < MOST_PEELS {
            for stride in self.strides_of(&a.poly) {
                if Proof::improve(&mut best, self.strides(&a, &b, &stride, depth)) {
                    break;
                }
            }
        }
        best
    }

    pub fn is_counter(&self, atom: Atom) -> bool {
        self.atoms.expr(atom).as_var() == Some(self.analysed.var)
    }

    /// The atom and its factor, if the polynomial is a number times one atom that varies, plus an invariant.
    fn linear(&self, poly: &Poly) -> Option<(Atom, i128)> {
        let atom = self.atoms.innermost(poly)?;
        let (scale, rest) = poly.split(atom);
        let is_alone = self.atoms.level(atom) > Level::Invariant
            && self.atoms.poly_level(&rest) == Level::Invariant;
        Some((atom, scale.constant().filter(|_| is_alone)?))
    }

    fn same_index(&self, a: &Index<'_>, b: &Index<'_>) -> Option<Proof> {
        let (atom, scale) = self.linear(&a.poly)?;
        let is_narrow = self.atoms.expr(atom).ty != a.used.access.index.ty;
        (a.poly == b.poly && self.is_counter(atom)).then(|| Proof {
            needs_exact_indices: scale.abs() != 1 || is_narrow,
            ..Proof::default()
        })
    }

    /// Whether `fixed` is one element all through the loop, and a guard keeps `other` off it.
    fn differ_by_guard(&self, other: &Index<'_>, fixed: &Index<'_>) -> bool {
        let difference = other.poly.minus(&fixed.poly);
        self.atoms.poly_level(&fixed.poly) == Level::Invariant
            && other.used.context.nonzero.contains(&difference)
    }

    /// Whether both stand under a guard `i % m == r`, and lie a distance apart that no multiple of `m` iterations makes up.
    fn differ_in_remainder(&self, a: &Index<'_>, b: &Index<'_>) -> bool {
        let Some((_, scale)) = self
            .linear(&a.poly)
            .filter(|(atom, _)| self.is_counter(*atom))
        else {
            return false;
        };
        let Some(distance) = a.poly.minus(&b.poly).constant() else {
            return false;
        };
        let is_shared = |guard: &&Expr| {
            b.used
                .context
                .guards
                .iter()
                .any(|other| super::identical(guard, other))
        };
        let mut moduli = a
            .used
            .context
            .guards
            .iter()
            .filter(is_shared)
            .filter_map(|guard| self.modulus(guard));
        moduli.any(|modulus| {
            scale
                .checked_mul(modulus)
                .is_some_and(|period| distance % period != 0)
        })
    }

    /// The literal `m` of a guard `i % m == r`, where `r` is invariant, or of `i % 2 != r` for an unsigned `i`.
    fn modulus(&self, guard: &Expr) -> Option<i128> {
        let ExprKind::Op(comparison @ (Op::Eq | Op::Ne), sides) = &guard.kind else {
            return None;
        };
        let (ExprKind::Checked(Op::Rem, operands, _) | ExprKind::Op(Op::Rem, operands)) =
            &sides[0].kind
        else {
            return None;
        };
        let ExprKind::Int(modulus @ 2..) = operands[1].kind else {
            return None;
        };
        let leaves_one = modulus == 2
            && is_unsigned(&sides[0].ty)
            && matches!(sides[1].kind, ExprKind::Int(0 | 1));
        let is_fixed = self.atoms.level_of(&sides[1]) == Level::Invariant
            && (*comparison == Op::Eq || leaves_one);
        (operands[0].as_var() == Some(self.analysed.var) && is_fixed).then_some(modulus)
    }

    fn injection(&mut self, a: &Index<'_>, b: &Index<'_>, depth: usize) -> Option<Proof> {
        let (first, scale) = self.linear(&a.poly)?;
        let (second, other_scale) = self.linear(&b.poly)?;
        let same_shift = self.atoms.invariant_part(&a.poly) == self.atoms.invariant_part(&b.poly);
        if scale != other_scale || !same_shift || depth >= MOST_PEELS {
            return None;
        }
        let (first, second) = (
            self.atoms.expr(first).clone(),
            self.atoms.expr(second).clone(),
        );
        let place = self.injective_operand(&first)?;
        let argument = second
            .children()
            .get(place)
            .map(|&argument| argument.clone())?;
        let mut expected = first.clone();
        *expected.children_mut()[place] = argument.clone();
        if !super::same_number(&expected, &second) {
            return None;
        }
        let a = a.part(self.poly_under(first.children()[place], a.facts()));
        let b = b.part(self.poly_under(&argument, b.facts()));
        let mut proof = self.apart(a, b, depth + 1)?;
        proof.distinct.extend(first.arrays());
        proof.needs_exact_indices |= scale.abs() != 1 || first.arrays().is_empty();
        Some(proof)
    }

    /// The operand of which the expression takes another value for each of its values.
    fn injective_operand(&self, expr: &Expr) -> Option<usize> {
        let is_invariant = |operand: &Expr| self.atoms.level_of(operand) == Level::Invariant;
        match &expr.kind {
            ExprKind::Load(access) => {
                (self.function.arrays[access.array].promise == Some(Promise::Distinct)).then_some(0)
            }
            ExprKind::Op(Op::WrappingAdd | Op::WrappingSub | Op::BitXor, both) => {
                let place = both.iter().position(is_invariant).map(|fixed| 1 - fixed)?;
                // The operands of `^` get no check for overflow.
                let is_exact = !matches!(expr.kind, ExprKind::Op(Op::BitXor, _))
                    || both[place].as_var().is_some();
                is_exact.then_some(place)
            }
            _ => widened(expr).map(|_| 0),
        }
    }

    pub fn poly_under(&mut self, expr: &Expr, facts: &Facts) -> Poly {
        self.atoms
            .poly(expr, &|atoms, poly| facts.proves(atoms, poly))
    }

    /// Every value of `high` is above every value of `low`.
    fn ranges(&self, high: &Index<'_>, low: &Index<'_>) -> Option<Proof> {
        let distance = self.atoms.invariant_part(&high.poly.minus(&low.poly));
        // A distance of a few steps, as between `a[i * n + j]` and `a[(i - 1) * n + j]`, is a recurrence.
        let is_step = |atoms: &[Atom]| {
            self.strides_of(&high.poly)
                .iter()
                .any(|stride| stride.coefficient(atoms) != 0)
        };
        let may_be_far = distance
            .terms()
            .any(|(atoms, coefficient)| coefficient > 0 && !atoms.is_empty() && !is_step(atoms));
        let proof = self.exceeds(high, low, &Poly::number(1))?;
        (may_be_far || proof.conditions.is_empty()).then_some(proof)
    }

    /// `high - low >= gap`, whichever iterations the two belong to.
    fn exceeds(&self, high: &Index<'_>, low: &Index<'_>, gap: &Poly) -> Option<Proof> {
        let least = high
            .facts()
            .lower_bounds_at(&self.atoms, &high.poly, Level::Invariant);
        let negated_most =
            low.facts()
                .lower_bounds_at(&self.atoms, &low.poly.negated(), Level::Invariant);
        let margins = least
            .iter()
            .flat_map(|least| negated_most.iter().map(|most| least.plus(most).minus(gap)));
        let margins: Vec<Poly> = margins.collect();
        let is_proved = |margin: &Poly| {
            high.facts().proves(&self.atoms, margin) || low.facts().proves(&self.atoms, margin)
        };
        if margins.iter().any(is_proved) {
            return Some(Proof::exact(None));
        }
        self.at_launch(
            margins.iter().find(|margin| may_be_nonnegative(margin))?,
            high.used,
        )
    }

    /// Leaves it to the launch to test that an invariant is not negative.
    pub fn at_launch(&self, margin: &Poly, used: &Use) -> Option<Proof> {
        let condition = self
            .atoms
            .nonnegative(margin, used.access.site, used.access.span)
            .holds();
        (self.effort >= Effort::Launch && may_hold_for_real_sizes(margin))
            .then(|| Proof::exact(Some(Condition::Launch(condition))))
    }

    /// The invariant factors of the atoms that vary, other than one.
    fn strides_of(&self, poly: &Poly) -> Vec<Poly> {
        let mut strides = Vec::new();
        for atom in poly
            .atoms()
            .filter(|&atom| self.atoms.level(atom) > Level::Invariant)
        {
            let (scale, _) = poly.split(atom);
            let stride = if may_be_nonnegative(&scale) {
                scale
            } else {
                scale.negated()
            };
            if self.atoms.poly_level(&stride) == Level::Invariant
                && !stride.is_one()
                && !strides.contains(&stride)
            {
                strides.push(stride);
            }
        }
        strides
    }

    /// If the remainders are less than a stride apart, equal indices have equal quotients and equal remainders.
    fn strides(
        &mut self,
        a: &Index<'_>,
        b: &Index<'_>,
        stride: &Poly,
        depth: usize,
    ) -> Option<Proof> {
        let [(a_quotient, a_rest), (b_quotient, b_rest)] = [a, b].map(|index| {
            let (quotient, rest) = index.poly.divided_by(stride);
            (index.part(quotient), index.part(rest))
        });
        let gap = stride.negated().plus_number(1);
        let near = self
            .exceeds(&a_rest, &b_rest, &gap)?
            .and(self.exceeds(&b_rest, &a_rest, &gap)?);
        let is_fixed = self.atoms.poly_level(&a_rest.poly) == Level::Invariant;
        if is_fixed
            && a_rest
                .poly
                .minus(&b_rest.poly)
                .constant()
                .is_some_and(|distance| distance != 0)
        {
            return Some(near);
        }
        let mut best = self.apart(a_quotient, b_quotient, depth + 1);
        Proof::improve(&mut best, self.apart(a_rest, b_rest, depth + 1));
        Some(near.and(best?))
    }
}

/// Whether the margin is not negative for some choice of small and large values, each at least two. One such as `1 - n`
/// holds only where there is nothing to do, and stands for a dependence.
fn may_hold_for_real_sizes(margin: &Poly) -> bool {
    const MOST_ATOMS: usize = 8;
    let atoms = Vec::from_iter(BTreeSet::from_iter(margin.atoms()));
    let value = |choice: usize| {
        let is_large = |atom: &Atom| {
            atoms
                .binary_search(atom)
                .is_ok_and(|place| choice >> place & 1 == 1)
        };
        let size = |atom: &Atom| if is_large(atom) { 1e6 } else { 2.0 };
        let terms = margin.terms().map(|(factors, coefficient)| {
            coefficient as f64 * factors.iter().map(size).product::<f64>()
        });
        terms.sum::<f64>()
    };
    atoms.len() > MOST_ATOMS || (0..1 << atoms.len()).any(|choice| value(choice) >= 0.0)
}

/// Whether it can hold other than by all of its atoms being zero.
pub fn may_be_nonnegative(margin: &Poly) -> bool {
    margin.terms().any(|(_, coefficient)| coefficient > 0)
}
