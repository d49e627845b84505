// HIP's bit and math functions. Declared by hand, since <cmath> would take longer to compile than most kernels.
#pragma once

inline unsigned __popc(unsigned x) { return __builtin_popcount(x); }
inline unsigned __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline unsigned __ffs(unsigned x) { return __builtin_ffs(x); }
inline unsigned __ffsll(unsigned long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }

#define SIM_BITS(name, From, To) inline To name(From x) { return __builtin_bit_cast(To, x); }
SIM_BITS(__float_as_uint, float, unsigned)
SIM_BITS(__uint_as_float, unsigned, float)
SIM_BITS(__float_as_int, float, int)
SIM_BITS(__int_as_float, int, float)
SIM_BITS(__double_as_longlong, double, long long)
SIM_BITS(__longlong_as_double, long long, double)

// Each function has a `float` form under its C name and as an overload. C++ linkage keeps them apart from libm's own.
#define SIM_MATH(name, parameters, arguments)                                      \
    inline float name##f parameters(float) { return __builtin_##name##f arguments; } \
    inline float name parameters(float) { return __builtin_##name##f arguments; }    \
    inline double name parameters(double) { return __builtin_##name arguments; }
#define SIM_X(T) (T x)
#define SIM_XY(T) (T x, T y)
#define SIM_XYZ(T) (T x, T y, T z)
#define SIM_XN(T) (T x, int n)
#define SIM_UNARY(name) SIM_MATH(name, SIM_X, (x))
#define SIM_BINARY(name) SIM_MATH(name, SIM_XY, (x, y))
SIM_UNARY(sqrt) SIM_UNARY(cbrt) SIM_UNARY(fabs) SIM_UNARY(floor) SIM_UNARY(ceil) SIM_UNARY(trunc) SIM_UNARY(round) SIM_UNARY(rint)
SIM_UNARY(exp) SIM_UNARY(exp2) SIM_UNARY(expm1) SIM_UNARY(log) SIM_UNARY(log2) SIM_UNARY(log10) SIM_UNARY(log1p)
SIM_UNARY(sin) SIM_UNARY(cos) SIM_UNARY(tan) SIM_UNARY(asin) SIM_UNARY(acos) SIM_UNARY(atan)
SIM_UNARY(sinh) SIM_UNARY(cosh) SIM_UNARY(tanh) SIM_UNARY(asinh) SIM_UNARY(acosh) SIM_UNARY(atanh)
SIM_BINARY(pow) SIM_BINARY(fmod) SIM_BINARY(hypot) SIM_BINARY(atan2) SIM_BINARY(copysign)
SIM_MATH(fma, SIM_XYZ, (x, y, z))
SIM_MATH(ldexp, SIM_XN, (x, n))

// Unlike the host's, a GPU's minimum and maximum order -0 below +0.
#define SIM_REAL(T)                                                                                 \
    inline T fmin(T x, T y) { return x < y || y != y || (x == y && __builtin_signbit(x)) ? x : y; } \
    inline T fmax(T x, T y) { return x > y || y != y || (x == y && __builtin_signbit(y)) ? x : y; } \
    inline bool isnan(T x) { return x != x; }                                                       \
    inline bool isinf(T x) { return __builtin_isinf(x); }                                           \
    inline bool isfinite(T x) { return __builtin_isfinite(x); }                                     \
    inline bool signbit(T x) { return __builtin_signbit(x); }
SIM_REAL(float)
SIM_REAL(double)
inline float fminf(float x, float y) { return fmin(x, y); }
inline float fmaxf(float x, float y) { return fmax(x, y); }
