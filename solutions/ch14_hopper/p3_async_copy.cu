// Two things stand between a copy and a read of its cells by another thread. The wait tells the thread that started
// the copy that it has arrived. The barrier then passes that news on to the block. In the other order, a thread would
// leave the barrier knowing only that its neighbours' copies had been started.
//
// A thread with nothing to copy commits an empty group, which is harmless, and comes to the barrier with the rest.

#include <cuda_pipeline.h>

constexpr int THREADS = 32, TILE = 4 * THREADS;

__global__ void reverse_tiles(float *out, const float *a, int n) {
    __shared__ __align__(16) float tile[TILE];
    int t = threadIdx.x, start = blockIdx.x * TILE, count = min(TILE, n - start);
    //{
    if (4 * t < count) __pipeline_memcpy_async(&tile[4 * t], &a[start + 4 * t], 16);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    for (int k = t; k < count; k += THREADS) out[start + k] = tile[count - 1 - k];
    //}
}
