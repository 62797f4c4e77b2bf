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

__global__ void count_digits(int *counts, const int *keys, int shift, int n) {
    //{
    int i = blockIdx.x * blockDim.x + threadIdx.x, t = threadIdx.x;
    int total = scan_block(i < n ? 1 << (8 * ((keys[i] >> shift) & 3)) : 0).total;
    if (t < 4) counts[t * gridDim.x + blockIdx.x] = (total >> (8 * t)) & 255;
    //}
}

__global__ void place_by_digit(int *moved, const int *offsets, const int *keys, int shift, int n) {
    //{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int key = i < n ? keys[i] : 0, digit = (key >> shift) & 3;
    // Threads past the end come after every key, so what they count is in nobody's rank.
    int before = scan_block(1 << (8 * digit)).before;
    int rank = (before >> (8 * digit)) & 255;
    if (i < n) moved[offsets[digit * gridDim.x + blockIdx.x] + rank] = key;
    //}
}
