//! The accesses to an array as they are written, and the variables that their indices are computed from.

use super::atoms::{arithmetic, widened};
use crate::serial::{Access, ArrayId, Expr, ExprKind, Fold, Op, Stmt, VarId, visit};
use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Load,
    Store,
    Update(Op),
}

#[derive(Clone)]
pub struct Touch {
    pub kind: Kind,
    pub access: Access,
    /// What a store or an update is given.
    pub value: Option<Expr>,
}

impl Touch {
    /// The operator of these accesses, if all are updates with the same one.
    pub fn common_fold(touches: &[Self]) -> Option<Fold> {
        let fold = |touch: &Self| match touch.kind {
            Kind::Update(op) => op.fold(),
            _ => None,
        };
        let first = fold(touches.first()?)?;
        touches
            .iter()
            .all(|touch| fold(touch) == Some(first))
            .then_some(first)
    }
}

/// In the order of the text, with each statement's loads before its store.
pub fn touches(block: &[Stmt], array: ArrayId) -> Vec<Touch> {
    let mut found = Vec::new();
    let mut note = |kind: Kind, access: &Access, value: Option<&Expr>| {
        if access.array == array {
            let (access, value) = (access.clone(), value.cloned());
            found.push(Touch {
                kind,
                access,
                value,
            });
        }
    };
    visit(block, &mut |stmt| {
        for expr in stmt.exprs() {
            expr.each(&mut |node| {
                if let ExprKind::Load(access) = &node.kind {
                    note(Kind::Load, access, None);
                }
            });
        }
        match stmt {
            Stmt::Store(access, value) => note(Kind::Store, access, Some(value)),
            Stmt::Update(access, op, value) => note(Kind::Update(*op), access, Some(value)),
            _ => {}
        }
    });
    found
}

/// The numbers of the operands of this part of an index that a proof of ownership reasons about.
pub fn index_operands(expr: &Expr) -> std::ops::Range<usize> {
    match &expr.kind {
        ExprKind::Op(Op::Min | Op::Max | Op::WrappingAdd | Op::WrappingSub, _) => 0..2,
        ExprKind::Checked(Op::Rem, ..) => 1..2,
        _ if arithmetic(expr).is_some() => 0..2,
        _ if widened(expr).is_some() => 0..1,
        _ => 0..0,
    }
}

/// The variables whose values go into an index of `array`, directly or through other variables and loops' bounds.
///
/// A proof takes their plain arithmetic for exact, so it must then be made to fault on overflow.
pub fn index_variables(body: &[Stmt], array: ArrayId) -> BTreeSet<VarId> {
    fn add(expr: &Expr, vars: &mut BTreeSet<VarId>) {
        vars.extend(expr.as_var());
        for operand in &expr.children()[index_operands(expr)] {
            add(operand, vars);
        }
    }
    let mut vars = BTreeSet::new();
    for touch in touches(body, array) {
        add(&touch.access.index, &mut vars);
    }
    let mut sources = Vec::new();
    visit(body, &mut |stmt| match stmt {
        Stmt::Let(var, Some(value)) => sources.push((*var, value.clone())),
        Stmt::Assign(target, value) => {
            sources.extend(target.as_var().map(|var| (var, value.clone())))
        }
        Stmt::For(inner) => {
            sources.extend([&inner.start, &inner.end].map(|bound| (inner.var, bound.clone())))
        }
        _ => {}
    });
    loop {
        let before = vars.len();
        for (var, value) in sources.iter().rev() {
            if vars.contains(var) {
                add(value, &mut vars);
            }
        }
        if vars.len() == before {
            return vars;
        }
    }
}
