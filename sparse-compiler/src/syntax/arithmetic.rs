//! Arithmetic on the `usize`s that slices and iterators are made of, simplified as a person would write it.
//!
//! Element `k - start` of the slice `start..end` is `start + (k - start)`, and the later passes should see just `k`.

use super::Lowering;
use crate::serial::{Expr, ExprKind, Op, VarId};

/// An expression with more nodes gets a variable, and is not repeated.
const MOST_NODES: usize = 9;

pub fn literal(value: &Expr) -> Option<i128> {
    match value.kind {
        ExprKind::Int(value) => Some(value),
        _ => None,
    }
}

/// The value, if literals alone make it.
pub fn evaluate(value: &Expr) -> Option<i128> {
    let ExprKind::Op(op, operands) = &value.kind else {
        return literal(value);
    };
    let [left, right] = &operands[..] else {
        return None;
    };
    let (left, right) = (evaluate(left)?, evaluate(right)?);
    match op {
        Op::Add => left.checked_add(right),
        Op::Sub => left.checked_sub(right),
        Op::Mul => left.checked_mul(right),
        Op::Div => left.checked_div(right),
        Op::Shl if (0..32).contains(&right) => left.checked_mul(1 << right),
        _ => None,
    }
}

/// Whether the two are written alike.
pub fn same(a: &Expr, b: &Expr) -> bool {
    use ExprKind::{Constant, Field, Int, Len, Load, Var};
    let is_alike = match (&a.kind, &b.kind) {
        (Int(a), Int(b)) => a == b,
        (Var(a), Var(b)) | (Len(a), Len(b)) | (Constant(a), Constant(b)) => a == b,
        (Field(_, a), Field(_, b)) => a == b,
        (Load(a), Load(b)) => a.array == b.array,
        (ExprKind::Op(a, _), ExprKind::Op(b, _)) => a == b,
        _ => false,
    };
    is_alike
        && a.children()
            .iter()
            .zip(b.children())
            .all(|(a, b)| same(a, b))
}

/// As `Expr::may_fault`, for code whose divisions are not known to be of integers yet.
pub fn can_fault(value: &Expr) -> bool {
    value.may_fault() || value.any(&mut is_division)
}

pub fn is_division(node: &Expr) -> bool {
    matches!(node.kind, ExprKind::Op(Op::Div | Op::Rem, _))
}

pub fn operands(value: &Expr, op: Op) -> Option<(&Expr, &Expr)> {
    match &value.kind {
        ExprKind::Op(own, both) if *own == op => Some((&both[0], &both[1])),
        _ => None,
    }
}

/// `op` on two literals, if the result is a `usize`.
fn folded(a: &Expr, op: Op, b: &Expr) -> Expr {
    let whole = a.clone().op(op, b.clone());
    match evaluate(&whole).filter(|&value| u64::try_from(value).is_ok()) {
        Some(value) => Expr::usize(value, a.span),
        None => whole,
    }
}

pub fn plus(a: &Expr, b: &Expr) -> Expr {
    match (literal(a), literal(b), operands(b, Op::Sub)) {
        (Some(0), _, _) => b.clone(),
        (_, Some(0), _) => a.clone(),
        (_, _, Some((end, start))) if same(start, a) => end.clone(),
        _ => folded(a, Op::Add, b),
    }
}

pub fn minus(a: &Expr, b: &Expr) -> Expr {
    if literal(b) == Some(0) {
        return a.clone();
    }
    known_difference(a, b).unwrap_or_else(|| folded(a, Op::Sub, b))
}

/// `end - start`, where that does not depend on `start`: in `s..s + n` and in `i * n..(i + 1) * n`.
pub fn known_difference(end: &Expr, start: &Expr) -> Option<Expr> {
    if same(end, start) {
        return Some(Expr::usize(0, end.span));
    }
    if let Some((first, count)) = operands(end, Op::Add) {
        return same(first, start).then(|| count.clone());
    }
    let (a, b) = operands(end, Op::Mul)?;
    let (c, d) = operands(start, Op::Mul)?;
    let (factor, difference) = if same(b, d) {
        (b, known_difference(a, c)?)
    } else if same(a, c) {
        (a, known_difference(b, d)?)
    } else {
        return None;
    };
    Some(times(&difference, factor))
}

pub fn times(a: &Expr, b: &Expr) -> Expr {
    match (literal(a), literal(b)) {
        (Some(1), _) => b.clone(),
        (_, Some(1)) => a.clone(),
        _ => folded(a, Op::Mul, b),
    }
}

pub fn least(a: &Expr, b: &Expr) -> Expr {
    let most = i128::from(u64::MAX);
    match (literal(a), literal(b)) {
        (Some(a_value), Some(b_value)) => Expr::usize(a_value.min(b_value), a.span),
        (Some(value), _) if value == most => b.clone(),
        (_, Some(value)) if value == most => a.clone(),
        _ if same(a, b) => a.clone(),
        _ => a.clone().op(Op::Min, b.clone()),
    }
}

impl Lowering<'_> {
    /// Whether the value is cheap, cannot fault, and is the same wherever it is evaluated.
    pub(super) fn is_stable(&self, value: &Expr) -> bool {
        let mut nodes = 0;
        !value.any(&mut |node| {
            nodes += 1;
            let is_allowed = match node.kind {
                ExprKind::Var(var) => !self.function.vars[var].mutable,
                ExprKind::Op(op, _) => matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Len),
                ExprKind::Field(..) => true,
                _ => node.children().is_empty(),
            };
            !is_allowed || nodes > MOST_NODES
        })
    }

    /// Whether a mutable variable goes into the value, directly or through `let`.
    pub(super) fn varies(&self, value: &Expr) -> bool {
        let varies = |var: VarId| self.function.vars[var].mutable || self.snapshots.contains(&var);
        value.any(&mut |node| node.as_var().is_some_and(varies))
    }

    /// The value as it is now, in a form that can be read many times. An element that cannot change is loaded only once, so
    /// that `a[p[i]..p[i + 1]]` and `b[p[i]..p[i + 1]]` have the very same bounds.
    pub(super) fn stable(&mut self, name: &str, value: Expr) -> Expr {
        if let ExprKind::Tuple(members) = value.kind {
            let members = members.into_iter().map(|member| self.stable(name, member));
            let kind = ExprKind::Tuple(members.collect());
            return Expr { kind, ..value };
        }
        if self.is_stable(&value) {
            return value;
        }
        let never_changes = matches!(&value.kind, ExprKind::Load(access)
            if !self.function.arrays[access.array].mutable && self.is_stable(&access.index));
        if !never_changes {
            let varies = self.varies(&value);
            let variable = self.function.bind(name, value, &mut self.out);
            self.snapshots.extend(variable.as_var().filter(|_| varies));
            return variable;
        }
        if let Some(known) = self.loaded.iter().find(|known| same(&known.load, &value)) {
            return known.variable.clone();
        }
        let variable = self.function.bind(name, value.clone(), &mut self.out);
        self.loaded.push(Loaded {
            load: value,
            variable: variable.clone(),
        });
        variable
    }
}

/// A variable in scope that holds an element of a read-only array.
pub struct Loaded {
    load: Expr,
    variable: Expr,
}
