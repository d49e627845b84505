//! Finds what the iterations of a loop share, variable by variable and array by array.

use super::candidate::Candidate;
use super::{Dependence, Extractor};
use crate::analysis::{
    Conflict, Definitions, Effort, Keyed, Kind, Proof, Recurrence, Step, Touch, identical,
    ownership, touches,
};
use crate::parallel::{Combiner, Reason, Reduction};
use crate::serial::{ArrayId, Effects, Fold, Mark, Promise, Storage, VarId};
use std::collections::BTreeMap;

/// How a loop writes an array.
#[derive(Clone)]
pub enum Write {
    /// No element is touched by two iterations.
    Owned(Proof),
    /// The same, on the user's word.
    Independent,
    /// Stores may meet, and all store one value.
    SameValue,
    Accumulate(Fold),
    /// Stores may meet, and the last must stay.
    Scatter,
    /// Iterations read and write it at a key that others may share.
    Keyed,
    /// Iterations of an `#[ordered]` loop read what others write.
    Ordered,
}

#[derive(Clone, Default)]
pub struct Sharing {
    pub reductions: Vec<Reduction>,
    /// The reductions that the body also reads.
    pub totals: Vec<Reduction>,
    pub writes: BTreeMap<ArrayId, Write>,
}

impl Sharing {
    /// For a pass that writes only these arrays, each iteration at its own elements.
    pub fn owning(arrays: &[ArrayId]) -> Self {
        let owned = |&array: &ArrayId| (array, Write::Owned(Proof::default()));
        Self {
            writes: arrays.iter().map(owned).collect(),
            ..Self::default()
        }
    }

    pub fn arrays(&self, test: impl Fn(&Write) -> bool) -> Vec<ArrayId> {
        let found = self.writes.iter().filter(|(_, write)| test(write));
        found.map(|(&array, _)| array).collect()
    }

    /// What all of its proofs rest on together.
    pub fn proof(&self) -> Proof {
        self.writes
            .values()
            .fold(Proof::default(), |all, write| match write {
                Write::Owned(proof) => all.and(proof.clone()),
                _ => all,
            })
    }

    pub fn carried(&self) -> impl Iterator<Item = VarId> {
        self.reductions
            .iter()
            .chain(&self.totals)
            .map(|reduction| reduction.var)
    }
}

