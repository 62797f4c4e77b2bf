// While the block reads tile k from one buffer, tile k + 1 is on its way to the other.
//
// One barrier a lap does two jobs. Every thread has waited for its part of tile k before it, so after it the whole tile
// may be read. And every thread has finished reading tile k - 1 before it, so after it that buffer may be filled again.
// That is why the next copy starts just after the barrier, and no sooner.

#include <cuda_pipeline.h>

constexpr int TILE = 64;  // And so many threads in a block.

// Starts this thread's part of the copy of tile k. It does not commit.
__device__ void start_copy(float *buffer, const float *points, int k) {
    __pipeline_memcpy_async(&buffer[threadIdx.x], &points[k * TILE + threadIdx.x], sizeof(float));
}

__device__ float distances(const float *buffer, float from) {
    float sum = 0;
    for (int j = 0; j < TILE; ++j) sum += fabsf(buffer[j] - from);
    return sum;
}

__global__ void total_distances(float *out, const float *a, const float *points, int n) {
    int i = blockIdx.x * TILE + threadIdx.x, tiles = n / TILE;
    float from = a[i], total = 0;
    //{
    //| __shared__ float buffer[TILE];
    //| for (int k = 0; k < tiles; ++k) {
    //|     start_copy(buffer, points, k);
    //|     __pipeline_commit();
    //|     __pipeline_wait_prior(0);
    //|     __syncthreads();
    //|     total += distances(buffer, from);
    //|     __syncthreads();
    //| }
    __shared__ float buffers[2][TILE];
    start_copy(buffers[0], points, 0);
    __pipeline_commit();
    for (int k = 0; k < tiles; ++k) {
        __pipeline_wait_prior(0);
        __syncthreads();
        if (k + 1 < tiles) start_copy(buffers[(k + 1) % 2], points, k + 1);
        __pipeline_commit();
        total += distances(buffers[k % 2], from);
    }
    //}
    out[i] = total;
}
