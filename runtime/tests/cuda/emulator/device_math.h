// CUDA's mathematics, from the host's library. Results may differ from a card's in their last bits,
// and the fast intrinsics are as exact as the slow functions.
#pragma once

#define UNARY(name, body) \
    inline double name(double a) { return body; } \
    inline float name(float a) { return name((double)a); } \
    inline float name##f(float a) { return name(a); } \
    template <class Integer, int = sizeof(Integer() % 2)> double name(Integer a) { return name((double)a); }
#define BINARY(name, body) \
    inline double name(double a, double b) { return body; } \
    inline float name(float a, float b) { return name((double)a, (double)b); } \
    inline float name##f(float a, float b) { return name(a, b); } \
    template <class A, class B, int = sizeof(A() + B() + 1.0)> double name(A a, B b) { return name((double)a, (double)b); }
#define UNARIES(a, b, c, d) UNARY_OF_HOST(a) UNARY_OF_HOST(b) UNARY_OF_HOST(c) UNARY_OF_HOST(d)
#define UNARY_OF_HOST(name) UNARY(name, __builtin_##name(a))
#define BINARY_OF_HOST(name) BINARY(name, __builtin_##name(a, b))
UNARIES(sin, cos, tan, asin) UNARIES(acos, atan, sinh, cosh) UNARIES(tanh, asinh, acosh, atanh)
UNARIES(exp, exp2, exp10, expm1) UNARIES(log, log2, log10, log1p) UNARIES(logb, sqrt, cbrt, fabs)
UNARIES(floor, ceil, trunc, round) UNARIES(rint, nearbyint, erf, erfc) UNARIES(lgamma, tgamma, j0, j1)
UNARY(rsqrt, 1 / sqrt(a)) UNARY(rcbrt, 1 / cbrt(a)) UNARY(normcdf, erfc(-a / sqrt(2.0)) / 2)
UNARY(sinpi, sin(a * 3.14159265358979323846)) UNARY(cospi, cos(a * 3.14159265358979323846))
BINARY_OF_HOST(pow) BINARY_OF_HOST(atan2) BINARY_OF_HOST(hypot) BINARY_OF_HOST(fmod) BINARY_OF_HOST(remainder)
BINARY_OF_HOST(fmin) BINARY_OF_HOST(fmax) BINARY_OF_HOST(fdim) BINARY_OF_HOST(copysign) BINARY(rhypot, 1 / hypot(a, b))
#undef UNARY
#undef BINARY
#undef UNARIES
#undef UNARY_OF_HOST
#undef BINARY_OF_HOST

// `f` ends the names of the float's functions.
#define REAL(T, f) \
    inline T fma##f(T a, T b, T c) { return __builtin_fma##f(a, b, c); } \
    inline T ldexp##f(T a, int b) { return __builtin_ldexp##f(a, b); } \
    inline T scalbn##f(T a, int b) { return __builtin_ldexp##f(a, b); } \
    inline T frexp##f(T a, int *b) { return __builtin_frexp##f(a, b); } \
    inline T modf##f(T a, T *b) { return __builtin_modf##f(a, b); } \
    inline T nextafter##f(T a, T b) { return __builtin_nextafter##f(a, b); } \
    inline long lrint##f(T a) { return rint(a); } \
    inline long lround##f(T a) { return round(a); } \
    inline long long llrint##f(T a) { return rint(a); } \
    inline long long llround##f(T a) { return round(a); } \
    inline void sincos##f(T a, T *sine, T *cosine) { *sine = sin(a), *cosine = cos(a); } \
    inline void sincospi##f(T a, T *sine, T *cosine) { *sine = sinpi(a), *cosine = cospi(a); } \
    inline bool isnan(T a) { return a != a; } \
    inline bool isinf(T a) { return __builtin_isinf(a); } \
    inline bool isfinite(T a) { return __builtin_isfinite(a); } \
    inline bool signbit(T a) { return __builtin_signbit(a); } \
    inline T abs(T a) { return fabs(a); } \
    inline T min(T a, T b) { return fmin(a, b); } \
    inline T max(T a, T b) { return fmax(a, b); }
REAL(float, f) REAL(double, )
#undef REAL
inline float fma(float a, float b, float c) { return fmaf(a, b, c); }
inline float pow(float a, int b) { return pow(a, (float)b); }
inline float ldexp(float a, int b) { return ldexpf(a, b); }
inline float frexp(float a, int *b) { return frexpf(a, b); }
inline float modf(float a, float *b) { return modff(a, b); }
inline void sincos(float a, float *sine, float *cosine) { sincosf(a, sine, cosine); }

