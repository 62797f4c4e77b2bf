// Asynchronous copies that a group shares out among its threads.
#pragma once
#include <cooperative_groups.h>
#include <simt/copies.h>

namespace cooperative_groups {
template <class _Group, class _T, class _Size>
__SIMT_DEVICE void memcpy_async(const _Group &group, _T *target, const _T *source, const _Size &bytes) {
  __simt::copy_together(group, target, source, bytes);
  __simt_copies_commit();
}
// These two sizes count elements.
template <class _Group, class _T, class _Room, class _Count>
__SIMT_DEVICE void memcpy_async(const _Group &group, _T *target, const _Room &room, const _T *source, const _Count &count) {
  size_t least = size_t(room) < size_t(count) ? size_t(room) : size_t(count);
  memcpy_async(group, target, source, least * sizeof(_T));
}

template <unsigned _Left, class _Group> __SIMT_DEVICE void wait_prior(const _Group &group) {
  __simt_copies_wait(_Left);
  group.sync();
}
template <class _Group> __SIMT_DEVICE void wait(const _Group &group) { wait_prior<0>(group); }
}  // namespace cooperative_groups
