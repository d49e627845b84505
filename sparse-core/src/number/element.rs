//! What arrays hold: elements, and positions in other arrays.

use super::{Integer, Value};
use num_complex::{Complex32, Complex64};
use std::fmt::Display;

/// What the bound `Element` expands to: `f32`, `f64`, `Complex32`, `Complex64`, `i8`, `u8`, `i32`, `u32`, `i64` and `u64`; with the
/// feature `half`, also `f16` and `bf16`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an element type of the kernel language")]
pub trait Element: Value {
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// Whether the value, or either part of a complex one, is NaN. False for integers.
    fn is_nan(self) -> bool;
    /// Whether the value, or either part of a complex one, is infinite. False for integers.
    fn is_inf(self) -> bool;
    /// The complex conjugate. Any other value is its own.
    fn conj(self) -> Self;
}

macro_rules! elements {
    ($($t:ty),* => $zero:expr, $one:expr, $is_nan:expr, $is_inf:expr, $conj:expr) => {$(
        impl Element for $t {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
            #[inline(always)]
            fn is_nan(self) -> bool {
                $is_nan(self)
            }
            #[inline(always)]
            fn is_inf(self) -> bool {
                $is_inf(self)
            }
            #[inline(always)]
            fn conj(self) -> Self {
                $conj(self)
            }
        }
    )*};
}
elements!(i8, u8, i32, u32, i64, u64 => 0, 1, |_| false, |_| false, |x| x);
elements!(f32, f64 => 0.0, 1.0, Self::is_nan, Self::is_infinite, |x| x);
#[cfg(feature = "half")]
elements!(half::f16, half::bf16 => Self::ZERO, Self::ONE, Self::is_nan, Self::is_infinite, |x| x);
elements!(
    Complex32, Complex64 => Self::new(0.0, 0.0), Self::new(1.0, 0.0),
    |z: Self| z.re.is_nan() || z.im.is_nan(),
    |z: Self| z.re.is_infinite() || z.im.is_infinite(),
    |z: Self| Self::new(z.re, -z.im)
);

/// Whether stored positions count from zero, as in C, or from one, as in Fortran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum IndexBase {
    /// The first element is number 0.
    #[default]
    Zero,
    /// The first element is number 1.
    One,
}

impl IndexBase {
    /// The number of the first element: 0 or 1.
    pub const fn first(self) -> usize {
        self as usize
    }
}

/// The type of an array of positions: `i32` or `i64`. A kernel sees its elements as `usize`, counted from zero.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an index type: use `i32` or `i64`")]
pub trait SparseIndex: Element + Integer + Ord + Display + Into<i64> + TryFrom<usize> {
    /// The position, counted from zero, that this stored value names; `None` if it is below the base.
    #[inline(always)]
    fn to_position(self, base: IndexBase) -> Option<usize> {
        let stored: i64 = self.into();
        (stored >= base as i64).then(|| stored as usize - base.first())
    }

    /// The stored value for a position counted from zero; `None` if it does not fit.
    #[inline(always)]
    fn from_position(position: usize, base: IndexBase) -> Option<Self> {
        Self::try_from(position.checked_add(base.first())?).ok()
    }
}

impl SparseIndex for i32 {}
impl SparseIndex for i64 {}
