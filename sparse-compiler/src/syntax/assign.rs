//! Assignments, plain and compound.

use super::expr::bare;
use super::infer::Literal;
use super::{Binding, Lowered, Lowering};
use crate::serial::{Access, Expr, ExprKind, Op, Stmt, Ty};
use proc_macro2::Span;
use syn::Expr as E;

impl Lowering<'_> {
    pub(super) fn assign(&mut self, target: &E, op: Option<Op>, value: &E, span: Span) -> Lowered {
        let value = self.value(value)?;
        self.assign_value(target, op, value, span)
            .map(|()| Expr::unit(span))
    }

    fn assign_value(&mut self, target: &E, op: Option<Op>, value: Expr, span: Span) -> Lowered<()> {
        match (bare(target), op) {
            (E::Infer(_), None) => self.discard(value),
            (E::Tuple(targets), None) => {
                let types: Vec<Ty> = targets
                    .elems
                    .iter()
                    .map(|_| self.types.fresh(Literal::None))
                    .collect();
                self.expect(&value, &Ty::Tuple(types.clone()))?;
                let members: Vec<Expr> = self
                    .members(value, &types)
                    .into_iter()
                    .map(|member| self.reusable("value", member))
                    .collect();
                for (target, member) in targets.elems.iter().zip(members) {
                    self.assign_value(target, None, member, span)?;
                }
            }
            _ => {
                let mut value = [value];
                let mut place = self.after(&mut value, |this| this.place(target))?;
                let [mut value] = value;
                if let Some(op) = op {
                    let changed = self.apply(op, vec![place.clone(), value.clone()], span)?;
                    if let ExprKind::Load(access) = place.kind {
                        self.out.push(Stmt::Update(access, op, value));
                        return Ok(());
                    }
                    // The place is read after the value is evaluated.
                    let ordered = place.may_fault() && value.may_fault();
                    value = if ordered {
                        place
                            .clone()
                            .op(op, self.function.bind("value", value, &mut self.out))
                    } else {
                        changed
                    };
                    value.span = span;
                }
                self.expect(&value, &place.ty)?;
                place.span = span;
                self.out.push(match place.kind {
                    ExprKind::Load(access) => Stmt::Store(access, value),
                    _ => Stmt::Assign(place, value),
                });
            }
        }
        Ok(())
    }

    /// What can be assigned to, as the expression that reads it.
    fn place(&mut self, target: &E) -> Lowered {
        let place = match bare(target) {
            E::Path(path)
                if !matches!(
                    path.path.get_ident().and_then(|ident| self.lookup(ident)),
                    Some(Binding::Var(_))
                ) =>
            {
                None
            }
            E::Path(_) | E::Index(_) | E::Field(_) | E::Unary(_) => Some(self.value(target)?),
            _ => None,
        };
        let mistake = match place.as_ref().map(|place| (&place.kind, place.root())) {
            Some((ExprKind::Load(Access { array, .. }), _)) => {
                let array = &self.function.arrays[*array];
                (!array.mutable).then(|| {
                    format!(
                        "`{}` is read-only: make it a `&mut` parameter of the kernel",
                        array.name
                    )
                })
            }
            Some((kind, Some(var))) => {
                let initialises = matches!(kind, ExprKind::Var(_)) && self.deferred.contains(&var);
                let var = &mut self.function.vars[var];
                var.assigned = true;
                (!var.mutable && !initialises)
                    .then(|| format!("`{0}` is not mutable: declare it as `mut {0}`", var.name))
            }
            _ => Some("assign to a variable, to an element `a[i]`, or to `*scalar`".to_owned()),
        };
        match (place, mistake) {
            (Some(place), None) => Ok(place),
            (_, mistake) => Err(self.errors.on(target, mistake.unwrap_or_default())),
        }
    }
}
