constexpr unsigned ALL_LANES = 0xFFFFFFFF;

// Returns to thread 0 the sum of its block's values. Every thread of the block must call it, and only once.
__device__ float block_sum(float value) {
    __shared__ float warp_sums[32];
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(ALL_LANES, value, distance);
    if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int warp = 1; warp < blockDim.x / 32; ++warp) value += warp_sums[warp];
    }
    return value;
}

__global__ void sum_in_one_launch(float *out, float *partials, int *done, const float *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float total = block_sum(i < n ? a[i] : 0.0f);
    if (threadIdx.x == 0) {
        //{
        partials[blockIdx.x] = total;
        __threadfence();
        if (atomicAdd(done, 1) == gridDim.x - 1) {
            __threadfence();
            float grand_total = 0.0f;
            for (int block = 0; block < gridDim.x; ++block) grand_total += partials[block];
            *out = grand_total;
        }
        //}
    }
}
