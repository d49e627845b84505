//! The part of a loop's body that can run ahead of the loop itself.
//!
//! A scan first counts what each iteration adds, and a scatter first finds where each one stores. Such a pass knows
//! neither what other iterations carry nor what the loop writes. In
//!
//! ```text
//! let v = x[i]; if v > 0 { y[n] = v; n += 1; }
//! ```
//!
//! `n` and `y` are unknown, and the slice for the step `n += 1` is `let v = x[i]; if v > 0 { n += 1; }`.

use super::{Step, touches};
use crate::serial::{ArrayId, Block, Effects, Expr, For, Stmt, VarId};
use proc_macro2::Span;
use std::collections::BTreeSet;

/// What a pass ahead of the loop cannot know.
#[derive(Clone, Default)]
pub struct Unknown {
    pub vars: BTreeSet<VarId>,
    pub arrays: BTreeSet<ArrayId>,
    /// Arrays whose elements each belong to one iteration. They are known until that iteration stores.
    pub owned: BTreeSet<ArrayId>,
}

/// A wanted statement that cannot run ahead.
pub struct Obstacle {
    pub wanted: Span,
    pub cause: Span,
}

type Wanted<'a> = &'a dyn Fn(&Stmt) -> bool;

impl Unknown {
    /// The `wanted` statements of the body with all that they need, and the checks around them.
    pub fn slice(&self, body: &[Stmt], wanted: Wanted<'_>) -> Result<Block, Obstacle> {
        let mut known = self.known_part(body, wanted)?;
        let mut needed = BTreeSet::new();
        loop {
            let before = needed.len();
            let kept = keep_needed(&known, wanted, &mut needed);
            if needed.len() == before {
                known = kept;
                return Ok(known);
            }
        }
    }

    /// The body without its stores and prints, and without all that depends on the unknown.
    pub fn known_part(&self, body: &[Stmt], wanted: Wanted<'_>) -> Result<Block, Obstacle> {
        let mut vars = self.vars.clone();
        loop {
            let mut walk = Walk {
                unknown: Self {
                    vars: vars.clone(),
                    ..self.clone()
                },
                wanted,
                obstacle: None,
            };
            let known = walk.block(body, &mut None);
            match walk.obstacle {
                Some(obstacle) => return Err(obstacle),
                None if walk.unknown.vars == vars => return Ok(known),
                None => vars = walk.unknown.vars,
            }
        }
    }

    fn part_of(&self, exprs: Vec<&Expr>) -> Option<Span> {
        let mut found = None;
        for expr in exprs {
            expr.each(&mut |node| {
                let is_unknown = node.as_var().is_some_and(|var| self.vars.contains(&var))
                    || node
                        .arrays()
                        .iter()
                        .any(|array| self.arrays.contains(array));
                if is_unknown {
                    found.get_or_insert(node.span);
                }
            });
        }
        found
    }
}

struct Walk<'a> {
    unknown: Unknown,
    wanted: Wanted<'a>,
    obstacle: Option<Obstacle>,
}

