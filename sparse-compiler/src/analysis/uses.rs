//! Runs a loop's body on symbols, to find each index of one array as a polynomial with the facts that hold there.
//!
//! For `for i in 0..m { for k in p[i]..p[i + 1] { if k > p[i] { a[k - 1] = 0; } } }` it gives one use of `a`, with the index
//! `k - 1` and the facts `0 <= i < m` and `p[i] < k < p[i + 1]`.
//!
//! A name stands for its value. What cannot be followed, such as a load from an array that the loop writes or a variable
//! after an inner loop, becomes a fresh symbol, of which at most the direction of its change is known.

use super::atoms::{Atoms, Level, arithmetic, is_unsigned};
use super::bounds::Facts;
use super::definitions::{MOST_NODES, identical};
use super::poly::Poly;
use super::touches::{index_operands, index_variables};
use crate::serial::{
    Access, ArrayId, Effects, Expr, ExprKind, For, Function, Op, Stmt, Storage, Ty, VarId, visit,
};
use std::collections::{BTreeSet, HashMap};

/// What holds where a statement stands.
#[derive(Clone, Default)]
pub struct Context {
    pub facts: Facts,
    /// Each `a.wrapping_add(b)` that is known not to be below `a`, as an index into a slice of a slice is.
    not_below_first: Vec<Expr>,
    /// What is known not to be zero.
    pub nonzero: Vec<Poly>,
    /// The conditions around it that can be computed ahead of the iteration.
    pub guards: Vec<Expr>,
    /// Numbers the branches and loops that lead to it. A statement runs whenever one with a longer path does.
    pub path: Vec<usize>,
}

pub struct Use {
    pub access: Access,
    pub is_write: bool,
    pub index: Poly,
    pub context: Context,
    /// A `while` evaluates it anew for each round, so a check cannot stand before its statement.
    pub is_in_loop_condition: bool,
}

/// An assignment to a variable from outside the loop.
pub struct Advance {
    pub var: VarId,
    pub from: Poly,
    pub to: Poly,
    pub context: Context,
}

pub struct Uses {
    pub atoms: Atoms,
    pub uses: Vec<Use>,
    pub advances: Vec<Advance>,
    /// What holds in every iteration that does not fault.
    pub always: Facts,
}

impl Uses {
    /// The bounds of `analysed` are outside its reach, and mean the same in every iteration.
    pub fn of(function: &Function, around: &[For], analysed: &For, array: ArrayId) -> Self {
        let is_positions = |array: &ArrayId| function.arrays[*array].storage == Storage::Positions;
        let mut walk = Walk {
            array,
            positions: (0..function.arrays.len()).filter(is_positions).collect(),
            effects: Effects::of(&analysed.body),
            exact: index_variables(&analysed.body, array),
            values: HashMap::new(),
            next_symbol: function.vars.len(),
            branches: 0,
            is_in_loop_condition: false,
            context: Context::default(),
            atoms: Atoms::default(),
            uses: Vec::new(),
            advances: Vec::new(),
        };
        for outer in around {
            walk.count(function, outer, Level::Invariant);
        }
        walk.count(function, analysed, Level::Iteration);
        for var in walk.effects.assigned_outside().collect::<Vec<_>>() {
            walk.forget(function.read(var, analysed.span));
        }
        walk.block(function, &analysed.body);
        Self {
            atoms: walk.atoms,
            uses: walk.uses,
            advances: walk.advances,
            always: walk.context.facts,
        }
    }
}

struct Walk {
    array: ArrayId,
    /// The arrays of a `SparseIndex`.
    positions: Vec<ArrayId>,
    effects: Effects,
    /// The variables whose arithmetic will fault on overflow.
    exact: BTreeSet<VarId>,
    values: HashMap<VarId, Expr>,
    next_symbol: VarId,
    branches: usize,
    is_in_loop_condition: bool,
    context: Context,
    atoms: Atoms,
    uses: Vec<Use>,
    advances: Vec<Advance>,
}

impl Walk {
    fn block(&mut self, function: &Function, block: &[Stmt]) {
        for stmt in block {
            self.statement(function, stmt);
        }
    }

