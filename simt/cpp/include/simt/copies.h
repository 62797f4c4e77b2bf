// What all the interfaces to asynchronous copies and split barriers stand on.
#pragma once
#include <simt/cuda_std.h>
#include <simt/device.h>
#include <stdint.h>

extern "C" {
__device__ void __simt_copy_async(void *target, const void *source, size_t bytes);
__device__ void __simt_copy_to_shared(void *target, const void *source, size_t bytes, size_t taken);
__device__ void __simt_copies_commit();
__device__ void __simt_copies_wait(size_t groups_left);
__device__ size_t __simt_offset(const void *pointer);

__device__ void __simt_barrier_start(uint64_t *barrier, uint64_t expected);
__device__ void __simt_barrier_end(uint64_t *barrier);
__device__ uint64_t __simt_barrier_arrive(uint64_t *barrier, uint64_t count);
__device__ uint64_t __simt_barrier_drop(uint64_t *barrier, uint64_t count);
__device__ uint64_t __simt_barrier_track(uint64_t *barrier, uint64_t count);  // The phase also waits for the copies.
__device__ void __simt_barrier_wait(const uint64_t *barrier, uint64_t phase);
__device__ bool __simt_barrier_test(const uint64_t *barrier, uint64_t phase);
}

namespace cuda {
template <size_t _Alignment> struct aligned_size_t {
  static constexpr size_t align = _Alignment;
  size_t value;
  __SIMT_BOTH explicit constexpr aligned_size_t(size_t bytes) : value(bytes) {}
  __SIMT_BOTH constexpr operator size_t() const { return value; }
};
}  // namespace cuda

namespace __simt {
template <class _Size> constexpr size_t promised = 1;
template <size_t _Alignment> constexpr size_t promised<cuda::aligned_size_t<_Alignment>> = _Alignment;
template <class _T> constexpr size_t alignment_of = alignof(_T);
template <> inline constexpr size_t alignment_of<void> = 1;

struct one_thread {
  __device__ static unsigned thread_rank() { return 0; }
  __device__ static unsigned size() { return 1; }
};

template <size_t _Piece, class _Group>
__SIMT_DEVICE void copy_pieces(const _Group &group, void *target, const void *source, size_t bytes) {
  for (size_t piece = group.thread_rank(); piece < (bytes + _Piece - 1) / _Piece; piece += group.size())
    __simt_copy_async((char *)target + piece * _Piece, (const char *)source + piece * _Piece, _Piece);
}

// The threads of the group take pieces in turn, as large as the type or the size promises.
template <class _Group, class _T, class _Size>
__SIMT_DEVICE void copy_together(const _Group &group, _T *target, const void *source, _Size bytes) {
  constexpr size_t known = promised<_Size> > alignment_of<_T> ? promised<_Size> : alignment_of<_T>;
  constexpr size_t piece = known > 16 ? 16 : known < 4 ? 4 : known;
  if (promised<_Size> >= piece || (__simt_offset(target) | __simt_offset(source) | bytes) % piece == 0)
    copy_pieces<piece>(group, target, source, bytes);
  else
    copy_pieces<1>(group, target, source, bytes);
}
}  // namespace __simt
