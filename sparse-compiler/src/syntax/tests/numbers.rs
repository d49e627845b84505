as_rust! {
    signed: |x, y, n| {
        let (a, b) = (x[0], x[1]);
        let parts = [a.rem_euclid(b), a.div_euclid(b), a.signum(), a.clamp(-2, b.abs()), a.pow(n as u32), a.abs_diff(b) as i32];
        parts.iter().fold(a.unsigned_abs() as i64, |h, &v| h * 31 + v as i64) + std::cmp::max(a, b) as i64
    }
    unsigned: |x, y, n| {
        let m = x.len();
        let parts = [m.div_ceil(n), m.next_multiple_of(n), m.saturating_sub(n), m.midpoint(n), m.isqrt(), m.pow(2)];
        parts.iter().fold(m.is_multiple_of(n) as i64, |h, &v| h * 31 + v as i64)
    }
    overflow: |x, y, n| {
        let (a, b) = ((x[0] * 32) as i8, (x[1] * 29 - 1) as i8);
        let checked = [a.checked_add(b), a.checked_sub(b), a.checked_mul(b), a.checked_div(b), a.checked_rem(b)];
        let saturated = [a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b), a.rotate_left(n as u32)];
        let (c, d) = (a as u8, b as u8);
        let unsigned = [c.checked_add(d), c.checked_sub(d), c.checked_mul(d), c.checked_add_signed(b), u8::try_from(x[0] * 40).ok()];
        let mut hash = saturated.iter().fold(0i64, |h, &v| h * 31 + v as i64);
        for (s, u) in checked.into_iter().zip(unsigned) {
            hash = hash.wrapping_mul(1009) + s.map_or(500, i64::from) * 3 + u.map_or(700, i64::from);
        }
        hash
    }
    rarer_overflow: |x, y, n| {
        let (a, b, e) = ((x[0] * 32) as i8 >> n, x[1] as i8, 2 * n as u32);
        let checked = [a.checked_neg(), a.checked_abs(), a.checked_shl(e), a.checked_shr(e), b.checked_pow(e), b.checked_pow(e + 1)];
        let plain = [a.saturating_neg(), a.saturating_abs(), b.saturating_pow(e + 1), a.wrapping_div(b), a.wrapping_rem(b), a.midpoint(b)];
        let hash = checked.iter().zip(plain).fold(0i64, |h, (c, p)| h.wrapping_mul(1009) + c.map_or(500, i64::from) * 3 + p as i64);
        hash ^ (a as u8).saturating_add_signed(b * 13) as i64 ^ ((a as u8).midpoint(b as u8) as i64) << 8
    }
    digits_and_bytes: |x, y, n| {
        let wide = x[0] * 0x0123_4567 + x[1];
        let turned = wide.swap_bytes() as i64 ^ (wide as i16).reverse_bits() as i64 ^ (wide as u64).reverse_bits() as i64 >> 3;
        let middle = (x[0] as f32).midpoint(f32::MAX).to_bits();
        turned ^ (wide.ilog10() + 100 * n.ilog(3)) as i64 ^ middle as i64
    }
    bits: |x, y, n| {
        let (a, b) = (x[0] << (5 * n), (x[1] as u8).rotate_right(3));
        let counts = [a.count_ones(), a.leading_zeros(), a.trailing_zeros(), b.leading_ones(), b.count_zeros(), b.ilog2()];
        counts.iter().fold(n.next_power_of_two() as i64, |h, &v| h * 67 + v as i64) + b.is_power_of_two() as i64
    }
    floats: |x, y, n| {
        let (a, b) = (x[0] as f64 / 4.0, x[1] as f64 / 2.0 + 0.25);
        let parts = [a.round(), a.trunc(), a.fract(), a.signum(), a.rem_euclid(b), a.div_euclid(b), a.clamp(-1.0, 1.0), b.recip()];
        let hash = parts.iter().fold(0u64, |h, v| h.rotate_left(7) ^ v.to_bits());
        (hash ^ f32::from_bits((a as f32).to_bits() ^ 1 << 31).to_bits() as u64) as i64 ^ a.total_cmp(&b).is_lt() as i64
    }
}