    fn statement(&mut self, function: &Function, stmt: &Stmt) {
        match stmt {
            Stmt::Let(var, Some(value)) => {
                let value = self.evaluate(value);
                if self.effects.assigned.contains(var) {
                    self.assign(*var, value);
                } else {
                    self.values.insert(*var, value);
                }
            }
            Stmt::Let(var, None) => self.forget(function.read(*var, function.vars[*var].span)),
            Stmt::Assign(target, value) => {
                let value = self.evaluate(value);
                let old = self.evaluate(target);
                match (target.as_var(), target.root()) {
                    (Some(var), _) => self.advance(var, &old, value),
                    (None, Some(whole)) => self.forget(function.read(whole, target.span)),
                    (None, None) => {}
                }
            }
            Stmt::Store(access, value) | Stmt::Update(access, _, value) => {
                self.evaluate(value);
                let index = self.evaluate(&access.index);
                self.note(access, &index, true);
            }
            Stmt::Check(condition, ..) => {
                let condition = self.evaluate(condition);
                self.assume(&condition, true);
            }
            Stmt::If(condition, then, otherwise) => {
                self.branches(function, stmt, condition, [then, otherwise])
            }
            Stmt::For(inner) => self.repeated(function, stmt, |walk| {
                walk.count(function, inner, Level::Inner);
                walk.forget_changes(function, stmt);
                walk.block(function, &inner.body);
            }),
            Stmt::While(condition, body) => self.repeated(function, stmt, |walk| {
                walk.forget_changes(function, stmt);
                walk.is_in_loop_condition = true;
                let condition = walk.evaluate(condition);
                walk.is_in_loop_condition = false;
                walk.assume(&condition, true);
                walk.block(function, body);
            }),
            Stmt::Try(body, passed) => {
                self.repeated(function, stmt, |walk| walk.block(function, body));
                self.forget(function.read(*passed, function.vars[*passed].span));
            }
            other => {
                for expr in other.exprs() {
                    self.evaluate(expr);
                }
            }
        }
    }

    fn branches(
        &mut self,
        function: &Function,
        stmt: &Stmt,
        condition: &Expr,
        blocks: [&[Stmt]; 2],
    ) {
        let condition = self.evaluate(condition);
        for (block, outcome) in blocks.into_iter().zip([true, false]) {
            self.apart(|walk| {
                walk.guard(&condition, outcome);
                walk.block(function, block);
            });
        }
        self.forget_changes(function, stmt);
        if stmt.jumps(&mut |_| true) {
            self.enter_branch();
            for (block, outcome) in blocks.into_iter().zip([true, false]) {
                if let Some(Stmt::Break(_) | Stmt::Continue) = block.last() {
                    self.assume(&condition, !outcome);
                }
            }
        }
    }

    fn repeated(&mut self, function: &Function, stmt: &Stmt, inside: impl FnOnce(&mut Self)) {
        self.apart(inside);
        self.forget_changes(function, stmt);
    }

    /// Walks code that may not run. Nothing that it learns or assigns stays.
    fn apart(&mut self, inside: impl FnOnce(&mut Self)) {
        let context = self.context.clone();
        let values = self.values.clone();
        self.enter_branch();
        inside(self);
        self.context = context;
        self.values = values;
    }

    fn enter_branch(&mut self) {
        self.branches += 1;
        self.context.path.push(self.branches);
    }

    /// Brings a loop's variable in, with its range.
    fn count(&mut self, function: &Function, inner: &For, level: Level) {
        let start = self.evaluate(&inner.start);
        let end = self.evaluate(&inner.end);
        for step in inner.steps() {
            self.evaluate(step);
        }
        let is_exact = level == Level::Inner && self.exact.contains(&inner.var);
        let low = if is_exact {
            Some(self.exactly(&start))
        } else {
            self.at_most(&start)
        };
        let high = if is_exact {
            Some(self.exactly(&end))
        } else {
            self.at_least(&end)
        };
        self.atoms.variables.insert(inner.var, level);
        let counter = self.poly(&function.read(inner.var, inner.span));
        if let Some(low) = low {
            self.learn(counter.minus(&low));
        }
        if let Some(high) = high {
            self.learn(
                high.minus(&counter)
                    .plus_number(i128::from(inner.inclusive) - 1),
            );
        }
    }

    /// The expression in terms of symbols. Its accesses to the array are noted.
    fn evaluate(&mut self, expr: &Expr) -> Expr {
        if let Some(value) = expr.as_var().and_then(|var| self.values.get(&var)) {
            return value.clone();
        }
        let mut result = expr.clone();
        let mut operands = result.children_mut().into_iter();
        if expr.certain_operands() == 1
            && let Some(condition) = operands.next()
        {
            *condition = self.evaluate(condition);
            let first_outcome = !matches!(expr.kind, ExprKind::Op(Op::Or, _));
            for (operand, outcome) in operands.zip([first_outcome, false]) {
                self.apart(|walk| {
                    walk.guard(condition, outcome);
                    *operand = walk.evaluate(operand);
                });
            }
        } else {
            for operand in operands {
                *operand = self.evaluate(operand);
            }
        }
        if let (ExprKind::Load(written), ExprKind::Load(evaluated)) = (&expr.kind, &result.kind) {
            self.note(written, &evaluated.index, false);
            if self.effects.stored.contains(&written.array) {
                return self.symbol(expr);
            }
        }
        if result.nodes() > MOST_NODES {
            self.symbol(expr)
        } else {
            result
        }
    }

