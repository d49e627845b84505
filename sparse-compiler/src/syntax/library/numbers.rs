//! The methods of numbers and of `bool`. Where a name comes twice, the first is a simpler form for some types.

use super::{Call, Method};
use crate::serial::Op::{self, Bits, Math, Part, Test};
use crate::serial::{Expr, ExprKind, Prim, Ty};
use crate::syntax::judge::Postponed;
use crate::syntax::kind::{Kind, blank};
use crate::syntax::{Lowered, Lowering};

pub const METHODS: &[Method] = methods! {
    // Any number.
    abs(x) if Signed = op(Op::Abs);
    min(x, y) if Ordered = op(Op::Min);
    max(x, y) if Ordered = op(Op::Max);
    clamp(x, low, high) if Ordered = text {
        assert!(low <= high, "the bounds of `clamp` are in order");
        if x < low { low } else if x > high { high } else { x }
    };
    signum(x) if Real = text { if x.is_nan() { x } else { T::ONE.copysign(x) } };
    signum(x) if Signed = text { if x > T::ZERO { T::ONE } else if x < T::ZERO { -T::ONE } else { x * x } };
    rem_euclid(x, y) if Unsigned = text { x % y };
    rem_euclid(x, y) if Ordered = text {
        let rest = x % y;
        if rest >= T::ZERO { rest } else if y < T::ZERO { rest - y } else { rest + y }
    };
    div_euclid(x, y) if Unsigned = text { x / y };
    div_euclid(x, y) if Real = text {
        let whole = (x / y).trunc();
        if x % y < 0.0 { whole - T::ONE.copysign(y) } else { whole }
    };
    div_euclid(x, y) if Integer = text {
        if x % y >= T::ZERO { x / y } else if y > T::ZERO { x / y - T::ONE } else { x / y + T::ONE }
    };
    partial_cmp(x, y) if Comparable = text {
        let order = if x < y { Ordering::Less } else if x > y { Ordering::Greater } else { Ordering::Equal };
        (x <= y || x > y).then_some(order)
    };
    into(x) if Value = native(convert);
    try_into(x) if Integer = text {
        let converted = x as R;
        if converted as T == x && (converted < R::ZERO) == (x < T::ZERO) { Ok(converted) } else { Err(false) }
    };
    is_nan(x) if Element = op(Test("is_nan"));
    is_inf(x) if Element = op(Test("is_inf"));
    is_infinite(x) if Element = op(Test("is_inf"));
    is_finite(x) if Element = text { !x.is_nan() && !x.is_inf() };
    conj(x) if Element = op(Op::Conj);

    // Real and complex numbers.
    re(z) if Scalar = op(Part("re"));
    im(z) if Scalar = op(Part("im"));
    norm_sqr(z) if Scalar = op(Part("norm_sqr"));
    norm(z) if Scalar = op(Op::Abs);
    recip(z) if Scalar = text { T::ONE / z };

    // Real numbers.
    floor(x) if Real = op(Math("floor"));
    ceil(x) if Real = op(Math("ceil"));
    round(x) if Real = op(Math("round"));
    round_ties_even(x) if Real = op(Math("round_ties_even"));
    trunc(x) if Real = op(Math("trunc"));
    fract(x) if Real = text { x - x.trunc() };
    copysign(x, sign) if Real = op(Math("copysign"));
    mul_add(x, factor, term) if Real = op(Math("mul_add"));
    sqrt(x) if Real = op(Math("sqrt"));
    cbrt(x) if Real = op(Math("cbrt"));
    hypot(x, y) if Real = op(Math("hypot"));
    powi(x, exponent) if Real = op(Op::Powi);
    powf(x, exponent) if Real = op(Math("powf"));
    exp(x) if Real = op(Math("exp"));
    exp2(x) if Real = op(Math("exp2"));
    exp_m1(x) if Real = op(Math("exp_m1"));
    ln(x) if Real = op(Math("ln"));
    ln_1p(x) if Real = op(Math("ln_1p"));
    log(x, base) if Real = text { x.ln() / base.ln() };
    log2(x) if Real = op(Math("log2"));
    log10(x) if Real = op(Math("log10"));
    sin(x) if Real = op(Math("sin"));
    cos(x) if Real = op(Math("cos"));
    sin_cos(x) if Real = text { (x.sin(), x.cos()) };
    tan(x) if Real = op(Math("tan"));
    asin(x) if Real = op(Math("asin"));
    acos(x) if Real = op(Math("acos"));
    atan(x) if Real = op(Math("atan"));
    atan2(y, x) if Real = op(Math("atan2"));
    sinh(x) if Real = op(Math("sinh"));
    cosh(x) if Real = op(Math("cosh"));
    tanh(x) if Real = op(Math("tanh"));
    asinh(x) if Real = op(Math("asinh"));
    acosh(x) if Real = op(Math("acosh"));
    atanh(x) if Real = op(Math("atanh"));
    to_degrees(x) if Real = text { x * 57.295779513082320876798154814105 };
    to_radians(x) if Real = text { x * 0.017453292519943295769236907684886 };
    is_sign_negative(x) if Real = text { T::ONE.copysign(x) < 0.0 };
    is_sign_positive(x) if Real = text { T::ONE.copysign(x) > 0.0 };
    is_normal(x) if Real = text { x.is_finite() && x.abs() >= T::MIN_POSITIVE };
    is_subnormal(x) if Real = text { x != 0.0 && x.abs() < T::MIN_POSITIVE };
    to_bits(x) if Real = native(bits_of);
    total_cmp(x, y) if Real = text { let y: T = y; x.rank().cmp(&y.rank()) };
    // An integer that is ordered as `total_cmp` orders the floats.
    rank(x) if Real = native(rank);

    // Integers.
    cmp(x, y) if Bits = text {
        if x < y { Ordering::Less } else if x > y { Ordering::Greater } else { Ordering::Equal }
    };
    wrapping_add(x, y) if Integer = op(Op::WrappingAdd);
    wrapping_sub(x, y) if Integer = op(Op::WrappingSub);
    wrapping_mul(x, y) if Integer = op(Op::WrappingMul);
    wrapping_neg(x) if Integer = op(Op::Neg);
    wrapping_abs(x) if Signed = op(Op::Abs);
    wrapping_div(x, y) if Integer = text { if y < T::ZERO && y == !T::ZERO { x.wrapping_neg() } else { x / y } };
    wrapping_rem(x, y) if Integer = text { if y < T::ZERO && y == !T::ZERO { T::ZERO } else { x % y } };
    wrapping_shl(x, count) if Integer = text { let count: u32 = count; x << count };
    wrapping_shr(x, count) if Integer = text { let count: u32 = count; x >> count };
    wrapping_pow(x, exponent) if Integer = text { x.pow(exponent) };
    wrapping_add_signed(x, y) if Unsigned = text { x.wrapping_add(y as T) };
    overflowing_add(x, y) if Integer = text { let sum = x.wrapping_add(y); (sum, (sum < x) != (y < T::ZERO)) };
    overflowing_sub(x, y) if Unsigned = text { (x.wrapping_sub(y), x < y) };
    overflowing_sub(x, y) if Integer = text { let rest = x.wrapping_sub(y); (rest, (rest > x) != (y < T::ZERO)) };
    overflowing_mul(x, y) if Integer = text {
        let product = x.wrapping_mul(y);
        (product, y != T::ZERO && product.checked_div(y) != Some(x))
    };
    checked_add(x, y) if Integer = text { let (sum, wrapped) = x.overflowing_add(y); (!wrapped).then_some(sum) };
    checked_sub(x, y) if Integer = text { let (rest, wrapped) = x.overflowing_sub(y); (!wrapped).then_some(rest) };
    checked_mul(x, y) if Integer = text { let (product, wrapped) = x.overflowing_mul(y); (!wrapped).then_some(product) };
    checked_div(x, y) if Integer = text {
        if y == T::ZERO || (x < T::ZERO && x == T::MIN && y == !T::ZERO) { None } else { Some(x / y) }
    };
    checked_rem(x, y) if Integer = text { if x.checked_div(y).is_some() { Some(x % y) } else { None } };
    checked_neg(x) if Integer = text { T::ZERO.checked_sub(x) };
    checked_abs(x) if Integer = text { (x != T::MIN).then_some(x.abs()) };
    checked_shl(x, count) if Integer = text { (count < T::ZERO.count_zeros()).then_some(x << count) };
    checked_shr(x, count) if Integer = text { (count < T::ZERO.count_zeros()).then_some(x >> count) };
    checked_pow(x, exponent) if Integer = text {
        let (mut power, mut square, mut rest): (Option<T>, Option<T>, u32) = (Some(T::ONE), Some(x), exponent);
        while rest != 0 {
            if rest & 1 == 1 { power = if power.0 && square.0 { power.1.checked_mul(square.1) } else { None }; }
            if square.0 { square = square.1.checked_mul(square.1); }
            rest >>= 1;
        }
        power
    };
    checked_add_signed(x, y) if Unsigned = text {
        let sum = x.wrapping_add(y as T);
        ((sum < x) == (y < 0)).then_some(sum)
    };
    saturating_add(x, y) if Integer = text { x.checked_add(y).unwrap_or(if y < T::ZERO { T::MIN } else { T::MAX }) };
    saturating_sub(x, y) if Unsigned = text { x.max(y) - y };
    saturating_sub(x, y) if Integer = text { x.checked_sub(y).unwrap_or(if y < T::ZERO { T::MAX } else { T::MIN }) };
    saturating_mul(x, y) if Integer = text {
        x.checked_mul(y).unwrap_or(if (x < T::ZERO) == (y < T::ZERO) { T::MAX } else { T::MIN })
    };
    saturating_neg(x) if Integer = text { x.checked_neg().unwrap_or(T::MAX) };
    saturating_abs(x) if Integer = text { x.checked_abs().unwrap_or(T::MAX) };
    saturating_pow(x, exponent) if Integer = text {
        x.checked_pow(exponent).unwrap_or(if x < T::ZERO && exponent & 1 == 1 { T::MIN } else { T::MAX })
    };
    saturating_add_signed(x, y) if Unsigned = text {
        x.checked_add_signed(y).unwrap_or(if y < 0 { T::ZERO } else { T::MAX })
    };
    pow(x, exponent) if Integer = native(power);
    isqrt(x) if Integer = text {
        assert!(x >= T::ZERO, "the argument of `isqrt` is not negative");
        let root = ((x as f64).sqrt() as u64).min(u32::MAX as u64);
        (if root * root > x as u64 { root - 1 } else { root }) as T
    };
    ilog2(x) if Integer = text {
        assert!(x > T::ZERO, "the argument of `ilog2` is positive");
        63 - (x as u64).leading_zeros()
    };
    ilog(x, base) if Integer = text {
        assert!(x > T::ZERO && base > T::ONE, "the argument of `ilog` is positive, and its base is at least 2");
        let (mut rest, mut digits) = (x, 0u32);
        while rest >= base {
            rest /= base;
            digits += 1;
        }
        digits
    };
    ilog10(x) if Integer = text { x.ilog(10) };
    abs_diff(x, y) if Integer = text { x.max(y).wrapping_sub(x.min(y)) as U };
    unsigned_abs(x) if Integer = text { x.abs() as U };
    is_positive(x) if Integer = text { x > T::ZERO };
    is_negative(x) if Integer = text { x < T::ZERO };
    div_ceil(x, y) if Unsigned = text { x / y + (x % y != T::ZERO) as T };
    next_multiple_of(x, y) if Unsigned = text { x.div_ceil(y) * y };
    is_multiple_of(x, y) if Unsigned = text { if y == T::ZERO { x == T::ZERO } else { x % y == T::ZERO } };
    midpoint(x, y) if Real = text {
        if x.abs() <= T::MAX * 0.5 && y.abs() <= T::MAX * 0.5 { (x + y) * 0.5 } else { x * 0.5 + y * 0.5 }
    };
    midpoint(x, y) if Integer = text {
        let below = (x & y).wrapping_add((x ^ y) >> 1);
        if below < T::ZERO { below + ((x ^ y) & T::ONE) } else { below }
    };
    is_power_of_two(x) if Unsigned = text { x.count_ones() == 1 };
    is_ascii_digit(x) if Unsigned = text { x.wrapping_sub(48) < 10 };
    is_ascii_uppercase(x) if Unsigned = text { x.wrapping_sub(65) < 26 };
    is_ascii_lowercase(x) if Unsigned = text { x.wrapping_sub(97) < 26 };
    is_ascii_alphabetic(x) if Unsigned = text { x.is_ascii_uppercase() | x.is_ascii_lowercase() };
    is_ascii_alphanumeric(x) if Unsigned = text { x.is_ascii_alphabetic() | x.is_ascii_digit() };
    is_ascii_whitespace(x) if Unsigned = text { (x == 32) | (x == 9) | (x == 10) | (x == 12) | (x == 13) };
    to_ascii_lowercase(x) if Unsigned = text { if x.is_ascii_uppercase() { x + 32 } else { x } };
    to_ascii_uppercase(x) if Unsigned = text { if x.is_ascii_lowercase() { x - 32 } else { x } };
    next_power_of_two(x) if Unsigned = text {
        if x <= T::ONE { T::ONE } else { (T::MAX >> (x - T::ONE).leading_zeros()).wrapping_add(T::ONE) }
    };
    count_ones(x) if Integer = op(Bits("count_ones"));
    count_zeros(x) if Integer = text { (!x).count_ones() };
    leading_zeros(x) if Integer = op(Bits("leading_zeros"));
    leading_ones(x) if Integer = text { (!x).leading_zeros() };
    trailing_zeros(x) if Integer = text { (!x & x.wrapping_sub(T::ONE)).count_ones() };
    trailing_ones(x) if Integer = text { (!x).trailing_zeros() };
    swap_bytes(x) if Integer = text {
        let wide = (x as u64).rotate_left(32);
        let wide = (wide & 0x0000_ffff_0000_ffff) << 16 | wide >> 16 & 0x0000_ffff_0000_ffff;
        let wide = (wide & 0x00ff_00ff_00ff_00ff) << 8 | wide >> 8 & 0x00ff_00ff_00ff_00ff;
        (wide >> (64 - T::ZERO.count_zeros())) as T
    };
    reverse_bits(x) if Integer = text {
        let wide = x.swap_bytes() as u64;
        let wide = (wide & 0x0f0f_0f0f_0f0f_0f0f) << 4 | wide >> 4 & 0x0f0f_0f0f_0f0f_0f0f;
        let wide = (wide & 0x3333_3333_3333_3333) << 2 | wide >> 2 & 0x3333_3333_3333_3333;
        ((wide & 0x5555_5555_5555_5555) << 1 | wide >> 1 & 0x5555_5555_5555_5555) as T
    };
    rotate_left(x, count) if Integer = text {
        let count: u32 = count;
        ((x as U) << count | (x as U) >> count.wrapping_neg()) as T
    };
    rotate_right(x, count) if Integer = text { let count: u32 = count; x.rotate_left(count.wrapping_neg()) };

    // `bool`.
    then_some(holds, value) = native(then_some);
    then(holds, f) = text { if holds { Some(f()) } else { None } };
};

