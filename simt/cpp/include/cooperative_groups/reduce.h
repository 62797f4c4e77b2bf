// Reductions over a tile or a coalesced group.
#pragma once
#include <cooperative_groups/scan.h>

#ifdef __CUDA__
namespace cooperative_groups {
template <unsigned _Size, class _T, class _Op>
__SIMT_DEVICE _T reduce(const __tile<_Size, false> &tile, _T value, _Op op) {
  for (unsigned distance = _Size / 2; distance; distance /= 2) value = op(value, tile.shfl_xor(value, distance));
  return value;
}
template <unsigned _Size, class _T, class _Op>
__SIMT_DEVICE _T reduce(const __tile<_Size, true> &tile, _T value, _Op op) {
  __tile<_Size / warpSize> warps;
  value = tile.__transposed(reduce(__tile<32>(), value, op), 0);
  return warps.shfl(reduce(warps, value, op), tile.__warp());
}
template <class _T, class _Op> __SIMT_DEVICE _T reduce(const coalesced_group &group, _T value, _Op op) {
  if (group.size() == warpSize) return reduce(__tile<32>(), value, op);
  return group.shfl(inclusive_scan(group, value, op), group.size() - 1);
}

template <class _Group, class _Total, class _T, class _Op>
__SIMT_DEVICE void reduce_update_async(const _Group &group, _Total &&total, _T value, _Op op) {
  value = reduce(group, value, op);
  if (group.thread_rank() == 0) __detail::update(total, value, op);
}
template <class _Group, class _Place, class _T, class _Op>
__SIMT_DEVICE void reduce_store_async(const _Group &group, _Place &&place, _T value, _Op op) {
  value = reduce(group, value, op);
  if (group.thread_rank() != 0) return;
  if constexpr (__is_pointer(__decay(_Place))) *place = value;
  else place.store(value, place.__relaxed);
}
}  // namespace cooperative_groups
#endif
