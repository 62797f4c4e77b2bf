// Asynchronous copies from global to shared memory, in groups that a thread commits and waits for.
#pragma once
#include <cuda_awbarrier_primitives.h>

__SIMT_DEVICE void __pipeline_memcpy_async(void *target, const void *source, size_t bytes, size_t zeros = 0) {
  if (bytes == 4) __simt_copy_to_shared(target, source, 4, 4 - zeros);
  else if (bytes == 8) __simt_copy_to_shared(target, source, 8, 8 - zeros);
  else if (bytes == 16) __simt_copy_to_shared(target, source, 16, 16 - zeros);
  else __simt_copy_to_shared(target, source, 0, bytes);
}
__SIMT_DEVICE void __pipeline_commit() { __simt_copies_commit(); }
__SIMT_DEVICE void __pipeline_wait_prior(size_t groups_left) { __simt_copies_wait(groups_left < 8 ? groups_left : 8); }
__SIMT_DEVICE void __pipeline_arrive_on(__mbarrier_t *barrier) { __simt_barrier_track(barrier, 0); }
