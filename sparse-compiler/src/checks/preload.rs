//! Takes an iteration's loads out ahead of its branches.
//!
//! A GPU's thread runs several iterations together to keep several loads in flight, but no compiler moves a load across a
//! branch, and even a division hides one. So the loads of all those iterations run first, and then the rest of each.

use crate::serial::{
    Access, ArrayId, Block, Cause, Effects, Expr, ExprKind, Function, Op, Stmt, Storage, Ty, Usage,
    VarId, visit, visit_exprs,
};
use std::collections::BTreeSet;

/// An iteration in two parts, as a GPU runs it.
#[derive(Default)]
pub struct Preloaded {
    pub loads: Block,
    /// What the loads leave for the rest.
    pub vars: Vec<VarId>,
    pub rest: Block,
}

struct Hoisting<'a> {
    function: &'a mut Function,
    var: VarId,
    /// The variables that have no value yet when the loads run.
    late: BTreeSet<VarId>,
    hoisted: Vec<VarId>,
    /// The arrays of the statements that have been left behind.
    loaded: BTreeSet<ArrayId>,
    stored: BTreeSet<ArrayId>,
    /// False from the first statement that the iteration may not get past.
    reached: bool,
    /// Whether a check has been left behind. Its fault comes first, so no later check may move ahead of it.
    passed_check: bool,
}

/// It takes nothing out of a body that has no branch and no wait.
pub fn preload(function: &mut Function, var: VarId, body: Block) -> Preloaded {
    split(function, var, &body).unwrap_or(Preloaded {
        rest: body,
        ..Preloaded::default()
    })
}

fn split(function: &mut Function, var: VarId, body: &[Stmt]) -> Option<Preloaded> {
    let (effects, mut has_branch) = (Effects::of(body), false);
    visit(body, &mut |stmt| has_branch |= !stmt.blocks().is_empty());
    visit_exprs(body, &mut |expr| has_branch |= branches(expr));
    let waits = |&array: &ArrayId| function.arrays[array].usage == Usage::Mailbox;
    if !has_branch && !effects.loaded.iter().any(waits) {
        return None;
    }
    let late = effects.declared.union(&effects.assigned).copied().collect();
    let mut hoisting = Hoisting {
        function,
        var,
        late,
        hoisted: Vec::new(),
        loaded: BTreeSet::new(),
        stored: BTreeSet::new(),
        reached: true,
        passed_check: false,
    };
    let mut rest = body.to_vec();
    let loads = hoisting.block(&mut rest);
    (!Effects::of(&loads).loaded.is_empty()).then_some(Preloaded {
        loads,
        rest,
        vars: hoisting.hoisted,
    })
}

fn branches(expr: &Expr) -> bool {
    match expr.kind {
        ExprKind::Op(op, _) | ExprKind::Checked(op, ..) => matches!(
            op,
            Op::And | Op::Or | Op::Div | Op::Rem | Op::Math(_) | Op::Powi | Op::Abs
        ),
        ExprKind::Select(_) | ExprKind::Combine(..) | ExprKind::Slot(..) => true,
        _ => false,
    }
}

fn can_fail(function: &Function, access: &Access) -> bool {
    match function.arrays[access.array].storage {
        Storage::Scalar => false,
        _ if function.arrays[access.array].usage.waits() => false,
        Storage::Positions => true,
        Storage::Elements | Storage::Temporary => !access.is_hoisted,
    }
}

/// Whether this node itself can fault.
fn is_checked(function: &Function, expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Load(access) => can_fail(function, access),
        kind => matches!(
            kind,
            ExprKind::Checked(..) | ExprKind::Element(..) | ExprKind::Combine(..)
        ),
    }
}

