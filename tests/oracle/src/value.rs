//! The numbers that go into a kernel and come out of it.

use crate::ty::Kind;

/// A number of any type. The parameter that it belongs to says which.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// For a `bool`, 0 or 1.
    Integer(i128),
    /// The real and the imaginary part.
    Float(f64, f64),
}

impl Value {
    pub fn whole(self) -> i128 {
        match self {
            Value::Integer(n) => n,
            Value::Float(..) => panic!("{self:?} is no integer"),
        }
    }

    pub fn parts(self) -> (f64, f64) {
        match self {
            Value::Float(re, im) => (re, im),
            Value::Integer(_) => panic!("{self:?} is no float"),
        }
    }

    /// Whether the bits are the same, NaN payloads aside.
    pub fn is_identical(self, other: Value) -> bool {
        let same = |a: f64, b: f64| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
        match (self, other) {
            (Value::Float(a, b), Value::Float(c, d)) => same(a, c) && same(b, d),
            _ => self == other,
        }
    }

    /// Whether two floats of this type agree to a few roundings, as functions with no fixed result must.
    pub fn is_close(self, other: Value, kind: Kind) -> bool {
        let epsilon = if kind.bits() == 32 {
            f32::EPSILON.into()
        } else {
            f64::EPSILON
        };
        let (a, b) = self.parts();
        let (c, d) = other.parts();
        self.is_identical(other) || (a - c).hypot(b - d) <= 8.0 * epsilon * c.hypot(d)
    }
}
