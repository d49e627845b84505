//! Deals the scalar statements out among the loops, so that few of them cost a launch of their own.

use super::{Parallel, Stage};
use crate::serial::{Block, Effects, Stmt, VarId};
use std::collections::BTreeSet;

/// Gives the stages, and the variables that pass between their blocks.
pub fn arrange(loops: Vec<(Block, Block, Parallel)>, last: Block) -> (Vec<Stage>, Vec<VarId>) {
    let mut stages: Vec<Stage> = Vec::new();
    for (mut scalars, checks, parallel) in loops {
        let (effects, written) = (Effects::of(&scalars), Effects::of(&parallel.body).stored);
        let every_thread_can =
            effects.stored.is_empty() && !effects.loops && effects.loaded.is_disjoint(&written);
        if has_totals(&stages) || !every_thread_can {
            run_once(&mut stages, std::mem::take(&mut scalars));
        }
        stages.push(Stage {
            before: [scalars, checks].concat(),
            parallel: Some(parallel),
            ..Stage::default()
        });
    }
    run_once(&mut stages, last);
    let state = pass_variables(&mut stages);
    (stages, state)
}

/// Whether the last stage ends in one thread, which adds up the blocks' totals.
fn has_totals(stages: &[Stage]) -> bool {
    stages
        .last()
        .and_then(|stage| stage.parallel.as_ref())
        .is_some_and(|parallel| !parallel.folds.is_empty() || !parallel.totals().is_empty())
}

fn run_once(stages: &mut Vec<Stage>, scalars: Block) {
    match (has_totals(stages), stages.last_mut()) {
        (true, Some(stage)) => stage.after = scalars,
        (_, Some(_)) if scalars.is_empty() => {}
        _ => stages.push(Stage {
            before: scalars,
            ..Stage::default()
        }),
    }
}

fn pass_variables(stages: &mut [Stage]) -> Vec<VarId> {
    let (mut state, mut declared, mut lives) = (BTreeSet::new(), Vec::new(), Vec::new());
    for (number, stage) in stages.iter().enumerate() {
        let body = stage
            .parallel
            .as_ref()
            .map_or(&[][..], |parallel| &parallel.body);
        for (block, is_scalar) in [
            (&stage.before[..], true),
            (body, false),
            (&stage.after, true),
        ] {
            let used = Effects::of(block).used;
            for &(var, first) in declared.iter().filter(|(var, _)| used.contains(var)) {
                state.insert(var);
                lives.push(first..number);
            }
            declared.extend(block.iter().filter(|_| is_scalar).filter_map(|stmt| {
                if let Stmt::Let(var, _) = stmt {
                    Some((*var, number))
                } else {
                    None
                }
            }));
        }
    }
    for number in lives.into_iter().flatten() {
        stages[number].saves = true;
        stages[number + 1].resumes = true;
    }
    state.into_iter().collect()
}
