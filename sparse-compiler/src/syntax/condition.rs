//! The conditions of `if`, `while` and the arms of a `match`, which may bind names between their parts.
//!
//! `let Some(k) = find(row) && let v = row[k] && v > 0` is two steps:
//!
//! | statements | condition |
//! |---|---|
//! | `let matched = find(row);` | `matched.0` |
//! | `let v = row[matched.1];` | `v > 0` |

use super::coverage::Cover;
use super::expr::bare;
use super::matching::both;
use super::pattern::Aliases;
use super::{Lowered, Lowering};
use crate::serial::{Block, Expr};
use syn::{BinOp, Expr as E};

/// One part of a condition. It runs only if those before it held, and sees their variables.
pub struct Step {
    pub statements: Block,
    pub condition: Expr,
}

/// Whether it is a `let`, or a chain of `&&` with one in it.
fn binds(condition: &E) -> bool {
    match bare(condition) {
        E::Binary(chain) if matches!(chain.op, BinOp::And(_)) => {
            binds(&chain.left) || binds(&chain.right)
        }
        other => matches!(other, E::Let(_)),
    }
}

impl Lowering<'_> {
    /// Adds the steps of a condition. Each takes all of the current block; what is left there belongs after the last.
    pub(super) fn steps(&mut self, condition: &E, steps: &mut Vec<Step>) -> Lowered<()> {
        match bare(condition) {
            E::Binary(chain) if binds(condition) => {
                let left = self.steps(&chain.left, steps);
                self.steps(&chain.right, steps).and(left)
            }
            E::Let(binding) => {
                let subject = self.value(&binding.expr);
                let subject = subject.inspect_err(|_| self.bind_after_mistake(&binding.pat))?;
                let subject = self.stable("matched", subject);
                self.match_step(&binding.pat, &subject, steps).map(drop)
            }
            _ => {
                let condition = self.condition(condition)?;
                self.end_step(condition, steps);
                Ok(())
            }
        }
    }

    /// Adds the step that tests a pattern, and binds its names. Gives the values that it is known to match.
    pub(super) fn match_step(
        &mut self,
        pattern: &syn::Pat,
        subject: &Expr,
        steps: &mut Vec<Step>,
    ) -> Lowered<Cover> {
        let tested = self.test(pattern, subject);
        let (matches, cover) = tested.inspect_err(|_| self.bind_after_mistake(pattern))?;
        self.end_step(matches, steps);
        self.bind(pattern, subject.clone(), Aliases::OfStableValues)?;
        Ok(cover)
    }

    fn end_step(&mut self, condition: Expr, steps: &mut Vec<Step>) {
        let statements = std::mem::take(&mut self.out);
        match steps.last_mut() {
            Some(last) if statements.is_empty() => {
                last.condition = both(last.condition.clone(), condition)
            }
            _ => steps.push(Step {
                statements,
                condition,
            }),
        }
    }
}
