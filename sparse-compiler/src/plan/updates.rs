//! Between `a[e] = a[e] + v` and `a[e] += v`, in both directions.

use super::values::Values;
use crate::serial::{
    ArrayId, Block, Effects, Expr, ExprKind, Function, Op, Stmt, Ty, VarId, rewrite, visit_exprs,
    visit_mut,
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
        let defines = |stmt: &Stmt| matches!(stmt, Stmt::Let(own, Some(first)) if *own == var && first.any(&mut |node| is_target(node)));
        let place = earlier.iter().rposition(defines);
        if let Some(first) = place.and_then(|place| take_value(earlier, place)) {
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

/// Takes the value out of the `let` at `place`, if it means the same at the end of the block.
fn take_value(block: &mut Block, place: usize) -> Option<Expr> {
    let (Stmt::Let(_, Some(value)), between) = (block[place].clone(), &block[place + 1..]) else {
        return None;
    };
    if Effects::of(between).disturbs(&value) {
        return None;
    }
    if !(value.may_fault() && between.iter().any(|stmt| stmt.jumps(&mut |_| true))) {
        block.remove(place);
        return Some(value);
    }
    // An iteration that now leaves before the load must still fault on its index.
    let ExprKind::Load(access) = &value.kind else {
        return None;
    };
    let index = (*access.index).clone();
    let len = Expr::new(ExprKind::Len(access.array), Ty::USIZE, access.span);
    let inside = index.clone().op(Op::Lt, len.clone());
    block[place] = Stmt::Check(inside, vec![index, len], access.site);
    Some(value)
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
