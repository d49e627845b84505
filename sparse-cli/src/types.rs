//! Chooses the value and index types from the files' headers, and calls generic code with them.

use sparse_kernels::market::{Field, Header, Symmetry};
use sparse_kernels::{Complex64, Scalar, SparseIndex};

use crate::settings::{Precision, Settings};

/// A type to compute in.
#[derive(Clone, Copy)]
pub enum Float {
    F32,
    F64,
    C32,
    C64,
}

impl Float {
    pub fn choose(settings: &Settings, inputs: &[Header]) -> Float {
        let complex = inputs.iter().any(|input| input.field == Field::Complex);
        match (complex, settings.precision) {
            (false, Some(Precision::Single)) => Float::F32,
            (false, _) => Float::F64,
            (true, Some(Precision::Single)) => Float::C32,
            (true, _) => Float::C64,
        }
    }
}

/// A type for values that are only moved, so that a file keeps its field and loses no digit.
#[derive(Clone, Copy)]
pub enum Stored {
    Float(Float),
    Signed,
    Unsigned,
    Pattern,
}

impl Stored {
    pub fn choose(settings: &Settings, input: Header) -> Stored {
        // Its mirror images are negative.
        let skew = input.symmetry == Symmetry::SkewSymmetric;
        match (input.field, settings.precision) {
            (Field::Pattern, _) if !skew => Stored::Pattern,
            (Field::Unsigned, None) if !skew => Stored::Unsigned,
            (Field::Integer | Field::Unsigned, None) => Stored::Signed,
            _ => Stored::Float(Float::choose(settings, &[input])),
        }
    }
}

pub fn needs_wide_indices(settings: &Settings, matrix: &Header) -> bool {
    let largest = matrix.rows.max(matrix.cols).max(matrix.max_entries());
    settings.wide_indices || i32::try_from(largest).is_err()
}

pub fn first_not_finite<T: Scalar>(values: &[T]) -> Option<usize> {
    values
        .iter()
        .position(|value| value.is_nan() || value.is_inf())
}

pub fn widen<T: Scalar>(value: T) -> Complex64 {
    Complex64::new(value.re().into(), value.im().into())
}

/// An index that the reader or the library has checked, and that counts from zero.
pub fn position<I: SparseIndex>(index: I) -> usize {
    Into::<i64>::into(index) as usize
}

/// Calls `function::<T, I>` with the given `T`, and an `I` that suits the matrix.
macro_rules! with_index {
    ($value:ty, $wide:expr, $function:ident $arguments:tt) => {
        if $wide {
            $function::<$value, i64> $arguments
        } else {
            $function::<$value, i32> $arguments
        }
    };
}

/// As [`with_index`], with `T` from a [`Float`].
macro_rules! with_float {
    ($float:expr, $($call:tt)*) => {{
        use sparse_kernels::{Complex32, Complex64};
        use $crate::types::{Float, with_index};
        match $float {
            Float::F32 => with_index!(f32, $($call)*),
            Float::F64 => with_index!(f64, $($call)*),
            Float::C32 => with_index!(Complex32, $($call)*),
            Float::C64 => with_index!(Complex64, $($call)*),
        }
    }};
}

/// As [`with_index`], with `T` from a [`Stored`].
macro_rules! with_stored {
    ($stored:expr, $($call:tt)*) => {{
        use $crate::types::{Stored, with_float, with_index};
        match $stored {
            Stored::Float(float) => with_float!(float, $($call)*),
            Stored::Signed => with_index!(i64, $($call)*),
            Stored::Unsigned => with_index!(u64, $($call)*),
            Stored::Pattern => with_index!(f32, $($call)*),
        }
    }};
}

pub(crate) use {with_float, with_index, with_stored};
