//! Puts into words what one launch on a GPU chose, for `Stream::explain`.

use super::Description;
use crate::offsets::explain_lengths;
use crate::runtime::Step;
use crate::schedule::{Plan, Staging};

/// The tests that the arguments decided, the loops that they led to, and the grids.
pub(super) fn lines(
    kernel: &Description,
    call: &Staging<'_>,
    plan: &Plan,
    steps: &[Step],
) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut before = "";
    for planned in plan.launches() {
        let text = kernel.stage_explanations[planned.stage];
        // Stages in one branch begin with the same tests.
        let pairs = text.lines().zip(before.lines());
        let said = pairs.take_while(|(own, earlier)| own == earlier).count();
        lines.extend(text.lines().skip(said).map(str::to_owned));
        before = text;

        let rows = kernel.stages[planned.stage].rows();
        if let Some(range) = &planned.range {
            let what = if rows.is_some() { "Rows" } else { "Iterations" };
            lines.push(format!("  {what}: {}.", range.len()));
        }
        if let Some(offsets) = rows.and_then(|rows| rows.offsets) {
            let name = kernel.parameters[offsets];
            lines.push(match call.arguments[offsets].analysis() {
                Some(known) => format!("  `{name}` chose {}.", explain_lengths(known.lengths)),
                None => format!("  `{name}` is no `Offsets`, so its rows are taken to be uneven."),
            });
        }
    }
    lines.push(format!("Compiled for {}.", call.shape.explain()));
    lines.push(format!("Grids, in blocks x threads: {}.", grids(steps)));
    lines
}

fn grids(steps: &[Step]) -> String {
    let words = steps.iter().map(|step| match step {
        Step::Launch(launch) => format!("{} x {}", launch.blocks, launch.threads),
        Step::Rounds { body, .. } => format!("rounds of ({})", grids(body)),
    });
    let words = Vec::from_iter(words);
    let runs = words.chunk_by(|a, b| a == b).map(|run| match run {
        [one] => one.clone(),
        _ => format!("{} ({} times)", run[0], run.len()),
    });
    match Vec::from_iter(runs).join(", ") {
        text if text.is_empty() => "none".to_owned(),
        text => text,
    }
}
