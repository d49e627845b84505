//! What the expressions in a loop stand for: names are followed to their values, and indices become polynomials.

use super::poly::{Atom, Poly};
use crate::serial::{Effects, Expr, ExprKind, For, Function, Op, Ragged, Stmt, Ty, VarId, visit};
use std::cell::RefCell;
use std::collections::HashMap;

/// A name with a larger value than this stays a name, so that chains of `let` cannot grow without end.
const MAX_NODES: usize = 64;
/// How many loops' bounds may depend on each other in turn.
const MAX_DEPTH: usize = 6;

pub struct Values {
    pub effects: Effects,
    /// The names that keep their first value, which is given with its own names resolved.
    definitions: HashMap<VarId, Expr>,
    loops: HashMap<VarId, Range>,
    atoms: RefCell<Vec<Expr>>,
}

struct Range {
    start: Expr,
    end: Expr,
    inclusive: bool,
    ragged: Option<Ragged>,
}

impl Values {
    /// For `block`, which follows the top-level statements `earlier`.
    pub fn new(function: &Function, earlier: &[Stmt], block: &[Stmt]) -> Self {
        let mut values = Self {
            effects: Effects::of(block),
            definitions: HashMap::new(),
            loops: HashMap::new(),
            atoms: RefCell::default(),
        };
        let is_assigned =
            |expr: &Expr| expr.as_var().is_some_and(|var| function.vars[var].assigned);
        for stmt in earlier {
            if let Stmt::Let(var, Some(value)) = stmt
                && !(function.vars[*var].assigned
                    || value.may_fault()
                    || value.any(&mut |node| is_assigned(node)))
            {
                values.define(*var, value);
            }
        }
        visit(block, &mut |stmt| match stmt {
            Stmt::Let(var, Some(value))
                if !values.effects.assigned.contains(var) && !values.effects.disturbs(value) =>
            {
                values.define(*var, value)
            }
            Stmt::For(inner) => values.add_loop(inner),
            _ => {}
        });
        values
    }

    /// For the body of a top-level loop.
    pub fn of_loop(function: &Function, earlier: &[Stmt], top: &For) -> Self {
        let mut values = Self::new(function, earlier, &top.body);
        values.effects.declared.insert(top.var);
        values.add_loop(top);
        values
    }

    fn add_loop(&mut self, inner: &For) {
        let range = Range {
            start: inner.start.clone(),
            end: inner.end.clone(),
            inclusive: inner.inclusive,
            ragged: inner.ragged.clone(),
        };
        self.loops.insert(inner.var, range);
    }

    fn define(&mut self, var: VarId, value: &Expr) {
        let (value, mut nodes) = (self.resolve(value), 0);
        value.each(&mut |_| nodes += 1);
        if nodes <= MAX_NODES {
            self.definitions.insert(var, value);
        }
    }

    pub fn resolve(&self, expr: &Expr) -> Expr {
        let mut resolved = expr.clone();
        resolved.each_mut(&mut |node| {
            if let Some(value) = node.as_var().and_then(|var| self.definitions.get(&var)) {
                *node = value.clone();
            }
        });
        resolved
    }

    /// Whether two expressions, evaluated one right after the other, are sure to be equal.
    pub fn same(&self, a: &Expr, b: &Expr) -> bool {
        self.identical(&self.resolve(a), &self.resolve(b))
    }

    fn identical(&self, a: &Expr, b: &Expr) -> bool {
        use ExprKind::*;
        let alike = match (&a.kind, &b.kind) {
            (Bool(x), Bool(y)) => x == y,
            (Int(x), Int(y)) => x == y && a.ty == b.ty,
            (Float(x), Float(y)) => x == y && a.ty == b.ty,
            (Named(x), Named(y)) => x == y && a.ty == b.ty,
            (Constant(x), Constant(y)) | (Var(x), Var(y)) | (Len(x), Len(y)) => x == y,
            (Op(x, _) | Checked(x, ..), Op(y, _) | Checked(y, ..)) => x == y,
            (Field(_, x), Field(_, y)) => x == y,
            (Cast(_), Cast(_)) | (Repeat(_), Repeat(_)) => a.ty == b.ty,
            (Load(_), Load(_))
            | (Select(_), Select(_))
            | (Tuple(_), Tuple(_))
            | (List(_), List(_))
            | (Element(..), Element(..)) => true,
            _ => false,
        };
        let (left, right) = (a.children(), b.children());
        alike
            && a.arrays() == b.arrays()
            && left.len() == right.len()
            && left.iter().zip(right).all(|(a, b)| self.identical(a, b))
    }

