//! Shorthands for the passes that write code.

use super::{
    ArrayId, Block, Cause, Expr, ExprKind, Fold, Function, Named, Op, Param, Stmt, Ty, VarId,
    visit, visit_exprs_mut,
};
use proc_macro2::Span;

impl Stmt {
    /// `if condition { then }`.
    pub fn when(condition: Expr, then: Block) -> Self {
        Self::If(condition, then, Vec::new())
    }

    /// `target = target op value`.
    pub fn fold(target: &Expr, op: Op, value: Expr) -> Self {
        Self::Assign(target.clone(), target.clone().op(op, value))
    }

    /// Whether it is an assignment to the whole of this variable.
    pub fn assigns(&self, variable: &Expr) -> bool {
        matches!(self, Self::Assign(target, _) if target.as_var() == variable.as_var())
    }
}

impl Expr {
    /// The value of the type whose numbers are all zero.
    pub fn zero(ty: &Ty, span: Span) -> Self {
        let kind = match ty {
            Ty::Tuple(members) => {
                ExprKind::Tuple(members.iter().map(|ty| Self::zero(ty, span)).collect())
            }
            _ if ty.is_list() => ExprKind::Nothing,
            Ty::Array(element, _) => ExprKind::Repeat(Box::new(Self::zero(element, span))),
            Ty::Hole(_) | Ty::Never => ExprKind::Nothing,
            _ if *ty == Ty::BOOL => ExprKind::Bool(false),
            _ if ty.range().is_some() => ExprKind::Int(0),
            _ => ExprKind::Named(Named::Associated("ZERO")),
        };
        Self::new(kind, ty.clone(), span)
    }

    /// The value that the fold combines with any other to give that other. A local array has it in every element.
    pub fn identity(fold: Fold, ty: &Ty, span: Span) -> Self {
        let kind = match ty {
            Ty::Array(element, _) => {
                ExprKind::Repeat(Box::new(Self::identity(fold, element, span)))
            }
            _ => ExprKind::Named(Named::Identity(fold)),
        };
        Self::new(kind, ty.clone(), span)
    }

    pub fn tuple(members: Vec<Self>, span: Span) -> Self {
        let ty = Ty::Tuple(members.iter().map(|member| member.ty.clone()).collect());
        Self::new(ExprKind::Tuple(members), ty, span)
    }

    /// Member `n` of a tuple.
    pub fn field(&self, n: usize) -> Self {
        let ty = self.ty.members()[n].clone();
        let kind = ExprKind::Field(Box::new(self.clone()), n as u32);
        Self::new(kind, ty, self.span)
    }

    /// `self op literal`, for a `usize`.
    pub fn op_literal(self, op: Op, literal: i128) -> Self {
        let span = self.span;
        self.op(op, Self::usize(literal, span))
    }

    /// The integer as one of type `ty`. A small literal stays a literal.
    pub fn literal_or_cast(&self, ty: &Ty) -> Self {
        match self.kind {
            ExprKind::Int(value @ 0..128) => Self::new(ExprKind::Int(value), ty.clone(), self.span),
            _ => self.clone().cast(ty.clone()),
        }
    }

    /// The opposite condition, with no double negation.
    pub fn opposite(self) -> Self {
        let span = self.span;
        match self.kind {
            ExprKind::Op(Op::Not, mut operand) => operand.remove(0),
            ExprKind::Op(Op::Eq, both) => Self::new(ExprKind::Op(Op::Ne, both), Ty::BOOL, span),
            ExprKind::Op(Op::Ne, both) => Self::new(ExprKind::Op(Op::Eq, both), Ty::BOOL, span),
            _ => self.negation(),
        }
    }

    /// The conditions joined by `&&`, or `None` if there is none.
    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Option<Self> {
        conditions.into_iter().reduce(|a, b| a.op(Op::And, b))
    }

    /// The parts of a condition that `&&` joins, in the order of their evaluation.
    pub fn conjuncts(&self) -> Vec<Self> {
        let of_both = |both: &[Self], part: &dyn Fn(&Self) -> Self| {
            both.iter()
                .flat_map(|side| part(side).conjuncts())
                .collect()
        };
        match &self.kind {
            ExprKind::Op(Op::And, both) => of_both(both, &Self::clone),
            ExprKind::Op(Op::Not, operand) => match &operand[0].kind {
                ExprKind::Op(Op::Or, both) => of_both(both, &|side| side.clone().opposite()),
                _ => vec![self.clone()],
            },
            _ => vec![self.clone()],
        }
    }

    /// Whether the condition is true and does not fault.
    pub fn holds(self) -> Self {
        let span = self.span;
        if !self.may_fault() {
            return self;
        }
        Self::new(ExprKind::Holds(Box::new(self)), Ty::BOOL, span)
    }

    /// A copy with `value(var)`, where there is one, in place of each variable.
    pub fn substituted(&self, value: &dyn Fn(VarId) -> Option<Self>) -> Self {
        let mut copy = self.clone();
        copy.each_mut(&mut |node| {
            if let Some(value) = node.as_var().and_then(value) {
                *node = value;
            }
        });
        copy
    }

    pub fn nodes(&self) -> usize {
        let mut count = 0;
        self.each(&mut |_| count += 1);
        count
    }

    /// Calls `f` on each node that every evaluation reaches, operands first.
    pub fn each_certain<'e>(&'e self, f: &mut impl FnMut(&'e Self)) {
        for child in self.children().into_iter().take(self.certain_operands()) {
            child.each_certain(f);
        }
        f(self);
    }
}

impl Function {
    pub fn is_parameter(&self, array: ArrayId) -> bool {
        self.params.contains(&Param::Array(array))
    }

    /// Whether the block has a print or an `assert!`, ahead of which no check should move.
    pub fn prints_or_asserts(&self, block: &[Stmt]) -> bool {
        let mut found = false;
        visit(block, &mut |stmt| match stmt {
            Stmt::Check(.., site) => found |= self.sites[*site].cause == Cause::Assertion,
            Stmt::Print(..) => found = true,
            _ => {}
        });
        found
    }

    /// Appends `let mut name = value;` to `block`, and gives the variable.
    pub fn bind_mutable(&mut self, name: &str, value: Expr, block: &mut Block) -> Expr {
        let span = value.span;
        let var = self.mutable_temporary(name, value.ty.clone(), span);
        block.push(Stmt::Let(var, Some(value)));
        self.read(var, span)
    }
}

/// Puts `value` wherever the block reads or assigns `var`.
pub fn replace(block: &mut [Stmt], var: VarId, value: &Expr) {
    visit_exprs_mut(block, &mut |expr| {
        if expr.as_var() == Some(var) {
            expr.kind = value.kind.clone();
        }
    });
}