    fn note(&mut self, access: &Access, index: &Expr, is_write: bool) {
        if access.array != self.array {
            return;
        }
        let around = self.context.clone();
        let index = self.exactly(index);
        self.uses.push(Use {
            access: access.clone(),
            is_write,
            index,
            context: std::mem::replace(&mut self.context, around),
            is_in_loop_condition: self.is_in_loop_condition,
        });
    }

    fn assign(&mut self, var: VarId, value: Expr) {
        let value = if self.exact.contains(&var) {
            self.exactly(&value);
            value
        } else {
            self.symbol(&value)
        };
        self.values.insert(var, value);
    }

    fn advance(&mut self, var: VarId, old: &Expr, value: Expr) {
        if self.exact.contains(&var) && !self.effects.declared.contains(&var) {
            let (from, to) = (self.exactly(old), self.exactly(&value));
            let context = self.context.clone();
            self.advances.push(Advance {
                var,
                from,
                to,
                context,
            });
        }
        self.assign(var, value);
    }

    fn symbol(&mut self, like: &Expr) -> Expr {
        self.next_symbol += 1;
        self.atoms.variables.insert(self.next_symbol, Level::Inner);
        Expr::new(ExprKind::Var(self.next_symbol), like.ty.clone(), like.span)
    }

    fn forget(&mut self, variable: Expr) {
        let symbol = self.symbol(&variable);
        self.values
            .extend(variable.as_var().map(|var| (var, symbol)));
    }

    /// Gives each variable that the statement may change a fresh symbol, and keeps the direction of the change.
    fn forget_changes(&mut self, function: &Function, stmt: &Stmt) {
        let whole = std::slice::from_ref(stmt);
        for var in Effects::of(whole).assigned_outside() {
            let variable = function.read(var, function.vars[var].span);
            let old = self.evaluate(&variable);
            self.forget(variable);
            if let Some(op) = only_step(whole, var).filter(|_| self.exact.contains(&var)) {
                let old = self.poly(&old);
                let growth = self.poly(&self.values[&var].clone()).minus(&old);
                self.learn(if op == Op::Add {
                    growth
                } else {
                    growth.negated()
                });
            }
        }
    }

    fn poly(&mut self, expr: &Expr) -> Poly {
        let facts = &self.context.facts;
        self.atoms
            .poly(expr, &|atoms, poly| facts.proves(atoms, poly))
    }

    fn learn(&mut self, nonnegative: Poly) {
        self.context.facts.add(&self.atoms, nonnegative);
    }

    /// The polynomial of an expression whose arithmetic will be checked. Learns the bounds of its `min`, `max` and `%`.
    fn exactly(&mut self, expr: &Expr) -> Poly {
        let operands = expr.children()[index_operands(expr)].to_vec();
        let operands: Vec<Poly> = operands
            .into_iter()
            .map(|operand| self.exactly(operand))
            .collect();
        let poly = self.poly(expr);
        if self
            .context
            .not_below_first
            .iter()
            .any(|sum| identical(sum, expr))
        {
            self.learn(poly.minus(&operands[0]));
        }
        for operand in operands {
            match expr.kind {
                ExprKind::Op(Op::Min, _) => self.learn(operand.minus(&poly)),
                ExprKind::Op(Op::Max, _) => self.learn(poly.minus(&operand)),
                ExprKind::Checked(Op::Rem, ..) if is_unsigned(&expr.ty) => {
                    self.learn(operand.minus(&poly).plus_number(-1));
                }
                _ => {}
            }
        }
        poly
    }

    /// A polynomial that the expression is not below, even if its arithmetic wraps.
    fn at_most(&mut self, expr: &Expr) -> Option<Poly> {
        let poly = self.poly(expr);
        let fits = |bound: &Poly| {
            // No length or position reaches 2^63, so a small number can be added to one.
            let is_size = |atom| {
                matches!(self.atoms.expr(atom).kind, ExprKind::Len(_)) || self.is_position(atom)
            };
            let excess = bound
                .negated()
                .filter(|atoms, coefficient| !atoms.is_empty() && coefficient > 0);
            let room = if excess.atoms().all(is_size) {
                u32::MAX.into()
            } else {
                0
            };
            let weight: i128 = excess.terms().map(|(_, coefficient)| coefficient).sum();
            excess.atoms().count() <= 1 && weight <= 1 && -bound.coefficient(&[]) <= room
        };
        let is_exact = !may_wrap(expr)
            || (is_plain_usize(expr)
                && self
                    .context
                    .facts
                    .lower_bounds(&self.atoms, &poly.negated())
                    .iter()
                    .any(fits));
        is_exact.then_some(poly)
    }