    /// A `usize` as a polynomial.
    pub fn poly(&self, expr: &Expr) -> Poly {
        self.convert(&self.resolve(expr))
    }

    fn convert(&self, expr: &Expr) -> Poly {
        let expanded = match &expr.kind {
            ExprKind::Int(value) => Some(Poly::number(*value)),
            ExprKind::Op(op, both) | ExprKind::Checked(op, both, _)
                if matches!(op, Op::Add | Op::Sub | Op::Mul) =>
            {
                let (left, right) = (self.convert(&both[0]), self.convert(&both[1]));
                match op {
                    Op::Add => Some(left.plus(&right)),
                    Op::Sub => Some(left.minus(&right)),
                    _ => left.times(&right),
                }
            }
            ExprKind::Cast(value) => match value.kind {
                _ if value.ty == Ty::USIZE => Some(self.convert(value)),
                ExprKind::Var(var) if self.loops.contains_key(&var) => {
                    Some(Poly::atom(self.intern(value)))
                }
                ExprKind::Int(value @ 0..) => Some(Poly::number(value)),
                _ => None,
            },
            _ => None,
        };
        expanded
            .filter(Poly::is_small)
            .unwrap_or_else(|| Poly::atom(self.intern(expr)))
    }

    fn intern(&self, expr: &Expr) -> Atom {
        let mut atoms = self.atoms.borrow_mut();
        atoms
            .iter()
            .position(|known| self.identical(known, expr))
            .unwrap_or_else(|| {
                atoms.push(expr.clone());
                atoms.len() - 1
            })
    }

    pub fn expr(&self, atom: Atom) -> Expr {
        self.atoms.borrow()[atom].clone()
    }

    /// Whether it has one value all through the loop, and can be evaluated before it.
    pub fn is_fixed(&self, atom: Atom) -> bool {
        let expr = &self.atoms.borrow()[atom];
        !self.effects.disturbs(expr)
            && !expr.any(&mut |node| {
                node.as_var()
                    .is_some_and(|var| self.effects.declared.contains(&var))
            })
    }

    pub fn all_fixed(&self, poly: &Poly) -> bool {
        poly.atoms().all(|atom| self.is_fixed(atom))
    }

    /// The loop variable that it is.
    pub fn counter(&self, atom: Atom) -> Option<VarId> {
        self.atoms.borrow()[atom]
            .as_var()
            .filter(|var| self.loops.contains_key(var))
    }

    pub fn ragged(&self, var: VarId) -> Option<&Ragged> {
        self.loops.get(&var)?.ragged.as_ref()
    }

    /// A fixed polynomial that this one never passes, from above or below, as its loop variables run through their ranges.
    pub fn extreme(&self, poly: &Poly, upper: bool) -> Option<Poly> {
        self.extreme_within(poly, upper, MAX_DEPTH)
    }

    fn extreme_within(&self, poly: &Poly, upper: bool, depth: usize) -> Option<Poly> {
        let mut sum = Poly::default();
        for (atoms, coefficient) in poly.terms() {
            let (fixed, varying): (Vec<Atom>, Vec<Atom>) =
                atoms.iter().partition(|&&atom| self.is_fixed(atom));
            let limit = match varying[..] {
                [] => Poly::number(1),
                [atom] => self.limit(
                    self.counter(atom)?,
                    upper == (coefficient > 0),
                    depth.checked_sub(1)?,
                )?,
                _ => return None,
            };
            sum = sum.plus(&Poly::term(fixed, coefficient).times(&limit)?);
        }
        Some(sum)
    }

    fn limit(&self, var: VarId, upper: bool, depth: usize) -> Option<Poly> {
        let range = &self.loops[&var];
        let poly = |bound: &Expr| self.poly(&bound.clone().cast(Ty::USIZE));
        if upper {
            return self.extreme_within(
                &poly(&range.end).minus(&Poly::number((!range.inclusive).into())),
                true,
                depth,
            );
        }
        let may_be_negative =
            range.start.ty != Ty::USIZE && !matches!(range.start.kind, ExprKind::Int(0..));
        Some(
            self.extreme_within(&poly(&range.start), false, depth)
                .filter(|_| !may_be_negative)
                .unwrap_or_default(),
        )
    }
}
