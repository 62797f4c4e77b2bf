constexpr int MAX_THREADS = 64;

struct Sums {
    int before;  // Of the threads before this one.
    int total;   // Of the whole block.
};

// Returns two sums of the threads' values. Every thread of the block must call it, and only once.
__device__ Sums scan_block(int value) {
    __shared__ int sums[MAX_THREADS];
    int t = threadIdx.x;
    sums[t] = value;
    __syncthreads();
    for (int distance = 1; distance < blockDim.x; distance *= 2) {
        int below = t >= distance ? sums[t - distance] : 0;
        __syncthreads();
        sums[t] += below;
        __syncthreads();
    }
    return {sums[t] - value, sums[blockDim.x - 1]};
}

__global__ void scan_tiles(int *out, int *totals, const int *a, int n) {
    //{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    auto [before, total] = scan_block(i < n ? a[i] : 0);
    if (i < n) out[i] = before;
    if (threadIdx.x == 0) totals[blockIdx.x] = total;
    //}
}

__global__ void add_offsets(int *out, const int *offsets, int n) {
    //{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] += offsets[blockIdx.x];
    //}
}
