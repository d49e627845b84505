//! The fast path for numbers in their usual spellings.
//!
//! Each function gives the value at the start of the text and the text after it, in one pass. If it
//! gives `None`, the line goes to `float` and `whole`, which first split off a word, know every
//! spelling, and give every error its message. With those alone, reading a file takes twice as long.

use num_complex::Complex;

use super::float::Float;
use super::header::Field;

/// Up to 15 digits, which every `f64` holds exactly.
#[inline(always)]
pub(super) fn digits(text: &[u8]) -> Option<(u64, &[u8])> {
    let mut value = 0u64;
    let mut length = 0;
    while let Some(digit @ b'0'..=b'9') = text.get(length) {
        value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
        length += 1;
    }
    (1..=15).contains(&length).then(|| (value, &text[length..]))
}

/// Passes one space or more.
#[inline(always)]
pub(super) fn gap(text: &[u8]) -> Option<&[u8]> {
    let [b' ' | b'\t', rest @ ..] = text else {
        return None;
    };
    Some(indent(rest))
}

/// Passes any spaces.
#[inline(always)]
pub(super) fn indent(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t', rest @ ..] = text {
        text = rest;
    }
    text
}

#[inline(always)]
pub(super) fn integer<T: TryFrom<i64>>(text: &[u8], _: Field) -> Option<(T, &[u8])> {
    let negative = text.starts_with(b"-");
    let (size, rest) = digits(text.strip_prefix(b"-").unwrap_or(text))?;
    let value = if negative {
        -(size as i64)
    } else {
        size as i64
    };
    Some((T::try_from(value).ok()?, rest))
}

#[inline(always)]
pub(super) fn real<F: Float>(text: &[u8], field: Field) -> Option<(F, &[u8])> {
    if matches!(field, Field::Integer | Field::Unsigned) {
        let (whole, rest) = integer::<i64>(text, field)?;
        let negative_zero = whole == 0 && text.starts_with(b"-");
        return (!negative_zero).then(|| (F::nearest(whole), rest));
    }
    let (value, length) = fast_float2::parse_partial::<F, _>(text).ok()?;
    (value.finite() && !value.underflowed(text)).then(|| (value, &text[length..]))
}

#[inline(always)]
pub(super) fn complex<F: Float>(text: &[u8], field: Field) -> Option<(Complex<F>, &[u8])> {
    let (re, rest) = real(text, field)?;
    let (im, rest) = match field {
        Field::Complex => real(gap(rest)?, field)?,
        _ => (F::with_bits(0), rest),
    };
    Some((Complex::new(re, im), rest))
}
