//! `return`, `break` and `continue`, and the constructs that they leave. `lower::jumps` says what they become.

use super::infer::Literal;
use super::kind::Kind;
use super::stmt::never;
use super::{Lowered, Lowering};
use crate::limits;
use crate::lower::jumps;
use crate::serial::{Block, Expr, Stmt, Ty};
use proc_macro2::{Ident, Span};
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Construct {
    Function,
    Block,
    /// A `for` or a `while`.
    Repetition,
    /// A `loop`, which may have a value.
    Loop,
    /// The condition of a `while`, which only a labelled jump may leave.
    Condition,
}

/// A construct that is open, and can be left.
#[derive(Clone)]
pub struct Target {
    construct: Construct,
    label: Option<Ident>,
    ty: Ty,
    jumps: Rc<RefCell<Jumps>>,
}

/// The variables of the jumps to a target, each made by the first jump that needs it.
#[derive(Default)]
struct Jumps {
    left: Option<Expr>,
    continued: Option<Expr>,
    value: Option<Expr>,
}

impl Lowering<'_> {
    /// Runs `lower` with a new innermost target. Gives the statements that it made.
    fn with_target<T>(
        &mut self,
        construct: Construct,
        label: Option<&syn::Label>,
        ty: Ty,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> (Target, Block, T) {
        let target = Target {
            construct,
            label: label.map(|label| label.name.ident.clone()),
            ty,
            jumps: Rc::default(),
        };
        self.frame.targets.push(target.clone());
        let names = self.frame.names.len();
        let (statements, result) = self.apart(lower);
        self.frame.names.truncate(names);
        self.frame.targets.pop();
        (target, statements, result)
    }

    /// The body of a function, or a labelled block, whose value has type `ty`.
    pub(super) fn leavable(
        &mut self,
        construct: Construct,
        label: Option<&syn::Label>,
        ty: &Ty,
        lower: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        let loaded = self.loaded.len();
        let (target, mut statements, value) =
            self.with_target(construct, label, ty.clone(), |this| {
                let value = lower(this)?;
                this.coerce(value, ty)
            });
        let value = value?;
        let Some(flag) = target.jumps.borrow().left.clone() else {
            self.out.extend(statements);
            return Ok(value);
        };
        self.loaded.truncate(loaded);
        let span = value.span;
        let (last, ()) = self.nested(|this| this.hand_over(&target, value));
        statements.extend(last);
        if jumps::leave_block(&mut statements, &flag).is_err() {
            let most = limits::EXITS;
            let message = format!("more than {most} early exits follow each other: use a `match`");
            return Err(self.errors.at(flag.span, message));
        }
        let result = self.result_of(&target, span);
        self.out.extend(statements);
        Ok(result)
    }

    /// Lowers the body of a loop. Gives its statements, and the value of the loop.
    pub(super) fn repeatable(
        &mut self,
        construct: Construct,
        label: Option<&syn::Label>,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<(Block, Expr)> {
        let ty = match construct {
            Construct::Loop => self.types.fresh(Literal::None),
            _ => Ty::UNIT,
        };
        let loaded = self.loaded.len();
        let (target, mut body, outcome) = self.with_target(construct, label, ty, lower);
        self.loaded.truncate(loaded);
        outcome?;
        let jumps = target.jumps.borrow();
        if let Some(flag) = &jumps.continued {
            jumps::leave_loop(&mut body, flag, &Stmt::Continue);
        }
        match &jumps.left {
            Some(flag) => jumps::leave_loop(&mut body, flag, &Stmt::Break(flag.span)),
            None if construct == Construct::Loop => return Ok((body, never(span))),
            None => {}
        }
        Ok((body, self.result_of(&target, span)))
    }

    /// Lowers the condition of a `while`. The names that it binds stay in scope.
    pub(super) fn in_condition<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.frame.targets.push(Target {
            construct: Construct::Condition,
            label: None,
            ty: Ty::UNIT,
            jumps: Rc::default(),
        });
        let result = lower(self);
        self.frame.targets.pop();
        result
    }

    /// Declares the variable that the jumps leave their value in, and gives it.
    fn result_of(&mut self, target: &Target, span: Span) -> Expr {
        let value = target.jumps.borrow().value.clone();
        let var = value.as_ref().and_then(Expr::as_var);
        self.out.extend(var.map(|var| Stmt::Let(var, None)));
        value.unwrap_or_else(|| Expr::unit(span))
    }

    /// Makes `value` that of the target.
    fn hand_over(&mut self, target: &Target, value: Expr) {
        if self.types.head(&value.ty).is_void() {
            return self.discard(value);
        }
        let mut jumps = target.jumps.borrow_mut();
        let result = jumps
            .value
            .get_or_insert_with(|| self.variable("result", target.ty.clone(), value.span));
        self.out.push(Stmt::Assign(result.clone(), value));
    }

    /// A new mutable variable, which is not declared yet.
    pub(super) fn variable(&mut self, name: &str, ty: Ty, span: Span) -> Expr {
        let var = self.function.mutable_temporary(name, ty, span);
        self.function.read(var, span)
    }

    fn leave(&mut self, target: &Target, value: Option<&syn::Expr>, span: Span) -> Lowered {
        let value = value.map_or(Ok(Expr::unit(span)), |value| self.expr(value))?;
        self.leave_with(target, value, span)
    }

    fn leave_with(&mut self, target: &Target, value: Expr, span: Span) -> Lowered {
        let value = self.coerce(value, &target.ty)?;
        if value.ty == Ty::Never {
            return Ok(value);
        }
        self.hand_over(target, value);
        let name = match target.construct {
            Construct::Function => "returned",
            _ => "left",
        };
        let mut jumps = target.jumps.borrow_mut();
        let flag = jumps
            .left
            .get_or_insert_with(|| self.variable(name, Ty::BOOL, span));
        self.out.push(jumps::jump(flag));
        Ok(never(span))
    }

    pub(super) fn return_from(&mut self, exit: &syn::ExprReturn, span: Span) -> Lowered {
        match self.frame.targets.first().cloned() {
            Some(function) => self.leave(&function, exit.expr.as_deref(), span),
            None => Err(self.errors.at(span, "`return` belongs in a body")),
        }
    }

    /// `value?`, which returns a `None` or an `Err`.
    pub(super) fn question_mark(&mut self, attempt: &syn::ExprTry) -> Lowered {
        let span = attempt.question_token.span;
        let value = self.value(&attempt.expr)?;
        let value = self.stable("tried", value);
        let function = self.frame.targets.first().cloned();
        let (failure, function) = match (self.kind(&value), function) {
            (Some(Kind::Option), Some(function)) => (self.option(None, span), function),
            (Some(Kind::Result), Some(function)) => {
                (self.result(false, self.member(&value, 2), span), function)
            }
            _ => {
                let message = "`?` needs an `Option` or a `Result`";
                return Err(self.mistake_with(&value.ty, attempt, message));
            }
        };
        let (exit, outcome) = self.nested(|this| this.leave_with(&function, failure, span));
        let has_failed = self.member(&value, 0).negation();
        self.out.push(Stmt::If(has_failed, exit, Vec::new()));
        outcome.map(|_| self.member(&value, 1))
    }

    pub(super) fn break_from(&mut self, exit: &syn::ExprBreak, span: Span) -> Lowered {
        let target = self.target(exit.label.as_ref(), span)?;
        if exit.expr.is_some() && target.construct == Construct::Repetition {
            let message = "only a `loop` or a labelled block can be left with a value";
            return Err(self.errors.on(exit, message));
        }
        self.leave(&target, exit.expr.as_deref(), span)
    }

    pub(super) fn continue_with(&mut self, exit: &syn::ExprContinue, span: Span) -> Lowered {
        let target = self.target(exit.label.as_ref(), span)?;
        if target.construct == Construct::Block {
            let message = "a block has no next round: leave it with `break`";
            return Err(self.errors.on(exit, message));
        }
        let mut jumps = target.jumps.borrow_mut();
        let flag = jumps
            .continued
            .get_or_insert_with(|| self.variable("skipped", Ty::BOOL, span));
        self.out.push(jumps::jump(flag));
        Ok(never(span))
    }

    /// What a `break` or `continue` refers to.
    fn target(&mut self, label: Option<&syn::Lifetime>, span: Span) -> Lowered<Target> {
        let frame = &self.frame;
        let mut open = frame.targets.iter().rev();
        let Some(label) = label else {
            let is_loop = |target: &&Target| {
                matches!(target.construct, Construct::Repetition | Construct::Loop)
            };
            let innermost = open.find(|target| target.construct != Construct::Block);
            let message = "`break` and `continue` belong in the body of a loop";
            let found = innermost.filter(is_loop).cloned();
            return found.ok_or_else(|| self.errors.at(span, message));
        };
        let is_own = frame.is_own(&label.ident);
        let mut alike = open.filter(|target| target.label.as_ref() == Some(&label.ident));
        let of_same_author = alike
            .clone()
            .find(|target| target.label.iter().all(|own| frame.is_own(own) == is_own));
        let found = of_same_author.or_else(|| alike.next()).cloned();
        found.ok_or_else(|| {
            self.errors
                .on(label, "no loop or block around this has that label")
        })
    }
}
