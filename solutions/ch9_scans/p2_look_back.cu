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

constexpr int NOTHING = 0, HAS_TOTAL = 1, HAS_PREFIX = 2;

// One thread of each block calls it. Returns the sum of all the tiles before `tile`.
__device__ int look_back(int *flags, int *totals, int *prefixes, int tile, int total) {
    //{
    //| return 0;  // Your code here.
    totals[tile] = total;
    __threadfence();
    atomicExch(&flags[tile], HAS_TOTAL);

    int offset = 0, flag = NOTHING;
    for (int other = tile - 1; other >= 0 && flag != HAS_PREFIX; --other) {
        do {
            flag = atomicAdd(&flags[other], 0);
        } while (flag == NOTHING);
        __threadfence();
        offset += flag == HAS_PREFIX ? prefixes[other] : totals[other];
    }

    prefixes[tile] = offset + total;
    __threadfence();
    atomicExch(&flags[tile], HAS_PREFIX);
    return offset;
    //}
}

__global__ void scan_in_one_pass(int *out, int *tickets, int *flags, int *totals, int *prefixes, const int *a, int n) {
    __shared__ int tile, offset;
    if (threadIdx.x == 0) tile = atomicAdd(tickets, 1);
    __syncthreads();
    int i = tile * blockDim.x + threadIdx.x;
    auto [before, total] = scan_block(i < n ? a[i] : 0);
    if (threadIdx.x == 0) offset = look_back(flags, totals, prefixes, tile, total);
    __syncthreads();
    if (i < n) out[i] = offset + before;
}
