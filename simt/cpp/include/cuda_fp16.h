// half and half2.
#pragma once
#include <simt/device.h>
#include <simt/narrowing.h>

namespace __simt {
struct f16 {
  using stored = _Float16;
  static constexpr int digits = 11, top = 15;
  static __SIMT_BOTH float widen(stored x) { return x; }
  static stored exactly(float x) { return x; }
};
}  // namespace __simt

#define __SIMT_FORMAT f16
#define __SIMT_SMALL __half
#define __SIMT_PAIR __half2
#define __SIMT_NAMED(before, after) before##half##after
#define __SIMT_TYPE(after) __half##after
#if defined(__CUDA_NO_HALF_OPERATORS__) || defined(__CUDA_NO_HALF2_OPERATORS__)
#define __SIMT_NO_OPERATORS
#endif
#include <simt/small_float.h>

__SIMT_BOTH __half2 __half2half2(__half x) { return {x, x}; }

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
