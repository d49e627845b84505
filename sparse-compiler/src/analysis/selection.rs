//! Finds the `if` that keeps the best candidate so far: argmax, argmin, the first match, and their kin.
//!
//! ```text
//! if col[k] != i && val[k] <= best { best = val[k]; at = col[k]; }
//! ```
//!
//! Here `best` and `at` are the state, `col[k] != i` says whether there is a candidate, and the order is `<=` on the key
//! `best`. A key is any expression over the state, such as `x[at]` or `best.abs()`, that is compared with itself as the
//! assignments would leave it.

use super::{Definitions, identical};
use crate::serial::{Effects, Expr, ExprKind, Op, Stmt, Ty, VarId};
use std::collections::BTreeMap;

/// When a later candidate replaces an earlier one.
#[derive(Clone)]
pub enum Order {
    /// `later op earlier` on the key, or its negation, which differs from the opposite operator only for NaN.
    Compare { key: Expr, op: Op, is_negated: bool },
    /// `later op earlier` on the key, and if they are equal, the next order.
    Lexical { key: Expr, op: Op, next: Box<Order> },
    /// While the earlier one is vacant, as in `at == NONE` or `!found`, and then by the next order if there is one.
    Vacant { key: Expr, next: Option<Box<Order>> },
}

pub struct Selection {
    /// The conditions that are evaluated before the order, and after it.
    pub before: Vec<Expr>,
    pub after: Vec<Expr>,
    pub order: Order,
    /// The state, with the value that a candidate gives each variable.
    pub candidate: BTreeMap<VarId, Expr>,
    /// The values of `let`s in the branch, which are evaluated whether or not the candidate uses them.
    pub lets: Vec<Expr>,
}

impl Order {
    /// Over the state's variables, the most significant first.
    pub fn keys(&self) -> Vec<&Expr> {
        match self {
            Self::Compare { key, .. } | Self::Vacant { key, next: None } => vec![key],
            Self::Lexical { key, next, .. }
            | Self::Vacant {
                key,
                next: Some(next),
            } => [vec![key], next.keys()].concat(),
        }
    }

    /// The condition under which a candidate's keys have their place in the order, if some do not: a NaN has none, and
    /// neither has a vacant candidate among others that are compared.
    pub fn is_comparable(&self, keys: &[Expr]) -> Option<Expr> {
        let is_integer = keys[0].ty.range().is_some() || keys[0].ty == Ty::BOOL;
        let is_number = (!is_integer).then(|| keys[0].clone().op(Op::Eq, keys[0].clone()));
        let (own, next) = match self {
            Self::Compare { .. } => (is_number, None),
            Self::Lexical { next, .. } => (is_number, Some(next)),
            Self::Vacant { next, .. } => (
                next.as_ref().map(|_| keys[0].clone().negation()),
                next.as_ref(),
            ),
        };
        let all = own
            .into_iter()
            .chain(next.and_then(|next| next.is_comparable(&keys[1..])));
        all.reduce(|a, b| a.op(Op::BitAnd, b))
    }

    /// Whether the serial loop never takes a candidate that is not comparable.
    pub fn passes_over_nan(&self) -> bool {
        let keys: Vec<Expr> = self.keys().into_iter().cloned().collect();
        match self {
            Self::Compare {
                is_negated: false, ..
            } => true,
            Self::Lexical { next, .. } => next.is_comparable(&keys[1..]).is_none(),
            _ => self.is_comparable(&keys).is_none(),
        }
    }

