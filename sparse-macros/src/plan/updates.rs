//! Between `a[e] = a[e] + v` and `a[e] += v`, in both directions.

use super::values::Values;
use crate::ir::{
    ArrayId, Block, Expr, ExprKind, Function, Op, Stmt, VarId, rewrite, visit_exprs, visit_mut,
};
use std::collections::HashMap;

/// Turns `let t = s + v; s = t` into `s = s + v`, for variables and for elements, where `t` has no other use.
pub fn inline_steps(function: &Function, body: &mut Block) {
    let mut uses: HashMap<VarId, usize> = HashMap::new();
    visit_exprs(body, &mut |expr| {
        expr.as_var()
            .into_iter()
            .for_each(|var| *uses.entry(var).or_default() += 1)
    });
    let once = |var: VarId| uses.get(&var) == Some(&1) && !function.vars[var].assigned;
    rewrite(body, &mut |mut stmt, earlier| {
        match &mut stmt {
            Stmt::Assign(target, value) => inline(
                value,
                earlier,
                &|node| node.as_var().is_some() && node.as_var() == target.as_var(),
                &once,
                3,
            ),
            Stmt::Store(access, value) => inline(
                value,
                earlier,
                &|node| node.arrays().contains(&access.array),
                &once,
                3,
            ),
            _ => {}
        }
        earlier.push(stmt);
    });
}

fn inline(
    value: &mut Expr,
    earlier: &mut Block,
    is_target: &dyn Fn(&Expr) -> bool,
    once: &dyn Fn(VarId) -> bool,
    depth: usize,
) {
    if let Some(var) = value.as_var().filter(|&var| once(var)) {
        // Only `let`s may stand between, since they change nothing that the value reads.
        let mut lets = earlier
            .iter()
            .enumerate()
            .rev()
            .take_while(|(_, stmt)| matches!(stmt, Stmt::Let(..)));
        let found = lets.find(|(_, stmt)| matches!(stmt, Stmt::Let(own, Some(first)) if *own == var && first.any(&mut |node| is_target(node))));
        if let Some((place, _)) = found
            && let Stmt::Let(_, Some(first)) = earlier.remove(place)
        {
            *value = first;
        }
    }
    if let ExprKind::Op(op, operands) = &mut value.kind
        && op.fold().is_some()
        && depth > 0
    {
        operands
            .iter_mut()
            .for_each(|operand| inline(operand, earlier, is_target, once, depth - 1));
    }
}

/// Turns each store that only folds a value into its element into an update.
pub fn recognise(values: &Values, body: &mut Block) {
    visit_mut(body, &mut |stmt| {
        let Stmt::Store(
            access,
            Expr {
                kind: ExprKind::Op(op, both),
                ..
            },
        ) = stmt
        else {
            return;
        };
        let is_element = |expr: &Expr| match &expr.kind {
            ExprKind::Load(read) => {
                read.array == access.array
                    && (values.same(&read.index, &access.index)
                        || values.poly(&read.index) == values.poly(&access.index))
            }
            _ => false,
        };
        let other = match op.fold() {
            Some(_) if is_element(&both[0]) => &both[1],
            Some(_) if *op != Op::Sub && is_element(&both[1]) => &both[0],
            _ => return,
        };
        *stmt = Stmt::Update(access.clone(), *op, other.clone());
    });
}

/// Turns the updates of `plain` arrays into a load and a store. The others stay, with `-=` as an addition.
pub fn expand(function: &mut Function, body: &mut Block, plain: &dyn Fn(ArrayId) -> bool) {
    rewrite(body, &mut |stmt, out| {
        let stmt = match stmt {
            Stmt::Update(mut access, op, value) if plain(access.array) => {
                if access.index.may_fault() {
                    *access.index = function.bind("at", *access.index, out);
                }
                let old = function.load(access.clone());
                Stmt::Store(access, function.apply(old, op, value))
            }
            Stmt::Update(access, Op::Sub, value) => {
                let (ty, span) = (value.ty.clone(), value.span);
                Stmt::Update(
                    access,
                    Op::Add,
                    Expr::new(ExprKind::Op(Op::Neg, vec![value]), ty, span),
                )
            }
            other => other,
        };
        out.push(stmt);
    });
}
