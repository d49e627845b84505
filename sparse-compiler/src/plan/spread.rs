//! Which ragged loops run their entries in parallel, and whether their rows can be cut.

use super::Planner;
use super::folds::{Change, change};
use super::owned::Prover;
use super::values::Values;
use super::writes::{Form, Forms, common_fold, indices, touches};
use crate::serial::{
    ArrayId, Block, Effects, Expr, ExprKind, Fold, For, Named, Op, Spread, Stmt, Ty, VarId,
    rewrite, visit,
};

impl Planner<'_> {
    /// Marks the loops that stand directly in `top` and can be spread. Gives the reason for each ragged one that cannot.
    pub(super) fn spread_loops(
        &mut self,
        top: &mut For,
        values: &Values,
        forms: &Forms,
    ) -> Vec<(VarId, String)> {
        let mut reasons = Vec::new();
        for stmt in std::mem::take(&mut top.body) {
            match stmt {
                Stmt::For(inner) if inner.ragged.is_some() => {
                    match self.spread(top.var, (*inner).clone(), values, forms) {
                        Ok(block) => top.body.extend(block),
                        Err(reason) => {
                            reasons.push((inner.var, reason));
                            top.body.push(Stmt::For(inner));
                        }
                    }
                }
                other => top.body.push(other),
            }
        }
        reasons
    }

    fn spread(
        &mut self,
        row: VarId,
        mut inner: For,
        values: &Values,
        forms: &Forms,
    ) -> Result<Block, String> {
        if !inner.adapters.is_empty() {
            return Err("it has `rev` or `step_by`".to_owned());
        }
        if inner.exit().is_some() {
            return Err("it has a `break`".to_owned());
        }
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for array in Effects::of(&inner.body).stored {
            let prover = Prover {
                function: self.function,
                values,
                var: row,
            };
            if !entries_are_independent(&prover, &inner, array, &forms[&array])
                && self
                    .fold_element(&mut inner, values, array, &mut before, &mut after)
                    .is_none()
            {
                return Err(format!(
                    "its entries share elements of `{}`",
                    self.function.arrays[array].name
                ));
            }
        }
        let fold = |var: VarId| match change(&inner.body, var) {
            Some(Change::Reduction(fold)) => Ok((var, fold)),
            _ => Err(format!(
                "{} passes from one entry to the next",
                self.name(var)
            )),
        };
        let folds = Effects::of(&inner.body)
            .assigned_outside()
            .map(fold)
            .collect::<Result<_, _>>()?;
        inner.spread = Some(Spread {
            folds,
            preload: None,
        });
        Ok([before, vec![Stmt::For(Box::new(inner))], after].concat())
    }

    /// Turns `y[row] += v` in the loop into the reduction of a variable, which is added to the element afterwards.
    fn fold_element(
        &mut self,
        inner: &mut For,
        values: &Values,
        array: ArrayId,
        before: &mut Block,
        after: &mut Block,
    ) -> Option<()> {
        let (all, effects, span) = (
            touches(&inner.body, array),
            Effects::of(&inner.body),
            inner.span,
        );
        let (fold, index) = (common_fold(&all)?, all[0].index.clone()?);
        let varies = effects.disturbs(&index)
            || index.reads(inner.var)
            || effects.declared.iter().any(|&var| index.reads(var));
        if varies
            || !all.iter().all(|touch| {
                touch
                    .index
                    .as_ref()
                    .is_some_and(|other| values.same(other, &index))
            })
        {
            return None;
        }
        let ty = self.function.arrays[array].value_ty();
        let [part, touched] = [("part", ty.clone()), ("touched", Ty::BOOL)]
            .map(|(name, ty)| self.function.mutable_temporary(name, ty, span));
        before.push(Stmt::Let(
            part,
            Some(Expr::new(ExprKind::Named(Named::Identity(fold)), ty, span)),
        ));
        before.push(Stmt::Let(touched, Some(Expr::bool(false, span))));
        let mut certain = inner
            .body
            .iter()
            .take_while(|stmt| !stmt.jumps(&mut |_| true));
        let always =
            certain.any(|stmt| matches!(stmt, Stmt::Update(access, ..) if access.array == array));
        let (part, touched) = (
            self.function.read(part, span),
            self.function.read(touched, span),
        );
        let mut element = None;
        rewrite(&mut inner.body, &mut |stmt, out| match stmt {
            Stmt::Update(access, op, value) if access.array == array => {
                element.get_or_insert(access);
                out.push(Stmt::Assign(part.clone(), part.clone().op(op, value)));
                if !always {
                    out.push(Stmt::Assign(
                        touched.clone(),
                        touched.clone().op(Fold::Or.op(), Expr::bool(true, span)),
                    ));
                }
            }
            other => out.push(other),
        });
        before.truncate(before.len() - usize::from(always));
        let touched = if always {
            inner.start.clone().op(Op::Lt, inner.end.clone())
        } else {
            touched
        };
        after.push(Stmt::If(
            touched,
            vec![Stmt::Update(element?, fold.op(), part)],
            Vec::new(),
        ));
        Some(())
    }
}

fn entries_are_independent(prover: &Prover<'_>, inner: &For, array: ArrayId, form: &Form) -> bool {
    let indices = indices(prover.values, &touches(&inner.body, array));
    match form {
        Form::Scatter | Form::Accumulate(_) => true,
        Form::Owned(_) => indices
            .and_then(|all| prover.prove(&all))
            .is_some_and(|proof| proof.counters.iter().all(|&var| var == inner.var)),
        Form::Independent => indices.is_some_and(|all| {
            all.iter().all(|index| *index == all[0])
                && prover
                    .shifted(&all[0])
                    .is_some_and(|(atom, _)| prover.values.counter(atom) == Some(inner.var))
        }),
    }
}

/// Whether each piece of a cut row can run `head` for its variables alone, and the head can take effect after the entries.
/// Such a dry run remembers one store for each array.
pub fn can_run_dry(head: &[Stmt], entries: &[Stmt]) -> bool {
    let (of_head, of_entries) = (Effects::of(head), Effects::of(entries));
    let (mut stores, mut brief) = (Vec::new(), true);
    visit(head, &mut |stmt| match stmt {
        Stmt::Store(access, _) => stores.push(access.array),
        Stmt::For(inner) => {
            brief &= inner.is_brief() != Some(false);
            stores.extend(Effects::of(&inner.body).stored);
        }
        Stmt::While(..) => brief = false,
        _ => {}
    });
    let is_loaded =
        |array: &ArrayId| of_head.loaded.contains(array) || of_entries.loaded.contains(array);
    let is_remembered = |array: &ArrayId| {
        !is_loaded(array) || stores.iter().filter(|&other| other == array).count() == 1
    };
    brief
        && of_head.loaded.is_disjoint(&of_entries.stored)
        && stores
            .iter()
            .all(|array| is_remembered(array) && !of_entries.stored.contains(array))
}