#define EXTREMES(R, A, B) \
    inline R min(A a, B b) { return (R)a < (R)b ? a : b; } \
    inline R max(A a, B b) { return (R)a > (R)b ? a : b; }
#define INTEGER(T) \
    EXTREMES(T, T, T) EXTREMES(unsigned T, unsigned T, unsigned T) \
    EXTREMES(unsigned T, T, unsigned T) EXTREMES(unsigned T, unsigned T, T) \
    inline T abs(T a) { return a < 0 ? -(unsigned T)a : a; }
INTEGER(int) INTEGER(long) INTEGER(long long) EXTREMES(double, float, double) EXTREMES(double, double, float)
#undef EXTREMES
#undef INTEGER
inline long labs(long a) { return abs(a); }
inline long long llabs(long long a) { return abs(a); }
inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }

inline int __popc(unsigned a) { return __builtin_popcount(a); }
inline int __popcll(unsigned long long a) { return __builtin_popcountll(a); }
inline int __clz(int a) { return a ? __builtin_clz(a) : 32; }
inline int __clzll(long long a) { return a ? __builtin_clzll(a) : 64; }
inline int __ffs(int a) { return __builtin_ffs(a); }
inline int __ffsll(long long a) { return __builtin_ffsll(a); }
inline unsigned long long __brevll(unsigned long long a) {
    unsigned long long reversed = 0;
    for (int at = 0; at < 64; at++) reversed = reversed << 1 | (a >> at & 1);
    return reversed;
}
inline unsigned __brev(unsigned a) { return __brevll(a) >> 32; }
inline int __mul24(int a, int b) { return (long)((int)(a * 256U) >> 8) * ((int)(b * 256U) >> 8); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mulhi(int a, int b) { return (long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long)a * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
inline unsigned __sad(int a, int b, unsigned c) { return abs((long)a - b) + c; }
inline unsigned __usad(unsigned a, unsigned b, unsigned c) { return abs((long)a - b) + c; }

#define AS(from, to, From, To) \
    inline To __##from##_as_##to(From a) { return emulator::bits<To>(a); } \
    inline From __##to##_as_##from(To a) { return emulator::bits<From>(a); }
AS(float, int, float, int) AS(float, uint, float, unsigned) AS(double, longlong, double, long long)
#undef AS
inline int __double2hiint(double a) { return __double_as_longlong(a) >> 32; }
inline int __double2loint(double a) { return __double_as_longlong(a); }
inline double __hiloint2double(int high, int low) { return __longlong_as_double((unsigned long)high << 32 | (unsigned)low); }

#define TO_WHOLE(name, From, To) \
    inline To name##_rn(From a) { return rint(a); } inline To name##_rz(From a) { return trunc(a); } \
    inline To name##_ru(From a) { return ceil(a); } inline To name##_rd(From a) { return floor(a); }
TO_WHOLE(__float2int, float, int) TO_WHOLE(__float2uint, float, unsigned) TO_WHOLE(__double2int, double, int)
#undef TO_WHOLE
inline float __int2float_rn(int a) { return a; }
inline float __uint2float_rn(unsigned a) { return a; }
inline float __double2float_rn(double a) { return a; }

#define NEAREST(prefix, T) \
    inline T prefix##add_rn(T a, T b) { return a + b; } inline T prefix##sub_rn(T a, T b) { return a - b; } \
    inline T prefix##mul_rn(T a, T b) { return a * b; } inline T prefix##div_rn(T a, T b) { return a / b; } \
    inline T prefix##rcp_rn(T a) { return 1 / a; } inline T prefix##sqrt_rn(T a) { return sqrt(a); }
NEAREST(__f, float) NEAREST(__d, double)
#undef NEAREST
#define FAST(name) inline float __##name##f(float a) { return name(a); }
FAST(sin) FAST(cos) FAST(tan) FAST(exp) FAST(exp10) FAST(log) FAST(log2) FAST(log10)
#undef FAST
inline float __fmaf_rn(float a, float b, float c) { return fma(a, b, c); }
inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }
inline float __powf(float a, float b) { return pow(a, b); }
inline float __fdividef(float a, float b) { return a / b; }
inline float fdividef(float a, float b) { return a / b; }
inline float __saturatef(float a) { return fmin(fmax(a, 0.0f), 1.0f); }
inline void __sincosf(float a, float *sine, float *cosine) { sincosf(a, sine, cosine); }

// From libdevice, which programs declare for themselves.
extern "C" inline unsigned short __nv_float2half_rn(float a) { return emulator::bits<unsigned short>((_Float16)a); }
extern "C" inline float __nv_half2float(unsigned short a) { return emulator::bits<_Float16>(a); }
