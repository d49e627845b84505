//! Gives each carried variable that is not a plain fold one associative operator, on a tuple of a tag and its value.
//!
//! | the loop has | tag | the later value wins |
//! |---|---|---|
//! | `last = v` | the iteration's number | if its tag is higher |
//! | `s = 0` here and `s += v` there | whether it began anew | if it did; else the two are added |
//! | `s = f(s, v)` for an associative helper | whether `f` faulted | never; `f` joins them |
//!
//! A tag of zero stands for no value at all, so that all zeros is the identity of every such operator.

use super::Extractor;
use super::candidate::Candidate;
use super::counting::iterations_before;
use crate::analysis::{Recurrence, Step, identical};
use crate::serial::{
    Block, Cause, Effects, Expr, ExprKind, Fold, Op, Operator, OperatorId, Stmt, Ty, VarId,
    replace, visit, visit_mut,
};
use proc_macro2::Span;

/// The tag of the value from before the loop, and of any value where tags do not number iterations.
pub const PLAIN: i128 = 1;
/// The tag of a value that begins a sum anew, or that a helper faulted on.
pub const SPECIAL: i128 = 2;

impl Extractor<'_> {
    pub(super) fn pack_operators(&mut self, candidate: &mut Candidate) {
        let carried: Vec<VarId> = Effects::of(&candidate.written.body)
            .assigned_outside()
            .collect();
        for var in carried {
            self.make_private(candidate, var);
            let Some(recurrence) = Recurrence::of(&candidate.written.body, var) else {
                continue;
            };
            let variable = self.function.read(var, recurrence.steps[0].1);
            make_flag_fold(&mut candidate.written.body, &variable);
            let Some(recurrence) = Recurrence::of(&candidate.written.body, var) else {
                continue;
            };
            match (recurrence.step(), fold_with_restarts(&recurrence)) {
                (Step::Overwrite, _) => self.pack_last(candidate, &variable),
                (Step::Operator { id, is_reversed }, _) if !self.combiners.contains(&id) => {
                    self.pack_helper(candidate, &variable, id, is_reversed);
                }
                (Step::Other, Some(fold)) if variable.ty.members().is_empty() => {
                    self.pack_restarts(candidate, &variable, fold)
                }
                _ => {}
            }
        }
    }

    /// A variable that each iteration sets before it reads it is the iteration's own. The outer one keeps its last value.
    fn make_private(&mut self, candidate: &mut Candidate, var: VarId) {
        let body = &mut candidate.written.body;
        let uses = |stmt: &Stmt| Effects::of(std::slice::from_ref(stmt)).used.contains(&var);
        let Some(place) = body.iter().position(uses) else {
            return;
        };
        let Stmt::Assign(target, value) = body[place].clone() else {
            return;
        };
        if Step::of(&target, &value).0 != Step::Overwrite
            || target.as_var() != Some(var)
            || !body[place + 1..].iter().any(uses)
        {
            return;
        }
        let name = self.function.vars[var].name.clone();
        let mut declaration = Block::new();
        let own = self.function.bind_mutable(&name, value, &mut declaration);
        body.splice(place..=place, declaration);
        replace(body, var, &own);
        body.push(Stmt::Assign(target, own));
    }

    /// The tag of the current iteration: above that of every earlier one, and above [`PLAIN`].
    pub(super) fn iteration_tag(&self, candidate: &Candidate) -> Expr {
        let counting = &candidate.counting;
        iterations_before(self.function, counting.var, &counting.start)
            .op_literal(Op::WrappingAdd, PLAIN + 1)
    }

    /// Adds an operator on tuples whose first member is a tag. `join` is given its earlier and its later operand.
    pub(super) fn combiner(
        &mut self,
        name: &str,
        ty: &Ty,
        span: Span,
        join: impl FnOnce(&mut Self, [Expr; 2], &mut Block) -> Expr,
    ) -> OperatorId {
        let [earlier, later] =
            ["earlier", "later"].map(|name| self.function.temporary(name, ty.clone(), span));
        let mut body = Block::new();
        let result = join(
            self,
            [earlier, later].map(|var| self.function.read(var, span)),
            &mut body,
        );
        self.function.operators.push(Operator {
            name: name.to_owned(),
            span,
            earlier,
            later,
            body,
            result,
            is_lopsided: false,
        });
        self.combiners.insert(self.function.operators.len() - 1);
        self.function.operators.len() - 1
    }

    fn pack_last(&mut self, candidate: &mut Candidate, variable: &Expr) {
        let state = self.state(candidate, variable, PLAIN);
        let operator = self.combiner(
            "last value",
            &state.ty,
            state.span,
            |_, [earlier, later], _| {
                later
                    .field(0)
                    .op(Op::Ge, earlier.field(0))
                    .select(later, earlier)
            },
        );
        candidate.numbered.push(operator);
        let tag = self.iteration_tag(candidate);
        combine_into(candidate, variable, &state, operator, &|value| {
            [tag.clone(), value.clone()]
        });
    }

    fn pack_restarts(&mut self, candidate: &mut Candidate, variable: &Expr, fold: Fold) {
        let span = variable.span;
        let state = self.state(candidate, variable, SPECIAL);
        let name = format!("{} with restarts", fold.name());
        let operator = self.combiner(&name, &state.ty, span, |_, [earlier, later], _| {
            let joined = Expr::tuple(
                vec![
                    earlier.field(0),
                    earlier.field(1).op(fold.op(), later.field(1)),
                ],
                span,
            );
            let restarts = later.field(0).op_literal(Op::Eq, SPECIAL);
            unless_empty(&earlier, &later, restarts.select(later.clone(), joined))
        });
        let identity = Expr::identity(fold, &variable.ty, span);
        combine_into(candidate, variable, &state, operator, &|value| {
            let tag = if Step::of(variable, value).0 == Step::Overwrite {
                SPECIAL
            } else {
                PLAIN
            };
            let alone = value
                .substituted(&|var| (Some(var) == variable.as_var()).then(|| identity.clone()));
            [Expr::usize(tag, span), alone]
        });
    }

    fn pack_helper(
        &mut self,
        candidate: &mut Candidate,
        variable: &Expr,
        helper: OperatorId,
        is_reversed: bool,
    ) {
        let span = variable.span;
        let name = self.function.operators[helper].name.clone();
        let state = self.state(candidate, variable, PLAIN);
        let operator = self.combiner(&name, &state.ty, span, |this, [earlier, later], body| {
            let mut operands = [earlier.field(1), later.field(1)];
            if is_reversed {
                operands.reverse();
            }
            // The helper is called only on values that the loop gave it, or that it made of those.
            let joined = this.function.bind_mutable(
                "joined",
                unless_empty(&earlier, &later, earlier.clone()),
                body,
            );
            let call = Expr::new(
                ExprKind::Combine(helper, Box::new(operands)),
                variable.ty.clone(),
                span,
            );
            let passed = this.function.temporary("passed", Ty::BOOL, span);
            let tag = earlier.field(0).op(Op::Max, later.field(0));
            let tag = this
                .function
                .read(passed, span)
                .select(tag, Expr::usize(SPECIAL, span));
            let has_both = earlier
                .field(0)
                .op(Op::Min, later.field(0))
                .op_literal(Op::Ne, 0);
            let join = vec![
                Stmt::Try(vec![Stmt::Assign(joined.field(1), call)], passed),
                Stmt::Assign(joined.field(0), tag),
            ];
            body.push(Stmt::when(has_both, join));
            joined
        });
        combine_into(candidate, variable, &state, operator, &|value| {
            [
                Expr::usize(PLAIN, span),
                Step::of(variable, value).1[0].clone(),
            ]
        });
        let site = self.function.site(Cause::Operator, &name, span);
        candidate.then(vec![Stmt::Check(
            state.field(0).op_literal(Op::Ne, SPECIAL),
            Vec::new(),
            site,
        )]);
    }

    /// Declares the tuple that stands for a variable in the loop, and gives the variable its value afterwards.
    fn state(&mut self, candidate: &mut Candidate, variable: &Expr, tag: i128) -> Expr {
        let name = variable
            .as_var()
            .map_or("", |var| &self.function.vars[var].name)
            .to_owned();
        let initial = Expr::tuple(
            vec![Expr::usize(tag, variable.span), variable.clone()],
            variable.span,
        );
        let state = self
            .function
            .bind_mutable(&name, initial, &mut candidate.before);
        candidate.then(vec![Stmt::Assign(variable.clone(), state.field(1))]);
        state
    }
}

