//! The end of inference: the types are written into the IR, and `lower` brings that into its promised form.

use super::infer::too_large;
use super::{Lowered, Lowering};
use crate::lower::{initialise, scopes, split, tidy};
use crate::serial::{
    Block, Cause, Class, Expr, ExprKind, Fold, Function, Named, Op, Operator, OperatorId, Param,
    Prim, Stmt, Ty, visit_exprs_mut,
};
use proc_macro2::Span;

impl Lowering<'_> {
    pub(super) fn finish(mut self) -> Lowered<Function> {
        self.judge_all();
        self.errors.check()?;
        self.lay_out_messages()?;

        let mut holes = Vec::new();
        let mut body = std::mem::take(&mut self.out);
        for var in 0..self.function.vars.len() {
            self.function.vars[var].ty = self.settle(
                self.function.vars[var].ty.clone(),
                self.function.vars[var].span,
                &mut holes,
            );
        }
        self.function.result = self.settle(
            self.function.result.clone(),
            self.function.syntax.ident.span(),
            &mut holes,
        );
        self.errors.check()?;
        self.check_scopes(&body)?;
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
        self.normalize(&mut body, None);
        for operator in &mut operators {
            self.normalize(&mut operator.body, Some(&mut operator.result));
        }
        Ok(Function {
            body,
            constants,
            operators,
            holes: holes.len(),
            ..self.function
        })
    }

    /// `result` is evaluated after the block.
    fn normalize(&mut self, block: &mut Block, mut result: Option<&mut Expr>) {
        split::run(&mut self.function, block, result.as_deref_mut());
        tidy::run(&self.function, &self.written, block, result);
        initialise::run(&mut self.function, block);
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

    fn check_scopes(&mut self, body: &[Stmt]) -> Lowered<()> {
        let mut in_scope = vec![false; self.function.vars.len()];
        for param in &self.function.params {
            if let Param::Value(var) = *param {
                in_scope[var] = true;
            }
        }
        let message = "this uses a reference, a closure or an iterator after the end of the branch or loop that made it: \
                       make it further out";
        scopes::first_escape(body, &mut in_scope)
            .map_or(Ok(()), |span| Err(self.errors.at(span, message)))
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

    /// Checks a literal or a cast against its type, spells a constant out, and makes an integer division one that can fault.
    fn complete(&mut self, expr: &mut Expr) {
        let generics = &self.function.generics;
        let shown = || expr.ty.show(generics);
        match &expr.kind {
            ExprKind::Named(named) => *expr = spelled_out(*named, &expr.ty, expr.span),
            ExprKind::Cast(value) if value.ty == expr.ty && expr.ty.range().is_some() => {
                *expr = (**value).clone()
            }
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

/// The constant as a literal where there is one. A tuple or an array has it in each part.
fn spelled_out(named: Named, ty: &Ty, span: Span) -> Expr {
    let range = if *ty == Ty::BOOL {
        Some((0, 1))
    } else {
        ty.range()
    };
    let literal = range.and_then(|(least, greatest)| match named {
        Named::Associated("ZERO") | Named::Identity(Fold::Sum) => Some(0),
        Named::Associated("ONE") => Some(1),
        Named::Associated("MIN") | Named::Identity(Fold::Max) => Some(least),
        Named::Associated("MAX") | Named::Identity(Fold::Min) => Some(greatest),
        _ => None,
    });
    let kind = match (ty, literal) {
        (Ty::Tuple(members), _) => ExprKind::Tuple(
            members
                .iter()
                .map(|ty| spelled_out(named, ty, span))
                .collect(),
        ),
        _ if ty.is_list() => ExprKind::Nothing,
        (Ty::Array(element, _), _) => ExprKind::Repeat(Box::new(spelled_out(named, element, span))),
        (Ty::Hole(_), _) if named == Named::Associated("ZERO") => ExprKind::Nothing,
        (Ty::Prim(Prim::Bool), Some(literal)) => ExprKind::Bool(literal != 0),
        (_, Some(literal)) => ExprKind::Int(literal),
        (_, None) => ExprKind::Named(named),
    };
    Expr::new(kind, ty.clone(), span)
}
