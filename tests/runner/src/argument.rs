//! Moves the oracle's values to and from a device.

use crate::native::{Native, Results, typed};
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

impl Argument {
    /// An array gets `margin` elements on either side, which also varies its alignment.
    pub(crate) fn new(
        stream: &Stream,
        parameter: &Parameter,
        values: &[Value],
        margin: usize,
        base: IndexBase,
    ) -> Result<Argument, Error> {
        let kind = parameter.ty.kind;
        let shift = |position: &Value| Value::Integer(position.whole() + base.first() as i128);
        let stored: Vec<Value> = match parameter.holds_positions() {
            true => values.iter().map(shift).collect(),
            false => values.to_vec(),
        };
        let values = &stored[..];
        match parameter.passing {
            Passing::ByValue => Ok(typed!(kind, by_value(values[0]), Bool: bool, Usize: usize)),
            Passing::DeviceScalar => {
                typed!(kind, scalar(stream, values[0]), Bool: bool, Usize: usize)
            }
            Passing::Slice(_) => typed!(kind, array(stream, values, margin)),
            Passing::Triples(_) => typed!(kind, triples(stream, values)),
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
    pub(crate) fn contents(&mut self, stream: &Stream) -> Result<Option<Vec<Value>>, Error> {
        let mut all = (self.download)(stream, self)?;
        let inside = all.drain(self.window.clone()).collect();
        Ok(all.iter().all(is_margin).then_some(inside))
    }
}

const MARGIN: u8 = 113;

fn is_margin(value: &Value) -> bool {
    *value == Value::Integer(MARGIN.into()) || *value == Value::Float(MARGIN.into(), 0.0)
}

fn by_value<T: Native>(value: Value) -> Argument {
    Argument::holding(T::from_value(value))
}

fn scalar<T: Native>(stream: &Stream, value: Value) -> Result<Argument, Error> {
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
        Value::Integer(_) => Value::Integer(MARGIN.into()),
        Value::Float(..) => Value::Float(MARGIN.into(), 0.0),
    };
    let side = std::iter::repeat_n(&filler, margin);
    let all: Vec<T> = side
        .clone()
        .chain(values)
        .chain(side)
        .copied()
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

fn triples<T: Native + Element>(stream: &Stream, values: &[Value]) -> Result<Argument, Error> {
    let numbers: Vec<T> = values.iter().copied().map(T::from_value).collect();
    Ok(Argument {
        held: Box::new(stream.upload(numbers.as_chunks::<3>().0)?),
        window: 0..values.len(),
        download: |stream, this| {
            let triples = stream.download(this.get::<Buffer<[T; 3]>>())?;
            Ok(triples.into_iter().flatten().map(T::to_value).collect())
        },
    })
}

fn offsets<I: Native + SparseIndex>(
    stream: &Stream,
    values: &[Value],
    base: IndexBase,
) -> Result<Argument, Error> {
    let values: Vec<I> = values.iter().copied().map(I::from_value).collect();
    Ok(Argument::holding(
        stream.offsets(&stream.upload(&values)?, base)?,
    ))
}

pub fn returned(result: Result<impl Results, Error>) -> Launched {
    Ok(result?.values())
}
