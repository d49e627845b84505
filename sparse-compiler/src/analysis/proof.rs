//! What a proof that iterations keep to their own elements rests on.

use super::identical;
use crate::serial::{ArrayId, Expr, Op, SiteId};
use std::collections::BTreeSet;

/// What the compiler could not prove, and a launch can test. None of them faults.
#[derive(Clone)]
pub enum Condition {
    /// Of values that do not change in the loop, such as `n <= ld`.
    Launch(Expr),
    /// To hold in every iteration, such as `label[i] < d`.
    Iteration(Expr),
    /// To hold before the statement that has the access with this site, such as `i * n + col[k] < (i + 1) * n`.
    Access(SiteId, Expr),
}

#[derive(Clone, Default)]
pub struct Proof {
    pub conditions: Vec<Condition>,
    /// The `#[distinct]` arrays whose promise it uses.
    pub distinct: BTreeSet<ArrayId>,
    /// Whether it fails if an index overflows. One such as `i + c` does not.
    pub needs_exact_indices: bool,
}

impl Condition {
    pub fn expr(&self) -> &Expr {
        let (Self::Launch(expr) | Self::Iteration(expr) | Self::Access(_, expr)) = self;
        expr
    }

    /// How much it takes to test.
    fn cost(&self) -> usize {
        match self {
            Self::Launch(_) => 1,
            Self::Iteration(_) => 10,
            Self::Access(..) => 100,
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        let same_place = match (self, other) {
            (Self::Access(own, _), Self::Access(site, _)) => own == site,
            _ => self.cost() == other.cost(),
        };
        same_place && identical(self.expr(), other.expr())
    }
}

impl Proof {
    /// One that needs exact indices, and perhaps a condition.
    pub fn exact(condition: Option<Condition>) -> Self {
        Self {
            conditions: condition.into_iter().collect(),
            distinct: BTreeSet::new(),
            needs_exact_indices: true,
        }
    }

    /// The proof of both.
    pub fn and(mut self, other: Self) -> Self {
        for condition in other.conditions {
            if !self.conditions.iter().any(|own| own.is_same(&condition)) {
                self.conditions.push(condition);
            }
        }
        self.distinct.extend(other.distinct);
        self.needs_exact_indices |= other.needs_exact_indices;
        self
    }

    /// The cheaper of two proofs of one thing. If each rests on a test at the launch, passing either will do.
    pub fn either(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        if let (Some(first), Some(second)) = (&first, &second)
            && let ([Condition::Launch(one)], [Condition::Launch(other)]) =
                (&first.conditions[..], &second.conditions[..])
            && !identical(one, other)
        {
            return Some(Self::exact(Some(Condition::Launch(
                one.clone().op(Op::BitOr, other.clone()),
            ))));
        }
        first.into_iter().chain(second).min_by_key(Self::cost)
    }

    pub fn cost(&self) -> usize {
        self.conditions.iter().map(Condition::cost).sum()
    }

    /// Keeps the cheaper of `best` and `other`. Tells whether that needs no condition, so that the search can end.
    pub fn improve(best: &mut Option<Self>, other: Option<Self>) -> bool {
        *best = best.take().into_iter().chain(other).min_by_key(Self::cost);
        best.as_ref()
            .is_some_and(|proof| proof.conditions.is_empty())
    }
}
