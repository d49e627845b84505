//! What lets a kernel in one crate inline a helper of another: the helper's constants, and the ends of an import.
//!
//! A helper re-exports each constant that it names, since the constant may be private. That takes the constant's type, which
//! no macro can see and Rust has no `typeof` for. So the type is written as numbers by a `const fn`, and read back by a trait:
//! `[(u8, f32); 3]` is `ARRAY, 3, TUPLE + 2, U8, F32`.

use std::marker::PhantomData;

use crate::{Complex32, Complex64};

/// Implemented by a helper's exports, for the `N`th helper that it calls.
pub trait Uses<const N: usize> {
    /// The exports of that one.
    type Exports;
}

/// The exports of the `N`th helper that the one with `Exports` calls.
pub type Used<Exports, const N: usize> = <Exports as Uses<N>>::Exports;

/// Names length `N` among those that the text of the marked type with this id takes from constants.
pub struct LengthKey<const ID: u64, const N: usize>;

/// Implemented once for each key, where the type stands. `Holder` is a type of that crate, as Rust asks of such an `impl`.
pub trait Length<Holder> {
    /// The constant's value.
    const LEN: usize;
}

/// `LengthOf::<ID, N, _>::LEN` is that length, in any crate: with only one `impl`, rustc infers the holder.
pub struct LengthOf<const ID: u64, const N: usize, Holder>(PhantomData<Holder>);

impl<const ID: u64, const N: usize, Holder> LengthOf<ID, N, Holder>
where
    LengthKey<ID, N>: Length<Holder>,
{
    /// The constant's value.
    pub const LEN: usize = <LengthKey<ID, N>>::LEN;
}

/// A pair whose members have one type.
#[diagnostic::on_unimplemented(
    message = "a kernel can call this function only if it is marked `#[sparse_fn]`",
    label = "this is not the standard library's function of that name"
)]
pub trait Same {}

#[diagnostic::do_not_recommend]
impl<T> Same for (T, T) {}

/// Compiles only if both members of the pair are the same function.
pub const fn same_function(_: &impl Same) {}

/// Stands in for the module of a function that is not marked.
pub mod unmarked {
    pub use crate::__sparse_no_tokens as tokens;
}

/// Appends no definition to a request.
#[doc(hidden)]
#[macro_export]
macro_rules! __sparse_no_tokens {
    (($($next:tt)*) $($request:tt)*) => { $($next)*! { $($request)* {} } };
}

/// Expands to its first argument if the second holds no definition.
#[doc(hidden)]
#[macro_export]
macro_rules! __sparse_if_unmarked {
    ({ $($error:tt)* } {}) => { $($error)* };
    ($error:tt $definitions:tt) => {};
}

/// The type of a constant.
#[doc(hidden)]
#[macro_export]
macro_rules! __sparse_type_of {
    ($constant:expr) => {
        <$crate::__sparse_type_of!($constant; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15) as $crate::__private::Decode>::Type
    };
    ($constant:expr; $first:literal $($rest:literal)*) => {
        $crate::__private::Codes<{ $crate::__private::code(&$constant, $first) }, $crate::__sparse_type_of!($constant; $($rest)*)>
    };
    ($constant:expr;) => { () };
}

/// How many numbers `type_of!` reads.
const MOST_CODES: usize = 16;
const ARRAY: usize = 100;
const TUPLE: usize = 200;

/// A type as numbers.
pub struct Encoding {
    codes: [usize; MOST_CODES],
    len: usize,
}

impl Encoding {
    const fn of(code: usize) -> Self {
        let mut codes = [0; MOST_CODES];
        codes[0] = code;
        Self { codes, len: 1 }
    }

    const fn then(mut self, other: Self) -> Self {
        assert!(
            self.len + other.len <= MOST_CODES,
            "the type of a constant in a `#[sparse_fn]` has at most 16 parts: split the constant"
        );
        let mut n = 0;
        while n < other.len {
            self.codes[self.len + n] = other.codes[n];
            n += 1;
        }
        self.len += other.len;
        self
    }
}

/// A type that a helper's constant can have.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a type of the kernel language")]
pub trait Encode {
    /// Its numbers.
    const ENCODING: Encoding;
}

/// Number `n` of the value's type.
pub const fn code<T: Encode>(_: &T, n: usize) -> usize {
    T::ENCODING.codes[n]
}

/// A list of numbers, as a type.
pub struct Codes<const FIRST: usize, Rest>(PhantomData<Rest>);

/// A list of numbers that begins with those of a type.
pub trait Decode {
    /// That type.
    type Type;
    /// The numbers after it.
    type Rest;
}

macro_rules! numbers {
    ($($code:literal $ty:ty),*) => {$(
        impl Encode for $ty {
            const ENCODING: Encoding = Encoding::of($code);
        }

        impl<Rest> Decode for Codes<$code, Rest> {
            type Type = $ty;
            type Rest = Rest;
        }
    )*};
}
numbers!(1 bool, 2 i8, 3 u8, 4 i16, 5 u16, 6 i32, 7 u32, 8 i64, 9 u64, 10 isize, 11 usize);
numbers!(12 f32, 13 f64, 14 Complex32, 15 Complex64);
#[cfg(feature = "half")]
numbers!(16 half::f16, 17 half::bf16);

impl<T: Encode, const N: usize> Encode for [T; N] {
    const ENCODING: Encoding = Encoding::of(ARRAY).then(Encoding::of(N)).then(T::ENCODING);
}

impl<const N: usize, Element: Decode> Decode for Codes<ARRAY, Codes<N, Element>> {
    type Type = [Element::Type; N];
    type Rest = Element::Rest;
}

/// In `Decode`, each parameter is the list from one member on, and the next is what that member leaves of it.
macro_rules! tuples {
    ($($len:literal: $first:ident $($member:ident $next:ident)*, $last:ident;)*) => {$(
        impl<$first: Encode, $($next: Encode),*> Encode for ($first, $($next),*) {
            const ENCODING: Encoding =
                Encoding::of(TUPLE + $len).then($first::ENCODING)$(.then($next::ENCODING))*;
        }

        impl<$first, $($next),*> Decode for Codes<{ TUPLE + $len }, $first>
        where
            $($member: Decode<Rest = $next>,)*
            $last: Decode,
        {
            type Type = ($($member::Type,)* $last::Type,);
            type Rest = $last::Rest;
        }
    )*};
}
tuples! {
    1: A, A;
    2: A A B, B;
    3: A A B B C, C;
    4: A A B B C C D, D;
    5: A A B B C C D D E, E;
    6: A A B B C C D D E E F, F;
    7: A A B B C C D D E E F F G, G;
    8: A A B B C C D D E E F F G G H, H;
    9: A A B B C C D D E E F F G G H H I, I;
    10: A A B B C C D D E E F F G G H H I I J, J;
    11: A A B B C C D D E E F F G G H H I I J J K, K;
    12: A A B B C C D D E E F F G G H H I I J J K K L, L;
}
