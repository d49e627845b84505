//! Whole numbers as text.

use super::float;

/// The exact value of a whole number in any spelling, for tools that print `3` as `3.0000e+00`.
/// One too large for `i128` comes out as a bound of that type.
pub(super) fn whole_number(word: &[u8]) -> Result<i128, String> {
    let text = String::from_utf8_lossy(word);
    text.parse()
        .ok()
        .or_else(|| whole_decimal(&float::with_c_exponent(&text.to_ascii_lowercase())))
        .ok_or_else(|| float::not_a("whole number", word))
}

fn whole_decimal(text: &str) -> Option<i128> {
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let exponent = i64::from(exponent.parse::<i32>().ok()?);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Some(0);
    }
    let zeros = u32::try_from(exponent + whole.len() as i64 - significant.len() as i64).ok()?;
    let value = significant.parse().unwrap_or(i128::MAX);
    Some(sign * value.saturating_mul(10i128.saturating_pow(zeros)))
}
