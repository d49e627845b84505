//! Values, tagged with their types.

/// A concrete type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Bool,
    I8,
    U8,
    I32,
    U32,
    I64,
    U64,
    Usize,
    F32,
    F64,
    C32,
    C64,
}

use Kind::*;

impl Kind {
    pub(crate) const ELEMENTS: [Kind; 10] = [I8, U8, I32, U32, I64, U64, F32, F64, C32, C64];

    /// The type's name in Rust.
    pub fn name(self) -> &'static str {
        match self {
            Bool => "bool",
            I8 => "i8",
            U8 => "u8",
            I32 => "i32",
            U32 => "u32",
            I64 => "i64",
            U64 => "u64",
            Usize => "usize",
            F32 => "f32",
            F64 => "f64",
            C32 => "Complex32",
            C64 => "Complex64",
        }
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, I8 | U8 | I32 | U32 | I64 | U64 | Usize)
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, I8 | I32 | I64)
    }

    pub(crate) fn is_real(self) -> bool {
        matches!(self, F32 | F64)
    }

    pub(crate) fn is_complex(self) -> bool {
        matches!(self, C32 | C64)
    }

    /// The type of a real or imaginary part.
    pub(crate) fn part(self) -> Kind {
        match self {
            C32 => F32,
            C64 => F64,
            other => other,
        }
    }

    pub(crate) fn bits(self) -> u32 {
        match self.part() {
            I8 | U8 => 8,
            I32 | U32 | F32 => 32,
            _ => 64,
        }
    }

    pub(crate) fn min(self) -> i128 {
        if self.is_signed() {
            -(1 << (self.bits() - 1))
        } else {
            0
        }
    }

    pub(crate) fn max(self) -> i128 {
        self.min() + (1 << self.bits()) - 1
    }

    /// Rounds to this precision. For `+ - * /` and `sqrt` of `f32`s, rounding twice is harmless:
    /// `f64` has more than twice the digits.
    pub(crate) fn round(self, x: f64) -> f64 {
        if self.part() == F32 {
            x as f32 as f64
        } else {
            x
        }
    }
}

/// What an expression gives.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Integer(Kind, i128),
    Real(Kind, f64),
    Complex(Kind, f64, f64),
    /// A tuple or a local array.
    List(Vec<Value>),
    /// The array or device scalar that is this parameter of the kernel.
    Memory(usize),
}

impl Value {
    /// `n`, wrapped into the type.
    pub(crate) fn integer(kind: Kind, n: i128) -> Value {
        Value::Integer(
            kind,
            (n.wrapping_sub(kind.min()) & ((1 << kind.bits()) - 1)) + kind.min(),
        )
    }

    pub(crate) fn size(n: usize) -> Value {
        Value::Integer(Usize, n as i128)
    }

    /// A real or complex number, rounded to the type.
    pub(crate) fn float(kind: Kind, re: f64, im: f64) -> Value {
        if kind.is_complex() {
            Value::Complex(kind, kind.round(re), kind.round(im))
        } else {
            Value::Real(kind, kind.round(re))
        }
    }

    /// The number in an integer, or 0 or 1 for a `bool`.
    pub fn whole(&self) -> i128 {
        match *self {
            Value::Bool(b) => b.into(),
            Value::Integer(_, n) => n,
            _ => panic!("{self:?} is no integer"),
        }
    }

    /// The real and imaginary parts of a float.
    pub fn parts(&self) -> (f64, f64) {
        match *self {
            Value::Real(_, x) => (x, 0.0),
            Value::Complex(_, re, im) => (re, im),
            _ => panic!("{self:?} is no float"),
        }
    }

    pub(crate) fn is_true(&self) -> bool {
        self.whole() != 0
    }

    /// Whether the bits are the same, NaN payloads aside.
    pub fn is_identical(&self, other: &Value) -> bool {
        self.is_among(std::slice::from_ref(other))
    }

    /// Whether each part is identical to that part of one of `candidates`.
    pub fn is_among(&self, candidates: &[Value]) -> bool {
        let same = |a: f64, b: f64| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
        match self {
            Value::Real(..) | Value::Complex(..) => {
                let (re, im) = self.parts();
                candidates.iter().any(|other| same(re, other.parts().0))
                    && candidates.iter().any(|other| same(im, other.parts().1))
            }
            _ => candidates.contains(self),
        }
    }

    /// Whether two floats agree to a few roundings, as functions with no fixed result must.
    pub fn is_close(&self, other: &Value) -> bool {
        let (Value::Real(kind, _) | Value::Complex(kind, ..)) = *self else {
            return self == other;
        };
        let epsilon = if kind.part() == F32 {
            f32::EPSILON.into()
        } else {
            f64::EPSILON
        };
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        self.is_identical(other) || (a - c).hypot(b - d) <= 8.0 * epsilon * c.hypot(d)
    }
}