/// `state = operator(state, element)`.
pub fn combine(state: &Expr, operator: OperatorId, element: Expr) -> Stmt {
    let kind = ExprKind::Combine(operator, Box::new([state.clone(), element]));
    Stmt::Assign(state.clone(), Expr::new(kind, state.ty.clone(), state.span))
}

/// Has each assignment to the variable combine `element(its value)` into the state, and each read look there.
fn combine_into(
    candidate: &mut Candidate,
    variable: &Expr,
    state: &Expr,
    operator: OperatorId,
    element: &dyn Fn(&Expr) -> [Expr; 2],
) {
    let body = &mut candidate.written.body;
    visit_mut(body, &mut |stmt| {
        if let Stmt::Assign(target, value) = stmt
            && identical(target, variable)
        {
            let state = Expr {
                span: target.span,
                ..state.clone()
            };
            *stmt = combine(
                &state,
                operator,
                Expr::tuple(element(value).into(), state.span),
            );
        }
    });
    variable
        .as_var()
        .into_iter()
        .for_each(|var| replace(body, var, &state.field(1)));
}

/// The other operand if one has no value, and else `both`.
pub fn unless_empty(earlier: &Expr, later: &Expr, both: Expr) -> Expr {
    let is_empty = |operand: &Expr| operand.field(0).op_literal(Op::Eq, 0);
    is_empty(later).select(
        earlier.clone(),
        is_empty(earlier).select(later.clone(), both),
    )
}

