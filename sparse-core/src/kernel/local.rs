//! The types of a kernel's variables, constants and results, as HIP spells and stores them.

use super::{Argument, Witness};
use crate::Value;
use crate::number::Wide;

/// Calls a macro with the type parameters of each length of tuple.
macro_rules! for_tuples {
    ($each:ident) => {
        $crate::kernel::local::for_tuples!($each: A B C D E F G H I J K L);
    };
    ($each:ident: $($first:ident $($rest:ident)*)?) => {
        $each!($($first $($rest)*)?);
        $($crate::kernel::local::for_tuples!($each: $($rest)*);)?
    };
}
pub(super) use for_tuples;

/// A number, or a tuple or an array of such types.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a type of the kernel language")]
pub trait Local: Copy + 'static {
    /// How many numbers it holds, counting the padding that C++ may add as some.
    const NUMBERS: u64;
    /// The value whose numbers are all zero.
    fn zeroed() -> Self;
    /// Its name in HIP.
    fn hip_type() -> String;
    /// An expression for the value in HIP.
    fn hip_value(self) -> String;
    /// Calls `visit` with each of its numbers, in order.
    fn visit_numbers(self, visit: &mut impl FnMut(Argument<'static>));
}

/// How many numbers a value of the witness's type holds.
pub fn numbers<W: Witness<Of: Local>>(_: W) -> u64 {
    W::Of::NUMBERS
}

impl<T: Value> Local for T {
    const NUMBERS: u64 = 1;

    fn zeroed() -> Self {
        T::default()
    }

    fn visit_numbers(self, visit: &mut impl FnMut(Argument<'static>)) {
        visit(Argument::value(self));
    }

    fn hip_type() -> String {
        T::TYPE.name.to_owned()
    }

    fn hip_value(self) -> String {
        let name = T::TYPE.name;
        match self.widen() {
            Wide::Signed(i64::MIN) => format!("{name}(1ull << 63)"),
            Wide::Signed(value) => format!("{name}({value})"),
            Wide::Unsigned(value) => format!("{name}({value}ull)"),
            Wide::Float(re, im) if T::TYPE.complex => {
                format!("sk::cast<{name}>(c64{{{}, {}}})", real(re), real(im))
            }
            Wide::Float(re, _) => format!("sk::cast<{name}>({})", real(re)),
        }
    }
}

fn real(value: f64) -> String {
    match value {
        f64::INFINITY => "sk::infinity<f64>()".to_owned(),
        f64::NEG_INFINITY => "sk::neg_infinity<f64>()".to_owned(),
        _ if value.is_nan() => "sk::not_a_number<f64>()".to_owned(),
        _ => format!("{value:?}"),
    }
}

impl<T: Local, const N: usize> Local for [T; N] {
    const NUMBERS: u64 = T::NUMBERS * if N == 0 { 1 } else { N as u64 };

    fn zeroed() -> Self {
        [T::zeroed(); N]
    }

    fn visit_numbers(self, visit: &mut impl FnMut(Argument<'static>)) {
        for element in self {
            element.visit_numbers(visit);
        }
    }

    fn hip_type() -> String {
        format!("sk::Local<{}, {N}>", T::hip_type())
    }

    fn hip_value(self) -> String {
        format!(
            "{}{{{{{}}}}}",
            Self::hip_type(),
            self.map(T::hip_value).join(", ")
        )
    }
}

/// What a kernel can return. Each number travels in a slot of 16 bytes.
pub trait Returned: Sized {
    /// Fills the next slots.
    fn write<'a>(self, slots: &mut impl Iterator<Item = &'a mut [u8; 16]>);
    /// Takes the next slots.
    fn read(slots: &mut impl Iterator<Item = [u8; 16]>) -> Self;
}

impl<T: Value> Returned for T {
    fn write<'a>(self, slots: &mut impl Iterator<Item = &'a mut [u8; 16]>) {
        slots.take(1).for_each(|slot| *slot = self.to_slot());
    }

    fn read(slots: &mut impl Iterator<Item = [u8; 16]>) -> Self {
        T::from_slot(slots.next().unwrap_or_default())
    }
}

macro_rules! tuple_local {
    ($($member:ident)*) => {
        #[allow(non_snake_case)]
        impl<$($member: Local),*> Local for ($($member,)*) {
            const NUMBERS: u64 = 1 $(+ $member::NUMBERS)*;

            #[allow(clippy::unused_unit)]
            fn zeroed() -> Self {
                ($($member::zeroed(),)*)
            }

            #[allow(unused_variables)]
            fn visit_numbers(self, visit: &mut impl FnMut(Argument<'static>)) {
                let ($($member,)*) = self;
                $($member.visit_numbers(visit);)*
            }

            fn hip_type() -> String {
                format!("sk::Tuple<{}>", <[String]>::join(&[$($member::hip_type()),*], ", "))
            }

            fn hip_value(self) -> String {
                let ($($member,)*) = self;
                format!("sk::tuple({})", <[String]>::join(&[$($member.hip_value()),*], ", "))
            }
        }

        #[allow(non_snake_case, unused_variables, clippy::unused_unit)]
        impl<$($member: Returned),*> Returned for ($($member,)*) {
            fn write<'a>(self, slots: &mut impl Iterator<Item = &'a mut [u8; 16]>) {
                let ($($member,)*) = self;
                $($member.write(slots);)*
            }

            fn read(slots: &mut impl Iterator<Item = [u8; 16]>) -> Self {
                ($($member::read(slots),)*)
            }
        }
    };
}
for_tuples!(tuple_local);
