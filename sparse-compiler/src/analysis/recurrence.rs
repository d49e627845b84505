//! How a loop changes a variable that outlives its iterations.
//!
//! In `for i in .. { if x[i] > 0 { y[n] = x[i]; n += 1; } }`, `n` has one step, a sum, and is also read at `y[n]`.

use super::identical;
use crate::serial::{Expr, ExprKind, Fold, Op, OperatorId, Stmt, VarId, visit};
use proc_macro2::Span;

/// What one assignment does with the variable's old value.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// `s = s + v`, or `s[e] = s[e] + v` for a local array.
    Fold(Fold),
    /// `s = f(s, v)` for an associative `f`, or `s = f(v, s)` if it is reversed.
    Operator {
        id: OperatorId,
        is_reversed: bool,
    },
    /// `s = v`.
    Overwrite,
    Other,
}

pub struct Recurrence {
    /// Each assignment, in the order of the text. There is at least one.
    pub steps: Vec<(Step, Span)>,
    /// Where the value is used, other than by a step to make the next.
    pub read: Option<Span>,
}

/// `old op a op b ...`, in any order that the operator allows.
pub struct Folding<'e> {
    pub fold: Fold,
    pub operands: Vec<&'e Expr>,
}

/// How `value` folds operands into the one part of it that `is_old`.
pub fn folding<'e>(value: &'e Expr, is_old: &dyn Fn(&Expr) -> bool) -> Option<Folding<'e>> {
    let (ExprKind::Op(op, operands) | ExprKind::Checked(op, operands, _)) = &value.kind else {
        return None;
    };
    let has_old = |operand: &Expr| operand.any(&mut |node| is_old(node));
    let place = operands.iter().position(has_old)?;
    let fold = match op {
        Op::Sub | Op::WrappingSub if place != 0 => return None,
        _ if op.function() == "mul_add" && place == 2 => Fold::Sum,
        _ => op.fold()?,
    };
    let mut folded = if is_old(&operands[place]) {
        Folding {
            fold,
            operands: Vec::new(),
        }
    } else {
        folding(&operands[place], is_old)?
    };
    let others = operands[..place].iter().chain(&operands[place + 1..]);
    folded.operands.extend(others.clone());
    (folded.fold == fold && !others.clone().any(has_old)).then_some(folded)
}

impl Step {
    /// The step that an assignment makes, and the expressions that it evaluates beside the old value.
    pub fn of<'e>(target: &'e Expr, value: &'e Expr) -> (Self, Vec<&'e Expr>) {
        let mut others = subscripts(target);
        let is_old = |expr: &Expr| identical(expr, target);
        let is_whole = target.as_var().is_some();
        if let Some(folded) = folding(value, &is_old).filter(|_| !has_field(target)) {
            others.extend(folded.operands);
            return (Self::Fold(folded.fold), others);
        }
        if let ExprKind::Combine(id, both) = &value.kind
            && let Some(place) = both.iter().position(is_old).filter(|_| is_whole)
        {
            let step = Self::Operator {
                id: *id,
                is_reversed: place == 1,
            };
            return (step, vec![&both[1 - place]]);
        }
        others.push(value);
        match target.as_var() {
            Some(var) if !value.reads(var) => (Self::Overwrite, others),
            _ => (Self::Other, others),
        }
    }
}

fn subscripts(target: &Expr) -> Vec<&Expr> {
    match &target.kind {
        ExprKind::Element(parts, _) => [subscripts(&parts[0]), vec![&parts[1]]].concat(),
        ExprKind::Field(whole, _) => subscripts(whole),
        _ => Vec::new(),
    }
}

fn has_field(target: &Expr) -> bool {
    match &target.kind {
        ExprKind::Element(parts, _) => has_field(&parts[0]),
        kind => matches!(kind, ExprKind::Field(..)),
    }
}

impl Recurrence {
    /// `None` if the body does not assign to `var`.
    pub fn of(body: &[Stmt], var: VarId) -> Option<Self> {
        let mut steps = Vec::new();
        let mut read = None;
        visit(body, &mut |stmt| {
            let reading = match stmt {
                Stmt::Assign(target, value) if target.root() == Some(var) => {
                    let (step, others) = Step::of(target, value);
                    steps.push((step, target.span));
                    others
                }
                _ => stmt.exprs(),
            };
            for expr in reading {
                expr.each(&mut |node| {
                    if node.as_var() == Some(var) {
                        read.get_or_insert(node.span);
                    }
                });
            }
        });
        (!steps.is_empty()).then_some(Self { steps, read })
    }

    /// The step that all assignments make, if they are alike.
    pub fn step(&self) -> Step {
        let first = self.steps[0].0;
        if self.steps.iter().all(|(step, _)| *step == first) {
            first
        } else {
            Step::Other
        }
    }
}

/// `var += by` or `var -= by`, for an integer and a literal.
pub struct LiteralStep {
    pub var: VarId,
    /// It wraps.
    op: Op,
    by: Expr,
}

pub fn literal_step(stmt: &Stmt) -> Option<LiteralStep> {
    let Stmt::Assign(target, value) = stmt else {
        return None;
    };
    let (ExprKind::Op(op, operands) | ExprKind::Checked(op, operands, _)) = &value.kind else {
        return None;
    };
    let op = match op.plain() {
        Op::Add => Op::WrappingAdd,
        Op::Sub => Op::WrappingSub,
        _ => return None,
    };
    let (var, by) = (target.as_var()?, operands[1].clone());
    let is_literal = matches!(by.kind, ExprKind::Int(_)) && by.ty.range().is_some();
    (is_literal && operands[0].as_var() == Some(var)).then_some(LiteralStep { var, op, by })
}

impl LiteralStep {
    /// What `first` has become after so many steps, which is a `usize`.
    pub fn after(&self, first: Expr, steps: Expr) -> Expr {
        let steps = steps.cast(first.ty.clone());
        let distance = match self.by.kind {
            ExprKind::Int(1) => steps,
            _ => steps.op(Op::WrappingMul, self.by.clone()),
        };
        first.op(self.op, distance)
    }
}
