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

__global__ void count_evens(int *counts, const int *a, int n) {
    //{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int count = __syncthreads_count(i < n && a[i] % 2 == 0);
    if (threadIdx.x == 0) counts[blockIdx.x] = count;
    //}
}

__global__ void place_evens(int *out, const int *offsets, const int *a, int n) {
    //{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    bool keeps = i < n && a[i] % 2 == 0;
    int before = scan_block(keeps).before;
    if (keeps) out[offsets[blockIdx.x] + before] = a[i];
    //}
}
