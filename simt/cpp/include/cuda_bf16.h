// bfloat16, the upper half of a float, and pairs of it.
#pragma once
#include <cuda_fp16.h>

namespace __simt {
struct bf16 {
  using stored = unsigned short;
  static constexpr int digits = 8, top = 127;
  static __SIMT_BOTH float widen(stored x) { return __builtin_bit_cast(float, unsigned(x) << 16); }
  static stored exactly(float x) { return __builtin_bit_cast(unsigned, x) >> 16; }
};
}  // namespace __simt

#define __SIMT_FORMAT bf16
#define __SIMT_SMALL __nv_bfloat16
#define __SIMT_PAIR __nv_bfloat162
#define __SIMT_NAMED(before, after) before##bfloat16##after
#define __SIMT_TYPE(after) __nv_bfloat16##after
#if defined(__CUDA_NO_BFLOAT16_OPERATORS__) || defined(__CUDA_NO_BFLOAT162_OPERATORS__)
#define __SIMT_NO_OPERATORS
#endif
#include <simt/small_float.h>

__SIMT_BOTH __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 x) { return {x, x}; }

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
