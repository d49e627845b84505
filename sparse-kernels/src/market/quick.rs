//! Numbers in their usual spellings, read with few branches. Each function gives the value at the
//! start of the text and the text after it. What they decline is left to the thorough readers,
//! which also word every error.

use num_complex::Complex;

use super::float::Float;
use super::header::Field;

/// Up to 15 digits, which every `f64` holds exactly.
#[inline(always)]
pub(super) fn digits(text: &[u8]) -> Option<(u64, &[u8])> {
    const POWERS: [u64; 8] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000];
    match eight_digits(text)? {
        (_, 0) => None,
        (high, 8) => {
            let (low, length) = eight_digits(&text[8..])?;
            Some((high * POWERS.get(length)? + low, &text[8 + length..]))
        }
        (value, length) => Some((value, &text[length..])),
    }
}

/// The value and the number of the digits that start the next eight bytes. A loop over the bytes
/// would be mispredicted whenever the length changes.
#[inline(always)]
fn eight_digits(text: &[u8]) -> Option<(u64, usize)> {
    const EACH: u64 = u64::MAX / 255;
    let bytes = u64::from_le_bytes(*text.first_chunk()?) ^ (EACH * u64::from(b'0'));
    let above_nine = (bytes.wrapping_add(EACH * (0x80 - 10)) | bytes) & (EACH * 0x80);
    let length = above_nine.trailing_zeros() / 8;
    let ones = bytes.unbounded_shl(64 - 8 * length);
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32, length as usize))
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

/// Signs are as good as random, so they are taken with no branch.
#[inline(always)]
fn sign(text: &[u8]) -> Option<(bool, &[u8])> {
    let negative = *text.first()? == b'-';
    Some((negative, &text[usize::from(negative)..]))
}

#[inline(always)]
pub(super) fn integer<T: TryFrom<i64>>(text: &[u8], _: Field) -> Option<(T, &[u8])> {
    let (negative, text) = sign(text)?;
    let (size, rest) = digits(text)?;
    Some((
        T::try_from(size as i64 * (1 - 2 * i64::from(negative))).ok()?,
        rest,
    ))
}

#[inline(always)]
pub(super) fn real<F: Float>(text: &[u8], field: Field) -> Option<(F, &[u8])> {
    let (negative, text) = sign(text)?;
    let (size, rest) = match (field, text.first()?) {
        (Field::Integer | Field::Unsigned, _) => {
            digits(text).map(|(size, rest)| (F::nearest(size as i64), rest))?
        }
        (_, b'0'..=b'9' | b'.') => {
            let (size, length) = fast_float2::parse_partial::<F, _>(text).ok()?;
            (size, &text[length..])
        }
        _ => return None,
    };
    size.finite().then(|| {
        (
            F::with_bits(size.bits() | (F::SIGN * u64::from(negative))),
            rest,
        )
    })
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
