//! `if`, `match`, `&&` and `||`.

use super::expr::bare;
use super::finish::Postponed;
use super::infer::Literal;
use super::stmt::never;
use super::{Binding, Lowered, Lowering};
use crate::limits;
use crate::serial::{Block, Expr, ExprKind, Need, Op, Stmt, Ty};
use proc_macro2::Span;
use syn::Pat;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

/// Statements, and the value that follows them.
type Arm = (Block, Expr);

impl Lowering<'_> {
    fn arm(&mut self, lower: impl FnOnce(&mut Self) -> Lowered) -> Lowered<Arm> {
        let (statements, value) = self.nested(lower);
        value.map(|value| (statements, value))
    }

    pub(super) fn branch(&mut self, branch: &syn::ExprIf, span: Span) -> Lowered {
        let condition = self.condition(&branch.cond);
        let then = self.arm(|this| this.block(&branch.then_branch));
        let otherwise = self.arm(|this| {
            branch
                .else_branch
                .as_ref()
                .map_or(Ok(Expr::unit(span)), |(_, other)| this.expr(other))
        });
        self.choose(vec![(condition?, then?)], otherwise?, span)
    }

    pub(super) fn logical(&mut self, op: Op, binary: &syn::ExprBinary) -> Lowered {
        let (left, right) = (
            self.condition(&binary.left),
            self.arm(|this| this.condition(&binary.right)),
        );
        self.short_circuit(op, left?, right?)
    }

    fn short_circuit(&mut self, op: Op, left: Expr, right: Arm) -> Lowered {
        if right.0.is_empty() {
            return Ok(left.op(op, right.1));
        }
        let (span, decided) = (left.span, (Vec::new(), Expr::bool(op == Op::Or, left.span)));
        let (then, otherwise) = if op == Op::And {
            (right, decided)
        } else {
            (decided, right)
        };
        self.choose(vec![(left, then)], otherwise, span)
    }

    /// A chain of `else if`. It stays an expression if no arm needs statements.
    fn choose(&mut self, mut arms: Vec<(Expr, Arm)>, mut last: Arm, span: Span) -> Lowered {
        let values: Vec<Expr> = arms
            .iter()
            .map(|(_, arm)| arm)
            .chain([&last])
            .map(|arm| arm.1.clone())
            .filter(|value| value.ty != Ty::Never)
            .collect();
        values
            .iter()
            .try_for_each(|value| self.expect(value, &values[0].ty))?;
        let ty = values
            .first()
            .map_or(Ty::Never, |value| self.types.head(&value.ty));
        if !ty.is_void()
            && last.0.is_empty()
            && arms.len() < 8
            && arms.iter().all(|(_, arm)| arm.0.is_empty())
        {
            let select = |otherwise, (condition, (_, then))| {
                Expr::new(
                    ExprKind::Select(Box::new([condition, then, otherwise])),
                    ty.clone(),
                    span,
                )
            };
            return Ok(arms.into_iter().rev().fold(last.1, select));
        }
        let result =
            (!ty.is_void()).then(|| self.function.mutable_temporary("value", ty.clone(), span));
        self.out.extend(result.map(|var| Stmt::Let(var, None)));
        for (statements, value) in arms.iter_mut().map(|(_, arm)| arm).chain([&mut last]) {
            if !matches!(value.kind, ExprKind::Nothing) {
                statements.push(match result {
                    Some(var) => Stmt::Assign(self.function.read(var, span), value.clone()),
                    None => Stmt::Discard(value.clone()),
                });
            }
        }
        let chain = arms
            .into_iter()
            .rev()
            .fold(last.0, |otherwise, (condition, (then, _))| {
                vec![Stmt::If(condition, then, otherwise)]
            });
        self.out.extend(chain);
        Ok(match result {
            Some(var) => self.function.read(var, span),
            None if ty == Ty::Never => never(span),
            None => Expr::unit(span),
        })
    }

    pub(super) fn choice(&mut self, choice: &syn::ExprMatch, span: Span) -> Lowered {
        if !(1..=limits::ARMS).contains(&choice.arms.len()) {
            return Err(self.errors.on(
                choice.match_token,
                format!(
                    "a `match` has from 1 to {} arms: for more, look the value up in an array",
                    limits::ARMS
                ),
            ));
        }
        for arm in &choice.arms[..choice.arms.len() - 1] {
            if let (Pat::Ident(name), None) = (&arm.pat, &arm.guard)
                && name.subpat.is_none()
                && !is_constant(&name.ident)
            {
                let message = "this name would take every value, so that no later arm runs: a constant in a pattern is in capitals, or has a path";
                return Err(self.errors.on(name, message));
            }
        }
        let subject = self.value(&choice.expr)?;
        self.require(&subject.ty, Need::Bits, "`match`", subject.span);
        let subject = self.reusable("matched", subject);
        let (mut arms, mut covered) = (Vec::new(), Vec::new());
        let mut outcome = Ok(());
        for arm in &choice.arms {
            let names = self.frame.names.len();
            match self.match_arm(arm, &subject, &mut covered) {
                Ok(arm) => arms.push(arm),
                Err(failed) => outcome = Err(failed),
            }
            self.frame.names.truncate(names);
        }
        outcome?;
        self.postponed.push(Postponed::Exhaustive {
            ty: subject.ty,
            covered,
            span,
        });
        // What follows an arm that takes everything never runs, but its type still counts.
        let (_, last) = arms.pop().ok_or(crate::errors::Failed)?;
        self.choose(arms, last, span)
    }

    fn match_arm(
        &mut self,
        arm: &syn::Arm,
        subject: &Expr,
        covered: &mut Vec<(i128, i128)>,
    ) -> Lowered<(Expr, Arm)> {
        self.no_attributes(&arm.attrs)?;
        let mut ranges = Vec::new();
        let mut condition = self.test(&arm.pat, subject, &mut ranges)?;
        match &arm.guard {
            None => covered.extend(ranges),
            Some((_, guard)) => match self.arm(|this| this.condition(guard))? {
                (statements, guard) if statements.is_empty() => {
                    condition = condition.op(Op::And, guard)
                }
                _ => {
                    return Err(self.errors.on(
                        guard,
                        "a guard is a plain condition: compute this before the `match`",
                    ));
                }
            },
        }
        Ok((condition, self.arm(|this| this.expr(&arm.body))?))
    }

    /// The condition under which the pattern matches. `ranges` gets the values that it is known to match.
    fn test(&mut self, pattern: &Pat, subject: &Expr, ranges: &mut Vec<(i128, i128)>) -> Lowered {
        let value = match pattern {
            Pat::Paren(inner) => return self.test(&inner.pat, subject, ranges),
            Pat::Ident(name) if is_constant(&name.ident) && name.subpat.is_none() => self.constant(&name.ident.clone().into()),
            Pat::Ident(name) if name.by_ref.is_none() && name.mutability.is_none() => {
                let var = match subject.as_var() {
                    Some(var) => var,
                    None => self.function.bind("matched", subject.clone(), &mut self.out).as_var().ok_or(crate::errors::Failed)?,
                };
                self.frame.bind(&name.ident, Binding::Var(var));
                let anything: Pat = syn::parse_quote!(_);
                return self.test(name.subpat.as_ref().map_or(&anything, |(_, inner)| inner), subject, ranges);
            }
            Pat::Wild(_) => {
                ranges.push((i128::MIN, i128::MAX));
                return Ok(Expr::bool(true, subject.span));
            }
            Pat::Or(cases) if cases.cases.len() <= limits::ARMS => {
                let tests = cases.cases.iter().map(|case| self.test(case, subject, ranges)).collect::<Lowered<Vec<_>>>()?;
                return tests.into_iter().reduce(|a, b| a.op(Op::Or, b)).ok_or(crate::errors::Failed);
            }
            Pat::Range(range) => return self.range_test(range, subject, ranges),
            Pat::Lit(literal) => self.literal(&literal.lit)?,
            Pat::Path(path) => self.path(path)?,
            _ => return Err(self.errors.on(pattern, "a pattern is an integer, a constant, a range, a name or `_`, or some of those joined by `|`")),
        };
        self.expect(&value, &subject.ty)?;
        ranges.extend(known(&value).map(|value| (value, value)));
        Ok(subject.clone().op(Op::Eq, value))
    }

    fn range_test(
        &mut self,
        range: &syn::ExprRange,
        subject: &Expr,
        ranges: &mut Vec<(i128, i128)>,
    ) -> Lowered {
        let integer = self.types.fresh(Literal::Integer);
        self.unify(&subject.ty, &integer, range.span())?;
        let mut end = |bound: &Option<Box<syn::Expr>>| match bound.as_deref().map(bare) {
            Some(bound) => match self.typed(bound, &subject.ty)? {
                value if value.is_constant() => Ok(Some(value)),
                _ => Err(self.errors.on(
                    bound,
                    "the ends of a pattern are literals or constants: compare in a guard instead",
                )),
            },
            None => Ok(None),
        };
        let (low, high) = (end(&range.start)?, end(&range.end)?);
        let closed = matches!(range.limits, syn::RangeLimits::Closed(_));
        let last = high.as_ref().map_or(Some(i128::MAX), |high| {
            known(high).map(|high| high.saturating_sub((!closed).into()))
        });
        ranges.extend(low.as_ref().map_or(Some(i128::MIN), known).zip(last));
        let tests = [
            low.map(|low| subject.clone().op(Op::Ge, low)),
            high.map(|high| {
                subject
                    .clone()
                    .op(if closed { Op::Le } else { Op::Lt }, high)
            }),
        ];
        Ok(tests
            .into_iter()
            .flatten()
            .reduce(|a, b| a.op(Op::And, b))
            .unwrap_or_else(|| Expr::bool(true, subject.span)))
    }
}

/// A macro cannot see what a name in a pattern means, so it goes by Rust's conventions.
fn is_constant(name: &syn::Ident) -> bool {
    let name = name.unraw().to_string();
    !name.chars().any(char::is_lowercase) && name.chars().any(char::is_uppercase)
}

fn known(value: &Expr) -> Option<i128> {
    match value.kind {
        ExprKind::Int(value) => Some(value),
        ExprKind::Bool(value) => Some(value.into()),
        _ => None,
    }
}