impl Walk<'_> {
    /// `control` is what makes it unknown whether the statements run. A `break` under such a condition extends it to all
    /// that follows.
    fn block(&mut self, block: &[Stmt], control: &mut Option<Span>) -> Block {
        block
            .iter()
            .filter_map(|stmt| self.statement(stmt, control))
            .collect()
    }

    fn statement(&mut self, stmt: &Stmt, control: &mut Option<Span>) -> Option<Stmt> {
        if (self.wanted)(stmt) {
            let (reads, span) = match stmt {
                Stmt::Assign(target, value) => (Step::of(target, value).1, target.span),
                other => (other.exprs(), other.exprs()[0].span),
            };
            if let Some(cause) = self.unknown.part_of(reads).or(*control) {
                self.obstacle.get_or_insert(Obstacle {
                    wanted: span,
                    cause,
                });
            }
            return Some(stmt.clone());
        }
        if let Stmt::For(_) | Stmt::While(..) = stmt {
            // A later round may load what an earlier one stored.
            let stored = Effects::of(std::slice::from_ref(stmt)).stored;
            let owned = stored.intersection(&self.unknown.owned);
            self.unknown
                .arrays
                .extend(owned.filter(|&&array| !has_an_element_for_each_round(stmt, array)));
        }
        let mut cause = control.or(self.unknown.part_of(stmt.exprs()));
        let kept = match stmt {
            Stmt::Let(var, _) => {
                self.unknown.vars.extend(cause.map(|_| *var));
                (!self.unknown.vars.contains(var)).then(|| stmt.clone())
            }
            Stmt::Assign(target, _) => {
                self.unknown.vars.extend(cause.and(target.root()));
                Some(stmt.clone())
            }
            Stmt::Store(access, _) | Stmt::Update(access, ..) => {
                self.unknown.arrays.insert(access.array);
                None
            }
            Stmt::Print(..) => None,
            Stmt::If(condition, then, otherwise) => {
                let (mut after_then, mut after_otherwise) = (cause, cause);
                let then = self.block(then, &mut after_then);
                let otherwise = self.block(otherwise, &mut after_otherwise);
                if stmt.jumps(&mut |_| true) {
                    *control = after_then.or(after_otherwise);
                }
                Some(Stmt::If(condition.clone(), then, otherwise))
            }
            Stmt::For(inner) => {
                let body = self.repeated(&inner.body, &mut cause);
                self.unknown.vars.extend(cause.map(|_| inner.var));
                Some(Stmt::For(Box::new(inner.with_body(body))))
            }
            Stmt::While(condition, body) => Some(Stmt::While(
                condition.clone(),
                self.repeated(body, &mut cause),
            )),
            Stmt::Try(body, passed) => {
                // Its outcome is known only if all of it is.
                let effects = Effects::of(body);
                let is_known = effects.used.is_disjoint(&self.unknown.vars)
                    && effects.loaded.is_disjoint(&self.unknown.arrays);
                if cause.is_some() || !is_known {
                    self.unknown.vars.extend(effects.assigned);
                    self.unknown.vars.insert(*passed);
                }
                is_known.then(|| stmt.clone())
            }
            _ => Some(stmt.clone()),
        };
        kept.filter(|_| cause.is_none())
    }

    /// If it is unknown when the loop is left, none of it is known.
    fn repeated(&mut self, body: &[Stmt], cause: &mut Option<Span>) -> Block {
        let was_known = cause.is_none();
        let kept = self.block(body, cause);
        if was_known && cause.is_some() {
            self.block(body, cause);
        }
        kept
    }
}

/// Whether the statement is a `for` whose variable is the index of its every access to the array.
fn has_an_element_for_each_round(stmt: &Stmt, array: ArrayId) -> bool {
    let Stmt::For(inner) = stmt else { return false };
    let all = touches(&inner.body, array);
    all.iter()
        .all(|touch| touch.access.index.as_var() == Some(inner.var))
}

/// Leaves out what neither a wanted statement nor a check needs. `needed` gets the variables that the rest reads.
fn keep_needed(block: &[Stmt], wanted: Wanted<'_>, needed: &mut BTreeSet<VarId>) -> Block {
    let mut kept = Vec::new();
    for stmt in block.iter().rev() {
        let own = match stmt {
            _ if wanted(stmt) => Some(stmt.clone()),
            Stmt::Let(var, _) => needed.contains(var).then(|| stmt.clone()),
            Stmt::Assign(target, _) => {
                let is_needed = target.root().is_some_and(|var| needed.contains(&var));
                is_needed.then(|| stmt.clone())
            }
            Stmt::If(condition, then, otherwise) => {
                let then = keep_needed(then, wanted, needed);
                let otherwise = keep_needed(otherwise, wanted, needed);
                let is_needed = !(then.is_empty() && otherwise.is_empty());
                is_needed.then(|| Stmt::If(condition.clone(), then, otherwise))
            }
            Stmt::For(inner) if has_result(stmt, wanted, needed) => {
                let body = keep_needed(&inner.body, wanted, needed);
                Some(Stmt::For(Box::new(For::with_body(inner, body))))
            }
            Stmt::While(condition, body) if has_result(stmt, wanted, needed) => Some(Stmt::While(
                condition.clone(),
                keep_needed(body, wanted, needed),
            )),
            Stmt::Try(body, passed)
                if needed.contains(passed) || has_result(stmt, wanted, needed) =>
            {
                needed.extend(Effects::of(body).used);
                Some(stmt.clone())
            }
            Stmt::Check(..) | Stmt::Break(_) | Stmt::Continue => Some(stmt.clone()),
            _ => None,
        };
        for expr in own.iter().flat_map(Stmt::exprs) {
            expr.each(&mut |node| needed.extend(node.as_var()));
        }
        kept.extend(own);
    }
    kept.reverse();
    kept
}

/// Whether a statement with blocks does anything that is wanted or needed after it.
fn has_result(stmt: &Stmt, wanted: Wanted<'_>, needed: &BTreeSet<VarId>) -> bool {
    let whole = std::slice::from_ref(stmt);
    let mut found = Effects::of(whole)
        .assigned_outside()
        .any(|var| needed.contains(&var));
    crate::serial::visit(whole, &mut |inner| found |= wanted(inner));
    found
}
