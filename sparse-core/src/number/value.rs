//! What every number shares: a name, bytes, and conversion by `as`.

use super::Cell;
use num_complex::{Complex32, Complex64};
use std::fmt::Debug;

/// A number type, as variant names and HIP spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// `f32`, `c64`, `usize`, ...
    pub name: &'static str,
    /// Whether it has an imaginary part, which `as` may not drop.
    pub complex: bool,
}

/// The widest form of each kind of number. Going through it rounds once, as `as` does.
#[derive(Clone, Copy, Debug)]
pub enum Wide {
    Signed(i64),
    Unsigned(u64),
    Float(f64, f64),
}

/// Out of reach of other crates, which seals [`Value`].
pub trait Convert: Sized {
    fn widen(self) -> Wide;
    fn narrow(wide: Wide) -> Self;
}

/// One number: any [`Element`](super::Element), `i16`, `u16`, `isize`, `usize` or `bool`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a number type of the kernel language")]
pub trait Value:
    Convert + Cell + Copy + Default + Debug + PartialEq + Send + Sync + 'static
{
    #[doc(hidden)]
    const TYPE: Type;
    /// The value's bytes, then zeros.
    #[doc(hidden)]
    fn to_slot(self) -> [u8; 16];
    #[doc(hidden)]
    fn from_slot(slot: [u8; 16]) -> Self;
}

fn slot(parts: &[&[u8]]) -> [u8; 16] {
    let mut slot = [0; 16];
    for (n, part) in parts.iter().enumerate() {
        slot[n * part.len()..][..part.len()].copy_from_slice(part);
    }
    slot
}

fn part<const N: usize>(slot: [u8; 16], n: usize) -> [u8; N] {
    std::array::from_fn(|byte| slot[n * N + byte])
}

macro_rules! plain_values {
    ($($t:ident)*) => {$(
        impl Value for $t {
            const TYPE: Type = Type { name: stringify!($t), complex: false };
            fn to_slot(self) -> [u8; 16] {
                slot(&[&self.to_le_bytes()])
            }
            fn from_slot(slot: [u8; 16]) -> Self {
                Self::from_le_bytes(part(slot, 0))
            }
        }
    )*};
}
plain_values!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize f32 f64);

macro_rules! primitive_conversions {
    ($($t:ident)* => $widen:expr) => {$(
        impl Convert for $t {
            #[inline(always)]
            fn widen(self) -> Wide {
                $widen(self as _)
            }
            #[inline(always)]
            fn narrow(wide: Wide) -> Self {
                match wide {
                    Wide::Signed(v) => v as $t,
                    Wide::Unsigned(v) => v as $t,
                    Wide::Float(v, _) => v as $t,
                }
            }
        }
    )*};
}
primitive_conversions!(i8 i16 i32 i64 isize => Wide::Signed);
primitive_conversions!(u8 u16 u32 u64 usize => Wide::Unsigned);
primitive_conversions!(f32 f64 => |re| Wide::Float(re, 0.0));

impl Convert for bool {
    #[inline(always)]
    fn widen(self) -> Wide {
        Wide::Unsigned(self.into())
    }
    fn narrow(wide: Wide) -> Self {
        u64::narrow(wide) != 0
    }
}

impl Value for bool {
    const TYPE: Type = Type {
        name: "bool",
        complex: false,
    };
    fn to_slot(self) -> [u8; 16] {
        u8::from(self).to_slot()
    }
    fn from_slot(slot: [u8; 16]) -> Self {
        slot[0] != 0
    }
}

macro_rules! complex_value {
    ($t:ident, $real:ident, $name:literal) => {
        impl Convert for $t {
            #[inline(always)]
            fn widen(self) -> Wide {
                Wide::Float(self.re.into(), self.im.into())
            }
            #[inline(always)]
            fn narrow(wide: Wide) -> Self {
                match wide {
                    Wide::Float(re, im) => Self::new(re as $real, im as $real),
                    integer => Self::new($real::narrow(integer), 0.0),
                }
            }
        }

        impl Value for $t {
            const TYPE: Type = Type {
                name: $name,
                complex: true,
            };
            fn to_slot(self) -> [u8; 16] {
                slot(&[&self.re.to_le_bytes(), &self.im.to_le_bytes()])
            }
            fn from_slot(slot: [u8; 16]) -> Self {
                Self::new(
                    $real::from_le_bytes(part(slot, 0)),
                    $real::from_le_bytes(part(slot, 1)),
                )
            }
        }
    };
}
complex_value!(Complex32, f32, "c32");
complex_value!(Complex64, f64, "c64");

#[cfg(feature = "half")]
mod halves {
    use super::{Convert, Type, Value, Wide, part, slot};
    use half::{bf16, f16};
    use std::cmp::Ordering;

    /// An `f32` that rounds to a 16-bit float as the number itself does. Rounding to the nearest `f32` could land on
    /// a tie that the number only lies beside. So an inexact result is the neighbour whose last bit is set.
    #[inline(always)]
    fn rounded_to_odd(wide: Wide) -> f32 {
        let nearest = f32::narrow(wide);
        let size = nearest.abs();
        let error = match wide {
            Wide::Signed(exact) => (size as u128).partial_cmp(&exact.unsigned_abs().into()),
            Wide::Unsigned(exact) => (size as u128).partial_cmp(&exact.into()),
            Wide::Float(exact, _) => f64::from(size).partial_cmp(&exact.abs()),
        };
        match error {
            Some(Ordering::Greater) => f32::from_bits((nearest.to_bits() - 1) | 1),
            Some(Ordering::Less) => f32::from_bits(nearest.to_bits() | 1),
            Some(Ordering::Equal) | None => nearest,
        }
    }

    macro_rules! half_conversions {
        ($($t:ident)*) => {$(
            impl Convert for $t {
                #[inline(always)]
                fn widen(self) -> Wide {
                    self.to_f32().widen()
                }
                #[inline(always)]
                fn narrow(wide: Wide) -> Self {
                    Self::from_f32(rounded_to_odd(wide))
                }
            }
        )*};
    }
    half_conversions!(f16 bf16);
    plain_values!(f16 bf16);
}