    /// A polynomial that the expression is not above, even if its arithmetic wraps.
    fn at_least(&mut self, expr: &Expr) -> Option<Poly> {
        let poly = self.poly(expr);
        let is_exact = !may_wrap(expr)
            || (is_plain_usize(expr) && self.context.facts.proves(&self.atoms, &poly));
        is_exact.then_some(poly)
    }

    fn is_position(&self, atom: usize) -> bool {
        matches!(&self.atoms.expr(atom).kind, ExprKind::Load(access) if self.positions.contains(&access.array))
    }

    fn guard(&mut self, condition: &Expr, outcome: bool) {
        let holding = if outcome {
            condition.clone()
        } else {
            condition.clone().opposite()
        };
        let ahead = holding.conjuncts().into_iter();
        let ahead = ahead.filter(|part| self.atoms.level_of(part) <= Level::Iteration);
        self.context.guards.extend(ahead);
        self.assume(condition, outcome);
    }

    fn assume(&mut self, condition: &Expr, outcome: bool) {
        let ExprKind::Op(op, operands) = &condition.kind else {
            return;
        };
        match (op, outcome) {
            (Op::Not, _) => self.assume(&operands[0], !outcome),
            (Op::And | Op::BitAnd, true) | (Op::Or | Op::BitOr, false) => {
                operands
                    .iter()
                    .for_each(|operand| self.assume(operand, outcome));
            }
            _ if !op.compares() || operands[0].ty.range().is_none() => {}
            (Op::Lt, true) | (Op::Ge, false) => self.assume_gap(&operands[0], &operands[1], 1),
            (Op::Le, true) | (Op::Gt, false) => self.assume_gap(&operands[0], &operands[1], 0),
            (Op::Gt, true) | (Op::Le, false) => self.assume_gap(&operands[1], &operands[0], 1),
            (Op::Ge, true) | (Op::Lt, false) => self.assume_gap(&operands[1], &operands[0], 0),
            _ => {
                let is_equal = (*op == Op::Eq) == outcome;
                for (low, high) in [(&operands[0], &operands[1]), (&operands[1], &operands[0])] {
                    if !is_equal && !may_wrap(low) && !may_wrap(high) {
                        let difference = self.poly(high).minus(&self.poly(low));
                        self.context.nonzero.push(difference);
                    }
                    if is_equal || self.is_ordered(low, high) {
                        self.assume_gap(low, high, (!is_equal).into());
                    }
                }
            }
        }
    }

    /// Whether `low <= high` is known.
    fn is_ordered(&mut self, low: &Expr, high: &Expr) -> bool {
        let gap = self
            .at_most(high)
            .zip(self.at_least(low))
            .map(|(high, low)| high.minus(&low));
        gap.is_some_and(|gap| self.context.facts.proves(&self.atoms, &gap))
    }

    /// Learns that `low + gap <= high`.
    fn assume_gap(&mut self, low: &Expr, high: &Expr, gap: i128) {
        if matches!(&high.kind, ExprKind::Op(Op::WrappingAdd, both) if identical(&both[0], low)) {
            self.context.not_below_first.push(high.clone());
        }
        if let Some((low, high)) = self.at_most(low).zip(self.at_least(high)) {
            self.learn(high.minus(&low).plus_number(-gap));
        }
    }
}

/// Whether its polynomial is made of arithmetic that no check guards.
fn may_wrap(expr: &Expr) -> bool {
    match (&expr.kind, arithmetic(expr)) {
        (ExprKind::Op(..), Some(_)) => true,
        (_, Some((_, left, right))) => may_wrap(left) || may_wrap(right),
        (ExprKind::Cast(operand), _) => may_wrap(operand),
        _ => false,
    }
}

/// Whether its value is its polynomial's, modulo 2^64.
fn is_plain_usize(expr: &Expr) -> bool {
    match arithmetic(expr) {
        Some((_, left, right)) => {
            expr.ty == Ty::USIZE && is_plain_usize(left) && is_plain_usize(right)
        }
        None => !may_wrap(expr),
    }
}

/// `Add` if every assignment to the unsigned `var` adds to it, and `Sub` if every one subtracts.
fn only_step(block: &[Stmt], var: VarId) -> Option<Op> {
    let mut steps = Vec::new();
    visit(block, &mut |stmt| {
        if let Stmt::Assign(target, value) = stmt
            && target.as_var() == Some(var)
        {
            let step = arithmetic(value)
                .filter(|(op, old, _)| *op != Op::Mul && old.as_var() == Some(var));
            steps.push(step.filter(|_| is_unsigned(&value.ty)).map(|(op, ..)| op));
        }
    });
    let first = (*steps.first()?)?;
    steps
        .iter()
        .all(|step| *step == Some(first))
        .then_some(first)
}
