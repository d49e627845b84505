//! Floating-point numbers as text, with no bit lost either way.

use super::cursor::quote;

pub(super) trait Float: fast_float2::FastFloat + ryu::Float {
    const NAME: &str;
    const SIGN: u64;
    /// The bits of a NaN that are free to vary. The highest alone is the usual NaN.
    const PAYLOAD: u64;
    const EXPONENT: u64 = (Self::SIGN - 1) & !Self::PAYLOAD;
    const QUIET: u64 = Self::PAYLOAD / 2 + 1;
    /// The bits of the least number that has not underflowed. A subnormal `f32` has lost digits that
    /// an `f64` would keep, while a subnormal `f64` is as good as any type here can make it.
    const LEAST: u64;
    fn bits(self) -> u64;
    fn with_bits(bits: u64) -> Self;
    fn nearest(whole: i64) -> Self;

    #[inline]
    fn finite(self) -> bool {
        self.bits() & Self::EXPONENT != Self::EXPONENT
    }

    /// Whether the finite `word`, which was read as this value, is too small for the type.
    #[inline]
    fn underflowed(self, word: &[u8]) -> bool {
        let in_mantissa = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'.');
        let digits = word.iter().skip_while(|byte| matches!(byte, b'+' | b'-'));
        self.bits() & !Self::SIGN < Self::LEAST
            && digits.take_while(in_mantissa).any(|&byte| byte > b'0')
    }
}

macro_rules! float {
    ($($type:ident: $least:expr),*) => {$(
        impl Float for $type {
            const NAME: &str = stringify!($type);
            const SIGN: u64 = 1 << (8 * size_of::<$type>() - 1);
            const PAYLOAD: u64 = (1 << ($type::MANTISSA_DIGITS - 1)) - 1;
            const LEAST: u64 = $least;
            fn bits(self) -> u64 {
                self.to_bits() as u64
            }
            fn with_bits(bits: u64) -> Self {
                $type::from_bits(bits as _)
            }
            fn nearest(whole: i64) -> Self {
                whole as $type
            }
        }
    )*};
}
float!(f32: f32::MIN_POSITIVE.to_bits() as u64, f64: 1);

/// What becomes of a number that is too small for its type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Underflow {
    Round,
    Refuse,
}

/// A number in any spelling, rounded once to the nearest `F`.
pub(super) fn read<F: Float>(word: &[u8]) -> Result<F, String> {
    if let Ok(value) = fast_float2::parse::<F, _>(word)
        && value.finite()
    {
        return Ok(value);
    }
    let lower = String::from_utf8_lossy(word).to_ascii_lowercase();
    match fast_float2::parse::<F, _>(with_c_exponent(&lower)) {
        Ok(value) if value.finite() => Ok(value),
        Ok(_) => non_finite(&lower)
            .ok_or_else(|| format!("{} is too large for {}", quote(word), F::NAME)),
        Err(_) => non_finite(&lower).ok_or_else(|| not_a("number", word)),
    }
}

/// The message for a word that is not the `kind` of number that belongs in its place.
pub(super) fn not_a(kind: &str, word: &[u8]) -> String {
    let hint = if word.contains(&b',') || word.contains(&b';') {
        " (numbers are separated by spaces, with `.` as the decimal mark and no grouping)"
    } else {
        ""
    };
    format!("{} is not a {kind}{hint}", quote(word))
}

/// Infinity and NaN as C libraries print them, Microsoft's included.
fn non_finite<F: Float>(word: &str) -> Option<F> {
    let sign = if word.starts_with('-') { F::SIGN } else { 0 };
    let word = word.strip_prefix(['+', '-']).unwrap_or(word);
    let payload = match word.trim_end_matches('0') {
        "1.#inf" => 0,
        "1.#qnan" | "1.#snan" | "1.#ind" => F::QUIET,
        _ if matches!(word, "inf" | "infinity") => 0,
        _ if word == "nan" => F::QUIET,
        _ => {
            let detail = word.strip_prefix("nan(")?.strip_suffix(')')?;
            let bits = detail
                .strip_prefix("0x")
                .and_then(|hex| u64::from_str_radix(hex, 16).ok());
            bits.filter(|bits| (1..=F::PAYLOAD).contains(bits))
                .unwrap_or(F::QUIET)
        }
    };
    Some(F::with_bits(sign | F::EXPONENT | payload))
}

/// Fortran marks an exponent with `D` or `Q`, or with its sign alone once it has three digits.
pub(super) fn with_c_exponent(word: &str) -> String {
    if let Some(at) = word.rfind(['+', '-'])
        && word.len() == at + 4
        && word[..at].contains('.')
        && word[..at].ends_with(|last: char| last.is_ascii_digit())
    {
        return format!("{}e{}", &word[..at], &word[at..]);
    }
    word.replace(['d', 'q'], "e")
}

/// Appends the shortest text that reads back as the same bits.
pub(super) fn write<F: Float>(value: F, text: &mut Vec<u8>) {
    if value.finite() {
        let mut buffer = ryu::Buffer::new();
        let digits = buffer.format_finite(value);
        return text.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
    }
    if value.bits() & F::SIGN != 0 {
        text.push(b'-');
    }
    match value.bits() & F::PAYLOAD {
        0 => text.extend_from_slice(b"inf"),
        payload if payload == F::QUIET => text.extend_from_slice(b"nan"),
        payload => text.extend_from_slice(format!("nan({payload:#x})").as_bytes()),
    }
}
