// Each timed wait: once with an arrival missing, and once as all that orders a write with a read.
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>

namespace chrono = cuda::std::chrono;
using barrier = cuda::barrier<cuda::thread_scope_block>;

__device__ bool timed_wait(int way, barrier &bar, barrier::arrival_token token, chrono::milliseconds time) {
  auto deadline = chrono::system_clock::now() + time;
  if (way == 0) return bar.try_wait_for(cuda::std::move(token), time);
  if (way == 1) return bar.try_wait_until(cuda::std::move(token), deadline);
  return way == 2 ? bar.try_wait_parity_for(false, time) : bar.try_wait_parity_until(false, deadline);
}

__global__ void at_a_barrier(int *out, int way, int missing) {
  __shared__ barrier bar;
  __shared__ int cells[64];
  if (threadIdx.x == 0) init(&bar, 64 + missing);
  __syncthreads();
  cells[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = timed_wait(way, bar, bar.arrive(), chrono::milliseconds(50)) ? cells[63 - threadIdx.x] : -1;
}

template <class Pipeline> __device__ void pass(Pipeline pipe, int *out, const int *a, int way, int read) {
  __shared__ int cells[64];
  pipe.producer_acquire();
  cuda::memcpy_async(&cells[threadIdx.x], &a[threadIdx.x], sizeof(int), pipe);
  pipe.producer_commit();
  chrono::milliseconds time(50);
  bool is_done = way ? pipe.consumer_wait_until(chrono::system_clock::now() + time) : pipe.consumer_wait_for(time);
  out[threadIdx.x] = is_done ? cells[read] : -1;
  pipe.consumer_release();
}

__global__ void in_a_block(int *out, const int *a, int way) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
  pass(cuda::make_pipeline(cooperative_groups::this_thread_block(), &state), out, a, way, 63 - threadIdx.x);
}

__global__ void in_a_thread(int *out, const int *a, int way) { pass(cuda::make_pipeline(), out, a, way, threadIdx.x); }
