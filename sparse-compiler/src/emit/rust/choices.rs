//! What `Stream::explain` can say of a launch. The words are made here, and the runtime picks those of the code that ran.

use super::{Printer, own};
use crate::parallel::Node;
use crate::schedule::{Plan, SerialLoops, Step, about_loop, explain_stage};
use crate::serial::{Expr, Function, Stmt, print, visit};
use proc_macro2::{Span, TokenStream};
use quote::quote;

/// For each stage of a GPU, the tests at the launch that lead to it and then its loops, a line for each.
pub fn of_stages(function: &Function, plan: &Plan, serial_loops: &SerialLoops) -> Vec<String> {
    let mut texts = vec![String::new(); plan.stages.len()];
    note_tests(function, &plan.steps, "", &mut texts);
    for (text, stage) in texts.iter_mut().zip(&plan.stages) {
        *text += &explain_stage(function, plan, serial_loops, stage);
    }
    texts
}

fn note_tests(function: &Function, steps: &[Step], tests: &str, texts: &mut [String]) {
    for step in steps {
        match step {
            Step::Launch(stage) => tests.clone_into(&mut texts[*stage]),
            Step::If {
                condition,
                then,
                otherwise,
            } => {
                for (branch, holds) in [(then, true), (otherwise, false)] {
                    let tests = format!("{tests}{}\n", outcome(function, &condition.value, holds));
                    note_tests(function, branch, &tests, texts);
                }
            }
            Step::Rounds {
                body, header, span, ..
            } => {
                let rounds = about_loop(function, header, *span, "runs round by round");
                note_tests(function, body, &format!("{tests}{rounds}\n"), texts);
            }
            _ => {}
        }
    }
}

fn outcome(function: &Function, condition: &Expr, holds: bool) -> String {
    format!("`{}` is {holds}.", print::as_written(function, condition))
}

impl Printer<'_> {
    /// Tells the call's `Output` that the CPU has reached this part of its program.
    pub(super) fn note_node(&self, node: &Node) -> TokenStream {
        let mut lines = Vec::new();
        let mut add = |header: &str, span: Span, what: &str| {
            lines.push(about_loop(self.function, header, span, what));
        };
        match node {
            Node::Loop(outer) => add(&outer.source.header, outer.span, "is parallel"),
            Node::Rounds(rounds) => add(&rounds.header, rounds.span, "runs round by round"),
            Node::Serial(block) => visit(block, &mut |stmt| match stmt {
                Stmt::For(inner) if !inner.source.header.is_empty() => {
                    add(&inner.source.header, inner.span, "runs in one thread");
                }
                _ => {}
            }),
            _ => {}
        }
        let output = own("__output");
        quote!(#(#output.note(#lines);)*)
    }

    /// The same for a branch around parallel loops.
    pub(super) fn note_branch(&self, condition: &Expr, holds: bool) -> TokenStream {
        let (output, line) = (own("__output"), outcome(self.function, condition, holds));
        quote!(#output.note(#line);)
    }
}
