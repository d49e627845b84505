//! The type that each kind of expression has, given those of its operands.

use super::Verdict;
use crate::serial::{Expr, ExprKind, Function, Len, Need, Op, Ty, print};

/// Checks one node, and takes its operands' types on trust.
pub fn node(function: &Function, expr: &Expr) -> Verdict {
    let has = |expr: &Expr, ty: &Ty| expect(function, expr, ty);
    match &expr.kind {
        ExprKind::Nothing if expr.ty.is_list() => Ok(()),
        ExprKind::Nothing => require(function, expr, expr.ty.is_void() || is_unknown(&expr.ty)),
        ExprKind::Bool(_) => has(expr, &Ty::BOOL),
        ExprKind::Int(value) => match expr.ty.range() {
            Some((least, greatest)) => require(function, expr, (least..=greatest).contains(value)),
            None => meets(function, expr, Need::Integer),
        },
        ExprKind::Float(_) | ExprKind::Named(_) => meets(function, expr, Need::Value),
        ExprKind::Constant(constant) => has(expr, &function.constants[*constant].ty),
        ExprKind::Var(var) => has(expr, &function.vars[*var].ty),
        ExprKind::Len(_) => has(expr, &Ty::USIZE),
        ExprKind::Load(access) => has(expr, &function.arrays[access.array].value_ty()),
        ExprKind::Op(op, operands) | ExprKind::Checked(op, operands, _) => {
            operation(function, expr, *op, operands)
        }
        ExprKind::Cast(value) => {
            meets(function, value, Need::Value)?;
            meets(function, expr, Need::Value)
        }
        ExprKind::Select(parts) => {
            has(&parts[0], &Ty::BOOL)?;
            has(&parts[1], &expr.ty)?;
            has(&parts[2], &expr.ty)
        }
        ExprKind::Tuple(members) => {
            let types = members.iter().map(|member| member.ty.clone());
            has(expr, &Ty::Tuple(types.collect()))
        }
        ExprKind::Field(whole, n) => match &whole.ty {
            Ty::Tuple(members) if (*n as usize) < members.len() => has(expr, &members[*n as usize]),
            other => require(function, whole, is_unknown(other)),
        },
        ExprKind::List(elements) => {
            let len = Len::Literal(elements.len() as u64);
            let array_of = |element: &Expr| Ty::Array(Box::new(element.ty.clone()), len);
            elements
                .iter()
                .try_for_each(|element| has(expr, &array_of(element)))
        }
        ExprKind::Repeat(element) => holds(function, expr, element),
        ExprKind::Element(parts, _) => {
            has(&parts[1], &Ty::USIZE)?;
            holds(function, &parts[0], expr)
        }
        ExprKind::Holds(condition) => has(condition, &Ty::BOOL).and(has(expr, &Ty::BOOL)),
        ExprKind::Slot(_, key) => has(key, &Ty::USIZE).and(has(expr, &Ty::USIZE)),
        ExprKind::Combine(operator, both) => {
            let ty = &function.operators[*operator].result.ty;
            has(&both[0], ty)?;
            has(&both[1], ty)?;
            has(expr, ty)
        }
    }
}

pub fn expect(function: &Function, expr: &Expr, expected: &Ty) -> Verdict {
    if agree(&expr.ty, expected) {
        return Ok(());
    }
    let text = print::expr(function, expr);
    let found = expr.ty.show(&function.generics);
    let expected = expected.show(&function.generics);
    Err(format!("`{text}` is `{found}`, where `{expected}` is due"))
}

/// A shift's count may have another type than what is shifted.
pub fn is_shift(op: Op) -> bool {
    matches!(op, Op::Shl | Op::Shr)
}

fn operation(function: &Function, expr: &Expr, op: Op, operands: &[Expr]) -> Verdict {
    let Some(first) = operands.first() else {
        return require(function, expr, false);
    };
    let has_one_type = |ty: &Ty| {
        operands
            .iter()
            .try_for_each(|operand| expect(function, operand, ty))
    };
    match op {
        Op::And | Op::Or => {
            has_one_type(&Ty::BOOL)?;
            expect(function, expr, &Ty::BOOL)
        }
        Op::List(op) if op.changes_list() => Err(format!(
            "`{}` is not assigned to its own list",
            print::expr(function, expr)
        )),
        Op::List(_) => require(function, first, first.ty.is_list()),
        Op::Test(_) => expect(function, expr, &Ty::BOOL),
        Op::Abs | Op::Part(_) => expect(function, expr, &first.ty.real(&function.generics)),
        Op::FromParts => has_one_type(&expr.ty.real(&function.generics)),
        _ if op.compares() => {
            has_one_type(&first.ty)?;
            expect(function, expr, &Ty::BOOL)
        }
        _ if is_shift(op) => expect(function, first, &expr.ty),
        Op::WrappingAdd | Op::WrappingSub | Op::WrappingMul | Op::Min | Op::Max | Op::Math(_) => {
            has_one_type(&expr.ty)
        }
        _ if op.sign().is_some() => has_one_type(&expr.ty),
        // The other methods mix types, each in its own way.
        _ => Ok(()),
    }
}

/// Checks that `array` is a local array of values like `element`.
fn holds(function: &Function, array: &Expr, element: &Expr) -> Verdict {
    match &array.ty {
        Ty::Array(ty, _) => expect(function, element, ty),
        other => require(function, array, is_unknown(other)),
    }
}

fn meets(function: &Function, expr: &Expr, need: Need) -> Verdict {
    let class = expr.ty.class(&function.generics);
    require(
        function,
        expr,
        is_unknown(&expr.ty) || need.is_met_by(class),
    )
}

fn require(function: &Function, expr: &Expr, is_well_typed: bool) -> Verdict {
    if is_well_typed {
        return Ok(());
    }
    let text = print::expr(function, expr);
    let found = expr.ty.show(&function.generics);
    Err(format!("`{text}` cannot be `{found}`"))
}

fn agree(left: &Ty, right: &Ty) -> bool {
    match (left, right) {
        _ if is_unknown(left) || is_unknown(right) => true,
        (Ty::Tuple(left), Ty::Tuple(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(l, r)| agree(l, r))
        }
        (Ty::Array(left, Len::Literal(left_len)), Ty::Array(right, Len::Literal(right_len))) => {
            left_len == right_len && agree(left, right)
        }
        // Only rustc knows the value of a constant.
        (Ty::Array(left, _), Ty::Array(right, _)) => agree(left, right),
        _ => left == right,
    }
}

/// Whether it can stand for any type: only rustc knows it, or no value ever has it.
fn is_unknown(ty: &Ty) -> bool {
    matches!(ty, Ty::Hole(_) | Ty::Never)
}
