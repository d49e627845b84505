//! `if`, `match`, `&&` and `||`.

use super::condition::Step;
use super::judge::Postponed;
use super::pattern::is_constant;
use super::stmt::never;
use super::{Lowered, Lowering};
use crate::errors::Failed;
use crate::limits;
use crate::serial::{Block, Expr, ExprKind, Op, Stmt, Ty};
use proc_macro2::Span;
use syn::{Expr as E, Pat};

/// A chain of more arms is a statement, even if it could be an expression.
const MOST_SELECTS: usize = 8;

/// One way through a choice.
struct Arm {
    /// What must hold for it to be taken. The last arm needs none.
    steps: Vec<Step>,
    statements: Block,
    value: Expr,
}

impl Arm {
    fn of(value: Expr) -> Self {
        Self {
            steps: Vec::new(),
            statements: Vec::new(),
            value,
        }
    }

    fn is_expression(&self) -> bool {
        self.statements.is_empty() && self.steps.iter().all(|step| step.statements.is_empty())
    }
}

impl Lowering<'_> {
    fn arm(&mut self, lower: impl FnOnce(&mut Self, &mut Vec<Step>) -> Lowered) -> Lowered<Arm> {
        let mut steps = Vec::new();
        let (statements, value) = self.nested(|this| lower(this, &mut steps));
        Ok(Arm {
            steps,
            statements,
            value: value?,
        })
    }

    pub(super) fn branch(&mut self, mut branch: &syn::ExprIf, span: Span) -> Lowered {
        let mut arms = Vec::new();
        loop {
            arms.push(self.arm(|this, steps| {
                let condition = this.steps(&branch.cond, steps);
                let value = this.block(&branch.then_branch);
                condition.and(value)
            }));
            match branch.else_branch.as_ref().map(|(_, other)| &**other) {
                Some(E::If(next)) => branch = next,
                Some(last) => break arms.push(self.arm(|this, _| this.expr(last))),
                None => break arms.push(Ok(Arm::of(Expr::unit(span)))),
            }
        }
        let arms = arms.into_iter().collect::<Lowered<_>>()?;
        self.choose(arms, span)
    }

    pub(super) fn logical(&mut self, op: Op, binary: &syn::ExprBinary) -> Lowered {
        let left = self.condition(&binary.left);
        let right = self.arm(|this, _| this.condition(&binary.right));
        let (left, right) = (left?, right?);
        if right.statements.is_empty() {
            return Ok(left.op(op, right.value));
        }
        let span = left.span;
        let decided = Arm::of(Expr::bool(op == Op::Or, span));
        let mut arms = match op {
            Op::And => vec![right, decided],
            _ => vec![decided, right],
        };
        arms[0].steps.push(Step {
            statements: Vec::new(),
            condition: left,
        });
        self.choose(arms, span)
    }

    /// A chain of `else if`. It stays an expression if no arm needs statements.
    fn choose(&mut self, mut arms: Vec<Arm>, span: Span) -> Lowered {
        let values = arms.iter().map(|arm| &arm.value);
        let values = Vec::from_iter(values.filter(|value| value.ty != Ty::Never));
        for value in &values {
            self.expect(value, &values[0].ty)?;
        }
        let ty = values
            .first()
            .map_or(Ty::Never, |first| self.types.head(&first.ty));
        let always_ends = values.len() == arms.len();
        if let Some(first) = arms[0].steps.first_mut() {
            self.out.append(&mut first.statements);
        }
        if !ty.is_void()
            && always_ends
            && arms.len() <= MOST_SELECTS
            && arms.iter().all(Arm::is_expression)
        {
            let last = arms.pop().ok_or(Failed)?.value;
            return Ok(arms.into_iter().rfold(last, |otherwise, mut arm| {
                let parts = [arm.steps.remove(0).condition, arm.value, otherwise];
                Expr::new(ExprKind::Select(Box::new(parts)), ty.clone(), span)
            }));
        }
        let result = (!ty.is_void()).then(|| self.variable("value", ty.clone(), span));
        let var = result.as_ref().and_then(Expr::as_var);
        self.out.extend(var.map(|var| Stmt::Let(var, None)));
        let mut chain = Vec::new();
        for mut arm in arms.into_iter().rev() {
            if !matches!(arm.value.kind, ExprKind::Nothing) {
                arm.statements.push(match &result {
                    Some(result) => Stmt::Assign(result.clone(), arm.value),
                    None => Stmt::Discard(arm.value),
                });
            }
            chain = self.guarded(arm.steps, arm.statements, chain, span);
        }
        self.out.extend(chain);
        Ok(match result {
            Some(result) => result,
            None if ty == Ty::Never => never(span),
            None => Expr::unit(span),
        })
    }

    /// Runs `then` if all the steps hold, and else `otherwise`.
    fn guarded(
        &mut self,
        mut steps: Vec<Step>,
        mut then: Block,
        otherwise: Block,
        span: Span,
    ) -> Block {
        if steps.len() > 1 && !otherwise.is_empty() {
            let (mut block, is_open) =
                self.apart(|this| this.new_variable("is_open", Expr::bool(true, span)));
            then.insert(0, Stmt::Assign(is_open.clone(), Expr::bool(false, span)));
            block.extend(self.guarded(steps, then, Vec::new(), span));
            block.push(Stmt::If(is_open, otherwise, Vec::new()));
            return block;
        }
        let mut otherwise = otherwise;
        while let Some(mut step) = steps.pop() {
            let choice = Stmt::If(step.condition, then, std::mem::take(&mut otherwise));
            step.statements.push(choice);
            then = step.statements;
        }
        then
    }

    pub(super) fn choice(&mut self, choice: &syn::ExprMatch, span: Span) -> Lowered {
        if !(1..=limits::ARMS).contains(&choice.arms.len()) {
            let most = limits::ARMS;
            let message = format!(
                "a `match` has from 1 to {most} arms: for more, look the value up in an array"
            );
            return Err(self.errors.on(choice.match_token, message));
        }
        for arm in &choice.arms[..choice.arms.len() - 1] {
            if let (Pat::Ident(name), None) = (&arm.pat, &arm.guard)
                && name.subpat.is_none()
                && !is_constant(&name.ident)
            {
                return Err(self.errors.on(name, TAKES_EVERY_VALUE));
            }
        }
        let subject = self.value(&choice.expr)?;
        let subject = self.stable("matched", subject);
        let mut covers = Vec::new();
        let mut arms = Vec::new();
        for arm in &choice.arms {
            arms.push(self.arm(|this, steps| {
                this.no_attributes(&arm.attrs)?;
                let cover = this.match_step(&arm.pat, &subject, steps)?;
                match &arm.guard {
                    Some((_, guard)) => this.steps(guard, steps)?,
                    None => covers.push(cover),
                }
                this.expr(&arm.body)
            }));
        }
        let mut arms: Vec<Arm> = arms.into_iter().collect::<Lowered<_>>()?;
        self.postponed.push(Postponed::Exhaustive {
            covers,
            message: "this `match` may not cover every value: add an arm `_ => ...`",
            span,
        });
        // The last arm is reached only by values that it matches.
        let last = arms.last_mut().ok_or(Failed)?;
        let before = last.steps.drain(..).flat_map(|step| step.statements);
        last.statements.splice(..0, before);
        self.choose(arms, span)
    }
}

const TAKES_EVERY_VALUE: &str = "this name would take every value, so that no later arm runs: \
    a constant in a pattern is in capitals, or has a path";
