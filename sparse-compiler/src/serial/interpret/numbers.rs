//! The operations on numbers. Integers are computed exactly and then wrapped, and `f32`s in `f64` and then rounded.

use super::{Stop, Value};
use crate::serial::{Fold, Named, Op, Prim, round};
use std::cmp::Ordering;

/// `op` on operands of which the first has the type `prim`.
pub fn apply(op: Op, prim: Prim, operands: &[Value]) -> Result<Value, Stop> {
    let result = match operands {
        [left, right] if op.compares() => Some(Value::Bool(compare(op, left, right))),
        [Value::Bool(a)] if op == Op::Not => Some(Value::Bool(!a)),
        [Value::Bool(a), Value::Bool(b)] => logical(op, *a, *b).map(Value::Bool),
        [Value::Int(a)] => unary_integer(op, prim, *a),
        [Value::Int(a), Value::Int(b)] => exact(op, prim, *a, *b).map(|value| wrap(value, prim)),
        [Value::Float(a)] => unary_float(op, prim, *a),
        [Value::Float(a), Value::Float(b)] => binary_float(op, *a, *b).map(|x| rounded(x, prim)),
        [Value::Float(a), Value::Float(b), Value::Float(c)] if op == Op::Math("mul_add") => {
            Some(Value::Float(match prim {
                Prim::F32 => (*a as f32).mul_add(*b as f32, *c as f32).into(),
                _ => a.mul_add(*b, *c),
            }))
        }
        _ => None,
    };
    result.ok_or_else(|| unsupported(op, prim))
}

/// The same, or `None` where Rust would panic in a debug build.
pub fn checked(op: Op, prim: Prim, operands: &[Value]) -> Result<Option<Value>, Stop> {
    let [Value::Int(a), Value::Int(b)] = *operands else {
        return apply(op, prim, operands).map(Some);
    };
    let fits = |value: i128| wrap(value, prim) == Value::Int(value);
    let panics = match op {
        Op::Div | Op::Rem => b == 0 || !fits(a / b),
        Op::Add => !fits(a + b),
        Op::Sub => !fits(a - b),
        Op::Mul => !a.checked_mul(b).is_some_and(fits),
        _ => return Err(unsupported(op, prim)),
    };
    if panics {
        return Ok(None);
    }
    apply(op, prim, operands).map(Some)
}

/// `value as prim`.
pub fn cast(value: &Value, prim: Prim) -> Value {
    match (value, prim.range()) {
        (Value::Bool(_), _) if prim == Prim::Bool => value.clone(),
        (Value::Bool(value), _) => cast(&Value::Int(i128::from(*value)), prim),
        (Value::Int(value), Some(_)) => wrap(*value, prim),
        (Value::Int(value), None) => match prim {
            Prim::Bool => Value::Bool(*value != 0),
            Prim::F32 => Value::Float((*value as f32).into()),
            _ => Value::Float(*value as f64),
        },
        (Value::Float(value), Some((least, greatest))) => {
            Value::Int((*value as i128).clamp(least, greatest))
        }
        (Value::Float(value), None) => rounded(*value, prim),
        (Value::List(_), _) => panic!("{value:?} should be a number"),
    }
}

pub fn literal(digits: &str, prim: Prim) -> Value {
    let (narrow, wide) = round(digits);
    Value::Float(if prim == Prim::F32 {
        narrow.into()
    } else {
        wide
    })
}

pub fn named(named: Named, prim: Prim) -> Result<Value, Stop> {
    let float = |narrow: f32, wide: f64| {
        Value::Float(if prim == Prim::F32 {
            narrow.into()
        } else {
            wide
        })
    };
    Ok(match named {
        Named::Associated("ZERO") => cast(&Value::Int(0), prim),
        Named::Associated("ONE") => cast(&Value::Int(1), prim),
        Named::Associated("INFINITY") => Value::Float(f64::INFINITY),
        Named::Associated("NEG_INFINITY") => Value::Float(f64::NEG_INFINITY),
        Named::Associated("NAN") => Value::Float(f64::NAN),
        Named::Associated("EPSILON") => float(f32::EPSILON, f64::EPSILON),
        Named::Associated("MAX") => float(f32::MAX, f64::MAX),
        Named::Associated("MIN") => float(f32::MIN, f64::MIN),
        Named::Associated("MIN_POSITIVE") => float(f32::MIN_POSITIVE, f64::MIN_POSITIVE),
        Named::Associated(name) => return Err(Stop::Unsupported(format!("`{name}`"))),
        Named::Identity(fold) => identity(fold, prim),
        Named::DebugBuild | Named::AllowsWide(_) => Value::Bool(true),
    })
}

/// The value of the integer type `prim` that has the same low bits.
pub fn wrap(value: i128, prim: Prim) -> Value {
    let (least, greatest) = prim.range().expect("only integers wrap");
    Value::Int((value.wrapping_sub(least) & (greatest - least)) + least)
}

