//! The values that a message shows, with their types known only at run time, so that one text serves all variants.

use crate::number::Wide;
use crate::runtime::Cell;
use crate::{Complex32, Complex64, Value};

/// A value of a kernel. Structs, `Option`s and slices are tuples here.
#[derive(Clone)]
pub enum Shown {
    /// One number.
    Number(Number),
    /// The members of a tuple.
    Tuple(Vec<Shown>),
    /// The elements of an array.
    Array(Vec<Shown>),
}

/// One variant for each type that is formatted in a way of its own. A 16-bit float is shown as an `f32` is.
#[derive(Clone, Copy)]
pub enum Number {
    Bool(bool),
    Unsigned(u64),
    I8(i8),
    I16(i16),
    I32(i32),
    I64(i64),
    F32(f32),
    F64(f64),
    C32(Complex32),
    C64(Complex64),
}

/// A number, or a tuple or an array of such types.
#[diagnostic::on_unimplemented(message = "a kernel cannot show a `{Self}`")]
pub trait Show {
    /// The value without its type.
    fn shown(self) -> Shown;
}

impl<T: Value> Show for T {
    fn shown(self) -> Shown {
        Shown::Number(match (self.widen(), size_of::<T>()) {
            (Wide::Unsigned(value), _) if T::TYPE == bool::TYPE => Number::Bool(value != 0),
            (Wide::Unsigned(value), _) => Number::Unsigned(value),
            (Wide::Signed(value), 1) => Number::I8(value as i8),
            (Wide::Signed(value), 2) => Number::I16(value as i16),
            (Wide::Signed(value), 4) => Number::I32(value as i32),
            (Wide::Signed(value), _) => Number::I64(value),
            (Wide::Float(re, im), 8) if T::TYPE.complex => {
                Number::C32(Complex32::new(re as f32, im as f32))
            }
            (Wide::Float(re, im), 16) => Number::C64(Complex64::new(re, im)),
            (Wide::Float(value, _), 8) => Number::F64(value),
            (Wide::Float(value, _), _) => Number::F32(value as f32),
        })
    }
}

impl<T: Show, const N: usize> Show for [T; N] {
    fn shown(self) -> Shown {
        Shown::Array(self.into_iter().map(T::shown).collect())
    }
}

macro_rules! tuple_show {
    ($($member:ident)*) => {
        #[allow(non_snake_case)]
        impl<$($member: Show),*> Show for ($($member,)*) {
            fn shown(self) -> Shown {
                let ($($member,)*) = self;
                Shown::Tuple(vec![$($member.shown()),*])
            }
        }
    };
}
super::local::for_tuples!(tuple_show);

/// The kinds of cell, as in `numbers.hip` and `messages.hip`.
const BOOLEAN: u64 = 0;
const UNSIGNED: u64 = 1;
const SIGNED: u64 = 2;
const REAL: u64 = 3;
const COMPLEX: u64 = 4;
const TUPLE: u64 = 16;
const ARRAY: u64 = 17;

impl Shown {
    /// The values of a GPU's record. `None` if the cells are not what a kernel writes.
    pub(super) fn all_in(cells: &[Cell]) -> Option<Vec<Self>> {
        let mut cells = cells.iter();
        let mut values = Vec::new();
        while cells.len() > 0 {
            values.push(Self::take(&mut cells)?);
        }
        Some(values)
    }

    fn take(cells: &mut std::slice::Iter<'_, Cell>) -> Option<Self> {
        let &[kind, first, second] = cells.next()?;
        let mut members = || (0..first).map(|_| Self::take(cells)).collect::<Option<_>>();
        let single = |bits: u64| f32::from_bits(bits as u32);
        let number = match (kind % 256, kind / 256) {
            (TUPLE, _) => return members().map(Self::Tuple),
            (ARRAY, _) => return members().map(Self::Array),
            (BOOLEAN, _) => Number::Bool(first != 0),
            (UNSIGNED, _) => Number::Unsigned(first),
            (SIGNED, 1) => Number::I8(first as i8),
            (SIGNED, 2) => Number::I16(first as i16),
            (SIGNED, 4) => Number::I32(first as i32),
            (SIGNED, 8) => Number::I64(first as i64),
            (REAL, 4) => Number::F32(single(first)),
            (REAL, 8) => Number::F64(f64::from_bits(first)),
            (COMPLEX, 8) => Number::C32(Complex32::new(single(first), single(first >> 32))),
            (COMPLEX, 16) => Number::C64(Complex64::new(
                f64::from_bits(first),
                f64::from_bits(second),
            )),
            _ => return None,
        };
        Some(Self::Number(number))
    }

    /// How many cells it takes on a GPU.
    pub(super) fn cells(&self) -> usize {
        1 + self.members().iter().map(Self::cells).sum::<usize>()
    }

    /// Those of a tuple or an array.
    pub(super) fn members(&self) -> &[Self] {
        match self {
            Self::Number(_) => &[],
            Self::Tuple(members) | Self::Array(members) => members,
        }
    }
}
