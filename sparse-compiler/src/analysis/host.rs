//! The values that the host can compute before a launch: those made of lengths, by-value parameters and constants.

use crate::serial::{Block, Class, Expr, ExprKind, Function, Op, Param, Stmt, VarId, visit};
use std::collections::BTreeMap;

/// An expression for the host, after the `let`s that it needs. The host has no value if either faults.
#[derive(Clone)]
pub struct HostValue {
    pub lets: Block,
    pub value: Expr,
}

pub struct HostValues {
    /// A parameter has no `let`. Those of the others are numbered in the order that they were learnt.
    known: BTreeMap<VarId, Option<(usize, Expr)>>,
}

impl HostValues {
    pub fn new(function: &Function) -> Self {
        let by_value = function.params.iter().filter_map(|param| match param {
            Param::Value(var) => Some((*var, None)),
            Param::Array(_) => None,
        });
        Self {
            known: by_value.collect(),
        }
    }

    /// Takes note of the names that the block gives to such values.
    pub fn learn(&mut self, function: &Function, block: &[Stmt]) {
        visit(block, &mut |stmt| {
            if let Stmt::Let(var, Some(value)) = stmt
                && !function.vars[*var].assigned
                && self.knows(function, value)
            {
                let number = self.known.len();
                self.known
                    .entry(*var)
                    .or_insert(Some((number, value.clone())));
            }
        });
    }

    pub fn knows(&self, function: &Function, expr: &Expr) -> bool {
        !expr.any(&mut |node| match &node.kind {
            _ if node.ty.holds_list() => true,
            ExprKind::Var(var) => !self.known.contains_key(var),
            ExprKind::Load(_) | ExprKind::Slot(..) | ExprKind::Combine(..) => true,
            ExprKind::Op(op, operands) => {
                let class = operands[0].ty.class(&function.generics);
                let is_integer = matches!(class, Class::Signed | Class::Unsigned | Class::Bool);
                !is_integer && !has_the_same_bits_everywhere(*op)
            }
            _ => false,
        })
    }

    pub fn value(&self, function: &Function, expr: &Expr) -> Option<HostValue> {
        if !self.knows(function, expr) {
            return None;
        }
        let mut pending = vec![expr];
        let mut needed = BTreeMap::new();
        while let Some(expr) = pending.pop() {
            expr.each(&mut |node| {
                if let Some(var) = node.as_var()
                    && let Some(Some((number, value))) = self.known.get(&var)
                    && !needed.contains_key(number)
                {
                    needed.insert(*number, Stmt::Let(var, Some(value.clone())));
                    pending.push(value);
                }
            });
        }
        Some(HostValue {
            lets: needed.into_values().collect(),
            value: expr.clone(),
        })
    }
}

/// The host sizes a loop by its own value of a bound, and the device checks indices against its own. The two must agree,
/// so a bound with `exp` or its kin in it is left to the device alone.
fn has_the_same_bits_everywhere(op: Op) -> bool {
    op.sign().is_some()
        || op.fold().is_some()
        || [
            "sqrt", "floor", "ceil", "round", "trunc", "abs", "is_nan", "is_inf",
        ]
        .contains(&op.function().as_str())
}