/// What is called by a path and is no method: the functions of number types, and those of `std::mem`.
pub const FUNCTIONS: &[Method] = methods! {
    from(x) if Value = native(convert);
    try_from(x) if Integer = text { let converted: Result<R, bool> = x.try_into(); converted };
    from_f64(x) if Real = text { let wide: f64 = x; wide as R };
    from_bits(bits) = native(with_bits);
    default() = native(default_value);
    blank() = text { R::ZERO };
    swap(a, b) = text { (*a, *b) = (*b, *a); };
    replace(place, value) = text { let old = *place; *place = value; old };
};

impl Lowering<'_> {
    /// `From` and `Into`, which lose nothing.
    fn convert(&mut self, call: &Call) -> Lowered {
        let value = call.arguments[0].clone();
        self.postponed.push(Postponed::Lossless {
            from: value.ty.clone(),
            to: call.result.clone(),
            span: call.span,
        });
        Ok(value.cast(call.result.clone()))
    }

    fn default_value(&mut self, call: &Call) -> Lowered {
        self.postponed.push(Postponed::Default {
            ty: call.result.clone(),
            span: call.span,
        });
        Ok(blank(call.result.clone(), call.span))
    }

    fn then_some(&mut self, call: &Call) -> Lowered {
        let holds = self.coerce(call.arguments[0].clone(), &Ty::BOOL)?;
        Ok(self.make(
            Kind::Option,
            vec![holds, call.arguments[1].clone()],
            call.span,
        ))
    }

    fn power(&mut self, call: &Call) -> Lowered {
        self.expect(&call.arguments[1], &Ty::Prim(Prim::U32))?;
        let text = match call.arguments[1].kind {
            ExprKind::Int(2) => "{ x.wrapping_mul(x) }",
            ExprKind::Int(3) => "{ x.wrapping_mul(x).wrapping_mul(x) }",
            _ => {
                "{
                    let (mut power, mut square, mut rest) = (T::ONE, x, exponent);
                    while rest != 0 {
                        if rest & 1 == 1 { power = power.wrapping_mul(square); }
                        square = square.wrapping_mul(square);
                        rest >>= 1;
                    }
                    power
                }"
            }
        };
        self.inline_text(text, &["x", "exponent"], call)
    }

    /// The unsigned type that holds the bits of a float.
    fn bits_type(&mut self, float: &Ty, call: &Call) -> Lowered<Ty> {
        self.types.default(float);
        match self.types.head(float) {
            Ty::Prim(Prim::F32) => Ok(Ty::Prim(Prim::U32)),
            Ty::Prim(Prim::F64) => Ok(Ty::Prim(Prim::U64)),
            _ => Err(self.errors.at(
                call.span,
                "this needs `f32` or `f64` itself: convert with `as`",
            )),
        }
    }

    fn rank(&mut self, call: &Call) -> Lowered {
        let text = match self.types.head(&call.arguments[0].ty) {
            Ty::Prim(Prim::F32) => {
                "{ let bits = x.to_bits() as i32; if bits < 0 { bits ^ i32::MAX } else { bits } }"
            }
            _ => {
                "{ let bits = (x as f64).to_bits() as i64; if bits < 0 { bits ^ i64::MAX } else { bits } }"
            }
        };
        self.inline_text(text, &["x"], call)
    }

    fn bits_of(&mut self, call: &Call) -> Lowered {
        let ty = self.bits_type(&call.arguments[0].ty, call)?;
        let kind = ExprKind::Op(Bits("to_bits"), call.arguments.clone());
        Ok(Expr::new(kind, ty, call.span))
    }

    fn with_bits(&mut self, call: &Call) -> Lowered {
        let ty = self.bits_type(&call.result, call)?;
        let bits = self.coerce(call.arguments[0].clone(), &ty)?;
        let kind = ExprKind::Op(Bits("from_bits"), vec![bits]);
        Ok(Expr::new(kind, call.result.clone(), call.span))
    }
}
