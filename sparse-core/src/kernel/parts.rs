//! The way between a user's types and the tuples that generated code has in their place.
//!
//! A struct is the tuple of its fields. `Some(3)` is `(true, 3)`, and `None` is `(false, 0)`.

use std::cmp::Ordering;
use std::ops::{Range, RangeInclusive};

use super::Local;
use crate::Value;

/// A type that can pass by value to and from a kernel or a helper.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a type of the kernel language",
    note = "a struct or an alias needs `#[sparse_type]`"
)]
pub trait Parts: Sized {
    /// The same with a tuple for each struct and enum.
    type Tuple: Local;
    /// Takes it apart.
    fn split(self) -> Self::Tuple;
    /// Puts it together again.
    fn join(parts: Self::Tuple) -> Self;
}

impl<T: Value> Parts for T {
    type Tuple = T;

    #[inline(always)]
    fn split(self) -> T {
        self
    }

    #[inline(always)]
    fn join(number: T) -> T {
        number
    }
}

impl<T: Parts, const N: usize> Parts for [T; N] {
    type Tuple = [T::Tuple; N];

    fn split(self) -> Self::Tuple {
        self.map(T::split)
    }

    fn join(elements: Self::Tuple) -> Self {
        elements.map(T::join)
    }
}

impl<T: Parts> Parts for Option<T> {
    type Tuple = (bool, T::Tuple);

    fn split(self) -> Self::Tuple {
        self.map_or_else(Local::zeroed, |value| (true, value.split()))
    }

    fn join((is_some, value): Self::Tuple) -> Self {
        is_some.then(|| T::join(value))
    }
}

impl<T: Parts, E: Parts> Parts for Result<T, E> {
    type Tuple = (bool, T::Tuple, E::Tuple);

    fn split(self) -> Self::Tuple {
        match self {
            Ok(value) => (true, value.split(), Local::zeroed()),
            Err(error) => (false, Local::zeroed(), error.split()),
        }
    }

    fn join((is_ok, value, error): Self::Tuple) -> Self {
        if is_ok {
            Ok(T::join(value))
        } else {
            Err(E::join(error))
        }
    }
}

impl Parts for Ordering {
    type Tuple = (i8,);

    fn split(self) -> (i8,) {
        (self as i8,)
    }

    fn join((sign,): (i8,)) -> Self {
        sign.cmp(&0)
    }
}

impl<T: Value> Parts for Range<T> {
    type Tuple = (T, T);

    fn split(self) -> (T, T) {
        (self.start, self.end)
    }

    fn join((start, end): (T, T)) -> Self {
        start..end
    }
}

impl<T: Value> Parts for RangeInclusive<T> {
    type Tuple = (T, T);

    fn split(self) -> (T, T) {
        self.into_inner()
    }

    fn join((start, end): (T, T)) -> Self {
        start..=end
    }
}

macro_rules! tuple_parts {
    ($($member:ident)*) => {
        #[allow(non_snake_case, clippy::unused_unit)]
        impl<$($member: Parts),*> Parts for ($($member,)*) {
            type Tuple = ($($member::Tuple,)*);

            #[inline(always)]
            fn split(self) -> Self::Tuple {
                let ($($member,)*) = self;
                ($($member.split(),)*)
            }

            #[inline(always)]
            fn join(($($member,)*): Self::Tuple) -> Self {
                ($($member::join($member),)*)
            }
        }
    };
}
super::local::for_tuples!(tuple_parts);