impl Extractor<'_> {
    /// `most` limits the conditions that proofs may leave. Only arrays that have no other form get any, unless
    /// `is_optimistic`.
    pub(super) fn sharing(
        &self,
        candidate: &Candidate,
        most: Effort,
        is_optimistic: bool,
    ) -> Result<Sharing, Dependence> {
        let effects = Effects::of(&candidate.written.body);
        let mut sharing = Sharing::default();
        for var in effects.assigned_outside() {
            self.add_variable(candidate, var, &mut sharing)?;
        }
        for &array in &effects.stored {
            sharing
                .writes
                .insert(array, self.write(candidate, array, most, is_optimistic)?);
        }
        Ok(sharing)
    }

    /// The same for a wavefront, which takes any array whose iterations may meet.
    pub(super) fn ordered_sharing(&self, candidate: &Candidate) -> Option<Sharing> {
        let effects = Effects::of(&candidate.written.body);
        let mut sharing = Sharing::default();
        for var in effects.assigned_outside() {
            self.add_variable(candidate, var, &mut sharing).ok()?;
        }
        for &array in &effects.stored {
            let write = match self.write(candidate, array, Effort::Static, false) {
                Ok(Write::Owned(proof)) if !proof.distinct.is_empty() => Write::Ordered,
                Ok(Write::Accumulate(_))
                    if self.steps_both_ways(&candidate.written.body, array) =>
                {
                    Write::Ordered
                }
                Ok(Write::Scatter) | Err(_) => Write::Ordered,
                Ok(write) => write,
            };
            sharing.writes.insert(array, write);
        }
        Some(sharing)
    }

    /// Whether its iterations give the same result in any order.
    pub(super) fn has_no_order(&self, candidate: &Candidate) -> bool {
        self.sharing(candidate, Effort::Static, false)
            .is_ok_and(|sharing| {
                sharing.totals.is_empty()
                    && sharing
                        .reductions
                        .iter()
                        .all(|reduction| reduction.commutes)
                    && sharing
                        .arrays(|write| matches!(write, Write::Scatter))
                        .is_empty()
            })
    }

    fn add_variable(
        &self,
        candidate: &Candidate,
        var: VarId,
        sharing: &mut Sharing,
    ) -> Result<(), Dependence> {
        let Some(recurrence) = Recurrence::of(&candidate.written.body, var) else {
            return Ok(());
        };
        let (operator, commutes) = match recurrence.step() {
            Step::Fold(fold) => (Combiner::Fold(fold), true),
            Step::Operator { id, .. } if self.combiners.contains(&id) => {
                (Combiner::Operator(id), candidate.numbered.contains(&id))
            }
            _ => return Err(self.carried_variable(var, &recurrence)),
        };
        let list = if recurrence.read.is_some() {
            &mut sharing.totals
        } else {
            &mut sharing.reductions
        };
        list.push(Reduction {
            var,
            operator,
            commutes,
        });
        Ok(())
    }

    fn carried_variable(&self, var: VarId, recurrence: &Recurrence) -> Dependence {
        let declared = &self.function.vars[var];
        let name = &declared.name;
        let (step, span) = recurrence.steps[0];
        let other_step = recurrence
            .steps
            .iter()
            .find(|other| other.0 != step)
            .map(|other| other.1);
        let other = match other_step.or(recurrence.read) {
            Some(other) => (other, format!("the other access to `{name}` is here")),
            None => (
                declared.span,
                format!("`{name}` is declared here, outside the loop"),
            ),
        };
        Dependence {
            cause: format!(
                "`{name}` passes from one iteration to the next, and not as a reduction or a scan"
            ),
            span,
            other: Some(other),
            is_allowed: false,
        }
    }

    fn write(
        &self,
        candidate: &Candidate,
        array: ArrayId,
        most: Effort,
        is_optimistic: bool,
    ) -> Result<Write, Dependence> {
        let written = &candidate.written;
        let all = touches(&written.body, array);
        let is_keyed = || candidate.may_group && Keyed::of(&written.body, &[array]).is_some();
        let shared = self
            .shared_form(candidate, array, &all)
            .or_else(|| is_keyed().then_some(Write::Keyed));
        let effort = match shared {
            None => Effort::Layout,
            Some(Write::Accumulate(_)) if is_optimistic => Effort::Launch,
            Some(Write::Scatter | Write::Keyed) if is_optimistic => Effort::Keys,
            Some(_) => Effort::Static,
        };
        let is_promised = self.function.arrays[array].promise == Some(Promise::Independent)
            && candidate.depth == 0
            && written.source.mark != Some(Mark::Ordered);
        let effort = if is_promised {
            Effort::Static
        } else {
            effort.min(most)
        };
        match (
            ownership(self.function, &self.around, written, array, effort),
            shared,
        ) {
            (Ok(proof), Some(Write::SameValue)) if proof.needs_exact_indices => {
                Ok(Write::SameValue)
            }
            (Ok(proof), _) => Ok(Write::Owned(proof)),
            (Err(_), _) if is_promised => Ok(Write::Independent),
            (Err(_), _) if candidate.depth == 1 && self.owned_by_entries.contains(&array) => {
                Ok(Write::Owned(Proof::default()))
            }
            (Err(_), Some(shared)) if candidate.depth == 0 || !matches!(shared, Write::Scatter) => {
                Ok(shared)
            }
            (Err(conflict), _) => Err(self.shared_element(array, conflict)),
        }
    }

    /// The form that the accesses have even if iterations share elements.
    fn shared_form(&self, candidate: &Candidate, array: ArrayId, all: &[Touch]) -> Option<Write> {
        if let Some(fold) = Touch::common_fold(all) {
            let declared = &self.function.arrays[array];
            // A complex number changes part by part, and a stored position has its base added.
            let is_atomic = match fold {
                // Only an outermost loop has a pass for net changes.
                Fold::Sum => {
                    candidate.depth == 0 || !self.steps_both_ways(&candidate.written.body, array)
                }
                Fold::Min | Fold::Max => true,
                _ => {
                    declared.storage != Storage::Positions
                        && !declared.element.may_be_complex(&self.function.generics)
                }
            };
            let is_exact =
                declared.value_ty().range().is_some() || !matches!(fold, Fold::Sum | Fold::Product);
            return (is_atomic && (is_exact || !self.is_ordered))
                .then_some(Write::Accumulate(fold));
        }
        if all.iter().any(|touch| touch.kind != Kind::Store) {
            return None;
        }
        let definitions = Definitions::of(&candidate.written.body);
        let value =
            |touch: &Touch| definitions.invariant(touch.value.as_ref()?, candidate.written.var);
        let is_one_value = value(&all[0]).is_some_and(|first| {
            all.iter()
                .all(|touch| value(touch).is_some_and(|own| identical(&own, &first)))
        });
        Some(if is_one_value {
            Write::SameValue
        } else {
            Write::Scatter
        })
    }

    fn shared_element(&self, array: ArrayId, conflict: Conflict) -> Dependence {
        let name = &self.function.arrays[array].name;
        Dependence {
            cause: format!(
                "another iteration may touch the element of `{name}` that this one writes"
            ),
            span: conflict.write,
            other: conflict
                .other
                .map(|span| (span, format!("the other access to `{name}` is here"))),
            is_allowed: false,
        }
    }

    /// A line for each variable and array.
    pub(super) fn reasons(&self, sharing: &Sharing) -> Vec<Reason> {
        let of_variable = |reduction: &Reduction, kind: &str| {
            let operator = match reduction.operator {
                Combiner::Fold(fold) => fold.name(),
                Combiner::Operator(id) => &self.function.operators[id].name,
            };
            Reason {
                subject: self.function.vars[reduction.var].name.clone(),
                form: format!("{kind} ({operator}), in a fixed order"),
            }
        };
        let of_array = |(&array, write): (&ArrayId, &Write)| {
            let form = match write {
                Write::Owned(proof) if !proof.distinct.is_empty() => {
                    "owned, since its indices are `#[distinct]`".to_owned()
                }
                Write::Owned(proof) if !proof.conditions.is_empty() => {
                    "owned, if the test for this version passes".to_owned()
                }
                Write::Owned(_) => "owned by the iteration".to_owned(),
                Write::Independent => "owned, since it is `#[independent]`".to_owned(),
                Write::SameValue => "plain stores, since all store one value".to_owned(),
                Write::Accumulate(fold) => format!("accumulation ({}), in any order", fold.name()),
                Write::Keyed => "keyed".to_owned(),
                Write::Ordered => {
                    "an iteration waits for the earlier ones that write what it reads; if an element has two writers, one thread runs the loop".to_owned()
                }
                Write::Scatter => "scatter, in which the last store stays".to_owned(),
            };
            let subject = self.function.arrays[array].name.clone();
            Reason { subject, form }
        };
        let reductions = sharing
            .reductions
            .iter()
            .map(|reduction| of_variable(reduction, "reduction"));
        let totals = sharing
            .totals
            .iter()
            .map(|total| of_variable(total, "scan"));
        sharing
            .writes
            .iter()
            .map(of_array)
            .chain(reductions)
            .chain(totals)
            .collect()
    }
}
