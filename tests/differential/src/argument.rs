//! Moves the interpreter's values to and from a device.

use num_complex::{Complex32, Complex64};
use sparse_core::prelude::*;
use sparse_core::{Error, SliceMut};
use sparse_oracle::{Kind, Parameter, Passing, Value};
use std::any::Any;
use std::ops::Range;

/// What a launcher returned.
pub type Launched = Result<Vec<Value>, Error>;

/// An argument of any type.
pub struct Argument {
    held: Box<dyn Any>,
    /// The part of a buffer that the kernel gets. The rest must stay as it is.
    window: Range<usize>,
    download: fn(&Stream, &mut Argument) -> Launched,
}

/// Calls `function::<T>` for the type that `kind` names.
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
            Kind::C32 => $function::<Complex32> $arguments,
            Kind::C64 => $function::<Complex64> $arguments,
            $(Kind::$other => $function::<$ty> $arguments,)*
            #[allow(unreachable_patterns)]
            kind => unreachable!("there are no arrays of {kind:?}"),
        }
    };
}

impl Argument {
    /// An array gets `margin` elements on either side, which also varies its alignment.
    pub fn new(
        stream: &Stream,
        parameter: &Parameter,
        values: &[Value],
        margin: usize,
        base: IndexBase,
    ) -> Result<Argument, Error> {
        let kind = parameter.ty.kind;
        match parameter.passing {
            Passing::ByValue => Ok(typed!(kind, by_value(&values[0]), Bool: bool, Usize: usize)),
            Passing::DeviceScalar => {
                typed!(kind, scalar(stream, &values[0]), Bool: bool, Usize: usize)
            }
            Passing::Slice(_) => typed!(kind, array(stream, values, margin)),
            Passing::Offsets if kind == Kind::I32 => offsets::<i32>(stream, values, base),
            Passing::Offsets => offsets::<i64>(stream, values, base),
        }
    }

    fn holding(held: impl Any) -> Argument {
        Argument {
            held: Box::new(held),
            window: 0..0,
            download: |_, _| Ok(Vec::new()),
        }
    }

    pub fn get<T: Any>(&mut self) -> &mut T {
        self.held
            .downcast_mut()
            .expect("the launcher asks for the parameter's type")
    }

    pub fn slice<T: Element>(&mut self) -> SliceMut<'_, T> {
        let window = self.window.clone();
        self.get::<Buffer<T>>()
            .slice_mut(window)
            .expect("the window is inside the buffer")
    }

    /// What the argument now holds, or `None` if something beside it was written.
    pub fn contents(&mut self, stream: &Stream) -> Result<Option<Vec<Value>>, Error> {
        let mut all = (self.download)(stream, self)?;
        let inside = all.drain(self.window.clone()).collect();
        Ok(all.iter().all(is_margin).then_some(inside))
    }
}

const MARGIN: u8 = 113;

fn is_margin(value: &Value) -> bool {
    match value {
        Value::Integer(_, n) => *n == MARGIN.into(),
        _ => value.parts() == (MARGIN.into(), 0.0),
    }
}

fn by_value<T: Native>(value: &Value) -> Argument {
    Argument::holding(T::from_value(value))
}

fn scalar<T: Native>(stream: &Stream, value: &Value) -> Result<Argument, Error> {
    Ok(Argument {
        held: Box::new(stream.scalar(T::from_value(value))?),
        window: 0..1,
        download: |stream, this| Ok(vec![stream.read(this.get::<DeviceScalar<T>>())?.to_value()]),
    })
}

fn array<T: Native + Element>(
    stream: &Stream,
    values: &[Value],
    margin: usize,
) -> Result<Argument, Error> {
    let filler = match T::ZERO.to_value() {
        Value::Integer(kind, _) => Value::Integer(kind, MARGIN.into()),
        _ => Value::Real(Kind::F64, MARGIN.into()),
    };
    let side = std::iter::repeat_n(&filler, margin);
    let all: Vec<T> = side
        .clone()
        .chain(values)
        .chain(side)
        .map(T::from_value)
        .collect();
    Ok(Argument {
        held: Box::new(stream.upload(&all)?),
        window: margin..margin + values.len(),
        download: |stream, this| {
            Ok(stream
                .download(this.get::<Buffer<T>>())?
                .into_iter()
                .map(T::to_value)
                .collect())
        },
    })
}

fn offsets<I: Native + SparseIndex>(
    stream: &Stream,
    values: &[Value],
    base: IndexBase,
) -> Result<Argument, Error> {
    let values: Vec<I> = values.iter().map(I::from_value).collect();
    Ok(Argument::holding(
        stream.offsets(&stream.upload(&values)?, base)?,
    ))
}

/// A type that kernels take and return.
pub trait Native: sparse_core::Value {
    fn from_value(value: &Value) -> Self;
    fn to_value(self) -> Value;
}

macro_rules! native {
    ($($ty:ty: $kind:ident),* => |$value:ident| $from:expr, |$this:ident, $tag:ident| $to:expr) => {$(
        impl Native for $ty {
            fn from_value($value: &Value) -> Self { $from }

            fn to_value(self) -> Value {
                let ($this, $tag) = (self, Kind::$kind);
                $to
            }
        }
    )*};
}

native!(bool: Bool => |value| value.whole() != 0, |b, _kind| Value::Bool(b));
native!(i8: I8, u8: U8, i32: I32, u32: U32, i64: I64, u64: U64, usize: Usize
    => |value| value.whole() as _, |n, kind| Value::Integer(kind, n as _));
native!(f32: F32, f64: F64 => |value| value.parts().0 as _, |x, kind| Value::Real(kind, x as _));
native!(Complex32: C32, Complex64: C64
    => |value| Self::new(value.parts().0 as _, value.parts().1 as _), |z, kind| Value::Complex(kind, z.re as _, z.im as _));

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

pub fn returned(result: Result<impl Results, Error>) -> Launched {
    Ok(result?.values())
}
