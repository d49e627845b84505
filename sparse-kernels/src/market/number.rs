//! The values of a file as each element type.

use std::any::Any;

use num_complex::Complex;
use sparse_core::{Element, Scalar};

use super::cursor::{Cursor, quote};
use super::float::{self, Float, Underflow};
use super::header::Field;
use super::quick;
use super::whole::whole_number;

/// What reading and writing need of an element type. Being a table, not a trait, it lets callers
/// be generic over plain `Element`, and keeps the parsing of numbers out of their builds.
pub(super) struct Codec<T> {
    pub name: &'static str,
    /// The field of a file written from this type.
    pub field: Field,
    /// Takes the words of one value in a file of the given field, which is not `Pattern`.
    pub read: fn(&mut Cursor<'_>, Field, Underflow) -> Result<T, String>,
    /// The same for the usual spellings, from [`quick`].
    pub quick: Quick<T>,
    pub write: fn(T, &mut Vec<u8>),
    pub negate: fn(T) -> Option<T>,
    pub add: fn(T, T) -> Option<T>,
    pub is_real: fn(T) -> bool,
}

type Quick<T> = fn(&[u8], Field) -> Option<(T, &[u8])>;

impl<T: Element> Codec<T> {
    pub fn find() -> Result<&'static Self, String> {
        let codec = CODECS
            .iter()
            .find_map(|&codec| (codec as &dyn Any).downcast_ref());
        let name = std::any::type_name::<T>();
        codec.ok_or_else(|| format!("values are not read or written as {name}: go through f32"))
    }
}

/// The sum of two repeated entries, unless an integer overflows or `T` is a 16-bit float.
#[cfg(any(feature = "sprs", feature = "faer", feature = "nalgebra-sparse"))]
pub fn checked_add<T: Element>(a: T, b: T) -> Option<T> {
    (Codec::find().ok()?.add)(a, b)
}

macro_rules! floats {
    ($type:ty, $name:literal, $field:ident, $read:expr, $quick:expr, $write:expr) => {
        &Codec::<$type> {
            name: $name,
            field: Field::$field,
            read: $read,
            quick: $quick,
            write: $write,
            negate: |value| Some(-value),
            add: |a, b| Some(a + b),
            is_real: |value| Scalar::im(value) == 0.0,
        }
    };
}

macro_rules! integers {
    ($type:ident, $field:ident) => {
        &Codec::<$type> {
            name: stringify!($type),
            field: Field::$field,
            read: |cursor, _, _| read_integer(cursor, stringify!($type)),
            quick: quick::integer,
            write: write_integer,
            negate: $type::checked_neg,
            add: $type::checked_add,
            is_real: |_| true,
        }
    };
}

static CODECS: [&(dyn Any + Sync); 10] = [
    floats!(f64, "f64", Real, read_real, quick::real, float::write),
    floats!(f32, "f32", Real, read_real, quick::real, float::write),
    floats!(
        Complex<f64>,
        "Complex64",
        Complex,
        read_complex,
        quick::complex,
        write_complex
    ),
    floats!(
        Complex<f32>,
        "Complex32",
        Complex,
        read_complex,
        quick::complex,
        write_complex
    ),
    integers!(i8, Integer),
    integers!(u8, Integer),
    integers!(i32, Integer),
    integers!(u32, Integer),
    integers!(i64, Integer),
    integers!(u64, Unsigned),
];

fn read_real<F: Float>(
    cursor: &mut Cursor<'_>,
    field: Field,
    underflow: Underflow,
) -> Result<F, String> {
    let word = cursor
        .word()
        .ok_or("the line ends before the imaginary part")?;
    let value: F = float::read(word)?;
    if underflow == Underflow::Refuse && value.underflowed(word) {
        return Err(format!("{} is too small for {}", quote(word), F::NAME));
    }
    if matches!(field, Field::Integer | Field::Unsigned) && whole_number(word).is_err() {
        return Err(format!(
            "{} is not a whole number, but the banner says `{field}`",
            quote(word)
        ));
    }
    Ok(value)
}

fn read_complex<F: Float>(
    cursor: &mut Cursor<'_>,
    field: Field,
    underflow: Underflow,
) -> Result<Complex<F>, String> {
    let re = read_real(cursor, field, underflow)?;
    let im = if field == Field::Complex {
        read_real(cursor, field, underflow)?
    } else {
        F::with_bits(0)
    };
    Ok(Complex::new(re, im))
}

fn write_complex<F: Float>(value: Complex<F>, text: &mut Vec<u8>) {
    float::write(value.re, text);
    text.push(b' ');
    float::write(value.im, text);
}

fn read_integer<T: TryFrom<i128>>(cursor: &mut Cursor<'_>, name: &str) -> Result<T, String> {
    let word = cursor.word().unwrap_or_default();
    T::try_from(whole_number(word)?).map_err(|_| format!("{} does not fit {name}", quote(word)))
}

pub(super) fn write_integer<T: itoa::Integer>(value: T, text: &mut Vec<u8>) {
    text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}
