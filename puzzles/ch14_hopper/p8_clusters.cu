// 14.8 Clusters
//
// Until now, blocks could meet only in global memory, and at a barrier only if the whole grid fitted on the GPU.
// Hopper adds a level between the block and the grid. A **cluster** is up to 8 neighbouring blocks that the GPU
// promises to run at once, and they can read and write each other's shared memory. `__cluster_dims__(4, 1, 1)` before
// a kernel's name makes a cluster of blocks 0 to 3, another of blocks 4 to 7, and so on.
//
// | With `auto cluster = cg::this_cluster();` | Gives |
// |:--|:--|
// | `cluster.block_rank()` | This block's **rank**: its place in the cluster, from 0 |
// | `cluster.thread_rank()` | This thread's place among all the cluster's threads |
// | `cluster.sync()` | A barrier for all of those threads |
// | `cluster.map_shared_rank(&x, rank)` | A pointer to the shared variable `x` of the block with that rank |
//
// Every block has its own `x`, as always. `__syncthreads()` still orders only one block, so a value that crosses to
// another needs a `cluster.sync()` between its write and its read.
//
// There is a new way to go wrong, too. A block's shared memory exists only while that block runs. You may use a
// neighbour's only between two moments at which you know that it is running, and a `cluster.sync()` is such a moment.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// Divide each cell of `a` by the largest magnitude (`fabsf`) in its row, which is never 0. That is the first step in
// turning a row into 8-bit numbers. A cluster takes one row, with a thread for each cell and perhaps many to spare.
// `block_max` is given. Pass the blocks' results to each other through their shared memory.
//
// `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return a / np.abs(a).max(axis=1, keepdims=True)
// ```
//
// For example:
//
// ```text
// a = [[ 3 -1  4 -8  2]
//      [ 1  5 -2  0  4]]
//
// scale_rows<<<8, 64>>>(out, a, /*columns=*/5)
//
// out = [[ 0.375 -0.125    0.5     -1   0.25]
//        [   0.2      1   -0.4      0    0.8]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 2. A thread needs only its own cell from global memory.
// - Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.
// - Global stores: at most 10 in the example. Use global memory for the result alone.
// - Grid syncs: none. Blocks must not wait for each other, since a large grid does not all run at once.
//
// Grade it: simt check clusters
// Stuck?    simt hint clusters

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

constexpr int BLOCKS = 4, THREADS = 64;  // In a cluster, and in a block.

// The largest of the block's values, for every thread. The whole block must call it, and only once.
__device__ float block_max(float value) {
    __shared__ float of_warp[THREADS / 32];
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    value = cg::reduce(warp, value, cg::greater<float>());
    if (warp.thread_rank() == 0) of_warp[warp.meta_group_rank()] = value;
    __syncthreads();
    for (float each : of_warp) value = fmaxf(value, each);
    return value;
}

__global__ void __cluster_dims__(BLOCKS, 1, 1) scale_rows(float *out, const float *a, int columns) {
    auto cluster = cg::this_cluster();
    int row = blockIdx.x / BLOCKS, column = cluster.thread_rank();
    // Your code here.
}
