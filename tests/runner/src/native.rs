//! Turns the oracle's values into Rust's own types, and back.

use sparse_core::{Complex32, Complex64};
use sparse_oracle::Value;

/// Calls `function::<T>` for the type that `kind` names, which is an element's or one of those listed last.
macro_rules! typed {
    ($kind:expr, $function:ident $arguments:tt $(, $other:ident: $ty:ty)*) => {
        match $kind {
            Kind::I8 => $function::<i8> $arguments,
            Kind::U8 => $function::<u8> $arguments,
            Kind::I32 => $function::<i32> $arguments,
            Kind::U32 => $function::<u32> $arguments,
            Kind::I64 => $function::<i64> $arguments,
            Kind::U64 => $function::<u64> $arguments,
            Kind::F32 => $function::<f32> $arguments,
            Kind::F64 => $function::<f64> $arguments,
            Kind::C32 => $function::<sparse_core::Complex32> $arguments,
            Kind::C64 => $function::<sparse_core::Complex64> $arguments,
            $(Kind::$other => $function::<$ty> $arguments,)*
            #[allow(unreachable_patterns)]
            kind => unreachable!("there are no arrays of {kind:?}"),
        }
    };
}
pub(crate) use typed;

/// A type that kernels take and return.
pub trait Native: sparse_core::Value {
    fn from_value(value: Value) -> Self;
    fn to_value(self) -> Value;
}

macro_rules! native {
    ($($ty:ty),* => |$value:ident| $from:expr, |$this:ident| $to:expr) => {$(
        impl Native for $ty {
            fn from_value($value: Value) -> Self {
                $from
            }

            fn to_value(self) -> Value {
                let $this = self;
                $to
            }
        }
    )*};
}

native!(bool => |value| value.whole() != 0, |truth| Value::Integer(truth.into()));
native!(i8, u8, i32, u32, i64, u64, usize => |value| value.whole() as _, |n| Value::Integer(n as _));
native!(f32, f64 => |value| value.parts().0 as _, |x| Value::Float(x as _, 0.0));
native!(Complex32, Complex64
    => |value| Self::new(value.parts().0 as _, value.parts().1 as _), |z| Value::Float(z.re as _, z.im as _));

/// What kernels return.
pub trait Results {
    fn values(self) -> Vec<Value>;
}

impl Results for () {
    fn values(self) -> Vec<Value> {
        Vec::new()
    }
}

impl<A: Native> Results for A {
    fn values(self) -> Vec<Value> {
        vec![self.to_value()]
    }
}

impl<A: Native, B: Native> Results for (A, B) {
    fn values(self) -> Vec<Value> {
        vec![self.0.to_value(), self.1.to_value()]
    }
}

impl<A: Native, B: Native, C: Native> Results for (A, B, C) {
    fn values(self) -> Vec<Value> {
        vec![self.0.to_value(), self.1.to_value(), self.2.to_value()]
    }
}
