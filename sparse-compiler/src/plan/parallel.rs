//! Plans one top-level loop.

use super::folds::Changed;
use super::owned::Prover;
use super::values::Values;
use super::writes::{Form, Forms};
use super::{Parallel, Planner, Schedule, along, preload, ragged, spread, updates};
use crate::errors::Failed;
use crate::serial::{ArrayId, Block, For, Preload, Stmt, Ty, VarId, visit};

impl Planner<'_> {
    pub(super) fn top_loop(&mut self, mut top: For) -> Result<(), Failed> {
        self.check_range(&mut top)?;
        let written_back = self.stand_in_for_scalars(&mut top.body);
        updates::inline_steps(self.function, &mut top.body);
        let values = Values::of_loop(self.function, &self.lets, &top);
        updates::recognise(&values, &mut top.body);
        ragged::mark(self.function, &values, &mut top.body);
        self.parallel_loop(top)?;
        self.scalars.extend(written_back);
        Ok(())
    }

    fn parallel_loop(&mut self, mut top: For) -> Result<(), Failed> {
        let values = Values::of_loop(self.function, &self.lets, &top);
        let (changed, forms) = (
            self.classify_variables(&top.body),
            self.classify_arrays(&top, &values),
        );
        let (changed, forms) = (changed?, forms?);
        let count = (!changed.totals.is_empty())
            .then(|| self.counting_part(&top.body, &changed))
            .transpose()?;
        let can_spread = |stmt: &Stmt| matches!(stmt, Stmt::For(inner) if inner.ragged.is_some() && inner.exit().is_none() && inner.adapters.is_empty());
        if let Some(count) = count
            .as_ref()
            .filter(|_| top.end.ty == Ty::USIZE && top.body.iter().any(can_spread))
        {
            self.explain(0, &format!("The loop over {} has running totals and a ragged loop, so it runs as the next three.", self.name(top.var)));
            return self
                .count_rows_first(&top, &changed.totals, count.clone())
                .into_iter()
                .try_for_each(|part| self.parallel_loop(part));
        }

        let reasons = if count.is_none() {
            self.spread_loops(&mut top, &values, &forms)
        } else {
            Vec::new()
        };
        let (var, offsets) = (top.var, self.direct_offsets(&top, &values));
        let alone = self.has_one_kind_of_row(&top, &values, offsets);
        let skipped = ragged::checks_of_skipped_rows(self.function, &values, &top);
        top.body.splice(..0, skipped);
        let (sizes, checks) = self.place_checks(&mut top, &values, &forms);
        updates::expand(self.function, &mut top.body, &|array| {
            !matches!(forms.get(&array), Some(Form::Accumulate(_)))
        });

        let schedule = match count {
            Some(count) => {
                // A loop that did not count in `usize` now starts with the `let` of its own variable.
                let own = top.body.iter().take((top.var != var).into()).cloned();
                Schedule::Scan {
                    totals: changed.totals.clone(),
                    count: own.chain(count).collect(),
                }
            }
            None => choose_schedule(&top.body, offsets),
        };
        let offsets = offsets
            .filter(|&(_, spread)| spread || !matches!(schedule, Schedule::Rows { .. }))
            .map(|found| found.0);
        let preload = self.take_loads_out(&mut top, &schedule);
        let parallel = Parallel {
            alone,
            preload,
            var: top.var,
            start: top.start,
            end: top.end,
            body: top.body,
            sizes,
            folds: changed.folds.clone(),
            schedule,
            offsets,
        };
        self.explain_loop(var, &parallel, &changed, &forms, &reasons);
        self.loops
            .push((std::mem::take(&mut self.scalars), checks, parallel));
        Ok(())
    }

    /// The offsets of a ragged loop whose rows are the iterations, and whether it is spread, which is preferred.
    fn direct_offsets(&self, top: &For, values: &Values) -> Option<(ArrayId, bool)> {
        let (prover, mut found) = (
            Prover {
                function: self.function,
                values,
                var: top.var,
            },
            Vec::new(),
        );
        visit(&top.body, &mut |stmt| {
            if let Stmt::For(inner) = stmt
                && let Some(ragged) = inner
                    .ragged
                    .as_ref()
                    .filter(|ragged| top.end.ty == Ty::USIZE && ragged::is_direct(&prover, ragged))
            {
                found.push((ragged.offsets, inner.spread.is_some()));
            }
        });
        found.into_iter().min_by_key(|&(_, spread)| !spread)
    }

    fn has_one_kind_of_row(
        &self,
        top: &For,
        values: &Values,
        offsets: Option<(ArrayId, bool)>,
    ) -> bool {
        let prover = Prover {
            function: self.function,
            values,
            var: top.var,
        };
        top.body.iter().all(|stmt| match stmt {
            Stmt::For(inner) if inner.spread.is_some() => {
                inner.ragged.as_ref().is_some_and(|ragged| {
                    offsets == Some((ragged.offsets, true)) && ragged::is_direct(&prover, ragged)
                })
            }
            _ => true,
        })
    }

    /// For the loop itself, or else for each loop that it spreads.
    fn take_loads_out(&mut self, top: &mut For, schedule: &Schedule) -> Option<Preload> {
        if !matches!(schedule, Schedule::Rows { .. }) {
            return preload::split(self.function, top.var, &top.body);
        }
        for stmt in &mut top.body {
            if let Stmt::For(inner) = stmt
                && let Some(spread) = &mut inner.spread
            {
                spread.preload = preload::split(self.function, inner.var, &inner.body);
            }
        }
        None
    }

    /// Gives what the host runs before the loop, and what the device does.
    fn place_checks(&mut self, top: &mut For, values: &Values, forms: &Forms) -> (Block, Block) {
        let mut host = Vec::new();
        self.host.prepare(&top.start, &mut host);
        self.host.prepare(&top.end, &mut host);
        let mut device = self.count_in_usize(top);
        host.extend(device.iter().cloned());
        for (&array, form) in forms {
            if let Form::Owned(proof) = form {
                self.check_strides(top, values, (array, proof), &mut host, &mut device);
            }
        }
        device.extend(along::hoist(self.function, top));
        for mut stmt in std::mem::take(&mut top.body) {
            if let Stmt::For(inner) = &mut stmt
                && inner.spread.is_some()
            {
                top.body.extend(along::hoist(self.function, inner));
            }
            top.body.push(stmt);
        }
        self.forbid_index_overflow(&mut top.body, values, forms);
        (host, device)
    }

    fn explain_loop(
        &mut self,
        var: VarId,
        parallel: &Parallel,
        changed: &Changed,
        forms: &Forms,
        reasons: &[(VarId, String)],
    ) {
        let schedule = match parallel.schedule {
            Schedule::Map if changed.folds.is_empty() => "a map",
            Schedule::Map => "a map with a reduction",
            Schedule::Scan { .. } => "a scan",
            Schedule::Rows { .. } if parallel.offsets.is_none() => "rows, by lane groups",
            Schedule::Rows { .. } => {
                "rows, by lane groups if their lengths are even and by merge-path tiles if not"
            }
        };
        self.explain(
            0,
            &format!(
                "Loop {}, over {}, is parallel: {schedule}.",
                self.loops.len() + 1,
                self.name(var)
            ),
        );
        for (&array, form) in forms {
            self.explain(
                1,
                &format!(
                    "`{}`: {}.",
                    self.function.arrays[array].name,
                    self.describe(form)
                ),
            );
        }
        for &(var, fold) in &changed.folds {
            self.explain(
                1,
                &format!(
                    "{}: reduction ({}), in a fixed order.",
                    self.name(var),
                    format!("{fold:?}").to_lowercase()
                ),
            );
        }
        for &total in &changed.totals {
            self.explain(1, &format!("{}: running total.", self.name(total)));
        }
        visit(&parallel.body, &mut |stmt| {
            let Stmt::For(inner) = stmt else {
                if let Stmt::While(..) = stmt {
                    self.explain(1, "A `while` loop runs serially in its thread.");
                }
                return;
            };
            let reason = reasons
                .iter()
                .find(|reason| reason.0 == inner.var)
                .map(|reason| reason.1.as_str());
            let how = match (&inner.spread, &parallel.schedule) {
                (Some(_), Schedule::Rows { splits: true }) => {
                    "is spread over threads, and a long row across the whole device".to_owned()
                }
                (Some(_), _) => {
                    "is spread over threads, and a long row gets up to a block".to_owned()
                }
                _ => format!(
                    "runs serially in its thread, since {}",
                    reason.unwrap_or(why_not_considered(inner, &parallel.schedule))
                ),
            };
            self.explain(
                1,
                &format!("The inner loop over {} {how}.", self.name(inner.var)),
            );
        });
    }
}

fn choose_schedule(body: &[Stmt], offsets: Option<(ArrayId, bool)>) -> Schedule {
    let spread: Vec<(usize, &For)> = (0..)
        .zip(body)
        .filter_map(|(place, stmt)| match stmt {
            Stmt::For(inner) if inner.spread.is_some() => Some((place, &**inner)),
            _ => None,
        })
        .collect();
    match spread[..] {
        [] => Schedule::Map,
        [(place, inner)] => Schedule::Rows {
            splits: matches!(offsets, Some((_, true)))
                && spread::can_run_dry(&body[..place], &inner.body),
        },
        _ => Schedule::Rows { splits: false },
    }
}

fn why_not_considered(inner: &For, schedule: &Schedule) -> &'static str {
    match (&inner.ragged, schedule) {
        (None, _) => "it does not run over offsets, as `p[i]..p[i + 1]` does",
        (_, Schedule::Scan { .. }) => "its row is part of a scan",
        _ => "it does not stand directly in the parallel loop",
    }
}
