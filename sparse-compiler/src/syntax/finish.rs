//! The end of inference: what had to wait for it is judged, and the types are written into the IR.

use super::infer::{Literal, too_large};
use super::{Lowered, Lowering};
use crate::lower::initialise;
use crate::serial::{
    Cause, Class, Expr, ExprKind, Function, Need, Op, Operator, OperatorId, Prim, Ty,
    visit_exprs_mut,
};
use proc_macro2::Span;

pub enum Postponed {
    Need {
        ty: Ty,
        need: Need,
        what: String,
        span: Span,
    },
    /// `part` is the type of `whole.abs()`.
    RealPart { whole: Ty, part: Ty, span: Span },
    Exhaustive {
        ty: Ty,
        covered: Vec<(i128, i128)>,
        span: Span,
    },
}

impl Lowering<'_> {
    pub(super) fn finish(mut self) -> Lowered<Function> {
        let postponed = std::mem::take(&mut self.postponed);
        self.relate_parts(&postponed);
        self.types.default_all();
        postponed
            .into_iter()
            .for_each(|question| self.judge(question));
        self.errors.check()?;

        let mut holes = Vec::new();
        let mut body = std::mem::take(&mut self.out);
        for var in 0..self.function.vars.len() {
            self.function.vars[var].ty = self.settle(
                self.function.vars[var].ty.clone(),
                self.function.vars[var].span,
                &mut holes,
            );
        }
        self.errors.check()?;
        let mut operators = std::mem::take(&mut self.function.operators);
        let kept = self.merge_operators(&mut operators);
        let mut settle = |expr: &mut Expr| {
            expr.ty = self.settle(expr.ty.clone(), expr.span, &mut holes);
            self.complete(expr);
            if let ExprKind::Combine(operator, _) = &mut expr.kind {
                *operator = kept[*operator];
            }
        };
        visit_exprs_mut(&mut body, &mut settle);
        for operator in &mut operators {
            visit_exprs_mut(&mut operator.body, &mut settle);
            operator.result.each_mut(&mut settle);
        }
        let mut constants = std::mem::take(&mut self.function.constants);
        for constant in &mut constants {
            constant.ty = self.settle(constant.ty.clone(), Span::call_site(), &mut holes);
        }
        self.errors.check()?;
        initialise::run(&mut self.function, &mut body);
        for operator in &mut operators {
            initialise::run(&mut self.function, &mut operator.body);
        }
        Ok(Function {
            body,
            constants,
            operators,
            holes: holes.len(),
            ..self.function
        })
    }

    /// Keeps one operator for each helper and type. Gives, for each call's own, the one that stands for it.
    fn merge_operators(&self, operators: &mut Vec<Operator>) -> Vec<OperatorId> {
        let mut keys = Vec::new();
        let mut kept = Vec::new();
        for (operator, id) in std::mem::take(operators)
            .into_iter()
            .zip(&self.operator_ids)
        {
            let key = (id, &self.function.vars[operator.earlier].ty);
            if !keys.contains(&key) {
                keys.push(key);
                operators.push(operator);
            }
            kept.extend(keys.iter().position(|known| *known == key));
        }
        kept
    }

    /// In source order, so that `x.abs().abs()` finds the inner one done.
    fn relate_parts(&mut self, postponed: &[Postponed]) {
        for last_round in [false, true] {
            for question in postponed {
                let Postponed::RealPart { whole, part, span } = question else {
                    continue;
                };
                let real = match self.types.head(whole) {
                    Ty::Hole(_) if !last_round => continue,
                    Ty::Hole(_)
                        if self.types.is_foreign(whole)
                            && self.types.literal(whole) != Literal::Integer =>
                    {
                        self.types.mark_foreign(part);
                        continue;
                    }
                    // Literals alone make it, so it is not complex.
                    known_or_literal => known_or_literal.real(&self.function.generics),
                };
                if self.unify(&real, part, *span).is_err() {
                    return;
                }
            }
        }
    }

    fn judge(&mut self, question: Postponed) {
        match question {
            Postponed::Need {
                ty,
                need,
                what,
                span,
            } => {
                let known = self.types.head(&ty);
                let class = known.class(&self.function.generics);
                if !need.is_met_by(class) || (need == Need::Element && known == Ty::USIZE) {
                    let hint = match known {
                        Ty::Param(_) => ": narrow its bound",
                        Ty::Prim(Prim::F16 | Prim::Bf16) => ": convert it with `as f32`",
                        _ => "",
                    };
                    self.errors.at(
                        span,
                        format!(
                            "{what} needs {}, and this is {}{hint}",
                            need.describe(),
                            self.types.describe(&ty)
                        ),
                    );
                }
            }
            Postponed::Exhaustive {
                ty,
                mut covered,
                span,
            } => {
                let ty = self.types.head(&ty);
                let (min, max) = if ty == Ty::BOOL {
                    (0, 1)
                } else {
                    ty.range().unwrap_or((i64::MIN.into(), u64::MAX.into()))
                };
                covered.sort_unstable();
                let reached = covered.into_iter().fold(min, |next, (low, high)| {
                    if low <= next {
                        next.max(high.saturating_add(1))
                    } else {
                        next
                    }
                });
                if reached <= max {
                    self.errors.at(
                        span,
                        "this `match` may not cover every value: add an arm `_ => ...`",
                    );
                }
            }
            Postponed::RealPart { .. } => {}
        }
    }

    /// The final type, with the holes that remain numbered from zero.
    fn settle(&mut self, ty: Ty, span: Span, holes: &mut Vec<usize>) -> Ty {
        match self.types.resolve(&ty) {
            Some(Ty::Hole(unknown)) => {
                if !self.types.is_foreign(&ty) {
                    self.errors
                        .at(span, "nothing tells the type of this: write it out");
                }
                Ty::Hole(
                    holes
                        .iter()
                        .position(|&hole| hole == unknown)
                        .unwrap_or_else(|| {
                            holes.push(unknown);
                            holes.len() - 1
                        }),
                )
            }
            Some(Ty::Tuple(members)) => Ty::Tuple(
                members
                    .into_iter()
                    .map(|member| self.settle(member, span, holes))
                    .collect(),
            ),
            Some(Ty::Array(element, len)) => {
                Ty::Array(Box::new(self.settle(*element, span, holes)), len)
            }
            Some(known) => known,
            None => {
                self.errors.at(span, too_large());
                Ty::Never
            }
        }
    }

    /// Checks a literal or a cast against its type, and makes an integer division one that can fault.
    fn complete(&mut self, expr: &mut Expr) {
        let generics = &self.function.generics;
        let shown = || expr.ty.show(generics);
        match &expr.kind {
            ExprKind::Int(value)
                if !(expr
                    .ty
                    .range()
                    .map_or(i64::MIN.into()..=u64::MAX.into(), |(min, max)| min..=max))
                .contains(value) =>
            {
                self.errors.at(
                    expr.span,
                    format!("this literal does not fit `{}`", shown()),
                );
            }
            ExprKind::Float(digits) => {
                let single = matches!(expr.ty, Ty::Prim(Prim::F32 | Prim::C32));
                if !digits.parse::<f64>().is_ok_and(f64::is_finite)
                    || (single && !digits.parse::<f32>().is_ok_and(f32::is_finite))
                {
                    self.errors.at(
                        expr.span,
                        format!(
                            "this literal does not fit `{}`: for infinity, write `T::INFINITY`",
                            shown()
                        ),
                    );
                }
            }
            ExprKind::Cast(value)
                if matches!(value.ty, Ty::Prim(Prim::C32 | Prim::C64))
                    && !expr.ty.may_be_complex(generics) =>
            {
                self.errors.at(
                    expr.span,
                    "`as` does not drop an imaginary part: take `re()` or `abs()` first",
                );
            }
            ExprKind::Op(op @ (Op::Div | Op::Rem), operands)
                if !matches!(expr.ty.class(generics), Class::Real | Class::Scalar) =>
            {
                expr.kind = ExprKind::Checked(
                    *op,
                    operands.clone(),
                    self.function.site(Cause::Division, "", expr.span),
                );
            }
            _ => {}
        }
    }
}
