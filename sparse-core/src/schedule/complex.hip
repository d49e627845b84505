// ---- Complex numbers, in the same steps as on the CPU, so that the bits agree ----

namespace sk {
template <class R> struct Complex { R re, im; };
template <class R> struct Number<Complex<R>> : NumberOf<COMPLEX, void, R> {};

template <class R> DEVICE Complex<R> operator+(Complex<R> a, Complex<R> b) { return {a.re + b.re, a.im + b.im}; }
template <class R> DEVICE Complex<R> operator-(Complex<R> a, Complex<R> b) { return {a.re - b.re, a.im - b.im}; }
template <class R> DEVICE Complex<R> operator-(Complex<R> a) { return {-a.re, -a.im}; }
template <class R> DEVICE Complex<R> operator*(Complex<R> a, Complex<R> b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
template <class R> DEVICE void operator+=(Complex<R>& a, Complex<R> b) { a = a + b; }
template <class R> DEVICE void operator-=(Complex<R>& a, Complex<R> b) { a = a - b; }
template <class R> DEVICE void operator*=(Complex<R>& a, Complex<R> b) { a = a * b; }
template <class R> DEVICE bool operator==(Complex<R> a, Complex<R> b) { return a.re == b.re && a.im == b.im; }
template <class R> DEVICE bool operator!=(Complex<R> a, Complex<R> b) { return !(a == b); }

template <class R> DEVICE bool is_inf(Complex<R> z) { return is_inf(z.re) || is_inf(z.im); }
template <class R> DEVICE Complex<R> conj(Complex<R> z) { return {z.re, -z.im}; }
template <class R> DEVICE R re(Complex<R> z) { return z.re; }
template <class R> DEVICE R im(Complex<R> z) { return z.im; }
template <class R> DEVICE R norm_sqr(Complex<R> z) { return z.re * z.re + z.im * z.im; }
template <class R> DEVICE Complex<R> scaled(Complex<R> z, R by) { return {z.re * by, z.im * by}; }
template <class R> DEVICE R larger_part(Complex<R> z) { return max(abs(z.re), abs(z.im)); }

// A power of two that moves an operand of a division away from either end of the range.
template <class R> DEVICE R division_scale(Complex<R> z) {
    constexpr R HALF_MAX = R(sizeof(R) == 4 ? 0x1.fffffep126 : 0x1.fffffffffffffp1022);
    constexpr R TINY = R(sizeof(R) == 4 ? 0x1p-103 : 0x1p-970);  // MIN_POSITIVE / EPSILON
    constexpr R BOOST = R(sizeof(R) == 4 ? 0x1p46 : 0x1p104);    // 1 / EPSILON^2
    const R size = larger_part(z);
    return size >= HALF_MAX ? R(0.5) : size <= TINY ? BOOST : R(1);
}

// Smith's division.
template <class R> DEVICE Complex<R> operator/(Complex<R> a, Complex<R> b) {
    const R a_scale = division_scale(a), b_scale = division_scale(b);
    a = scaled(a, a_scale);
    b = scaled(b, b_scale);
    const bool flat = abs(b.im) <= abs(b.re);
    const R ratio = (flat ? b.im : b.re) / (flat ? b.re : b.im);
    const R bottom = flat ? b.re + b.im * ratio : b.re * ratio + b.im;
    const R top_re = flat ? a.re + a.im * ratio : a.re * ratio + a.im;
    const R top_im = flat ? a.im - a.re * ratio : a.im * ratio - a.re;
    return scaled(Complex<R>{top_re / bottom, top_im / bottom}, b_scale / a_scale);
}

template <class R> DEVICE R abs(Complex<R> z) {
    constexpr R SAFE = R(sizeof(R) == 4 ? 0x1p50 : 0x1p400);
    constexpr R RESCALE = R(sizeof(R) == 4 ? 0x1p100 : 0x1p700);
    const R size = larger_part(z);
    if (size == infinity<R>()) return size;
    const R scale = size > SAFE ? 1 / RESCALE : size < 1 / SAFE ? RESCALE : R(1);
    return sqrt(norm_sqr(scaled(z, scale))) / scale;
}
}  // namespace sk

typedef sk::Complex<f32> c32;
typedef sk::Complex<f64> c64;
