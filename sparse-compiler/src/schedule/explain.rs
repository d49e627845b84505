//! Puts the choices for a GPU into words, for `explain()`.

use super::{Entry, Nest, Plan, Row, SerialLoops, Skeleton, Stage, Step};
use crate::location::Location;
use crate::parallel::{Operation, Reason};
use crate::serial::{ArrayId, Function, Stmt, accesses, print};
use proc_macro2::Span;

pub fn explain(function: &Function, plan: &Plan, serial_loops: &SerialLoops) -> String {
    let mut explanation = Explanation {
        function,
        plan,
        serial_loops,
        text: String::new(),
    };
    explanation.steps(&plan.steps, 0);
    if plan.stages.iter().all(|stage| stage.nest.is_none()) {
        explanation.line(
            0,
            "There is no parallel loop: one thread runs the statements.",
        );
    }
    explanation.text
}

/// The lines about one stage.
pub fn explain_stage(
    function: &Function,
    plan: &Plan,
    serial_loops: &SerialLoops,
    stage: &Stage,
) -> String {
    let mut explanation = Explanation {
        function,
        plan,
        serial_loops,
        text: String::new(),
    };
    explanation.stage(stage, 0);
    explanation.text
}

/// A line about a loop. The user's own header is quoted, and the words for a loop that the compiler added are not.
pub fn about_loop(function: &Function, header: &str, span: Span, what: &str) -> String {
    let quote = if header.contains('`') { "" } else { "`" };
    let Location { file, line, .. } = Location::of(span);
    let is_own_file = file == Location::of(function.syntax.ident.span()).file;
    let place = if is_own_file {
        format!("line {line}")
    } else {
        format!("{file}:{line}")
    };
    format!("{place}: {quote}{header}{quote} {what}.")
}

struct Explanation<'a> {
    function: &'a Function,
    plan: &'a Plan,
    serial_loops: &'a SerialLoops,
    text: String,
}

