//! What each operator, method and cast gives.

use crate::value::{Kind, Value};
use std::cmp::Ordering;

pub fn unary(operator: &str, operand: Value) -> Value {
    match (operator, operand) {
        ("!", Value::Bool(b)) => Value::Bool(!b),
        ("!", Value::Integer(kind, n)) => Value::integer(kind, !n),
        ("-", Value::Integer(kind, n)) => Value::integer(kind, -n),
        ("-", Value::Real(kind, x)) => Value::Real(kind, -x),
        ("-", Value::Complex(kind, re, im)) => Value::Complex(kind, -re, -im),
        (_, operand) => panic!("no {operator} of {operand:?}"),
    }
}

/// `None` where Rust would panic.
pub fn binary(operator: &str, left: &Value, right: &Value) -> Option<Value> {
    let order = || match left {
        Value::Real(_, x) => x.partial_cmp(&right.parts().0),
        _ => Some(left.whole().cmp(&right.whole())),
    };
    Some(match (operator, left) {
        ("==", _) => Value::Bool(left == right),
        ("!=", _) => Value::Bool(left != right),
        ("<", _) => Value::Bool(order().is_some_and(Ordering::is_lt)),
        ("<=", _) => Value::Bool(order().is_some_and(Ordering::is_le)),
        (">", _) => Value::Bool(order().is_some_and(Ordering::is_gt)),
        (">=", _) => Value::Bool(order().is_some_and(Ordering::is_ge)),
        (_, Value::Bool(_)) => {
            Value::Bool(integer(operator, Kind::U8, left.whole(), right.whole())? != 0)
        }
        (_, &Value::Integer(kind, n)) => {
            Value::integer(kind, integer(operator, kind, n, right.whole())?)
        }
        (_, &Value::Real(kind, x)) => Value::float(kind, real(operator, x, right.parts().0), 0.0),
        (_, &Value::Complex(kind, ..)) => complex(operator, kind, left.parts(), right.parts()),
        _ => panic!("no {operator} of {left:?}"),
    })
}

fn integer(operator: &str, kind: Kind, a: i128, b: i128) -> Option<i128> {
    let shift = b as u32 % kind.bits();
    Some(match operator {
        "/" | "%" if b == 0 || a == kind.min() && b == -1 => return None,
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a / b,
        "%" => a % b,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a << shift,
        ">>" => a >> shift,
        _ => panic!("no {operator} of integers"),
    })
}

fn real(operator: &str, a: f64, b: f64) -> f64 {
    match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => a % b,
        _ => panic!("no {operator} of reals"),
    }
}

fn complex(operator: &str, kind: Kind, (a, b): (f64, f64), (c, d): (f64, f64)) -> Value {
    let times = |x: f64, y: f64| kind.round(x * y);
    let (re, im) = match operator {
        "*" => (times(a, c) - times(b, d), times(a, d) + times(b, c)),
        // Only ever compared within a tolerance, on operands near one.
        "/" => (
            (a * c + b * d) / (c * c + d * d),
            (b * c - a * d) / (c * c + d * d),
        ),
        _ => (real(operator, a, c), real(operator, b, d)),
    };
    Value::float(kind, re, im)
}

pub fn method(name: &str, receiver: Value, arguments: &[Value]) -> Value {
    let kind = match receiver {
        Value::Real(kind, _) | Value::Complex(kind, ..) => kind,
        Value::Integer(kind, n) => {
            return match name {
                "min" => Value::Integer(kind, n.min(arguments[0].whole())),
                "max" => Value::Integer(kind, n.max(arguments[0].whole())),
                "is_nan" | "is_inf" => Value::Bool(false),
                "conj" => receiver,
                _ => panic!("no {name} of integers"),
            };
        }
        _ => panic!("no {name} of {receiver:?}"),
    };
    let (x, im) = receiver.parts();
    let argument = |n: usize| arguments[n].parts().0;
    let result = match name {
        "is_nan" => return Value::Bool(x.is_nan() || im.is_nan()),
        "is_inf" => return Value::Bool(x.is_infinite() || im.is_infinite()),
        "conj" => return Value::float(kind, x, -im),
        "re" => x,
        "im" => im,
        "abs" => x.hypot(im),
        "norm_sqr" => kind.round(x * x) + kind.round(im * im),
        "min" => extreme(Ordering::Less, x, argument(0)),
        "max" => extreme(Ordering::Greater, x, argument(0)),
        "sqrt" => x.sqrt(),
        "floor" => x.floor(),
        "ceil" => x.ceil(),
        "mul_add" if kind == Kind::F32 => (x as f32)
            .mul_add(argument(0) as f32, argument(1) as f32)
            .into(),
        "mul_add" => x.mul_add(argument(0), argument(1)),
        "powi" => power(kind, x, arguments[0].whole()),
        "powf" => x.powf(argument(0)),
        "exp" => x.exp(),
        "ln" => x.ln(),
        "sin" => x.sin(),
        "cos" => x.cos(),
        "tanh" => x.tanh(),
        _ => panic!("no {name} of floats"),
    };
    Value::float(kind.part(), result, 0.0)
}

/// Passes over NaN, and has -0 below +0.
fn extreme(wanted: Ordering, a: f64, b: f64) -> f64 {
    if b.is_nan() || !a.is_nan() && a.total_cmp(&b) == wanted {
        a
    } else {
        b
    }
}

/// Squares and multiplies from the low bit, and takes the reciprocal last.
fn power(kind: Kind, mut square: f64, exponent: i128) -> f64 {
    let mut product = 1.0;
    for bit in 0..32 {
        if exponent.abs() >> bit & 1 == 1 {
            product = kind.round(product * square);
        }
        square = kind.round(square * square);
    }
    if exponent < 0 { 1.0 / product } else { product }
}

pub fn cast(value: &Value, to: Kind) -> Value {
    match *value {
        Value::Real(_, x) if to.is_integer() => {
            Value::Integer(to, (x as i128).clamp(to.min(), to.max()))
        }
        Value::Real(..) | Value::Complex(..) => Value::float(to, value.parts().0, value.parts().1),
        _ if to.is_integer() => Value::integer(to, value.whole()),
        // Going through `f64` would round twice.
        _ if to.part() == Kind::F32 => Value::float(to, (value.whole() as f32).into(), 0.0),
        _ => Value::float(to, value.whole() as f64, 0.0),
    }
}
