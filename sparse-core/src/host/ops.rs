//! The kernel language's operations, by the names that `numbers.hip` gives them.
#![allow(missing_docs, reason = "each is the operator or method of its name")]

use std::ops::{BitAnd, BitOr, Not, Range};

pub use super::prefetch::prefetch;
pub use super::steps::Steps;
use crate::kernel::{Fault, Returned, Witness};
pub use crate::number::free::*;
use crate::number::{Arithmetic, Integer, Magnitude, Ordered};
use crate::runtime::Outcome;
use crate::{Element, Real, Scalar, Value};

macro_rules! operations {
    ($($name:ident<$($generic:ident: $bound:path),*>($($arg:ident: $ty:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        pub fn $name<$($generic: $bound),*>($($arg: $ty),*) -> $result {
            $body
        }
    )*};
}

operations! {
    add<T: Arithmetic>(a: T, b: T) -> T = T::plus(a, b);
    sub<T: Arithmetic>(a: T, b: T) -> T = T::minus(a, b);
    mul<T: Arithmetic>(a: T, b: T) -> T = T::times(a, b);
    div<T: Scalar>(a: T, b: T) -> T = T::quotient(a, b).unwrap_or(a);
    rem<T: Real>(a: T, b: T) -> T = a % b;
    neg<T: Arithmetic>(a: T) -> T = T::negated(a);
    min<T: Ordered>(a: T, b: T) -> T = T::least(a, b);
    max<T: Ordered>(a: T, b: T) -> T = T::greatest(a, b);
    abs<T: Magnitude>(a: T) -> T::Output = T::magnitude(a);
    shl<T: Integer, N: Integer>(a: T, n: N) -> T = T::shift_left(a, N::exact(n) as u32);
    shr<T: Integer, N: Integer>(a: T, n: N) -> T = T::shift_right(a, N::exact(n) as u32);
    count_ones<T: Integer>(a: T) -> u32 = T::ones(a);
    leading_zeros<T: Integer>(a: T) -> u32 = T::high_zeros(a);
    invert<T: Not>(a: T) -> T::Output = !a;
    bit_and<T: BitAnd<Output = T>>(a: T, b: T) -> T = a & b;
    bit_or<T: BitOr<Output = T>>(a: T, b: T) -> T = a | b;
    bit_xor<T: std::ops::BitXor<Output = T>>(a: T, b: T) -> T = a ^ b;

    is_nan<T: Element>(a: T) -> bool = a.is_nan();
    is_inf<T: Element>(a: T) -> bool = a.is_inf();
    conj<T: Element>(a: T) -> T = a.conj();
    re<T: Scalar>(a: T) -> T::Real = a.re();
    im<T: Scalar>(a: T) -> T::Real = a.im();
    norm_sqr<T: Scalar>(a: T) -> T::Real = a.norm_sqr();
    from_parts<T: Scalar>(re: T::Real, im: T::Real) -> T = T::from_parts(re, im);

    sqrt<T: Real>(a: T) -> T = a.sqrt();
    exp<T: Real>(a: T) -> T = a.exp();
    ln<T: Real>(a: T) -> T = a.ln();
    sin<T: Real>(a: T) -> T = a.sin();
    cos<T: Real>(a: T) -> T = a.cos();
    tanh<T: Real>(a: T) -> T = a.tanh();
    floor<T: Real>(a: T) -> T = a.floor();
    ceil<T: Real>(a: T) -> T = a.ceil();
    powf<T: Real>(a: T, b: T) -> T = a.powf(b);
    powi<T: Real>(a: T, n: i32) -> T = a.powi(n);
    mul_add<T: Real>(a: T, b: T, c: T) -> T = a.mul_add(b, c);

    cast<To: Value, From: Value>(a: From) -> To = To::narrow(a.widen());
    literal<T: Scalar>(narrow: f32, wide: f64) -> T = if size_of::<T::Real>() == 4 { cast(narrow) } else { cast(wide) };

    sum_identity<T: Arithmetic>() -> T = T::EMPTY_SUM;
    product_identity<T: Value>() -> T = cast(1u8);
    min_identity<T: Ordered>() -> T = T::EMPTY_MIN;
    max_identity<T: Ordered>() -> T = T::EMPTY_MAX;
    or_identity<T: Value>() -> T = T::default();
    xor_identity<T: Value>() -> T = T::default();

    at_most<T: Integer>(start: T, end: T, count: i128) -> bool = T::exact(end) - T::exact(start) <= count;

    checked_add<T: Integer>(a: T, b: T, site: u32) -> Result<T, Fault> = T::exact_sum(a, b).ok_or_else(|| Fault::new(site, 0, 0));
    checked_sub<T: Integer>(a: T, b: T, site: u32) -> Result<T, Fault> = T::exact_difference(a, b).ok_or_else(|| Fault::new(site, 0, 0));
    checked_mul<T: Integer>(a: T, b: T, site: u32) -> Result<T, Fault> = T::exact_product(a, b).ok_or_else(|| Fault::new(site, 0, 0));
    checked_div<T: Arithmetic>(a: T, b: T, site: u32) -> Result<T, Fault> = T::quotient(a, b).ok_or_else(|| bad_divisor(b, site));
    checked_rem<T: Ordered>(a: T, b: T, site: u32) -> Result<T, Fault> = T::remainder(a, b).ok_or_else(|| bad_divisor(b, site));
}

#[inline(always)]
pub fn and_identity<T: Value + Not<Output = T>>() -> T {
    !T::default()
}

/// Marks the second half of a condition as seldom reached, or the optimiser would always compute both.
#[cold]
#[inline]
pub fn rarely(condition: bool) -> bool {
    condition
}

fn bad_divisor<T: Value>(divisor: T, site: u32) -> Fault {
    Fault::new(site, (divisor != T::default()).into(), 0)
}

#[inline(always)]
pub fn fault(site: u32, first: usize, second: usize) -> Fault {
    Fault::new(site, first as u64, second as u64)
}

#[inline(always)]
pub fn len<T, const N: usize>(_: [T; N]) -> usize {
    N
}

#[inline(always)]
pub fn element<T, const N: usize>(local: &[T; N], index: usize, site: u32) -> Result<&T, Fault> {
    local.get(index).ok_or_else(|| fault(site, index, N))
}

#[inline(always)]
pub fn element_mut<T, const N: usize>(
    local: &mut [T; N],
    index: usize,
    site: u32,
) -> Result<&mut T, Fault> {
    local.get_mut(index).ok_or_else(|| fault(site, index, N))
}

/// Leaves a kernel's result for its launcher.
pub fn give<R: Returned>(outcome: &mut Outcome, result: R) {
    result.write(&mut outcome.as_chunks_mut().0.iter_mut());
}

/// Checks `array[i + shift]` for every `i` in `range`, where the array has this length.
#[inline(always)]
pub fn check_range(len: usize, range: Range<usize>, shift: usize, site: u32) -> Result<(), Fault> {
    if range.end > len.saturating_sub(shift) && rarely(range.start < range.end) {
        return Err(fault(site, range.start.saturating_add(shift).max(len), len));
    }
    Ok(())
}

/// The first value of a range, and how many it has.
#[inline(always)]
pub fn first_and_count(range: Range<usize>) -> (usize, usize) {
    (range.start, range.end.saturating_sub(range.start))
}

/// The code's result, or zero or false if it faults.
#[inline(always)]
pub fn attempt<T: Default>(code: impl FnOnce() -> Result<T, Fault>) -> T {
    code().unwrap_or_default()
}

/// Tells rustc the types of an operator's closure.
#[inline(always)]
pub fn operator<W: Witness, F: Fn(W::Of, W::Of) -> Result<W::Of, Fault>>(_: W, closure: F) -> F {
    closure
}

/// An operator on each element of a local array.
#[inline(always)]
pub fn each<T: Copy, const N: usize>(op: impl Fn(T, T) -> T) -> impl Fn([T; N], [T; N]) -> [T; N] {
    move |earlier, later| std::array::from_fn(|n| op(earlier[n], later[n]))
}
