// Each block leaves its own peak in its own shared memory. The first sync says that all four have done so, and with
// that, that all four have started. Then every thread reads the four peaks where they lie.
//
// The second sync guards no value. It keeps each block alive, and with it its shared memory, until its neighbours have
// finished reading. A thread past the end of the row brings 0, which no magnitude is below, and stays for both syncs.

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
    //{
    __shared__ float block_peak;
    float value = column < columns ? a[row * columns + column] : 0.0f;
    float peak = block_max(fabsf(value));
    if (threadIdx.x == 0) block_peak = peak;
    cluster.sync();
    for (int rank = 0; rank < BLOCKS; ++rank) peak = fmaxf(peak, *cluster.map_shared_rank(&block_peak, rank));
    if (column < columns) out[row * columns + column] = value / peak;
    cluster.sync();
    //}
}
