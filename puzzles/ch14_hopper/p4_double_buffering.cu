// 14.4 Double buffering
//
// A copy that is waited for at once gains little: the block still fetches, then computes, then fetches. With **double
// buffering** it has two buffers. It computes on one while the next tile is copied into the other, and then they swap
// jobs. If the computing takes as long as the copy, the copy costs no time at all.
//
// A buffer now has two rules to keep:
//
// - It may be **read** only when every thread's copy into it has arrived: a wait, and after it a barrier.
// - A **copy** into it may start only when every thread has finished reading what it held: a barrier again.
//
// `__pipeline_wait_prior(0)` waits for everything, including a copy that you have only just started. Either wait
// before you start the next copy, or use `__pipeline_wait_prior(1)`, which waits for all but the thread's 1 newest
// group. An empty group counts as a group.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// Each thread adds up the distances from its cell of `a` to all the `points`, which pass through shared memory a tile
// at a time. The kernel is right, but nothing is being copied while it computes. Give it a second buffer, so that tile
// `k + 1` is under way during all of `distances` on tile `k`. There is a thread for each cell of `a`, and `points` is
// one whole tile or more.
//
// `n` is the number of cells of `points`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, points):
//     return np.abs(points - a[:, None]).sum(axis=1)
// ```
//
// For example:
//
// ```text
// a = [0 1 2 3 0 1 2 3 0 1 2 3 0 1 2 3 0 1 2 3 0 1 2 3 0 1 2 3 0 1 2 3
//      0 1 2 3 0 1 2 3 0 1 2 3 0 1 2 3 0 1 2 3 0 1 2 3 0 1 2 3 0 1 2 3]
// points = [0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
//           0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
//           2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2
//           2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2]
//
// total_distances<<<1, 64>>>(out, a, points, /*n=*/128)
//
// out = [128 128 128 256 128 128 128 256 128 128 128 256 128 128 128 256
//        128 128 128 256 128 128 128 256 128 128 128 256 128 128 128 256
//        128 128 128 256 128 128 128 256 128 128 128 256 128 128 128 256
//        128 128 128 256 128 128 128 256 128 128 128 256 128 128 128 256]
// ```
//
// The grader also checks:
//
// - Shared loads with no copy under way: at most 4,096 in the example. That is the last tile's. Start the next copy
//   before you read a tile, and wait for it only afterwards.
// - Plain loads of global memory: at most 64 in the example. Those are for `a`. Fetch `points` by asynchronous copies.
// - Asynchronous copies: at most 192 in the example. A block needs each tile only once.
// - Bytes of shared memory: at most 640. Two buffers are enough, for any number of tiles.
//
// Grade it: simt check double_buffering
// Stuck?    simt hint double_buffering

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
    __shared__ float buffer[TILE];
    for (int k = 0; k < tiles; ++k) {
        start_copy(buffer, points, k);
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncthreads();
        total += distances(buffer, from);
        __syncthreads();
    }
    out[i] = total;
}