    /// Whether the candidate with the `later` keys replaces the one with the `earlier`.
    pub fn replaces(&self, earlier: &[Expr], later: &[Expr]) -> Expr {
        let compare = |op: Op| later[0].clone().op(op, earlier[0].clone());
        let by_next = |next: &Self| next.replaces(&earlier[1..], &later[1..]);
        match self {
            Self::Compare {
                op,
                is_negated: false,
                ..
            } => compare(*op),
            Self::Compare { op, .. } => compare(*op).negation(),
            Self::Lexical { op, next, .. } => {
                compare(*op).op(Op::BitOr, compare(Op::Eq).op(Op::BitAnd, by_next(next)))
            }
            Self::Vacant { next: None, .. } => earlier[0].clone(),
            Self::Vacant {
                next: Some(next), ..
            } => earlier[0].clone().op(Op::BitOr, by_next(next)),
        }
    }
}

impl Selection {
    /// `definitions` are those of the body of the loop over `counter`.
    pub fn of(stmt: &Stmt, definitions: &Definitions, counter: VarId) -> Option<Self> {
        let (conditions, assignments) = branch(stmt)?;
        let mut values = BTreeMap::new();
        let mut lets = Vec::new();
        let mut state = Vec::new();
        let used = Effects::of(assignments).used;
        for stmt in assignments {
            let (var, value) = match stmt {
                Stmt::Let(var, Some(value)) => (*var, value),
                Stmt::Assign(target, value) => (target.as_var()?, value),
                _ => return None,
            };
            let value = value.substituted(&|var| values.get(&var).cloned());
            if value.nodes() > super::definitions::MOST_NODES || values.contains_key(&var) {
                return None;
            }
            match stmt {
                // A replay would leave it out, and its fault with it.
                Stmt::Let(..) if value.may_fault() && !used.contains(&var) => return None,
                Stmt::Let(..) => lets.push(value.clone()),
                _ if definitions.effects.declared.contains(&var) => return None,
                _ => state.push(var),
            }
            values.insert(var, value);
        }
        let reads_state = |expr: &Expr| state.iter().any(|&var| expr.reads(var));
        if values.values().any(reads_state) {
            return None;
        }
        values.retain(|var, _| state.contains(var));

        let place = conditions.iter().position(reads_state)?;
        let after = conditions[place + 1..].to_vec();
        if after.iter().any(reads_state) {
            return None;
        }
        let matcher = Matcher {
            definitions,
            counter,
            candidate: &values,
        };
        Some(Self {
            order: matcher.order(&conditions[place])?,
            before: conditions[..place].to_vec(),
            after,
            candidate: values,
            lets,
        })
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let keys: Vec<Expr> = self.order.keys().into_iter().cloned().collect();
        let other_keys = other.order.keys();
        self.candidate.keys().eq(other.candidate.keys())
            && keys.len() == other_keys.len()
            && keys.iter().zip(other_keys).all(|(a, b)| identical(a, b))
            && identical(
                &self.order.replaces(&keys, &keys),
                &other.order.replaces(&keys, &keys),
            )
    }

    /// Whether evaluating a candidate that loses can fault where the serial loop does not.
    pub fn is_speculative(&self, definitions: &Definitions) -> bool {
        let keys = self.keys();
        let always_compared = keys
            .first()
            .filter(|_| !matches!(self.order, Order::Vacant { .. }));
        let mut evaluated = Vec::new();
        for expr in self.before.iter().chain(always_compared) {
            expr.each_certain(&mut |node| evaluated.push(node));
        }
        let mut is_new_check = |node: &Expr| {
            node.is_check() && !evaluated.iter().any(|known| definitions.same(known, node))
        };
        let all = self
            .after
            .iter()
            .chain(&self.lets)
            .chain(&keys)
            .chain(self.candidate.values());
        all.into_iter().any(|expr| expr.any(&mut is_new_check))
    }

    /// The keys of the candidate.
    pub fn keys(&self) -> Vec<Expr> {
        let of_candidate = |key: &Expr| key.substituted(&|var| self.candidate.get(&var).cloned());
        self.order.keys().into_iter().map(of_candidate).collect()
    }
}

