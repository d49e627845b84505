//! Finds the variables that pass between stages. They live in one struct in device memory, which a stage reads at its start
//! and writes its own part of at its end.

use super::nest::Skeleton;
use super::stages::Stage;
use crate::serial::{Effects, Expr, Stmt, VarId};
use std::collections::BTreeSet;

/// Sets what each stage resumes and saves, and gives all variables that more than one block uses.
pub fn pass_variables(stages: &mut [Stage]) -> Vec<VarId> {
    let uses: Vec<[BTreeSet<VarId>; 3]> = stages.iter().map(outer_uses).collect();
    let declared: BTreeSet<VarId> = stages.iter().flat_map(declarations).collect();
    let state: BTreeSet<VarId> = uses
        .iter()
        .flatten()
        .flatten()
        .filter(|var| declared.contains(var))
        .copied()
        .collect();

    let needs = |(stage, uses): (&Stage, &[BTreeSet<VarId>; 3])| {
        let own = declarations(stage);
        uses.iter()
            .flatten()
            .filter(|var| state.contains(var) && !own.contains(var))
            .copied()
            .collect()
    };
    let needs: Vec<BTreeSet<VarId>> = stages.iter().zip(&uses).map(needs).collect();
    let first_repeated = stages.iter().position(|stage| stage.is_repeated);
    for (number, stage) in stages.iter_mut().enumerate() {
        let first_later = first_repeated
            .filter(|_| stage.is_repeated)
            .unwrap_or(number + 1);
        let mut written = declarations(stage);
        written.extend(
            stage
                .blocks()
                .into_iter()
                .flat_map(|block| Effects::of(block).assigned),
        );
        stage.saves = written
            .into_iter()
            .filter(|var| needs[first_later..].iter().any(|later| later.contains(var)))
            .collect();
        stage.resumes = !needs[number].is_empty();
    }
    state.into_iter().collect()
}

/// The variables of its serial statements that outlive their block.
fn declarations(stage: &Stage) -> BTreeSet<VarId> {
    let declared = stage
        .before
        .iter()
        .chain(&stage.after)
        .filter_map(|stmt| match stmt {
            Stmt::Let(var, _) | Stmt::Try(_, var) => Some(*var),
            _ => None,
        });
    declared.collect()
}

/// What the statements before the loop, the loop and those after it each use and do not declare.
fn outer_uses(stage: &Stage) -> [BTreeSet<VarId>; 3] {
    let reading = |expr: &Expr| Stmt::Discard(expr.clone());
    let mut before = stage.before.clone();
    let mut after = stage.after.clone();
    let mut of_loop: Vec<Stmt> = stage.guard.iter().map(reading).collect();
    let last = if stage.nest.is_some() {
        &mut after
    } else {
        &mut before
    };
    last.extend(stage.signal.iter().map(reading));
    if let Some(nest) = &stage.nest {
        of_loop.push(Stmt::Let(nest.outer.var, None));
        of_loop.extend(nest.blocks().concat());
        if stage.range.is_none() {
            of_loop.extend([&nest.outer.start, &nest.outer.end].map(reading));
        }
        if let Skeleton::Rows(rows) = &nest.skeleton {
            for spread in rows.row.all_loops() {
                of_loop.push(Stmt::Let(spread.inner.var, None));
                of_loop.extend([&spread.inner.start, &spread.inner.end].map(reading));
            }
        }
    }
    [before, of_loop, after].map(|block| {
        let effects = Effects::of(&block);
        &effects.used - &effects.declared
    })
}
