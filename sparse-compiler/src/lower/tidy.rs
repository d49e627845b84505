//! Removes what inlining leaves behind and no person would write: copies, sums of literals, repeated checks, unused variables.
//!
//! ```text
//! let size = 2; let last = size - 1;         check(start <= end);
//! check(start <= end); check(start <= end);  y[k] = x[k + 1];
//! let unused = 0; y[k] = x[k + last];
//! ```
//!
//! The variables that the user declared all stay.

use crate::serial::{
    Block, Effects, Expr, ExprKind, Function, Op, Stmt, VarId, replace, visit, visit_exprs,
    visit_mut,
};
use crate::syntax::same;
use std::collections::{BTreeMap, BTreeSet};

/// A check is compared with so many of those before it.
const MOST_CHECKS: usize = 32;

/// A copy of a mutable variable is followed through so many statements.
const MOST_STATEMENTS: usize = 12;

/// `written` are the user's variables. `result` is evaluated after the block.
pub fn run(
    function: &Function,
    written: &BTreeSet<VarId>,
    block: &mut Block,
    mut result: Option<&mut Expr>,
) {
    let mut tidier = Tidier {
        function,
        written,
        values: BTreeMap::new(),
        checked: Vec::new(),
        reads: vec![0; function.vars.len()],
    };
    tidier.propagate(block);
    if let Some(result) = &mut result {
        tidier.simplify(result);
        tidier.count(result, 1);
    }
    visit(block, &mut |stmt| tidier.count_in(stmt, 1));
    tidier.remove_brief_copies(block);
    tidier.remove_unused(block);
}

struct Tidier<'a> {
    function: &'a Function,
    written: &'a BTreeSet<VarId>,
    /// What each removed copy stood for.
    values: BTreeMap<VarId, Expr>,
    /// The conditions that are known to hold here.
    checked: Vec<Expr>,
    /// For each variable, how often it is read.
    reads: Vec<isize>,
}

