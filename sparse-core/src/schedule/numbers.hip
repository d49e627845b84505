// ---- Numbers: Rust's arithmetic, where C++ has another or none ----

namespace sk {
enum Kind { BOOLEAN, UNSIGNED, SIGNED, REAL, COMPLEX, HALF };

// `Bits` is an unsigned type of the same size, and `Real` the type of the parts.
template <class T> struct Number;
template <Kind K, class B, class R> struct NumberOf {
    static constexpr Kind KIND = K;
    static constexpr bool INTEGER = K <= SIGNED;
    typedef B Bits;
    typedef R Real;
};
template <> struct Number<bool> : NumberOf<BOOLEAN, u8, bool> {};
template <> struct Number<u8> : NumberOf<UNSIGNED, u8, u8> {};
template <> struct Number<u16> : NumberOf<UNSIGNED, u16, u16> {};
template <> struct Number<u32> : NumberOf<UNSIGNED, u32, u32> {};
template <> struct Number<u64> : NumberOf<UNSIGNED, u64, u64> {};
template <> struct Number<i8> : NumberOf<SIGNED, u8, i8> {};
template <> struct Number<i16> : NumberOf<SIGNED, u16, i16> {};
template <> struct Number<i32> : NumberOf<SIGNED, u32, i32> {};
template <> struct Number<i64> : NumberOf<SIGNED, u64, i64> {};
template <> struct Number<f32> : NumberOf<REAL, u32, f32> {};
template <> struct Number<f64> : NumberOf<REAL, u64, f64> {};

template <class T> using Bits = typename Number<T>::Bits;
template <class T> using Real = typename Number<T>::Real;
template <class T> constexpr bool INTEGER = Number<T>::INTEGER;
template <class T, Kind K> constexpr bool IS = Number<T>::KIND == K;

template <class To, class From> DEVICE To same_bits(From from) {
    To to;
    __builtin_memcpy(&to, &from, sizeof(To));
    return to;
}

// Zero. On AMD the compiler cannot know that, because it is the block's number along an axis that no grid uses. Unlike an
// empty `asm` statement, it stays in a scalar register and lets the code around it be moved and unrolled.
#ifdef __AMDGCN__
DEVICE u32 opaque_zero() { return __builtin_amdgcn_workgroup_id_z(); }
#else
DEVICE u32 opaque_zero() { return 0; }
#endif

// The same value, which AMD's compiler cannot take for a constant if it is an f32.
// That compiler selects `-a` for `0.0f - a`, which is wrong where `a` is zero, and it first rewrites such sums as
// `0.0f + a * -2.0f` to that form. Any constants can fold to the zero, as in `1.0f - 1.0f` or `f32(j)` in an unrolled loop,
// so every literal, named constant and conversion to f32 passes through here.
template <class T> DEVICE T opaque(T value) { return value; }
DEVICE f32 opaque(f32 value) { return same_bits<f32>(same_bits<u32>(value) | opaque_zero()); }

template <class T> DEVICE T by_width(u32 narrow, u64 wide) { return opaque(same_bits<T>(sizeof(T) == 4 ? Bits<T>(narrow) : Bits<T>(wide))); }
template <class T> DEVICE T infinity() { return by_width<T>(0x7f800000, 0x7ffull << 52); }
template <class T> DEVICE T neg_infinity() { return -infinity<T>(); }
template <class T> DEVICE T not_a_number() { return by_width<T>(0x7fc00000, 0xfffull << 51); }
template <class T> DEVICE T epsilon() { return opaque(sizeof(T) == 4 ? T(0x1p-23) : T(0x1p-52)); }
template <class T> DEVICE T min_positive() { return by_width<T>(1 << 23, 1ull << 52); }
template <class T> DEVICE T greatest() {
    if constexpr (INTEGER<T>) return T(Bits<T>(~0ull) >> u32(IS<T, SIGNED>));
    else return by_width<T>(0x7f7fffff, (0x7ffull << 52) - 1);
}
template <class T> DEVICE T least() {
    if constexpr (INTEGER<T>) return T(~greatest<T>());
    else return -greatest<T>();
}

// The low bits of an integer.
template <class T, class Wide> DEVICE T wrap(Wide x) {
    if constexpr (sizeof(T) == 1 && IS<T, SIGNED>) return signed_byte(u32(x));
    else if constexpr (sizeof(T) == 2 && IS<T, SIGNED>) return signed_short(u32(x));
    else return T(x);
}

// An f32 that rounds to a 16-bit float as the number itself does. Rounding to the nearest f32 could land on a tie that the
// number only lies beside, as 1 + 2^-11 + 2^-40 does. So an inexact result is the neighbour whose last bit is set.
template <class From> DEVICE f32 rounded_to_odd(From x) {
    if constexpr (IS<From, REAL> && sizeof(From) == 4) {
        return x;
    } else if constexpr (INTEGER<From> && sizeof(From) == 8) {
        // The same rounding, to a multiple of 2^11, makes a large integer exact as an f64.
        const bool is_large = f64(x) >= 0x1p53 || f64(x) <= -0x1p53;
        const From odd = (x & ~From(0x7ff)) | ((x & 0x7ff) != 0 ? 0x800 : 0);
        return rounded_to_odd(f64(is_large ? odd : x));
    } else {
        const f64 exact = f64(x);
        const f32 nearest = f32(exact);
        if (f64(nearest) == exact || exact != exact) return opaque(nearest);
        const u32 toward_zero = same_bits<u32>(nearest) - (::fabs(f64(nearest)) > ::fabs(exact) ? 1 : 0);
        return opaque(same_bits<f32>(toward_zero | 1));
    }
}

// Rust's `as`: a float saturates, and NaN gives zero.
template <class To, class From> DEVICE To cast(From x) {
    if constexpr (IS<From, HALF>) {
        return cast<To>(x.widened());
    } else if constexpr (IS<To, HALF>) {
        return To::nearest(rounded_to_odd(x));
    } else if constexpr (IS<To, COMPLEX> && IS<From, COMPLEX>) {
        return To{cast<Real<To>>(x.re), cast<Real<To>>(x.im)};
    } else if constexpr (IS<To, COMPLEX>) {
        return To{cast<Real<To>>(x), cast<Real<To>>(0)};
    } else if constexpr (INTEGER<To> && IS<From, REAL>) {
        if (x != x) return 0;
        return x <= From(least<To>()) ? least<To>() : x >= From(greatest<To>()) ? greatest<To>() : To(x);
    } else if constexpr (INTEGER<To> && INTEGER<From>) {
        return wrap<To>(x);
    } else if constexpr (IS<From, REAL> && sizeof(From) == sizeof(To)) {
        return x;
    } else {
        return opaque(To(x));
    }
}
template <class T> DEVICE T zero() { return cast<T>(0); }
template <class T> DEVICE T one() { return cast<T>(1); }
// A literal is rounded once, straight to the precision that it has.
template <class T> DEVICE T literal(f32 narrow, f64 wide) { return sizeof(Real<T>) == 4 ? cast<T>(opaque(narrow)) : cast<T>(wide); }

// Integers wrap. C++ would multiply two `u16` as `int`, which may overflow.
template <class T> DEVICE T add(T a, T b) { if constexpr (INTEGER<T>) return wrap<T>(Bits<T>(a) + Bits<T>(b)); else return a + b; }
template <class T> DEVICE T sub(T a, T b) { if constexpr (INTEGER<T>) return wrap<T>(Bits<T>(a) - Bits<T>(b)); else return a - b; }
template <class T> DEVICE T mul(T a, T b) { if constexpr (INTEGER<T>) return wrap<T>(1u * Bits<T>(a) * Bits<T>(b)); else return a * b; }
template <class T> DEVICE T neg(T a) { if constexpr (INTEGER<T>) return sub(T(0), a); else return -a; }
template <class T> DEVICE T invert(T a) { if constexpr (IS<T, BOOLEAN>) return !a; else return T(~a); }
template <class T> DEVICE T bit_and(T a, T b) { return T(a & b); }
template <class T> DEVICE T bit_or(T a, T b) { return T(a | b); }
template <class T> DEVICE T bit_xor(T a, T b) { return T(a ^ b); }
template <class T, class N> DEVICE T shl(T a, N n) { return wrap<T>(Bits<T>(a) << (u32(n) % (8 * sizeof(T)))); }
template <class T, class N> DEVICE T shr(T a, N n) { return T(a >> (u32(n) % (8 * sizeof(T)))); }
template <class T> DEVICE u32 count_ones(T a) { return sizeof(T) == 8 ? __popcll(u64(a)) : __popc(u32(Bits<T>(a))); }
template <class T> DEVICE u32 leading_zeros(T a) { return sizeof(T) == 8 ? __clzll(i64(a)) : __clz(i32(Bits<T>(a))) - (32 - 8 * sizeof(T)); }
template <class T> DEVICE Bits<T> to_bits(T a) { return same_bits<Bits<T>>(a); }
template <class T> DEVICE T from_bits(Bits<T> bits) { return opaque(same_bits<T>(bits)); }

// AMD's compiler divides in fewer bits where the operands seem to allow it, and gets three cases wrong:
//   - it takes copies of a sign bit for leading zeros, so `u64(-1) % 7` becomes `u32(-1) % 7`;
//   - it computes `i64(INT_MIN) / i64(-1)` in 32 bits, where the quotient does not fit;
//   - it divides numbers of 24 bits in f32, where 16777214 / 3 rounds up.
// An operand with an opaque sign bit prevents the first two. For one that is known not to be negative, such as an index, the
// mask folds away and the division stays narrow. An opaque bit 30 in a divisor that is not a constant prevents the third.
template <class T> DEVICE T with_opaque_sign(T a) {
    if constexpr (sizeof(T) < 4) return a;
    else return T(Bits<T>(a) & ~(Bits<T>(opaque_zero()) << (8 * sizeof(T) - 1)));
}
template <class T> DEVICE T opaque_divisor(T b) {
#ifdef __AMDGCN__
    if constexpr (sizeof(T) >= 4) if (!__builtin_constant_p(b)) b |= T((opaque_zero() & 1) << 30);
#endif
    return with_opaque_sign(b);
}
// Of integers for which `quotient_fits`.
template <class T> DEVICE T quotient(T a, T b) { return T(with_opaque_sign(a) / opaque_divisor(b)); }
template <class T> DEVICE T remainder(T a, T b) { return T(with_opaque_sign(a) % opaque_divisor(b)); }

// Both pass over NaN, and order -0 below +0.
template <class T> DEVICE T min(T a, T b) { if constexpr (INTEGER<T>) return b < a ? b : a; else return ::fmin(a, b); }
template <class T> DEVICE T max(T a, T b) { if constexpr (INTEGER<T>) return b > a ? b : a; else return ::fmax(a, b); }
template <class T> DEVICE T abs(T a) { if constexpr (INTEGER<T>) return a < 0 ? neg(a) : a; else return ::fabs(a); }

template <class T> DEVICE bool is_nan(T a) { return a != a; }
template <class T> DEVICE bool is_inf(T a) { if constexpr (INTEGER<T>) return false; else return ::fabs(cast<f64>(a)) == infinity<f64>(); }
template <class T> DEVICE T conj(T a) { return a; }
template <class T> DEVICE T re(T a) { return a; }
template <class T> DEVICE T im(T) { return zero<T>(); }
template <class T> DEVICE T norm_sqr(T a) { return a * a; }
template <class T> DEVICE T from_parts(Real<T> re, Real<T> im) { if constexpr (IS<T, COMPLEX>) return T{re, im}; else return re; }

template <class T> DEVICE T rem(T a, T b) { return ::fmod(a, b); }
template <class T> DEVICE T sqrt(T a) { return ::sqrt(a); }
template <class T> DEVICE T exp(T a) { return ::exp(a); }
template <class T> DEVICE T ln(T a) { return ::log(a); }
template <class T> DEVICE T sin(T a) { return ::sin(a); }
template <class T> DEVICE T cos(T a) { return ::cos(a); }
template <class T> DEVICE T tanh(T a) { return ::tanh(a); }
template <class T> DEVICE T floor(T a) { return ::floor(a); }
template <class T> DEVICE T ceil(T a) { return ::ceil(a); }
template <class T> DEVICE T round(T a) { return ::round(a); }
template <class T> DEVICE T round_ties_even(T a) { return ::rint(a); }
template <class T> DEVICE T trunc(T a) { return ::trunc(a); }
template <class T> DEVICE T cbrt(T a) { return ::cbrt(a); }
template <class T> DEVICE T exp2(T a) { return ::exp2(a); }
template <class T> DEVICE T exp_m1(T a) { return ::expm1(a); }
template <class T> DEVICE T ln_1p(T a) { return ::log1p(a); }
template <class T> DEVICE T log2(T a) { return ::log2(a); }
template <class T> DEVICE T log10(T a) { return ::log10(a); }
template <class T> DEVICE T tan(T a) { return ::tan(a); }
template <class T> DEVICE T asin(T a) { return ::asin(a); }
template <class T> DEVICE T acos(T a) { return ::acos(a); }
template <class T> DEVICE T atan(T a) { return ::atan(a); }
template <class T> DEVICE T sinh(T a) { return ::sinh(a); }
template <class T> DEVICE T cosh(T a) { return ::cosh(a); }
template <class T> DEVICE T asinh(T a) { return ::asinh(a); }
template <class T> DEVICE T acosh(T a) { return ::acosh(a); }
template <class T> DEVICE T atanh(T a) { return ::atanh(a); }
template <class T> DEVICE T atan2(T a, T b) { return ::atan2(a, b); }
template <class T> DEVICE T hypot(T a, T b) { return ::hypot(a, b); }
template <class T> DEVICE T copysign(T a, T b) { return ::copysign(a, b); }
template <class T> DEVICE T powf(T a, T b) { return ::pow(a, b); }
template <class T> DEVICE T mul_add(T a, T b, T c) { return ::fma(a, b, c); }
template <class T> DEVICE T powi(T square, i32 exponent) {
    T power = one<T>();
    for (u32 rest = u32(abs(exponent)); rest != 0; rest >>= 1) {
        if (rest & 1) power *= square;
        square *= square;
    }
    return exponent < 0 ? 1 / power : power;
}

template <class T> DEVICE bool sum_fits(T a, T b) { return b < 0 ? add(a, b) < a : add(a, b) >= a; }
template <class T> DEVICE bool difference_fits(T a, T b) { return b < 0 ? sub(a, b) > a : sub(a, b) <= a; }
template <class T> DEVICE bool quotient_fits(T a, T b) { return b != 0 && !(IS<T, SIGNED> && a == least<T>() && b == T(-1)); }
template <class T> DEVICE bool product_fits(T a, T b) {
    if constexpr (IS<T, UNSIGNED>) return __umul64hi(a, b) == 0 && u64(a) * b == mul(a, b);
    else return b == 0 || (quotient_fits(mul(a, b), b) && quotient(mul(a, b), b) == a);
}

// The operators that a reduction may regroup. An identity shows in no result, not even in the sign of a zero.
struct Sum {
    template <class T> static DEVICE T identity() { return neg(T{}); }
    template <class T> static DEVICE T of(T a, T b) { return add(a, b); }
};
struct Product {
    template <class T> static DEVICE T identity() { return one<T>(); }
    template <class T> static DEVICE T of(T a, T b) { return mul(a, b); }
};
struct Min {
    template <class T> static DEVICE T identity() { if constexpr (INTEGER<T>) return greatest<T>(); else return not_a_number<T>(); }
    template <class T> static DEVICE T of(T a, T b) { return min(a, b); }
};
struct Max {
    template <class T> static DEVICE T identity() { if constexpr (INTEGER<T>) return least<T>(); else return not_a_number<T>(); }
    template <class T> static DEVICE T of(T a, T b) { return max(a, b); }
};
struct Or {
    template <class T> static DEVICE T identity() { return 0; }
    template <class T> static DEVICE T of(T a, T b) { return bit_or(a, b); }
};
struct Xor {
    template <class T> static DEVICE T identity() { return 0; }
    template <class T> static DEVICE T of(T a, T b) { return bit_xor(a, b); }
};
struct And {
    template <class T> static DEVICE T identity() { return invert(T(0)); }
    template <class T> static DEVICE T of(T a, T b) { return bit_and(a, b); }
};
}  // namespace sk