fn identity(fold: Fold, prim: Prim) -> Value {
    match (fold, prim.range()) {
        (Fold::Sum, _) => cast(&Value::Float(-0.0), prim),
        (Fold::Min, Some((_, greatest))) => Value::Int(greatest),
        (Fold::Max, Some((least, _))) => Value::Int(least),
        (Fold::Min | Fold::Max, None) => Value::Float(f64::NAN),
        (Fold::Product, _) => cast(&Value::Int(1), prim),
        (Fold::Or | Fold::Xor, _) => cast(&Value::Int(0), prim),
        (Fold::And, _) => cast(&Value::Int(-1), prim),
    }
}

fn compare(op: Op, left: &Value, right: &Value) -> bool {
    let order = match (left, right) {
        (Value::Bool(a), Value::Bool(b)) => a.partial_cmp(b),
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        _ => left.int().partial_cmp(&right.int()),
    };
    match op {
        Op::Eq => order.is_some_and(Ordering::is_eq),
        Op::Ne => !order.is_some_and(Ordering::is_eq),
        Op::Lt => order.is_some_and(Ordering::is_lt),
        Op::Le => order.is_some_and(Ordering::is_le),
        Op::Gt => order.is_some_and(Ordering::is_gt),
        _ => order.is_some_and(Ordering::is_ge),
    }
}

fn logical(op: Op, a: bool, b: bool) -> Option<bool> {
    match op {
        Op::BitAnd => Some(a & b),
        Op::BitOr => Some(a | b),
        Op::BitXor => Some(a ^ b),
        _ => None,
    }
}

fn unary_integer(op: Op, prim: Prim, a: i128) -> Option<Value> {
    let bits = wrap(a, prim.unsigned()).int() as u64;
    Some(match op {
        Op::Neg => wrap(-a, prim),
        Op::Not => wrap(!a, prim),
        Op::Abs => wrap(a.abs(), prim),
        Op::Conj => Value::Int(a),
        Op::Bits("count_ones") => Value::Int(bits.count_ones().into()),
        Op::Bits("leading_zeros") => {
            Value::Int(i128::from(bits.leading_zeros()) - 64 + 8 * i128::from(prim.bytes()))
        }
        Op::Bits("from_bits") if prim == Prim::U32 => {
            Value::Float(f32::from_bits(bits as u32).into())
        }
        Op::Bits("from_bits") => Value::Float(f64::from_bits(bits)),
        Op::Test("is_nan" | "is_inf") => Value::Bool(false),
        _ => return None,
    })
}

/// A result whose low bits are right.
fn exact(op: Op, prim: Prim, a: i128, b: i128) -> Option<i128> {
    let (least, greatest) = prim.range()?;
    let bits = i128::from((greatest - least).count_ones());
    Some(match op {
        Op::Add | Op::WrappingAdd => a + b,
        Op::Sub | Op::WrappingSub => a - b,
        Op::Mul | Op::WrappingMul => a.wrapping_mul(b),
        Op::Div => a.checked_div(b)?,
        Op::Rem => a.checked_rem(b)?,
        Op::BitAnd => a & b,
        Op::BitOr => a | b,
        Op::BitXor => a ^ b,
        Op::Shl => a << b.rem_euclid(bits),
        Op::Shr => a >> b.rem_euclid(bits),
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        _ => return None,
    })
}

fn unary_float(op: Op, prim: Prim, a: f64) -> Option<Value> {
    let value = match op {
        Op::Test("is_nan") => return Some(Value::Bool(a.is_nan())),
        Op::Test("is_inf") => return Some(Value::Bool(a.is_infinite())),
        Op::Bits("to_bits") if prim == Prim::F32 => {
            return Some(Value::Int((a as f32).to_bits().into()));
        }
        Op::Bits("to_bits") => return Some(Value::Int(a.to_bits().into())),
        Op::Neg => -a,
        Op::Abs => a.abs(),
        Op::Conj | Op::Part("re") => a,
        Op::Part("im") => 0.0,
        Op::Part("norm_sqr") => a * a,
        Op::Math("sqrt") => a.sqrt(),
        Op::Math("floor") => a.floor(),
        Op::Math("ceil") => a.ceil(),
        Op::Math("round") => a.round(),
        Op::Math("trunc") => a.trunc(),
        Op::Math("exp") => a.exp(),
        Op::Math("ln") => a.ln(),
        Op::Math("sin") => a.sin(),
        Op::Math("cos") => a.cos(),
        Op::Math("tanh") => a.tanh(),
        _ => return None,
    };
    Some(rounded(value, prim))
}

fn binary_float(op: Op, a: f64, b: f64) -> Option<f64> {
    Some(match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        Op::Rem => a % b,
        // Equal values may be the two zeros, of which `-0.0` counts as the lesser.
        Op::Min if a == b => f64::from_bits(a.to_bits() | b.to_bits()),
        Op::Max if a == b => f64::from_bits(a.to_bits() & b.to_bits()),
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::Math("copysign") => a.copysign(b),
        Op::Math("powf") => a.powf(b),
        _ => return None,
    })
}

fn rounded(value: f64, prim: Prim) -> Value {
    Value::Float(match prim {
        Prim::F32 => (value as f32).into(),
        _ => value,
    })
}

fn unsupported(op: Op, prim: Prim) -> Stop {
    Stop::Unsupported(format!("`{}` on `{}`", op.function(), prim.rust_name()))
}
