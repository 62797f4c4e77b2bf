// nvcuda::wmma: a warp multiplies tiles whose cells are dealt out among its lanes.
#pragma once
#include <cuda_bf16.h>

#ifdef __CUDA__
extern "C" {
#define __SIMT_ITEMS const void *, int, int
__device__ void __simt_wmma_fill(__SIMT_ITEMS, const void *value);
__device__ void __simt_wmma_load(__SIMT_ITEMS, int m, int n, int k, int use, bool by_rows, const void *, unsigned);
__device__ void __simt_wmma_store(__SIMT_ITEMS, int m, int n, int k, int use, bool by_rows, void *, unsigned);
__device__ void __simt_wmma_multiply(__SIMT_ITEMS, __SIMT_ITEMS, __SIMT_ITEMS, __SIMT_ITEMS, int, int, int, bool);
#undef __SIMT_ITEMS
}

namespace nvcuda::wmma {
struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };
namespace precision {
struct tf32;
}

// In the order of simt.ir.tensors.CELLS.
enum __kind { __of_f16, __of_bf16, __of_tf32, __of_f32, __of_f64, __of_s8, __of_u8, __of_s32, __none };
template <class _T> constexpr __kind __kind_of =
    __is_same(_T, __half) ? __of_f16 : __is_same(_T, __nv_bfloat16) ? __of_bf16 : __is_same(_T, precision::tf32) ? __of_tf32
    : __is_same(_T, float) ? __of_f32 : __is_same(_T, double) ? __of_f64 : __is_same(_T, signed char) ? __of_s8
    : __is_same(_T, unsigned char) ? __of_u8 : __is_same(_T, int) ? __of_s32 : __none;
template <class _T> struct __stored { using type = _T; };
template <> struct __stored<precision::tf32> { using type = float; };

__SIMT_BOTH constexpr bool __exists(int m, int n, int k, bool is_sum, __kind kind) {
  if (m == 8 && n == 8 && k == 4) return kind == __of_f64;
  if (m == 16 && n == 16 && k == 8) return kind == (is_sum ? __of_f32 : __of_tf32);
  if (k != 16 || m * n != 256 || m < 8 || n < 8) return false;
  return kind == __of_f16 || (is_sum ? kind == __of_f32 || kind == __of_s32 : kind == __of_bf16 || kind == __of_s8 || kind == __of_u8);
}
__SIMT_BOTH constexpr bool __adds_to(__kind factor, __kind sum) {
  if (factor == __of_s8 || factor == __of_u8) return sum == __of_s32;
  return factor == __of_f64 ? sum == __of_f64 : sum == __of_f32 || (factor == __of_f16 && sum == __of_f16);
}

template <class _Use, int _M, int _N, int _K, class _T, class _Layout = void> class fragment {
 public:
  static constexpr int __use = __is_same(_Use, matrix_a) ? 0 : __is_same(_Use, matrix_b) ? 1 : 2;
  static_assert(__exists(_M, _N, _K, __use == 2, __kind_of<_T>), "there is no fragment of this shape and type");
  static_assert((__use == 2) == __is_void(_Layout), "a factor is row_major or col_major, and an accumulator neither");
  enum {
    num_elements = __use < 2 && __kind_of<_T> == __of_f16 ? 16 : _M * _N * _K / (__use == 0 ? _N : __use == 1 ? _M : _K) / 32,
    num_storage_elements = num_elements
  };
  using element_type = _T;
  using storage_element_type = typename __stored<_T>::type;
  alignas(8) storage_element_type x[num_elements];
};

#define __SIMT_SHAPE int _M, int _N, int _K
#define __SIMT_ITEMS(f, type) f.x, f.num_elements, __kind_of<type>
template <class _Use, __SIMT_SHAPE, class _T, class _Layout>
__SIMT_DEVICE void fill_fragment(fragment<_Use, _M, _N, _K, _T, _Layout> &f, const typename __stored<_T>::type &value) {
  __simt_wmma_fill(__SIMT_ITEMS(f, _T), &value);
}

template <class _Use, __SIMT_SHAPE, class _T, class _Layout>
__SIMT_DEVICE __simt::only_if<!__is_void(_Layout)> load_matrix_sync(
    fragment<_Use, _M, _N, _K, _T, _Layout> &f, const typename __stored<_T>::type *tile, unsigned stride) {
  __simt_wmma_load(__SIMT_ITEMS(f, _T), _M, _N, _K, f.__use, __is_same(_Layout, row_major), tile, stride);
}
template <__SIMT_SHAPE, class _T>
__SIMT_DEVICE void load_matrix_sync(fragment<accumulator, _M, _N, _K, _T> &f, const __simt::exactly<_T> *tile,
                                    unsigned stride, layout_t layout) {
  if (layout == mem_row_major) __simt_wmma_load(__SIMT_ITEMS(f, _T), _M, _N, _K, 2, true, tile, stride);
  else __simt_wmma_load(__SIMT_ITEMS(f, _T), _M, _N, _K, 2, false, tile, stride);
}
template <__SIMT_SHAPE, class _T>
__SIMT_DEVICE void store_matrix_sync(__simt::exactly<_T> *tile, const fragment<accumulator, _M, _N, _K, _T> &f,
                                     unsigned stride, layout_t layout) {
  if (layout == mem_row_major) __simt_wmma_store(__SIMT_ITEMS(f, _T), _M, _N, _K, 2, true, tile, stride);
  else __simt_wmma_store(__SIMT_ITEMS(f, _T), _M, _N, _K, 2, false, tile, stride);
}

template <__SIMT_SHAPE, class _D, class _T, class _OfA, class _OfB, class _C>
__SIMT_DEVICE void mma_sync(fragment<accumulator, _M, _N, _K, _D> &d, const fragment<matrix_a, _M, _N, _K, _T, _OfA> &a,
                            const fragment<matrix_b, _M, _N, _K, _T, _OfB> &b,
                            const fragment<accumulator, _M, _N, _K, _C> &c, bool saturates = false) {
  static_assert(__adds_to(__kind_of<_T>, __kind_of<_C>) && __adds_to(__kind_of<_T>, __kind_of<_D>),
                "products of this type cannot be added to such an accumulator");
#define __SIMT_ALL __SIMT_ITEMS(d, _D), __SIMT_ITEMS(a, _T), __SIMT_ITEMS(b, _T), __SIMT_ITEMS(c, _C), _M, _N, _K
  if (__kind_of<_D> == __of_s32 && saturates) __simt_wmma_multiply(__SIMT_ALL, true);
  else __simt_wmma_multiply(__SIMT_ALL, false);
}
#undef __SIMT_ALL
#undef __SIMT_ITEMS
#undef __SIMT_SHAPE

__SIMT_DEVICE float __float_to_tf32(float value) {
  asm("cvt.rna.tf32.f32 %0, %0;" : "+f"(value));
  return value;
}
}  // namespace nvcuda::wmma
#endif