/// The fold of a variable whose other steps overwrite it.
fn fold_with_restarts(recurrence: &Recurrence) -> Option<Fold> {
    let mut folds = recurrence
        .steps
        .iter()
        .map(|(step, _)| *step)
        .filter(|step| *step != Step::Overwrite);
    let first @ Step::Fold(fold) = folds.next()? else {
        return None;
    };
    folds.all(|step| step == first).then_some(fold)
}

/// Turns `flag = true` into `flag |= true`, and `flag = false` into `flag &= false`, if all steps are then alike.
fn make_flag_fold(body: &mut Block, flag: &Expr) {
    let fold_of = |stmt: &Stmt| match stmt {
        Stmt::Assign(target, value) if identical(target, flag) => Some(match value.kind {
            ExprKind::Bool(true) => Step::Fold(Fold::Or),
            ExprKind::Bool(false) => Step::Fold(Fold::And),
            _ => Step::of(target, value).0,
        }),
        _ => None,
    };
    let mut steps = Vec::new();
    visit(body, &mut |stmt| steps.extend(fold_of(stmt)));
    let Some(&first @ Step::Fold(fold)) = steps.first() else {
        return;
    };
    if steps.iter().any(|step| *step != first) {
        return;
    }
    visit_mut(body, &mut |stmt| {
        if let Stmt::Assign(target, value) = stmt
            && identical(target, flag)
            && matches!(value.kind, ExprKind::Bool(_))
        {
            *stmt = Stmt::fold(target, fold.op(), value.clone());
        }
    });
}