impl Tidier<'_> {
    fn propagate(&mut self, block: &mut Block) {
        let outer = self.checked.len();
        for mut stmt in std::mem::take(block) {
            stmt.exprs_mut()
                .into_iter()
                .for_each(|expr| self.simplify(expr));
            stmt.blocks_mut()
                .into_iter()
                .for_each(|inner| self.propagate(inner));
            match stmt {
                Stmt::Let(var, Some(value)) if self.is_copy(var, &value) => {
                    self.values.insert(var, value);
                }
                Stmt::Check(condition, ..) if self.is_known(&condition) => {}
                Stmt::Check(ref condition, ..) if self.never_changes(condition) => {
                    self.checked.push(condition.clone());
                    block.push(stmt);
                }
                _ => block.push(stmt),
            }
        }
        self.checked.truncate(outer);
    }

    fn never_changes(&self, value: &Expr) -> bool {
        let is_assigned = |var: VarId| self.function.vars[var].assigned;
        !value.may_fault() && !value.any(&mut |node| node.as_var().is_some_and(is_assigned))
    }

    fn is_copy(&self, var: VarId, value: &Expr) -> bool {
        let is_atom = value.is_simple() || matches!(value.kind, ExprKind::Bool(_));
        is_atom
            && self.never_changes(value)
            && !self.written.contains(&var)
            && !self.function.vars[var].assigned
    }

    fn is_known(&self, condition: &Expr) -> bool {
        let mut recent = self.checked.iter().rev().take(MOST_CHECKS);
        recent.any(|known| same(known, condition))
    }

    fn simplify(&self, expr: &mut Expr) {
        expr.each_mut(&mut |node| {
            if let Some(value) = node.as_var().and_then(|var| self.values.get(&var)) {
                node.kind = value.kind.clone();
            } else if let Some(value) = folded(node) {
                node.kind = ExprKind::Int(value);
            } else if let ExprKind::Select(parts) = &node.kind
                && matches!(parts[1].kind, ExprKind::Bool(true))
            {
                *node = parts[0].clone().op(Op::Or, parts[2].clone());
            }
        });
    }

    fn count(&mut self, expr: &Expr, change: isize) {
        expr.each(&mut |node| {
            if let Some(var) = node.as_var() {
                self.reads[var] += change;
            }
        });
    }

    fn count_in(&mut self, stmt: &Stmt, change: isize) {
        match stmt {
            Stmt::Assign(target, value) if target.as_var().is_some() => self.count(value, change),
            _ => stmt
                .exprs()
                .into_iter()
                .for_each(|expr| self.count(expr, change)),
        }
    }

    /// Reads a mutable variable in place of its copy, if it keeps its value until the copy's last use.
    fn remove_brief_copies(&mut self, block: &mut Block) {
        for n in 0..block.len() {
            block[n]
                .blocks_mut()
                .into_iter()
                .for_each(|inner| self.remove_brief_copies(inner));
            let Stmt::Let(copy, Some(value)) = &block[n] else {
                continue;
            };
            let (copy, value) = (*copy, value.clone());
            let is_ours = !self.written.contains(&copy) && !self.function.vars[copy].assigned;
            if let Some(source) = value.as_var().filter(|_| is_ours)
                && let Some(count) = self.statements_that_read(&block[n + 1..], copy, source)
            {
                replace(&mut block[n + 1..][..count], copy, &value);
                self.reads[source] += std::mem::take(&mut self.reads[copy]);
            }
        }
    }

    /// How many statements hold all the reads of `copy`, if those come before any assignment to `source`.
    fn statements_that_read(&self, block: &[Stmt], copy: VarId, source: VarId) -> Option<usize> {
        let mut left = self.reads[copy];
        for (n, stmt) in block.iter().enumerate().take(MOST_STATEMENTS) {
            let whole = std::slice::from_ref(stmt);
            let mut count = |node: &Expr| left -= isize::from(node.as_var() == Some(copy));
            let changes_source = Effects::of(whole).assigned.contains(&source);
            match stmt {
                _ if !changes_source => visit_exprs(whole, &mut count),
                Stmt::If(first, ..) | Stmt::Assign(_, first) => first.each(&mut count),
                _ => {}
            }
            if left == 0 || changes_source {
                return (left == 0).then_some(n + 1);
            }
        }
        None
    }

    /// Goes backwards, so that one removal can lead to the next.
    fn remove_unused(&mut self, block: &mut Block) {
        let mut kept = Vec::new();
        while let Some(mut stmt) = block.pop() {
            stmt.blocks_mut()
                .into_iter()
                .for_each(|inner| self.remove_unused(inner));
            let (var, value) = match &stmt {
                Stmt::Let(var, value) => (Some(*var), value.as_ref()),
                Stmt::Assign(target, value) => (target.as_var(), Some(value)),
                _ => (None, None),
            };
            let Some(var) = var.filter(|var| self.reads[*var] == 0 && !self.written.contains(var))
            else {
                kept.push(stmt);
                continue;
            };
            match value {
                Some(value) if value.may_fault() => kept.push(Stmt::Discard(value.clone())),
                _ => self.count_in(&stmt, -1),
            }
            // An assignment may remain that was passed while the variable was still read.
            if matches!(stmt, Stmt::Let(..)) && self.function.vars[var].assigned {
                remove_assignments(&mut kept, var);
            }
        }
        block.extend(kept.into_iter().rev());
    }
}

fn remove_assignments(block: &mut [Stmt], var: VarId) {
    visit_mut(block, &mut |stmt| {
        if let Stmt::Assign(target, value) = stmt
            && target.as_var() == Some(var)
        {
            *stmt = Stmt::Discard(value.clone());
        }
    });
}

/// The sum, difference or product of two literals, if it fits their type.
fn folded(node: &Expr) -> Option<i128> {
    let ExprKind::Op(op, operands) = &node.kind else {
        return None;
    };
    let [ExprKind::Int(left), ExprKind::Int(right)] =
        [&operands.first()?.kind, &operands.get(1)?.kind]
    else {
        return None;
    };
    let value = match op {
        Op::Add => left + right,
        Op::Sub => left - right,
        Op::Mul => left.checked_mul(*right)?,
        _ => return None,
    };
    let (least, greatest) = node.ty.range()?;
    (least..=greatest).contains(&value).then_some(value)
}
