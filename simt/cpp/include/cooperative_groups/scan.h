// Scans over a tile or a coalesced group, and the operators that scans and reductions take.
#pragma once
#include <cooperative_groups.h>

#ifdef __CUDA__
namespace cooperative_groups {
#define __SIMT_FOLDING(name, result)                                                                                   \
  template <class _T> struct name { __device__ _T operator()(_T a, _T b) const { return result; } };
__SIMT_FOLDING(plus, a + b) __SIMT_FOLDING(less, b < a ? b : a) __SIMT_FOLDING(greater, a < b ? b : a)
__SIMT_FOLDING(bit_and, a & b) __SIMT_FOLDING(bit_or, a | b) __SIMT_FOLDING(bit_xor, a ^ b)

namespace __detail {
template <class _Group, class _T, class _Op>
__SIMT_DEVICE _T scan(const __lane_group<_Group> &lanes, _T value, _Op op) {
  const _Group &group = lanes.__self();
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    _T earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = op(value, earlier);
  }
  return value;
}
template <unsigned _Size, class _T, class _Op>
__SIMT_DEVICE _T scan(const __tile<_Size, true> &tile, _T value, _Op op) {
  __tile<_Size / warpSize> warps;
  value = scan(__tile<32>(), value, op);
  _T earlier = warps.shfl(scan(warps, tile.__transposed(value, warpSize - 1), op), tile.__warp() - 1);
  return tile.__warp() ? op(value, earlier) : value;
}

// What the thread before this one has.
template <class _Group, class _T> __SIMT_DEVICE _T previous(const __lane_group<_Group> &lanes, _T value) {
  return lanes.__self().shfl_up(value, 1);
}
template <unsigned _Size, class _T> __SIMT_DEVICE _T previous(const __tile<_Size, true> &tile, _T value) {
  _T within = previous(__tile<32>(), value), across = tile.__transposed(value, warpSize - 1);
  across = __tile<_Size / warpSize>().shfl(across, tile.__warp() - 1);
  return __simt_lane() ? within : across;
}
}  // namespace __detail

template <class _Group, class _T, class _Op = plus<_T>>
__SIMT_DEVICE _T inclusive_scan(const _Group &group, _T value, _Op op = {}) {
  return __detail::scan(group, value, op);
}
template <class _Group, class _T, class _Op = plus<_T>>
__SIMT_DEVICE _T exclusive_scan(const _Group &group, _T value, _Op op = {}) {
  _T before = __detail::previous(group, __detail::scan(group, value, op));
  return group.thread_rank() ? before : _T{};
}

namespace __detail {
// Folds a value into a cuda::atomic or atomic_ref, and gives what it held.
template <class _Total, class _T, class _Op> __SIMT_DEVICE _T update(_Total &total, _T value, _Op op) {
  constexpr auto relaxed = _Total::__relaxed;
  if constexpr (__is_same(_Op, plus<_T>)) return total.fetch_add(value, relaxed);
  _T old = total.load(relaxed);
  while (!total.compare_exchange_weak(old, op(old, value), relaxed)) {}
  return old;
}
template <class _Group, class _Total, class _T, class _Op>
__SIMT_DEVICE _T update_by_last(const _Group &group, _Total &total, _T value, _Op op) {
  if (group.thread_rank() == group.size() - 1) value = update(total, value, op);
  return group.shfl(value, group.size() - 1);
}
}  // namespace __detail

template <class _Group, class _Total, class _T, class _Op = plus<_T>>
__SIMT_DEVICE _T inclusive_scan_update(const _Group &group, _Total &&total, _T value, _Op op = {}) {
  value = __detail::scan(group, value, op);
  return op(__detail::update_by_last(group, total, value, op), value);
}
template <class _Group, class _Total, class _T, class _Op = plus<_T>>
__SIMT_DEVICE _T exclusive_scan_update(const _Group &group, _Total &&total, _T value, _Op op = {}) {
  value = __detail::scan(group, value, op);
  _T start = __detail::update_by_last(group, total, value, op), before = __detail::previous(group, value);
  return group.thread_rank() ? op(start, before) : start;
}
}  // namespace cooperative_groups
#endif
