// Intrinsics on floats and integers: chosen roundings, quick approximations, conversions and bits.
#pragma once

#define __SIMT_INTRINSIC(result, name, ...) __device__ result __##name(__VA_ARGS__) __SIMT_CALLS(__nv_##name);
#define __SIMT_ROUNDINGS(result, name, ...)                                                                            \
  __SIMT_INTRINSIC(result, name##_rn, __VA_ARGS__) __SIMT_INTRINSIC(result, name##_rz, __VA_ARGS__)                    \
  __SIMT_INTRINSIC(result, name##_rd, __VA_ARGS__) __SIMT_INTRINSIC(result, name##_ru, __VA_ARGS__)

#define __SIMT_ROUNDED_ARITHMETIC(real, letter)                                                                        \
  __SIMT_ROUNDINGS(real, letter##add, real, real) __SIMT_ROUNDINGS(real, letter##sub, real, real)                      \
  __SIMT_ROUNDINGS(real, letter##mul, real, real) __SIMT_ROUNDINGS(real, letter##div, real, real)                      \
  __SIMT_ROUNDINGS(real, letter##rcp, real) __SIMT_ROUNDINGS(real, letter##sqrt, real)
__SIMT_ROUNDED_ARITHMETIC(float, f)
__SIMT_ROUNDED_ARITHMETIC(double, d)
__SIMT_ROUNDINGS(float, fmaf, float, float, float)
__SIMT_ROUNDINGS(double, fma, double, double, double)
__SIMT_INTRINSIC(float, frsqrt_rn, float)
__SIMT_INTRINSIC(float, saturatef, float)

#define __SIMT_QUICK(name, ...) __device__ float __##name(__VA_ARGS__) __SIMT_CALLS(__nv_fast_##name);
__SIMT_QUICK(cosf, float) __SIMT_QUICK(sinf, float) __SIMT_QUICK(tanf, float) __SIMT_QUICK(tanhf, float)
__SIMT_QUICK(expf, float) __SIMT_QUICK(exp10f, float)
__SIMT_QUICK(logf, float) __SIMT_QUICK(log2f, float) __SIMT_QUICK(log10f, float)
__SIMT_QUICK(powf, float, float) __SIMT_QUICK(fdividef, float, float)
__SIMT_DEVICE void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }

#define __SIMT_CONVERSIONS(name, whole)                                                                                \
  __SIMT_ROUNDINGS(whole, float2##name, float) __SIMT_ROUNDINGS(whole, double2##name, double)                          \
  __SIMT_ROUNDINGS(float, name##2float, whole)
__SIMT_CONVERSIONS(int, int)
__SIMT_CONVERSIONS(uint, unsigned)
__SIMT_CONVERSIONS(ll, long long)
__SIMT_CONVERSIONS(ull, unsigned long long)
__SIMT_ROUNDINGS(float, double2float, double)
__SIMT_ROUNDINGS(double, ll2double, long long)
__SIMT_ROUNDINGS(double, ull2double, unsigned long long)
__SIMT_INTRINSIC(double, int2double_rn, int)
__SIMT_INTRINSIC(double, uint2double_rn, unsigned)

__SIMT_INTRINSIC(int, float_as_int, float)
__SIMT_INTRINSIC(float, int_as_float, int)
__device__ unsigned __float_as_uint(float) __SIMT_CALLS(__nv_float_as_int);
__device__ float __uint_as_float(unsigned) __SIMT_CALLS(__nv_int_as_float);
__SIMT_INTRINSIC(long long, double_as_longlong, double)
__SIMT_INTRINSIC(double, longlong_as_double, long long)
__SIMT_INTRINSIC(int, double2hiint, double)
__SIMT_INTRINSIC(int, double2loint, double)
__SIMT_INTRINSIC(double, hiloint2double, int, int)

#define __SIMT_PRODUCTS_AND_MEANS(u, word, wide)                                                                       \
  __SIMT_INTRINSIC(word, u##mul24, word, word) __SIMT_INTRINSIC(word, u##mulhi, word, word)                            \
  __SIMT_INTRINSIC(wide, u##mul64hi, wide, wide) __SIMT_INTRINSIC(unsigned, u##sad, word, word, unsigned)              \
  __SIMT_INTRINSIC(word, u##hadd, word, word) __SIMT_INTRINSIC(word, u##rhadd, word, word)
__SIMT_PRODUCTS_AND_MEANS(, int, long long)
__SIMT_PRODUCTS_AND_MEANS(u, unsigned, unsigned long long)

__SIMT_INTRINSIC(unsigned, brev, unsigned) __SIMT_INTRINSIC(unsigned long long, brevll, unsigned long long)
__SIMT_INTRINSIC(int, popc, unsigned) __SIMT_INTRINSIC(int, popcll, unsigned long long)
__SIMT_INTRINSIC(int, clz, int) __SIMT_INTRINSIC(int, clzll, long long)
__SIMT_INTRINSIC(int, ffs, int) __SIMT_INTRINSIC(int, ffsll, long long)
__SIMT_INTRINSIC(unsigned, byte_perm, unsigned, unsigned, unsigned)
__device__ unsigned __fns(unsigned mask, unsigned base, int offset) __SIMT_CALLS(__simt_find_nth_set);

namespace __simt {
__SIMT_DEVICE unsigned long long joined(unsigned low, unsigned high) { return (unsigned long long)high << 32 | low; }
}  // namespace __simt
__SIMT_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return __simt::joined(low, high) << min(shift, 32u) >> 32;
}
__SIMT_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return __simt::joined(low, high) >> min(shift, 32u);
}
__SIMT_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
__SIMT_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}
