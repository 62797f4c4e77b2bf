// The math library, as device overloads of the host's functions.
#pragma once

namespace __simt {
// An integer argument, or a mix of float and double, makes a function work in double.
template <class _Result, class... _T> using for_numbers = only_if<(__is_arithmetic(_T) && ...), _Result>;
}  // namespace __simt

// Declares sinf(float), sin(float) and sin(double), given their parameters in terms of a macro's argument.
#define __SIMT_REAL(name, result, parameters)                                                                          \
  __device__ result(float) name##f parameters(float) __SIMT_CALLS(__nv_##name##f);                                     \
  __device__ result(float) name parameters(float) __SIMT_CALLS(__nv_##name##f);                                        \
  __device__ result(double) name parameters(double) __SIMT_CALLS(__nv_##name);
#define __SIMT_SAME(real) real
#define __SIMT_INT(real) int
#define __SIMT_LONG_LONG(real) long long
#define __SIMT_ONE(real) (real x)
#define __SIMT_TWO(real) (real x, real y)
#define __SIMT_THREE(real) (real x, real y, real z)
#define __SIMT_WITH_INT(real) (real x, int n)
#define __SIMT_ORDER(real) (int n, real x)

#define __SIMT_PROMOTING(name, result)                                                                                 \
  template <class _T> __SIMT_DEVICE __simt::for_numbers<result, _T> name(_T x) { return name(double(x)); }
#define __SIMT_UNARY(name) __SIMT_REAL(name, __SIMT_SAME, __SIMT_ONE) __SIMT_PROMOTING(name, double)
#define __SIMT_BINARY(name)                                                                                            \
  __SIMT_REAL(name, __SIMT_SAME, __SIMT_TWO)                                                                           \
  template <class _T, class _U> __SIMT_DEVICE __simt::for_numbers<double, _T, _U> name(_T x, _U y) {                   \
    return name(double(x), double(y));                                                                                 \
  }

__SIMT_UNARY(acos) __SIMT_UNARY(acosh) __SIMT_UNARY(asin) __SIMT_UNARY(asinh) __SIMT_UNARY(atan) __SIMT_UNARY(atanh)
__SIMT_UNARY(cos) __SIMT_UNARY(cosh) __SIMT_UNARY(sin) __SIMT_UNARY(sinh) __SIMT_UNARY(tan) __SIMT_UNARY(tanh)
__SIMT_UNARY(cospi) __SIMT_UNARY(sinpi) __SIMT_UNARY(sqrt) __SIMT_UNARY(rsqrt) __SIMT_UNARY(cbrt) __SIMT_UNARY(rcbrt)
__SIMT_UNARY(exp) __SIMT_UNARY(exp2) __SIMT_UNARY(exp10) __SIMT_UNARY(expm1)
__SIMT_UNARY(log) __SIMT_UNARY(log2) __SIMT_UNARY(log10) __SIMT_UNARY(log1p) __SIMT_UNARY(logb)
__SIMT_UNARY(ceil) __SIMT_UNARY(floor) __SIMT_UNARY(trunc) __SIMT_UNARY(round) __SIMT_UNARY(rint)
__SIMT_UNARY(nearbyint) __SIMT_UNARY(fabs) __SIMT_UNARY(lgamma) __SIMT_UNARY(tgamma)
__SIMT_UNARY(erf) __SIMT_UNARY(erfc) __SIMT_UNARY(erfinv) __SIMT_UNARY(erfcinv) __SIMT_UNARY(erfcx)
__SIMT_UNARY(normcdf) __SIMT_UNARY(normcdfinv)
__SIMT_UNARY(j0) __SIMT_UNARY(j1) __SIMT_UNARY(y0) __SIMT_UNARY(y1)
__SIMT_UNARY(cyl_bessel_i0) __SIMT_UNARY(cyl_bessel_i1)
__SIMT_BINARY(atan2) __SIMT_BINARY(copysign) __SIMT_BINARY(fdim) __SIMT_BINARY(fmax) __SIMT_BINARY(fmin)
__SIMT_BINARY(fmod) __SIMT_BINARY(remainder) __SIMT_BINARY(hypot) __SIMT_BINARY(nextafter) __SIMT_BINARY(pow)
__SIMT_REAL(fma, __SIMT_SAME, __SIMT_THREE)
__SIMT_REAL(ldexp, __SIMT_SAME, __SIMT_WITH_INT)
__SIMT_REAL(scalbn, __SIMT_SAME, __SIMT_WITH_INT)
__SIMT_REAL(jn, __SIMT_SAME, __SIMT_ORDER)
__SIMT_REAL(yn, __SIMT_SAME, __SIMT_ORDER)
__SIMT_REAL(ilogb, __SIMT_INT, __SIMT_ONE) __SIMT_PROMOTING(ilogb, int)
__SIMT_REAL(llrint, __SIMT_LONG_LONG, __SIMT_ONE) __SIMT_PROMOTING(llrint, long long)
__SIMT_REAL(llround, __SIMT_LONG_LONG, __SIMT_ONE) __SIMT_PROMOTING(llround, long long)

template <class _T, class _U, class _V> __SIMT_DEVICE __simt::for_numbers<double, _T, _U, _V> fma(_T x, _U y, _V z) {
  return fma(double(x), double(y), double(z));
}
template <class _T> __SIMT_DEVICE __simt::for_numbers<double, _T> ldexp(_T x, int n) { return ldexp(double(x), n); }

// The parts of the functions that give two results.
#define __SIMT_PARTS(real, code)                                                                                       \
  __device__ real __simt_mantissa(real x) __SIMT_CALLS(__simt_mantissa_##code);                                        \
  __device__ int __simt_exponent(real x) __SIMT_CALLS(__simt_exponent_##code);                                         \
  __device__ real __simt_fraction(real x) __SIMT_CALLS(__simt_fraction_##code);                                        \
  __device__ int __simt_quotient(real x, real y) __SIMT_CALLS(__simt_quotient_##code);
__SIMT_PARTS(float, f32)
__SIMT_PARTS(double, f64)

#define __SIMT_COMPOSED(real, f)                                                                                       \
  __SIMT_DEVICE real frexp##f(real x, int *power) { *power = __simt_exponent(x); return __simt_mantissa(x); }          \
  __SIMT_DEVICE real modf##f(real x, real *whole) { *whole = trunc(x); return __simt_fraction(x); }                    \
  __SIMT_DEVICE real remquo##f(real x, real y, int *low) { *low = __simt_quotient(x, y); return remainder(x, y); }     \
  __SIMT_DEVICE void sincos##f(real x, real *sine, real *cosine) { *sine = sin(x), *cosine = cos(x); }                 \
  __SIMT_DEVICE void sincospi##f(real x, real *sine, real *cosine) { *sine = sinpi(x), *cosine = cospi(x); }           \
  __SIMT_DEVICE long lrint##f(real x) { return llrint(x); }                                                            \
  __SIMT_DEVICE long lround##f(real x) { return llround(x); }                                                          \
  __SIMT_DEVICE real scalbln##f(real x, long n) { return scalbn(x, n < -9999 ? -9999 : n > 9999 ? 9999 : int(n)); }    \
  __SIMT_DEVICE real fdivide##f(real x, real y) { return x / y; }                                                      \
  __SIMT_DEVICE real rhypot##f(real x, real y) { return 1 / hypot(x, y); }                                             \
  __SIMT_DEVICE real norm3d##f(real x, real y, real z) { return hypot(hypot(x, y), z); }                               \
  __SIMT_DEVICE real norm4d##f(real x, real y, real z, real w) { return hypot(hypot(x, y), hypot(z, w)); }             \
  __SIMT_DEVICE real rnorm3d##f(real x, real y, real z) { return 1 / norm3d##f(x, y, z); }                             \
  __SIMT_DEVICE real rnorm4d##f(real x, real y, real z, real w) { return 1 / norm4d##f(x, y, z, w); }                  \
  __SIMT_DEVICE real norm##f(int count, const real *parts) {                                                           \
    real length = 0;                                                                                                   \
    for (int i = 0; i < count; i++) length = hypot(length, parts[i]);                                                  \
    return length;                                                                                                     \
  }                                                                                                                    \
  __SIMT_DEVICE real rnorm##f(int count, const real *parts) { return 1 / norm##f(count, parts); }
__SIMT_COMPOSED(float, f)
__SIMT_COMPOSED(float, )
__SIMT_COMPOSED(double, )
__SIMT_PROMOTING(lrint, long)
__SIMT_PROMOTING(lround, long)
__SIMT_DEVICE float nanf(const char *) { return __builtin_nanf(""); }
__SIMT_DEVICE double nan(const char *) { return __builtin_nan(""); }

#define __SIMT_CLASSIFYING(real, smallest)                                                                             \
  __SIMT_DEVICE bool isnan(real x) { return x != x; }                                                                  \
  __SIMT_DEVICE bool isinf(real x) { return fabs(x) == real(__builtin_inf()); }                                        \
  __SIMT_DEVICE bool isfinite(real x) { return fabs(x) < real(__builtin_inf()); }                                      \
  __SIMT_DEVICE bool isnormal(real x) { return isfinite(x) & (fabs(x) >= smallest); }                                  \
  __SIMT_DEVICE bool signbit(real x) { return copysign(real(1), x) < 0; }
__SIMT_CLASSIFYING(float, __FLT_MIN__)
__SIMT_CLASSIFYING(double, __DBL_MIN__)
__SIMT_PROMOTING(isnan, bool) __SIMT_PROMOTING(isinf, bool) __SIMT_PROMOTING(isfinite, bool)
__SIMT_PROMOTING(isnormal, bool) __SIMT_PROMOTING(signbit, bool)

__device__ float abs(float x) __SIMT_CALLS(__nv_fabsf);
__device__ double abs(double x) __SIMT_CALLS(__nv_fabs);
__device__ int abs(int x) __SIMT_CALLS(__nv_abs);
__device__ long long abs(long long x) __SIMT_CALLS(__nv_llabs);
__device__ long long llabs(long long x) __SIMT_CALLS(__nv_llabs);
__SIMT_DEVICE long abs(long x) { return llabs(x); }
__SIMT_DEVICE long labs(long x) { return llabs(x); }

// min and max serve the host too. A signed with an unsigned integer compares as unsigned.
#define __SIMT_MIXED_EXTREMES(result, first, second)                                                                   \
  __SIMT_BOTH result min(first a, second b) { return __builtin_elementwise_min((result)a, (result)b); }                \
  __SIMT_BOTH result max(first a, second b) { return __builtin_elementwise_max((result)a, (result)b); }
#define __SIMT_EXTREMES(lesser, greater)                                                                               \
  __SIMT_MIXED_EXTREMES(lesser, lesser, lesser) __SIMT_MIXED_EXTREMES(greater, greater, greater)                       \
  __SIMT_MIXED_EXTREMES(greater, lesser, greater) __SIMT_MIXED_EXTREMES(greater, greater, lesser)
__SIMT_EXTREMES(int, unsigned)
__SIMT_EXTREMES(long, unsigned long)
__SIMT_EXTREMES(long long, unsigned long long)
__SIMT_EXTREMES(float, double)
#define __SIMT_NAMED_EXTREMES(prefix, type)                                                                            \
  __SIMT_BOTH type prefix##min(type a, type b) { return min(a, b); }                                                   \
  __SIMT_BOTH type prefix##max(type a, type b) { return max(a, b); }
__SIMT_NAMED_EXTREMES(u, unsigned)
__SIMT_NAMED_EXTREMES(ll, long long)
__SIMT_NAMED_EXTREMES(ull, unsigned long long)

// nvcc gives the host these as well. Some C libraries declare them too.
extern "C" {
inline double rsqrt(double x) noexcept { return 1 / __builtin_sqrt(x); }
inline float rsqrtf(float x) noexcept { return rsqrt(double(x)); }
inline double rcbrt(double x) noexcept { return 1 / __builtin_cbrt(x); }
inline float rcbrtf(float x) noexcept { return rcbrt(double(x)); }
inline double normcdf(double x) noexcept { return __builtin_erfc(-x / __builtin_sqrt(2.0)) / 2; }
inline float normcdff(float x) noexcept { return normcdf(double(x)); }
}
inline float rsqrt(float x) { return rsqrtf(x); }
