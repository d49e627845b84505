//! What a loop does with each variable from outside it that it changes.

use super::Planner;
use crate::errors::Failed;
use crate::serial::{
    Block, Class, Effects, Expr, ExprKind, Fold, Op, Stmt, Storage, Ty, VarId, rewrite, visit,
    visit_exprs_mut,
};
use proc_macro2::Span;

pub enum Change {
    /// Folded into, and never read otherwise.
    Reduction(Fold),
    /// Added to here, and read there.
    Total { write: Span, read: Span },
    /// Anything else, with a second access if there is one.
    Dependence { write: Span, other: Option<Span> },
}

#[derive(Default)]
pub struct Changed {
    pub folds: Vec<(VarId, Fold)>,
    pub totals: Vec<VarId>,
}

/// The operator by which `value` folds something into `var`, and the operands that it folds in.
pub fn folding(var: VarId, value: &Expr) -> Option<(Fold, Vec<&Expr>)> {
    let ExprKind::Op(op, both) = &value.kind else {
        return None;
    };
    let fold = op.fold()?;
    let (own, other) = match (both[0].reads(var), both[1].reads(var)) {
        (true, false) => (&both[0], &both[1]),
        (false, true) if *op != Op::Sub => (&both[1], &both[0]),
        _ => return None,
    };
    let (inner, mut operands) = if own.as_var().is_some() {
        (fold, Vec::new())
    } else {
        folding(var, own)?
    };
    operands.push(other);
    (inner == fold).then_some((fold, operands))
}

pub fn change(body: &[Stmt], var: VarId) -> Option<Change> {
    let (mut writes, mut read) = (Vec::new(), None);
    visit(body, &mut |stmt| {
        let mut exprs = stmt.exprs();
        if let Stmt::Assign(target, value) = stmt
            && target.root() == Some(var)
        {
            let fold = target
                .as_var()
                .and_then(|_| folding(var, value))
                .map(|found| found.0);
            writes.push((fold, target.span));
            exprs.truncate(fold.is_none().into());
        }
        for expr in exprs {
            expr.each(&mut |node| {
                read = read.or((node.as_var() == Some(var)).then_some(node.span))
            });
        }
    });
    let &(first, write) = writes.first()?;
    Some(
        match (first, writes.iter().find(|other| other.0 != first), read) {
            (Some(fold), None, None) => Change::Reduction(fold),
            (Some(Fold::Sum), None, Some(read)) => Change::Total { write, read },
            (_, odd, _) => Change::Dependence {
                write,
                other: odd.map(|odd| odd.1).or(read),
            },
        },
    )
}

impl Planner<'_> {
    /// Lets a variable stand in for each `&mut T` that the body writes. Gives the statements that write them back.
    pub(super) fn stand_in_for_scalars(&mut self, body: &mut Block) -> Block {
        let mut after = Vec::new();
        for array in Effects::of(body).stored {
            let declared = self.function.arrays[array].clone();
            if declared.storage != Storage::Scalar {
                continue;
            }
            let var =
                self.function
                    .mutable_temporary(&declared.name, declared.element, declared.span);
            let access = self
                .function
                .access(array, Expr::usize(0, declared.span), declared.span);
            self.scalars
                .push(Stmt::Let(var, Some(self.function.load(access.clone()))));
            after.push(Stmt::Store(access, self.function.read(var, declared.span)));
            visit_exprs_mut(body, &mut |expr| {
                if matches!(&expr.kind, ExprKind::Load(access) if access.array == array) {
                    expr.kind = ExprKind::Var(var);
                }
            });
            rewrite(body, &mut |stmt, out| {
                out.push(match stmt {
                    Stmt::Store(access, value) if access.array == array => {
                        Stmt::Assign(self.function.read(var, access.span), value)
                    }
                    Stmt::Update(access, op, value) if access.array == array => {
                        let own = self.function.read(var, access.span);
                        Stmt::Assign(own.clone(), self.function.apply(own, op, value))
                    }
                    other => other,
                });
            });
        }
        after
    }

    pub(super) fn classify_variables(&mut self, body: &[Stmt]) -> Result<Changed, Failed> {
        let (mut changed, mut outcome) = (Changed::default(), Ok(()));
        for var in Effects::of(body).assigned_outside() {
            let name = self.name(var);
            let is_integer = matches!(
                self.function.vars[var].ty.class(&self.function.generics),
                Class::Signed | Class::Unsigned | Class::Hole
            );
            let (write, other, hint) = match change(body, var).ok_or(Failed)? {
                Change::Reduction(fold) => {
                    changed.folds.push((var, fold));
                    continue;
                }
                Change::Total { .. } if is_integer => {
                    changed.totals.push(var);
                    continue;
                }
                Change::Total { write, read } => (
                    write,
                    Some(read),
                    "only an integer can be a running total: read the sum after the loop",
                ),
                Change::Dependence { write, .. }
                    if matches!(self.function.vars[var].ty, Ty::Tuple(_) | Ty::Array(..)) =>
                {
                    (
                        write,
                        None,
                        "declare it in the loop, or give each member that is reduced a variable of its own",
                    )
                }
                Change::Dependence { write, other } => (
                    write,
                    other,
                    "declare it in the loop, or reduce it with one of `+=`, `|=`, `&=`, `s = s.min(v)` and `s = s.max(v)` and read it afterwards",
                ),
            };
            outcome = Err(self.errors.at(
                write,
                format!("{name} would pass from one iteration to the next: {hint}"),
            ));
            match other {
                Some(other) => self
                    .errors
                    .at(other, format!("the other access to {name} is here")),
                None => self.errors.at(
                    self.function.vars[var].span,
                    format!("{name} is declared here, outside the parallel loop"),
                ),
            };
        }
        outcome.map(|()| changed)
    }
}

/// Makes the block use `new` wherever it uses `old`.
pub fn rename(block: &mut Block, old: VarId, new: VarId) {
    visit_exprs_mut(block, &mut |expr| {
        if expr.as_var() == Some(old) {
            expr.kind = ExprKind::Var(new);
        }
    });
}