/// The conditions of an `if` with no `else` and of those that it holds alone, and the statements under them all.
fn branch(stmt: &Stmt) -> Option<(Vec<Expr>, &[Stmt])> {
    let Stmt::If(condition, then, otherwise) = stmt else {
        return None;
    };
    if !otherwise.is_empty() {
        return None;
    }
    let (inner, statements) = match &then[..] {
        [only @ Stmt::If(..)] => branch(only)?,
        statements => (Vec::new(), statements),
    };
    Some(([condition.conjuncts(), inner].concat(), statements))
}

struct Matcher<'a> {
    definitions: &'a Definitions,
    counter: VarId,
    candidate: &'a BTreeMap<VarId, Expr>,
}

impl Matcher<'_> {
    fn order(&self, condition: &Expr) -> Option<Order> {
        if let Some(key) = self.key(condition) {
            return Some(Order::Vacant { key, next: None });
        }
        let ExprKind::Op(op, operands) = &condition.kind else {
            return None;
        };
        match op {
            Op::Or | Op::BitOr => self.alternatives(&operands[0], &operands[1]),
            Op::Not => match self.order(&operands[0])? {
                Order::Compare {
                    key,
                    op,
                    is_negated,
                } => Some(Order::Compare {
                    key,
                    op,
                    is_negated: !is_negated,
                }),
                _ => None,
            },
            Op::Lt | Op::Le | Op::Gt | Op::Ge => {
                let (key, op) = self.comparison(*op, operands)?;
                Some(Order::Compare {
                    key,
                    op,
                    is_negated: false,
                })
            }
            _ => None,
        }
    }

    /// `first || second`.
    fn alternatives(&self, first: &Expr, second: &Expr) -> Option<Order> {
        for (vacant, other) in [(first, second), (second, first)] {
            if let Some(key) = self.key(vacant) {
                let next = Some(Box::new(self.order(other)?));
                return Some(Order::Vacant { key, next });
            }
        }
        let Order::Compare {
            key,
            op: op @ (Op::Lt | Op::Gt),
            is_negated: false,
        } = self.order(first)?
        else {
            return None;
        };
        let ExprKind::Op(Op::And | Op::BitAnd, tie) = &second.kind else {
            return None;
        };
        let ExprKind::Op(Op::Eq, equal) = &tie[0].kind else {
            return None;
        };
        let (tied, _) = self.comparison(Op::Eq, equal)?;
        let next = Box::new(self.order(&tie[1])?);
        self.definitions
            .same(&key, &tied)
            .then_some(Order::Lexical { key, op, next })
    }

    /// The key, and the operator with the candidate on its left.
    fn comparison(&self, op: Op, both: &[Expr]) -> Option<(Expr, Op)> {
        let is_candidate = |key: &Expr, other: &Expr| {
            let of_candidate = key.substituted(&|var| self.candidate.get(&var).cloned());
            self.definitions.same(&of_candidate, other)
        };
        if let Some(key) = self.key(&both[1]).filter(|key| is_candidate(key, &both[0])) {
            return Some((key, op));
        }
        let key = self
            .key(&both[0])
            .filter(|key| is_candidate(key, &both[1]))?;
        let mirrored = match op {
            Op::Lt => Op::Gt,
            Op::Le => Op::Ge,
            Op::Gt => Op::Lt,
            Op::Ge => Op::Le,
            other => other,
        };
        Some((key, mirrored))
    }

    /// The expression in terms of what is outside the loop, if nothing in it changes but the state.
    fn key(&self, expr: &Expr) -> Option<Expr> {
        let is_state = |var: VarId| self.candidate.contains_key(&var);
        let frozen = Expr::zero(&Ty::USIZE, expr.span);
        let rest = expr.substituted(&|var| is_state(var).then(|| frozen.clone()));
        self.definitions.invariant(&rest, self.counter)?;
        let reads_state = expr.any(&mut |node| node.as_var().is_some_and(is_state));
        reads_state.then(|| self.definitions.resolve(expr))
    }
}
