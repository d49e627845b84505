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
    const R size = larger_part(z), tiny = epsilon<R>();
    return size >= greatest<R>() / 2 ? R(0.5) : size <= min_positive<R>() / tiny ? 1 / (tiny * tiny) : R(1);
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
    const R size = larger_part(z), safe = literal<R>(0x1p50f, 0x1p400), rescale = literal<R>(0x1p100f, 0x1p700);
    if (size == infinity<R>()) return size;
    const R scale = size > safe ? 1 / rescale : size < 1 / safe ? rescale : R(1);
    return sqrt(norm_sqr(scaled(z, scale))) / scale;
}
}  // namespace sk

typedef sk::Complex<f32> c32;
typedef sk::Complex<f64> c64;