impl Explanation<'_> {
    fn line(&mut self, depth: usize, line: &str) {
        self.text.extend(["  ".repeat(depth).as_str(), line, "\n"]);
    }

    fn about(&mut self, depth: usize, header: &str, span: Span, what: &str) {
        self.line(depth, &about_loop(self.function, header, span, what));
    }

    fn steps(&mut self, steps: &[Step], depth: usize) {
        for step in steps {
            match step {
                Step::Launch(stage) => self.stage(&self.plan.stages[*stage], depth),
                Step::If {
                    condition,
                    then,
                    otherwise,
                } => {
                    let condition = print::as_written(self.function, &condition.value);
                    self.branch(
                        &format!("if `{condition}`, which the launch tests:"),
                        then,
                        depth,
                    );
                    self.branch(&format!("unless `{condition}`:"), otherwise, depth);
                }
                Step::Rounds {
                    count,
                    body,
                    header,
                    span,
                } => {
                    let waits = if count.is_some() {
                        ""
                    } else {
                        ", and the host waits for the device to say how many"
                    };
                    self.about(depth, header, *span, &format!("runs round by round{waits}"));
                    self.steps(body, depth + 1);
                }
                Step::Primitive(number, _) => {
                    let compared;
                    let words = match self.plan.primitives[*number].operation {
                        Operation::Remember { ref inputs, .. } => {
                            compared = self.comparison(inputs);
                            &compared
                        }
                        Operation::GroupBy { .. } => "A radix sort groups the updates by key.",
                        Operation::Scatter { .. } => {
                            "A radix sort groups the stores by window, where the last to each element is made."
                        }
                        Operation::ReduceByKey(_) => {
                            "Each row's insertions are sorted and reduced by key, in their order."
                        }
                    };
                    self.line(depth, words);
                }
                Step::Alloc { .. } => {}
            }
        }
    }

    /// Names the parameters among the arrays, since a change in any of them costs a new plan.
    fn comparison(&self, inputs: &[ArrayId]) -> String {
        let parameters = inputs
            .iter()
            .filter(|&&input| self.function.is_parameter(input));
        let mut names = Vec::from_iter(
            parameters.map(|&own| format!("`{}`, ", self.function.arrays[own].name)),
        );
        // A slice of structs is an array for each type of its fields.
        names.dedup();
        let names = String::from_iter(names);
        let or = if names.is_empty() { "" } else { "or " };
        format!(
            "The kept plan is made anew if this has changed: {names}{or}a length or variable that its indices depend on."
        )
    }

    fn branch(&mut self, head: &str, steps: &[Step], depth: usize) {
        let before = self.text.len();
        self.line(depth, head);
        let empty = self.text.len();
        self.steps(steps, depth + 1);
        if self.text.len() == empty {
            self.text.truncate(before);
        }
    }

    fn stage(&mut self, stage: &Stage, depth: usize) {
        self.serial_loops(&stage.before, depth, "runs in one thread");
        if let Some(nest) = &stage.nest {
            self.nest(stage, nest, depth);
        }
        self.serial_loops(&stage.after, depth, "runs in one thread");
    }

    fn nest(&mut self, stage: &Stage, nest: &Nest, depth: usize) {
        let outer = &nest.outer;
        let skeleton = match &nest.skeleton {
            Skeleton::Map(_) if outer.reductions.is_empty() => "a map",
            Skeleton::Map(_) => "a map with a reduction",
            Skeleton::Scan { .. } if outer.scan.is_none() => "a reduction by tiles in their order",
            Skeleton::Scan { .. } => "a scan, in one pass",
            Skeleton::Rows(_) if outer.order.has_plan() => "a wavefront, level by level",
            Skeleton::Rows(_) if outer.order.waits() => "a wavefront in serial order",
            Skeleton::Rows(rows) if rows.offsets.is_none() => "rows, by lane groups",
            Skeleton::Rows(_) => {
                "rows, by lane groups if their lengths are even and by merge-path tiles if not"
            }
        };
        let range = if stage.range.is_none() {
            "; the device finds its range"
        } else {
            ""
        };
        let guard = if stage.guard.is_some() {
            "; the device decides whether it runs"
        } else {
            ""
        };
        self.about(
            depth,
            &outer.source.header,
            outer.span,
            &format!("is parallel: {skeleton}{range}{guard}"),
        );
        if outer.is_preparation {
            return;
        }
        self.reasons(&outer.reasons, depth + 1);
        match &nest.skeleton {
            Skeleton::Map(body) | Skeleton::Scan { body, .. } => {
                self.serial_loops(&body.rest, depth + 1, IN_ITS_THREAD)
            }
            Skeleton::Rows(rows) if rows.splits || rows.defers => {
                self.row(&rows.row, "across the whole device", depth + 1)
            }
            Skeleton::Rows(rows)
                if outer.order.waits()
                    || rows
                        .row
                        .loops
                        .iter()
                        .any(|spread| spread.inner.scan.is_some() || !spread.inner.commutes()) =>
            {
                self.row(&rows.row, "over a wave", depth + 1)
            }
            Skeleton::Rows(rows) => self.row(&rows.row, "over a block", depth + 1),
        }
        if nest
            .blocks()
            .into_iter()
            .flat_map(accesses)
            .any(|access| access.is_wide)
        {
            self.line(
                depth + 1,
                "A thread moves four neighbouring elements at once.",
            );
        }
    }

    /// `long_row` says where a long one is spread.
    fn row(&mut self, row: &Row, long_row: &str, depth: usize) {
        for (number, part) in row.parts.iter().enumerate() {
            self.serial_loops(part, depth, IN_ITS_THREAD);
            let Some(spread) = row.loops.get(number) else {
                continue;
            };
            let how = if spread.has_panels {
                "runs in step for neighbouring rows"
            } else {
                "is spread over threads"
            };
            let what = match self.serial_loops.get(&spread.inner.var) {
                Some(reason) if spread.inner.order.is_in_turn() => {
                    format!("runs round by round, since {reason}")
                }
                _ if spread.inner.order.is_in_turn() => "runs round by round".to_owned(),
                _ => format!("{how}, and a long row {long_row}"),
            };
            self.about(depth, &spread.inner.source.header, spread.inner.span, &what);
            self.reasons(&spread.inner.reasons, depth + 1);
            match &spread.entry {
                Entry::Plain(body) => self.serial_loops(&body.rest, depth + 1, IN_ITS_THREAD),
                Entry::Nested(row) => self.row(row, "over a wave", depth + 1),
            }
        }
    }

    fn reasons(&mut self, reasons: &[Reason], depth: usize) {
        for Reason { subject, form } in reasons {
            self.line(depth, &format!("`{subject}`: {form}."));
        }
    }

    fn serial_loops(&mut self, block: &[Stmt], depth: usize, how: &str) {
        let otherwise = if how == IN_ITS_THREAD {
            "the loops around it take the threads"
        } else {
            "the loop around it does, or the test for a parallel version has failed"
        };
        for stmt in block {
            match stmt {
                // The compiler's own loops for rare cases have no header.
                Stmt::For(inner) if inner.source.header.is_empty() => continue,
                Stmt::For(inner) => {
                    let reason = self
                        .serial_loops
                        .get(&inner.var)
                        .map_or(otherwise, String::as_str);
                    self.about(
                        depth,
                        &inner.source.header,
                        inner.span,
                        &format!("{how}, since {reason}"),
                    );
                }
                Stmt::While(condition, _) => self.about(depth, "while", condition.span, how),
                _ => {}
            }
            for inner in stmt.blocks() {
                self.serial_loops(inner, depth, how);
            }
        }
    }
}

const IN_ITS_THREAD: &str = "runs serially in its thread";
