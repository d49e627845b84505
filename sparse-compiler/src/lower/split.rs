//! Gives each member of a tuple variable a variable of its own. Structs and `Option`s are tuples by now.
//!
//! ```text
//! let mut best = (0.0, 0);                            let mut best_0 = 0.0; let mut best_1 = 0;
//! best = if v > best.0 { (v, i) } else { best };      if v > best_0 { best_0 = v; best_1 = i; }
//! ```
//!
//! A variable that an associative operator takes or gives stays whole, since the operator's reduction is of the whole.

use crate::serial::{
    Block, Expr, ExprKind, Function, MAP_MEMBERS, Stmt, Ty, VarId, visit, visit_exprs,
};
use std::collections::{BTreeMap, BTreeSet};

pub fn run(function: &mut Function, block: &mut Block, result: Option<&mut Expr>) {
    let mut whole = BTreeSet::new();
    let combines = |value: &Expr| matches!(value.kind, ExprKind::Combine(..));
    visit(block, &mut |stmt| match stmt {
        Stmt::Let(var, Some(value)) if combines(value) => whole.extend([*var]),
        Stmt::Assign(target, value) if combines(value) => whole.extend(target.as_var()),
        _ => {}
    });
    visit_exprs(block, &mut |expr| {
        if combines(expr) {
            whole.extend(
                expr.children()
                    .iter()
                    .filter_map(|operand| operand.as_var()),
            );
        }
    });
    let mut splitter = Splitter {
        function,
        whole,
        members: BTreeMap::new(),
    };
    splitter.block(block);
    if let Some(result) = result {
        splitter.expr(result);
    }
}

struct Splitter<'f> {
    function: &'f mut Function,
    whole: BTreeSet<VarId>,
    /// For each variable that was split, the tuple of the new ones.
    members: BTreeMap<VarId, Expr>,
}

impl Splitter<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            stmt.exprs_mut()
                .into_iter()
                .for_each(|expr| self.expr(expr));
            stmt.blocks_mut()
                .into_iter()
                .for_each(|inner| self.block(inner));
            match stmt {
                Stmt::Let(var, value) => self.declare(var, value, block),
                Stmt::Assign(target, value) => self.assign(target, value, block),
                Stmt::Discard(value) if !value.may_fault() => {}
                other => block.push(other),
            }
        }
    }

    fn expr(&self, expr: &mut Expr) {
        expr.each_mut(&mut |node| match &node.kind {
            ExprKind::Var(var) if self.members.contains_key(var) => {
                let span = node.span;
                *node = self.members[var].clone();
                node.each_mut(&mut |part| part.span = span);
            }
            ExprKind::Field(whole, _) if matches!(&whole.ty, Ty::Tuple(members) if members.len() == 1) => {
                *node = only_member((**whole).clone());
            }
            ExprKind::Field(whole, n) => {
                if let ExprKind::Tuple(members) = &whole.kind
                    && !whole.may_fault()
                {
                    *node = members[*n as usize].clone();
                }
            }
            _ => {}
        });
    }

    fn declare(&mut self, var: VarId, value: Option<Expr>, out: &mut Block) {
        let declared = self.function.vars[var].clone();
        let (Ty::Tuple(types), false) = (&declared.ty, self.whole.contains(&var)) else {
            return out.push(Stmt::Let(var, value));
        };
        let (value, choice) = match value {
            Some(value) if types.len() == 1 => (
                Some(Expr {
                    kind: ExprKind::Tuple(vec![only_member(value)]),
                    ty: declared.ty.clone(),
                    span: declared.span,
                }),
                None,
            ),
            Some(value) if matches!(value.kind, ExprKind::Select(_)) => (None, Some(value)),
            value => (value, None),
        };
        let mut values = value
            .map(|value| self.parts(value, out))
            .unwrap_or_default()
            .into_iter();
        let mut members = Vec::new();
        for (n, ty) in types.iter().enumerate() {
            let name = match MAP_MEMBERS.get(n).filter(|_| ty.is_list()) {
                Some(list) => format!("{}_{list}", declared.name),
                None => format!("{}_{n}", declared.name),
            };
            let member = self.function.temporary(&name, ty.clone(), declared.span);
            self.function.vars[member].mutable = declared.mutable;
            self.function.vars[member].assigned = declared.assigned || choice.is_some();
            self.declare(member, values.next(), out);
            members.push(self.function.read(member, declared.span));
        }
        let mut tuple = Expr::new(ExprKind::Tuple(members), declared.ty, declared.span);
        self.expr(&mut tuple);
        self.members.insert(var, tuple.clone());
        if let Some(choice) = choice {
            self.assign(tuple, choice, out);
        }
    }

    fn assign(&mut self, target: Expr, value: Expr, out: &mut Block) {
        if target.as_var().is_some() && target.as_var() == value.as_var() {
            return;
        }
        let ExprKind::Tuple(targets) = &target.kind else {
            return out.push(Stmt::Assign(target, value));
        };
        if let ExprKind::Select(parts) = value.kind {
            let [condition, then, otherwise] = *parts;
            let [then, otherwise] = [then, otherwise].map(|value| {
                let mut arm = Vec::new();
                self.assign(target.clone(), value, &mut arm);
                arm
            });
            return out.push(Stmt::If(condition, then, otherwise));
        }
        let mut values = self.parts(value, out);
        let reads_earlier = |(n, value): (usize, &Expr)| {
            let is_read = |node: &Expr| node.as_var().is_some_and(|var| value.reads(var));
            targets[..n]
                .iter()
                .any(|earlier| earlier.any(&mut &is_read))
        };
        if values.iter().enumerate().any(reads_earlier) {
            for value in &mut values {
                let var = self
                    .function
                    .temporary("next", value.ty.clone(), value.span);
                let saved = std::mem::replace(value, self.function.read(var, value.span));
                self.declare(var, Some(saved), out);
                self.expr(value);
            }
        }
        for (target, value) in targets.iter().zip(values) {
            self.assign(target.clone(), value, out);
        }
    }

    /// The members of a tuple, to be evaluated in order.
    fn parts(&mut self, value: Expr, out: &mut Block) -> Vec<Expr> {
        if let ExprKind::Tuple(members) = value.kind {
            return members;
        }
        let whole = self.function.simplify("tuple", value, out);
        let field = |(n, ty): (u32, &Ty)| {
            Expr::new(
                ExprKind::Field(Box::new(whole.clone()), n),
                ty.clone(),
                whole.span,
            )
        };
        (0..).zip(whole.ty.members()).map(field).collect()
    }
}

/// What a tuple of one member holds, such as an `Ordering`. A choice of those becomes a choice of their members.
fn only_member(tuple: Expr) -> Expr {
    match tuple.kind {
        ExprKind::Tuple(mut members) => members.remove(0),
        ExprKind::Select(parts) => {
            let [condition, then, otherwise] = *parts;
            condition.select(only_member(then), only_member(otherwise))
        }
        _ => {
            let ty = tuple.ty.members()[0].clone();
            let span = tuple.span;
            Expr::new(ExprKind::Field(Box::new(tuple), 0), ty, span)
        }
    }
}