impl Hoisting<'_> {
    /// Gives what it took out of the block.
    fn block(&mut self, block: &mut Block) -> Block {
        let mut loads = Vec::new();
        for mut stmt in std::mem::take(block) {
            if self.reached {
                if let Stmt::Let(var, Some(value)) = &stmt
                    && (value.ty == Ty::USIZE || matches!(value.kind, ExprKind::Load(_)))
                    && !self.function.vars[*var].assigned
                    && self.is_early(value)
                {
                    self.late.remove(var);
                    self.hoisted.push(*var);
                    loads.push(stmt);
                    continue;
                }
                loads.extend(self.request(&mut stmt));
                self.statement(&mut stmt, &mut loads);
            }
            block.push(stmt);
        }
        loads
    }

    /// A load from a mailbox stays where it is, and is asked for ahead. A thread can then wait for several at once.
    fn request(&mut self, stmt: &mut Stmt) -> Option<Stmt> {
        let Stmt::Let(_, Some(value)) = stmt else {
            return None;
        };
        let request = Stmt::Discard(value.clone());
        let ExprKind::Load(access) = &mut value.kind else {
            return None;
        };
        // A mailbox remembers one slot.
        let is_free = self.function.arrays[access.array].usage == Usage::Mailbox
            && !self.loaded.contains(&access.array);
        (is_free && self.is_early(&access.index)).then_some(())?;
        access.is_hoisted = true;
        Some(request)
    }

    fn statement(&mut self, stmt: &mut Stmt, loads: &mut Block) {
        if !matches!(stmt, Stmt::While(..)) {
            stmt.exprs_mut()
                .into_iter()
                .for_each(|expr| self.expr(expr, loads));
        }
        if let Stmt::If(condition, then, otherwise) = stmt
            && self.is_same_for_all(condition)
        {
            let before = self.stored.clone();
            let then = self.block(then);
            self.stored = before;
            let otherwise = self.block(otherwise);
            if !(then.is_empty() && otherwise.is_empty()) {
                loads.push(Stmt::If(condition.clone(), then, otherwise));
            }
        }
        let whole = std::slice::from_ref(&*stmt);
        visit(
            whole,
            &mut |inner| self.reached &= !matches!(inner, Stmt::Check(.., site) if self.function.sites[*site].cause == Cause::Assertion),
        );
        self.reached &= !stmt.jumps(&mut |_| true);
        let effects = Effects::of(whole);
        self.loaded.extend(effects.loaded);
        self.stored.extend(effects.stored);
        visit_exprs(whole, &mut |expr| {
            self.passed_check |= is_checked(self.function, expr)
        });
        visit(whole, &mut |inner| {
            self.passed_check |= match inner {
                Stmt::Store(access, _) | Stmt::Update(access, ..) => {
                    can_fail(self.function, access)
                }
                other => matches!(
                    other,
                    Stmt::Check(..) | Stmt::CheckRange(_) | Stmt::Print(..)
                ),
            }
        });
    }

    fn expr(&mut self, expr: &mut Expr, loads: &mut Block) {
        if let ExprKind::Load(access) = &expr.kind
            && self.is_early(expr)
        {
            let name = format!("{}_value", self.function.arrays[access.array].name);
            *expr = self.function.bind(&name, expr.clone(), loads);
            return self.hoisted.extend(expr.as_var());
        }
        let certain = expr.certain_operands();
        expr.children_mut()
            .into_iter()
            .take(certain)
            .for_each(|child| self.expr(child, loads));
        self.passed_check |= expr.any(&mut |node| is_checked(self.function, node));
    }

    fn is_early(&self, expr: &Expr) -> bool {
        !expr.any(&mut |node| {
            branches(node)
                || (self.passed_check && is_checked(self.function, node))
                || node.as_var().is_some_and(|var| self.late.contains(&var))
                || node.arrays().iter().any(|&array| {
                    self.stored.contains(&array) || self.function.arrays[array].usage.waits()
                })
        })
    }

    fn is_same_for_all(&self, condition: &Expr) -> bool {
        let varies =
            |var: VarId| var == self.var || self.late.contains(&var) || self.hoisted.contains(&var);
        !condition.may_fault() && !condition.any(&mut |node| node.as_var().is_some_and(varies))
    }
}
